// SPDX-License-Identifier: GPL-2.0
/*
 * Sums the path into a few causes: a peer's connections, siblings that wait on one file, short
 * waits on many files, and the series of series.h are each one.
 */
#include <string.h>
#include <sys/param.h>

#include "analysis/path.h"
#include "analysis/series.h"
#include "util/short_names.h"

/* Parts of the path's time. */
#define SHORT_FILE	50
#define SHARED_FILE	20

/* What segments are summed by. It is a dictionary key, so it has no padding. */
struct part {
	uint32_t who;			/* a track's index plus one, and later a process's; or 0 */
	uint32_t on, behind;
	uint8_t reason, ended_by, idle;
	uint8_t siblings;		/* "who" is their parent, or if that is not watched the first of them */
};

struct cause_key {
	struct part part;
	char pool[ST_COMM_LEN + 1];
} __attribute__((__packed__));

/* The segments of one pool of threads, in one state. */
struct sum {
	struct part part;
	uint64_t ns;
	const char *thread;
	bool pooled;
	struct shared *shared;
	uint32_t tag;			/* of its cause */
};

/* The segments of one track, in one state. */
struct track_sum {
	uint64_t ns;
	const struct sum *sum;
};

/* Siblings' waits on one file. */
struct shared {
	uint64_t ns, most_ns;		/* of them all, and of the one that has most */
	uint32_t processes, first;
};

struct peer {
	uint32_t first;		/* of its connections */
	bool several;
};

struct series_part {
	const struct st_cause *series;
	uint64_t reason;
	char comm[ST_COMM_LEN];
};

struct ranking {
	struct systrace_path *path;
	struct st_family *families;
	uint64_t *own_ns;		/* each process's time, but for what it shares with siblings */
	struct st_dict parts, sums, peers, shared, sharers, causes, series_parts;
	struct st_dict_entry *recent[64];	/* some of "parts" */
};

static uint32_t id_of(const struct st_history_process *process)
{
	return process ? process->index + 1 : 0;
}

static const struct st_history_process *process_of(const struct ranking *ranking, uint32_t id)
{
	return id ? ranking->path->history.processes.items[id - 1] : NULL;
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
static inline struct track_sum *sum_of(struct ranking *ranking, const struct st_segment *segment)
{
	const struct part *part = &(struct part){
		segment->track + 1, segment->on, segment->behind, segment->reason, telling_end(segment), segment->idle,
	};
	size_t slot = (part->who * 23 + part->on * 7 + part->reason) % ARRAY_SIZE(ranking->recent);
	struct st_dict_entry *entry = ranking->recent[slot];

	if (entry && !memcmp(entry->key, part, sizeof(*part)))
		return entry->value;
	entry = st_dict_add(&ranking->parts, part, sizeof(*part));
	if (!entry)
		return NULL;
	entry->value = entry->value ?: st_arena_alloc(&ranking->parts.arena, sizeof(struct track_sum));
	ranking->recent[slot] = entry;
	return entry->value;
}

static int sum_by_track(struct ranking *ranking)
{
	st_segments_for_each(at, &ranking->path->segments) {
		struct track_sum *sum = sum_of(ranking, &at->segment);

		if (!sum)
			return -ENOMEM;
		sum->ns += at->ns;
	}
	return 0;
}

/* Lets the first connection to a peer stand for all of them. */
static int fold_peer(struct ranking *ranking, uint32_t *on)
{
	const struct st_history_file *file = *on ? &ranking->path->history.files.items[*on - 1] : NULL;
	struct peer *peer;

	if (!file || !file->peer)
		return 0;
	peer = st_dict_value(&ranking->peers, file->peer, strlen(file->peer) + file->serves, sizeof(*peer));
	if (!peer)
		return -ENOMEM;
	peer->first = peer->first ?: *on;
	peer->several |= peer->first != *on;
	*on = peer->first;
	return 0;
}

static struct st_history_file folded_file(const struct ranking *ranking, uint32_t on)
{
	struct st_history_file file = on ? ranking->path->history.files.items[on - 1] : (struct st_history_file){};
	const struct peer *peer = file.peer ? st_dict_get(&ranking->peers, file.peer, strlen(file.peer) + file.serves) : NULL;

	if (peer && peer->several)
		return (struct st_history_file){ file.peer, file.peer, file.peer, file.serves };
	file.label = file.peer ?: file.label;
	return file;
}

static int share(struct ranking *ranking, struct sum *sum, uint64_t ns)
{
	const struct st_history_process *process = process_of(ranking, sum->part.who);
	struct part sharer = sum->part, key;
	uint64_t *own_ns;

	if (!process || !sharer.on || sharer.idle)
		return 0;
	/* Siblings also queue behind each other for the file, and that is the same cause. */
	sharer.behind = 0;
	key = sharer;
	key.who = id_of(process->parent);
	sum->shared = st_dict_value(&ranking->shared, &key, sizeof(key), sizeof(*sum->shared));
	own_ns = st_dict_value(&ranking->sharers, &sharer, sizeof(sharer), sizeof(*own_ns));
	if (!sum->shared || !own_ns)
		return -ENOMEM;
	sum->shared->processes += !*own_ns;
	*own_ns += ns;
	sum->shared->ns += ns;
	sum->shared->most_ns = MAX(sum->shared->most_ns, *own_ns);
	sum->shared->first = sum->shared->first ?: sum->part.who;
	return 0;
}

static int add_to_pool(struct ranking *ranking, struct part part, struct track_sum *of_track)
{
	struct systrace_path *path = ranking->path;
	const uint64_t ns = of_track->ns;
	const struct st_track *track = st_track_at(&path->history, part.who - 1);
	const char *thread = track && track->tid != track->process->pid && track->comm[0] &&
			     strcmp(track->comm, track->process->comm) != 0 ? track->comm : NULL;
	struct cause_key key;
	struct sum *sum;

	part.who = id_of(track ? track->process : NULL);
	if (fold_peer(ranking, &part.on) || fold_peer(ranking, &part.behind))
		return -ENOMEM;
	key.part = part;
	st_pool_name(thread ?: "", key.pool);
	sum = st_dict_value(&ranking->sums, &key, sizeof(key), sizeof(*sum));
	if (!sum)
		return -ENOMEM;
	sum->pooled |= thread && sum->thread && strcmp(sum->thread, thread) != 0;
	sum->thread = thread;
	sum->part = part;
	of_track->sum = sum;
	sum->ns += ns;
	path->bucket_ns[st_path_reason_bucket(part.reason)] += ns;
	if (part.who)
		path->process_ns[part.who - 1] += ns;
	return share(ranking, sum, ns);
}

/* If one process has nearly all of it, the sum would only hide which. */
static bool is_one_cause(const struct ranking *ranking, const struct shared *shared)
{
	return shared->ns >= st_path_ns(ranking->path) / SHARED_FILE && shared->ns - shared->most_ns > shared->ns / 10;
}

static int sum_by_pool(struct ranking *ranking)
{
	st_dict_for_each(entry, &ranking->parts) {
		struct part part;

		memcpy(&part, entry->key, sizeof(part));
		if (add_to_pool(ranking, part, entry->value))
			return -ENOMEM;
	}
	st_dict_for_each(entry, &ranking->sums) {
		struct sum *sum = entry->value;

		if (sum->shared && !is_one_cause(ranking, sum->shared))
			sum->shared = NULL;
		if (sum->part.who && !sum->shared)
			ranking->own_ns[sum->part.who - 1] += sum->ns;
	}
	return 0;
}

static struct st_cause *cause_of(struct ranking *ranking, struct part part, const char *thread)
{
	struct cause_key key = { part };
	struct st_cause *cause;

	st_pool_name(thread ?: "", key.pool);
	cause = st_dict_value(&ranking->causes, &key, sizeof(key), sizeof(*cause));
	if (cause && !cause->processes)
		*cause = (struct st_cause){
			.process = process_of(ranking, part.who), .processes = 1, .behind = part.behind,
			.reason = part.reason, .ended_by = part.ended_by, .idle = part.idle,
			.siblings = part.siblings, .thread = thread, .tag = ranking->causes.count,
		};
	return cause;
}

static struct st_cause *add_to_series(struct ranking *ranking, const struct sum *sum,
				      const struct st_history_process *head)
{
	struct st_cause *series = cause_of(ranking, (struct part){ id_of(head), .reason = ST_PATH_REASONS }, NULL);
	struct series_part key = { .series = series, .reason = sum->part.reason };
	const char *comm = ranking->path->history.processes.items[sum->part.who - 1]->comm;
	uint64_t *ns;

	memcpy(key.comm, comm, strnlen(comm, sizeof(key.comm)));
	ns = series ? st_dict_value(&ranking->series_parts, &key, sizeof(key), sizeof(*ns)) : NULL;
	if (!ns)
		return NULL;
	*ns += sum->ns;
	if (*ns > series->main_ns) {
		series->main_ns = *ns;
		series->main_comm = comm;
		series->reason = sum->part.reason;
	}
	series->processes = ranking->families[head->index].members;
	series->idle = sum->part.idle && (series->idle || !series->ns);
	return series;
}

static struct st_cause *add_to_siblings(struct ranking *ranking, const struct sum *sum)
{
	struct part part = sum->part;
	struct st_cause *cause;

	part.who = id_of(process_of(ranking, part.who)->parent) ?: sum->shared->first;
	part.siblings = true;
	part.behind = 0;
	cause = cause_of(ranking, part, NULL);
	if (cause) {
		cause->processes = sum->shared->processes;
		cause->files = 1;
		cause->on = part.on;
	}
	return cause;
}

static struct st_cause *add_alone(struct ranking *ranking, const struct sum *sum)
{
	struct part part = sum->part;
	struct st_cause *cause;

	if (part.on && sum->ns < st_path_ns(ranking->path) / SHORT_FILE)
		part.on = UINT32_MAX;
	cause = cause_of(ranking, part, sum->thread);
	if (!cause)
		return NULL;
	if (sum->pooled || (sum->thread && strcmp(sum->thread, cause->thread) != 0))
		st_pool_name(sum->thread, cause->pool);
	cause->files += part.on != 0;
	cause->on = cause->files == 1 ? sum->part.on : 0;
	return cause;
}

static int add_sum(struct ranking *ranking, struct sum *sum)
{
	const struct st_history_process *head = sum->part.who ? ranking->families[sum->part.who - 1].head : NULL;
	struct st_cause *cause;

	if (sum->shared)
		cause = add_to_siblings(ranking, sum);
	else if (head && ranking->families[head->index].members > 1)
		cause = add_to_series(ranking, sum, head);
	else
		cause = add_alone(ranking, sum);
	if (!cause)
		return -ENOMEM;
	sum->tag = cause->tag;
	cause->ns += sum->ns;
	cause->bucket_ns[st_path_reason_bucket(sum->part.reason)] += sum->ns;
	return 0;
}

static int compare_causes(const void *left, const void *right)
{
	const struct st_cause *a = left, *b = right;

	return ST_COMPARE(b->ns, a->ns) ?: ST_COMPARE(id_of(a->process), id_of(b->process)) ?:
	       ST_COMPARE(a->reason, b->reason) ?: ST_COMPARE(a->on, b->on);
}

static int weigh_stacks(struct ranking *ranking)
{
	struct systrace_path *path = ranking->path;

	st_segments_for_each(at, &path->segments) {
		const struct st_segment *segment = &at->segment;
		const struct track_sum *of_track = sum_of(ranking, segment);
		const struct st_track *track = st_track_at(&path->history, segment->track);
		const uint64_t killed_at = track ? st_track_killed_at(&path->history, track) : 0;
		const struct st_piece piece = {
			track, segment->start, segment->start + at->ns, segment->reason, segment->idle,
			.dying = killed_at && segment->start >= killed_at,
		};

		if (!of_track || (piece.track && st_profile_add(&path->profile, of_track->sum->tag, &piece)))
			return -ENOMEM;
	}
	return st_profile_finish(&path->profile);
}

static int rank(struct ranking *ranking)
{
	struct systrace_path *path = ranking->path;

	if (sum_by_track(ranking) || sum_by_pool(ranking))
		return -ENOMEM;
	ranking->families = st_find_series(&path->history, ranking->own_ns, st_path_ns(path));
	if (!ranking->families)
		return -ENOMEM;
	st_dict_for_each(entry, &ranking->sums)
		if (add_sum(ranking, entry->value))
			return -ENOMEM;
	st_dict_for_each(entry, &ranking->causes) {
		struct st_cause *cause = entry->value;

		cause->on_file = folded_file(ranking, cause->on);
		cause->behind_file = folded_file(ranking, cause->behind);
		if (st_cause_describe(cause) || st_array_append(&path->causes, *cause)) {
			free(cause->what);
			return -ENOMEM;
		}
	}
	st_array_sort(&path->causes, compare_causes);
	return path->profile.stacks ? weigh_stacks(ranking) : 0;
}

int st_path_rank(struct systrace_path *path)
{
	size_t count = path->history.processes.count + 1;
	struct ranking ranking = { .path = path, .own_ns = calloc(count, sizeof(uint64_t)) };
	struct st_dict *const dicts[] = { &ranking.parts, &ranking.sums, &ranking.peers, &ranking.shared,
					  &ranking.sharers, &ranking.causes, &ranking.series_parts };
	int err;

	path->process_ns = calloc(count, sizeof(*path->process_ns));
	err = ranking.own_ns && path->process_ns ? rank(&ranking) : -ENOMEM;
	free(ranking.families);
	free(ranking.own_ns);
	for (size_t i = 0; i < ARRAY_SIZE(dicts); i++)
		st_dict_free(dicts[i]);
	return err;
}
