// SPDX-License-Identifier: GPL-2.0
/*
 * Sums the path into a few causes. Left alone, a thousand short processes or files
 * would each rank too low to be seen, though together they are the answer.
 */
#include <string.h>

#include "base/fail.h"
#include "base/units.h"
#include "path.h"

#define SHORT_PROCESS	20	/* less than this part of the wall time */
#define SHORT_FILE	50
#define SERIES_MIN	8	/* processes */

/* A dictionary key, so it has no padding. */
struct part {
	uint32_t job;		/* its index plus one, or 0 */
	uint32_t on;
	uint32_t reason;
	uint32_t ender;
};

struct family {
	uint64_t ns;		/* of the short processes from here down that no series has */
	uint32_t count;
	struct cause *series;	/* the one that begins here, or else the nearest above */
};

struct series_part {
	const struct cause *series;
	uint64_t reason;
	char comm[ST_COMM_LEN];
};

struct ranking {
	struct path *path;
	struct family *families;
	struct st_dict parts, causes, series_parts;
};

/* The enders that a reader must know of: the wait itself was not the cause, or is not over. */
static enum ender telling_ender(const struct segment *segment)
{
	bool by_task = segment->ender == ENDER_TASK || segment->ender == ENDER_UNWATCHED;

	if (segment->ender == ENDER_NOTHING || (by_task && reason_leads_to_waker(segment->reason)))
		return segment->ender;
	return ENDER_NONE;
}

static void sum_parts(struct ranking *ranking)
{
	struct path *path = ranking->path;

	st_array_for_each(segment, &path->segments) {
		const struct track *track = track_at(path->history, segment->track);
		const struct part part = {
			.job = track ? track->job->index + 1 : 0, .on = segment->on,
			.reason = segment->reason, .ender = telling_ender(segment),
		};
		uint64_t *sum = must(st_dict_value(&ranking->parts, &part, sizeof(part), sizeof(*sum)));
		uint64_t ns = segment_ns(path, segment);

		*sum += ns;
		path->bucket_ns[reason_bucket(segment->reason)] += ns;
		if (track)
			path->job_ns[track->job->index] += ns;
	}
}

static bool is_short(const struct path *path, const struct job *job)
{
	uint64_t ns = path->job_ns[job->index];

	return ns && ns < path->history->wall_ns / SHORT_PROCESS;
}

static struct cause *cause_of(struct ranking *ranking, struct part part)
{
	struct cause *cause = must(st_dict_value(&ranking->causes, &part, sizeof(part), sizeof(*cause)));

	if (!cause->processes) {
		cause->job = part.job ? ranking->path->history->jobs.items[part.job - 1] : NULL;
		cause->processes = 1;
		cause->reason = part.reason;
		cause->ender = part.ender;
	}
	return cause;
}

/* A series belongs to the lowest process under which it adds up to something. */
static void find_series(struct ranking *ranking)
{
	const struct history *history = ranking->path->history;

	for (size_t i = history->jobs.count; i--;) {
		const struct job *job = history->jobs.items[i];
		struct family *family = &ranking->families[i];

		if (is_short(ranking->path, job)) {
			family->ns += ranking->path->job_ns[i];
			family->count++;
		}
		if (family->count >= SERIES_MIN &&
		    (!job->parent || family->ns >= history->wall_ns / SHORT_PROCESS)) {
			family->series = cause_of(ranking, (struct part){ .job = i + 1, .reason = REASONS });
			family->series->processes = family->count;
		} else if (job->parent) {
			ranking->families[job->parent->index].ns += family->ns;
			ranking->families[job->parent->index].count += family->count;
		}
	}
	st_array_for_each(job, &history->jobs) {
		struct family *family = &ranking->families[(*job)->index];

		if (!family->series && (*job)->parent)
			family->series = ranking->families[(*job)->parent->index].series;
	}
}

static void add_to_series(struct ranking *ranking, struct cause *series, const struct job *job,
			  unsigned int reason, uint64_t ns)
{
	struct series_part key = { .series = series, .reason = reason };
	uint64_t *sum;

	memcpy(key.comm, job->comm, strnlen(job->comm, sizeof(key.comm)));
	sum = must(st_dict_value(&ranking->series_parts, &key, sizeof(key), sizeof(*sum)));
	*sum += ns;
	if (*sum > series->main_ns) {
		series->main_ns = *sum;
		series->main_comm = job->comm;
		series->reason = reason;
	}
}

static void add_part(struct ranking *ranking, struct part part, uint64_t ns)
{
	const struct history *history = ranking->path->history;
	const struct job *job = part.job ? history->jobs.items[part.job - 1] : NULL;
	struct cause *cause = job && is_short(ranking->path, job) ?
			      ranking->families[job->index].series : NULL;
	uint32_t on = part.on;

	if (cause) {
		add_to_series(ranking, cause, job, part.reason, ns);
	} else {
		if (on && ns < history->wall_ns / SHORT_FILE)
			part.on = UINT32_MAX;
		cause = cause_of(ranking, part);
		cause->files += on != 0;
		cause->on = cause->files == 1 ? on : 0;
	}
	cause->ns += ns;
	cause->bucket_ns[reason_bucket(part.reason)] += ns;
}

static int compare_causes(const void *left, const void *right)
{
	const struct cause *a = left, *b = right;

	return ST_COMPARE(b->ns, a->ns) ?:
	       ST_COMPARE(a->job ? a->job->index + 1 : 0, b->job ? b->job->index + 1 : 0) ?:
	       ST_COMPARE(a->reason, b->reason) ?: ST_COMPARE(a->on, b->on);
}

void path_rank(struct path *path)
{
	size_t jobs = path->history->jobs.count + 1;
	struct ranking ranking = { .path = path, .families = must(calloc(jobs, sizeof(struct family))) };

	path->job_ns = must(calloc(jobs, sizeof(*path->job_ns)));
	sum_parts(&ranking);
	find_series(&ranking);
	st_dict_for_each(entry, &ranking.parts) {
		struct part part;

		memcpy(&part, entry->key, sizeof(part));
		add_part(&ranking, part, *(const uint64_t *)entry->value);
	}
	st_dict_for_each(entry, &ranking.causes)
		*must(st_array_push(&path->causes)) = *(const struct cause *)entry->value;
	st_array_sort(&path->causes, compare_causes);

	free(ranking.families);
	st_dict_free(&ranking.parts);
	st_dict_free(&ranking.causes);
	st_dict_free(&ranking.series_parts);
}

char *cause_describe(const struct path *path, const struct cause *cause)
{
	static const char *const notes[] = {
		[ENDER_NONE] = "",
		[ENDER_TASK] = ", being woken",
		[ENDER_UNWATCHED] = ", until an unwatched task woke it",
		[ENDER_NOTHING] = ", and still is",
	};
	const char *phrase = reason_phrase(cause->reason), *note = notes[cause->ender];

	if (cause->processes > 1)
		return format_text("in %s serial processes (%s %s: %s)",
				   human_count(cause->processes).text, cause->main_comm, phrase,
				   human_share(cause->main_ns, cause->ns).text);
	if (cause->files > 1)
		return format_text("%s on %s %s%s", phrase, human_count(cause->files).text,
				   reason_bucket(cause->reason) == ST_BUCKET_NET ? "sockets" : "files", note);
	if (cause->on)
		return format_text("%s on %s%s", phrase, history_name(path->history, cause->on), note);
	return format_text("%s%s", phrase, note);
}
