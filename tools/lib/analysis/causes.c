// SPDX-License-Identifier: GPL-2.0
/*
 * Sums the path into a few causes. Left alone, a thousand short processes or files
 * would each rank too low to be seen, though together they are the answer.
 */
#include <stdio.h>
#include <string.h>

#include "analysis/path.h"
#include "util/units.h"

#define SHORT_PROCESS	20	/* less than this part of the wall time */
#define SHORT_FILE	50
#define SERIES_MIN	8	/* processes */

/* What segments are summed by. It is a dictionary key, so it has no padding. */
struct part {
	uint32_t process;		/* its index plus one, or 0 */
	uint32_t on;
	uint32_t reason;
	uint32_t ended_by;
};

/* A process and its descendants. */
struct family {
	uint64_t ns;		/* of the short processes from here down that no series has */
	uint32_t count;
	struct st_cause *series;	/* the one that begins here, or else the nearest above */
};

struct series_part {
	const struct st_cause *series;
	uint64_t reason;
	char comm[ST_COMM_LEN];
};

struct ranking {
	struct systrace_path *path;
	struct family *families;
	struct st_dict parts, causes, series_parts;
	struct st_dict_entry *recent[64];	/* some of "parts" */
};

static uint32_t id_of(const struct st_history_process *process)
{
	return process ? process->index + 1 : 0;
}

/* What ended a wait matters only if the wait itself was not the cause, or is not over. */
static enum st_ended_by telling_end(const struct st_segment *segment)
{
	enum st_ended_by end = segment->ended_by;
	bool by_task = end == ST_ENDED_BY_TASK || end == ST_ENDED_BY_UNWATCHED;
	bool timed_out = end == ST_ENDED_BY_INTERRUPT && segment->reason == ST_REASON_FUTEX;

	if (end == ST_ENDED_BY_NOTHING || timed_out || (by_task && st_reason_leads_to_waker(segment->reason)))
		return end;
	return ST_ENDED_BY_NONE;
}

/* NULL for lack of memory. */
static uint64_t *sum_of(struct ranking *ranking, const struct part *part)
{
	size_t slot = (part->process * 23 + part->on * 7 + part->reason) % ARRAY_SIZE(ranking->recent);
	struct st_dict_entry *entry = ranking->recent[slot];

	if (entry && !memcmp(entry->key, part, sizeof(*part)))
		return entry->value;
	entry = st_dict_add(&ranking->parts, part, sizeof(*part));
	if (!entry)
		return NULL;
	entry->value = entry->value ?: st_arena_alloc(&ranking->parts.arena, sizeof(uint64_t));
	ranking->recent[slot] = entry;
	return entry->value;
}

static int sum_parts(struct ranking *ranking)
{
	struct systrace_path *path = ranking->path;

	st_segments_for_each(at, &path->segments) {
		const struct st_segment *segment = &at->segment;
		const struct st_track *track = st_track_at(&path->history, segment->track);
		uint64_t *sum = sum_of(ranking, &(struct part){
			.process = id_of(track ? track->process : NULL), .on = segment->on,
			.reason = segment->reason, .ended_by = telling_end(segment),
		});

		if (!sum)
			return -ENOMEM;
		*sum += at->ns;
	}
	st_dict_for_each(entry, &ranking->parts) {
		uint64_t ns = *(const uint64_t *)entry->value;
		struct part part;

		memcpy(&part, entry->key, sizeof(part));
		path->bucket_ns[st_path_reason_bucket(part.reason)] += ns;
		if (part.process)
			path->process_ns[part.process - 1] += ns;
	}
	return 0;
}

static bool is_short(const struct systrace_path *path, const struct st_history_process *process)
{
	uint64_t ns = path->process_ns[process->index];

	return ns && ns < path->history.wall_ns / SHORT_PROCESS;
}

static const struct st_history_process *process_of(const struct ranking *ranking, struct part part)
{
	return part.process ? ranking->path->history.processes.items[part.process - 1] : NULL;
}

static struct st_cause *cause_of(struct ranking *ranking, struct part part)
{
	struct st_cause *cause = st_dict_value(&ranking->causes, &part, sizeof(part), sizeof(*cause));

	if (cause && !cause->processes) {
		cause->process = process_of(ranking, part);
		cause->processes = 1;
		cause->reason = part.reason;
		cause->ended_by = part.ended_by;
	}
	return cause;
}

/* A series belongs to the lowest process under which it is no longer short. */
static int find_series(struct ranking *ranking)
{
	const struct st_history *history = &ranking->path->history;

	for (size_t i = history->processes.count; i--;) {
		const struct st_history_process *process = history->processes.items[i];
		struct family *family = &ranking->families[i];

		if (is_short(ranking->path, process)) {
			family->ns += ranking->path->process_ns[i];
			family->count++;
		}
		if (family->count >= SERIES_MIN &&
		    (!process->parent || family->ns >= history->wall_ns / SHORT_PROCESS)) {
			family->series = cause_of(ranking, (struct part){
				.process = i + 1, .reason = ST_PATH_REASONS,
			});
			if (!family->series)
				return -ENOMEM;
			family->series->processes = family->count;
		} else if (process->parent) {
			ranking->families[process->parent->index].ns += family->ns;
			ranking->families[process->parent->index].count += family->count;
		}
	}
	st_array_for_each(process, &history->processes) {
		struct family *family = &ranking->families[(*process)->index];

		if (!family->series && (*process)->parent)
			family->series = ranking->families[(*process)->parent->index].series;
	}
	return 0;
}

static int add_to_series(struct ranking *ranking, struct st_cause *series, const char *comm,
			 unsigned int reason, uint64_t ns)
{
	struct series_part key = { .series = series, .reason = reason };
	uint64_t *sum;

	memcpy(key.comm, comm, strnlen(comm, sizeof(key.comm)));
	sum = st_dict_value(&ranking->series_parts, &key, sizeof(key), sizeof(*sum));
	if (!sum)
		return -ENOMEM;
	*sum += ns;
	if (*sum > series->main_ns) {
		series->main_ns = *sum;
		series->main_comm = comm;
		series->reason = reason;
	}
	return 0;
}

static int add_part(struct ranking *ranking, struct part part, uint64_t ns)
{
	const struct st_history *history = &ranking->path->history;
	const struct st_history_process *process = process_of(ranking, part);
	struct st_cause *cause = process && is_short(ranking->path, process) ?
				 ranking->families[process->index].series : NULL;
	uint32_t on = part.on;

	if (cause) {
		if (add_to_series(ranking, cause, process->comm, part.reason, ns))
			return -ENOMEM;
	} else {
		if (on && ns < history->wall_ns / SHORT_FILE)
			part.on = UINT32_MAX;
		cause = cause_of(ranking, part);
		if (!cause)
			return -ENOMEM;
		cause->files += on != 0;
		cause->on = cause->files == 1 ? on : 0;
	}
	cause->ns += ns;
	cause->bucket_ns[st_path_reason_bucket(part.reason)] += ns;
	return 0;
}

static const char *things_of(unsigned int reason)
{
	unsigned int bucket = st_path_reason_bucket(reason);

	if (bucket == ST_BUCKET_ULOCK || bucket == ST_BUCKET_KLOCK)
		return "locks";
	return bucket == ST_BUCKET_NET ? "sockets" : "files";
}

/* Sets cause->what, and returns as asprintf() does. */
static int describe(const struct st_history *history, struct st_cause *cause)
{
	static const char *const notes[] = {
		[ST_ENDED_BY_NONE] = "",
		[ST_ENDED_BY_TASK] = ", being woken",
		[ST_ENDED_BY_UNWATCHED] = ", until an unwatched task woke it",
		[ST_ENDED_BY_INTERRUPT] = ", until it timed out",
		[ST_ENDED_BY_NOTHING] = ", and still is",
	};
	const char *phrase = st_path_reason_phrase(cause->reason), *note = notes[cause->ended_by];

	if (cause->processes > 1)
		return asprintf(&cause->what, "in %s serial processes (%s %s: %s)",
				human_count(cause->processes).text, cause->main_comm, phrase,
				human_share(cause->main_ns, cause->ns).text);
	if (cause->files > 1)
		return asprintf(&cause->what, "%s on %s %s%s", phrase,
				human_count(cause->files).text, things_of(cause->reason), note);
	return asprintf(&cause->what, "%s%s%s%s", phrase, cause->on ? " on " : "",
			st_history_label(history, cause->on) ?: "", note);
}

static int compare_causes(const void *left, const void *right)
{
	const struct st_cause *a = left, *b = right;

	return ST_COMPARE(b->ns, a->ns) ?: ST_COMPARE(id_of(a->process), id_of(b->process)) ?:
	       ST_COMPARE(a->reason, b->reason) ?: ST_COMPARE(a->on, b->on);
}

static int rank(struct ranking *ranking)
{
	struct systrace_path *path = ranking->path;

	if (sum_parts(ranking) || find_series(ranking))
		return -ENOMEM;
	st_dict_for_each(entry, &ranking->parts) {
		struct part part;

		memcpy(&part, entry->key, sizeof(part));
		if (add_part(ranking, part, *(const uint64_t *)entry->value))
			return -ENOMEM;
	}
	st_dict_for_each(entry, &ranking->causes) {
		struct st_cause *cause = entry->value;

		if (describe(&path->history, cause) < 0)
			return -ENOMEM;
		if (st_array_append(&path->causes, *cause)) {
			free(cause->what);
			return -ENOMEM;
		}
	}
	st_array_sort(&path->causes, compare_causes);
	return 0;
}

int st_path_rank(struct systrace_path *path)
{
	size_t count = path->history.processes.count + 1;
	struct ranking ranking = { .path = path, .families = calloc(count, sizeof(struct family)) };
	int err;

	path->process_ns = calloc(count, sizeof(*path->process_ns));
	err = ranking.families && path->process_ns ? rank(&ranking) : -ENOMEM;
	free(ranking.families);
	st_dict_free(&ranking.parts);
	st_dict_free(&ranking.causes);
	st_dict_free(&ranking.series_parts);
	return err;
}
