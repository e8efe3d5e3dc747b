// SPDX-License-Identifier: GPL-2.0
/* A path's life, and its rows as callers see them. */
#include "analysis/path.h"

#include <systrace/timeline.h>

#include "util/sized.h"

#define NEEDED_EVENTS (ST_EVENTS_PROCESS | ST_EVENTS_STATE)

static int visit(const struct systrace_event *event, void *data)
{
	struct systrace_path *path = data;

	if (path->totals)
		return -EBUSY;
	path->error = path->error ?: st_history_visit(&path->history, event);
	return path->error;
}

struct systrace_path *systrace_path_new(struct systrace_timeline *timeline)
{
	struct systrace_path *path = calloc(1, sizeof(*path));

	if (!path || systrace_timeline_visit(timeline, SYSTRACE_ALL_EVENTS, visit, path)) {
		free(path);
		return NULL;
	}
	path->timeline = timeline;
	path->segments.history = &path->history;
	path->profile.history = &path->history;
	return path;
}

static void forget_results(struct systrace_path *path)
{
	st_array_for_each(cause, &path->causes)
		free(cause->what);
	st_array_free(&path->causes);
	st_array_free(&path->segments.legs);
	st_array_free(&path->gaps);
	path->housekeepers_until = 0;
	memset(path->bucket_ns, 0, sizeof(path->bucket_ns));
	st_profile_free(&path->profile);
	free(path->process_ns);
	path->process_ns = NULL;
}

void systrace_path_free(struct systrace_path *path)
{
	if (!path)
		return;
	forget_results(path);
	st_history_free(&path->history);
	free(path);
}

int st_path_settle(struct systrace_path *path, const struct systrace_totals *totals)
{
	if (path->totals)
		return totals == path->totals ? path->error : -EINVAL;
	if (NEEDED_EVENTS & ~systrace_timeline_info(path->timeline)->events)
		return -ENODATA;
	path->totals = totals;
	path->error = path->error ?: st_history_settle(&path->history, totals);
	return path->error;
}

int systrace_path_find(struct systrace_path *path, const struct systrace_totals *totals,
		       const struct systrace_path_options *options)
{
	struct systrace_path_options known = {};
	const struct st_track *from;
	int err = options ? st_sized_read(&known, sizeof(known), options) : 0;

	forget_results(path);
	err = err ?: st_path_settle(path, totals);
	if (err)
		return err;
	from = known.from_tid ? st_history_track(&path->history, known.from_tid) : NULL;
	if (known.from_tid && !from)
		return -ESRCH;
	err = st_path_walk(path, from) ?: st_path_rank(path);
	if (err)
		forget_results(path);
	return err;
}

int st_path_find_request(struct systrace_path *path, const struct st_requests *requests,
			 const struct st_request *request)
{
	int err;

	forget_results(path);
	err = st_path_walk_request(path, requests, request) ?: st_path_rank(path);
	if (err)
		forget_results(path);
	return err;
}

int systrace_path_summary(const struct systrace_path *path, struct systrace_path_summary *summary)
{
	size_t segments = st_segments_count(&path->segments);
	struct systrace_path_summary whole = {
		.wall_ns = segments ? st_path_ns(path) : 0,
		.segments = segments, .causes = path->causes.count,
		.gaps = path->gaps.count, .unknown_ns = path->bucket_ns[ST_PATH_UNKNOWN],
		.housekeepers_until_ns = path->housekeepers_until ? path->history.origin_ns + path->housekeepers_until : 0,
	};

	memcpy(whole.bucket_ns, path->bucket_ns, ST_BUCKETS * sizeof(*whole.bucket_ns));
	return st_sized_write(summary, &whole, sizeof(whole));
}

/* ST_PATH_LOST and ST_PATH_UNWATCHED change whenever a reason is added. The public ones never do. */
static int32_t public_reason(unsigned int reason)
{
	if (reason == ST_PATH_LOST)
		return SYSTRACE_REASON_LOST;
	return reason == ST_PATH_UNWATCHED ? SYSTRACE_REASON_UNWATCHED : (int32_t)reason;
}

/* The fields that a segment and a cause have in common. */
#define STATE_OF(row)									\
	.reason = public_reason((row)->reason),						\
	.bucket = (row)->reason < ST_REASONS ? (int32_t)st_reason_bucket((row)->reason) :	\
					       SYSTRACE_BUCKET_UNKNOWN,			\
	.bucket_name = st_path_bucket_name(st_path_reason_bucket((row)->reason)),	\
	.reason_name = st_path_reason_name((row)->reason),				\
	.idle = (row)->idle

int systrace_path_segment(const struct systrace_path *path, size_t index,
			  struct systrace_segment *segment)
{
	struct st_segment_cursor at;
	const struct st_segment *row = &at.segment;
	const struct st_track *track;
	struct systrace_segment whole;

	if (!st_segments_seek(&path->segments, index, &at))
		return -ERANGE;
	whole = (struct systrace_segment){
		.start_ns = path->history.origin_ns + row->start, .ns = at.ns,
		.on = st_history_name(&path->history, row->on),
		.ended_by = st_ended_by_name(row->ended_by), STATE_OF(row),
		.label = st_history_label(&path->history, row->on),
	};
	track = st_track_at(&path->history, row->track);
	if (track) {
		whole.process = track->process->index + 1;
		whole.pid = track->process->pid;
		whole.tid = track->tid;
		whole.comm = track->comm;
	}
	return st_sized_write(segment, &whole, sizeof(whole));
}

int systrace_path_cause(const struct systrace_path *path, size_t index,
			struct systrace_cause *cause)
{
	const struct st_cause *row = st_array_at(&path->causes, index);
	struct systrace_cause whole;

	if (!row)
		return -ERANGE;
	whole = (struct systrace_cause){
		.what = row->what, .ns = row->ns, .files = row->files, STATE_OF(row),
		.on = row->on_file.name, .behind = row->behind_file.name,
		.thread = row->pool[0] ? row->pool : row->thread,
	};
	if (row->process) {
		whole.process = row->process->index + 1;
		whole.pid = row->process->pid;
		whole.comm = row->process->comm;
		whole.command = row->process->command;
		whole.brief = row->process->brief;
		whole.processes = row->processes;
	}
	return st_sized_write(cause, &whole, sizeof(whole));
}

int systrace_path_gap(const struct systrace_path *path, size_t index, struct systrace_gap *gap)
{
	const struct systrace_gap *row = st_array_at(&path->gaps, index);
	struct systrace_gap whole;

	if (!row)
		return -ERANGE;
	whole = *row;
	whole.start_ns += path->history.origin_ns;
	return st_sized_write(gap, &whole, sizeof(whole));
}
