// SPDX-License-Identifier: GPL-2.0
/*
 * Completes a history from the profile, which knows what no event tells: the state
 * of a thread that never changed it, the names of files, and what was lost last.
 */
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"
#include "history.h"
#include "names.h"
#include "print/quote.h"

#define COMMAND_MAX 2000	/* bytes of a command line that are kept */

static uint64_t thread_end(const struct st_thread *thread)
{
	return thread->begin + thread->lifetime_ns;
}

static bool has_loss(const struct st_profile *profile, const char *key)
{
	st_array_for_each(loss, &profile->losses) {
		if (!strcmp(loss->key, key))
			return true;
	}
	return false;
}

static void forget_last_state(struct track *track)
{
	struct span *last = track_last(track);

	*last = (struct span){ .start = last->start, .waker = NO_TRACK, .reason = REASON_LOST };
}

/*
 * For a track whose end no event showed. @thread is its row in the profile, or NULL.
 * Returns the name of what it still waits on, if only the profile tells that.
 */
static const char *close_track(struct track *track, const struct st_thread *thread,
			       const struct st_profile *profile)
{
	bool dropped = has_loss(profile, st_loss_key(ST_LOSS_STATE_EVENTS));
	bool gone = thread && thread->reason == ST_REASON_ENDED;
	bool changed = gone || (thread && thread->since > MAX(track_last(track)->start, thread->begin));
	const char *waits_on = NULL;
	struct span *last;

	if (thread ? changed && (dropped || has_loss(profile, "recording")) : dropped)
		forget_last_state(track);
	track->end = gone ? thread_end(thread) : profile->end;
	track->ended = gone;

	last = track_last(track);
	/* A thread that changed state without a record or a loss is muted, as systrace is. */
	if (thread && thread->reason < ST_REASONS &&
	    last->reason == (changed ? REASON_LOST : REASON_UNWATCHED)) {
		if (changed)
			track_add_span(track, thread->since, thread->reason, 0);
		last = track_last(track);
		last->reason = thread->reason;
		if (thread->waits_on && !reason_is_active(thread->reason))
			waits_on = thread->waits_on->name;
	}
	if (!gone && last->reason < ST_REASONS && !reason_is_active(last->reason))
		last->ender = ENDER_NOTHING;
	return waits_on;
}

/* Gives each track whose beginning was not seen the thread that had its tid then. */
static void open_tracks(struct history *history, const struct st_profile *profile)
{
	struct st_map firsts = {};

	st_array_for_each(item, &history->tracks) {
		void **slot = must(st_map_slot(&firsts, (*item)->tid));

		*slot = *slot ?: *item;
	}
	st_array_for_each(thread, &profile->threads) {
		struct track *track = st_map_remove(&firsts, thread->tid);

		if (!track && thread->tid && thread->reason != ST_REASON_ENDED &&
		    !history_track(history, thread->tid))
			track = history_add_track(history, thread->tid, thread->begin, REASON_UNWATCHED);
		if (!track || (track->announced && !track->earlier) ||
		    thread_end(thread) < track_begin(track))
			continue;
		track->spans.items[0].start = MIN(track_begin(track), thread->begin);
		if (!track->announced) {
			track->earlier = thread->process->flags & ST_PROCESS_EARLIER;
			track->job = track->job ?: history_job(history, thread->process->key);
			memcpy(track->comm, thread->comm, sizeof(track->comm));
		}
	}
	st_map_free(&firsts);
}

static void close_tracks(struct history *history, const struct st_profile *profile,
			 struct st_map *present_files)
{
	struct st_map threads = {};

	st_array_for_each(thread, &profile->threads)
		*must(st_map_slot(&threads, thread->tid)) = thread;
	/* Latest first, so that a track ends no later than the next holder of its tid began. */
	for (size_t i = history->tracks.count; i--;) {
		struct track *track = history->tracks.items[i];
		struct track *old = track_at(history, track->displaced);

		if (!track->ended)
			*must(st_map_slot(present_files, i)) =
				(void *)close_track(track, st_map_get(&threads, track->tid), profile);
		if (old && !old->ended) {
			forget_last_state(old);
			old->end = track_begin(track);
			old->ended = true;
		}
		track->end = MAX(track->end, track_last(track)->start);
	}
	st_map_free(&threads);
}

/* The program goes by its last component, since "exe" has the whole path. */
static void describe_job(struct history *history, struct job *job)
{
	const struct st_process stand_in = { .key = job->key };
	const struct st_program *program = st_programs_get(&history->programs, &stand_in);
	const char *name;
	char *line;

	job->exe = program->exe;
	job->cwd = program->cwd;
	if (!program->argc || !program->argv[0][0]) {
		job->command = must(strdup(job->comm));
		return;
	}
	line = quote_words(program->argv, program->argc, QUOTE_POSIX);
	name = skip_folder(line);
	job->command = format_text("%.*s%s", COMMAND_MAX, name, strlen(name) > COMMAND_MAX ? "..." : "");
	free(line);
}

static void list_job(struct history *history, struct job *job)
{
	struct job *parent = job->parent_key ? st_map_get(&history->job_keys, job->parent_key) : NULL;

	if (job->listed)
		return;
	job->parent = parent && parent->listed ? parent : NULL;
	job->origin = job->parent && job->replaces ? job->parent->origin : job;
	job->listed = true;
	job->index = history->jobs.count;
	job->begin = history->wall_ns;
	*must(st_array_push(&history->jobs)) = job;

	if (!job->comm[0])
		strcpy(job->comm, "[unknown]");
	describe_job(history, job);
}

static void list_jobs(struct history *history, const struct st_profile *profile)
{
	st_array_for_each(process, &profile->processes) {
		struct job *job = history_job(history, process->key);

		job->totals = process;
		job->pid = process->pid;
		job->parent_key = process->parent ? process->parent->key : 0;
		job->replaces |= st_process_replaces(process);
		memcpy(job->comm, process->comm, sizeof(job->comm));
		list_job(history, job);
		job->begin = MIN(st_profile_offset(profile, process->begin), history->wall_ns);
		job->end = MIN(st_profile_offset(profile, process->end ?: profile->end), history->wall_ns);
	}
	st_array_for_each(item, &history->tracks)
		(*item)->job = (*item)->job ?: history_job(history, 0);
	st_array_for_each(job, &history->found)
		list_job(history, *job);
	if (profile->scope == ST_SCOPE_COMMAND && history->jobs.count)
		history->root = history->jobs.items[0];
}

/* The profile's name is the last word: a socket's is not final until it connects. */
static uint32_t name_file(struct history *history, const struct st_profile *profile,
			  struct st_map *numbers, uint32_t id)
{
	void **slot = must(st_map_slot(numbers, id));

	if (!*slot) {
		const struct st_file_use *use = st_profile_use(profile, id);
		uint32_t *number = must(st_arena_alloc(&history->arena, sizeof(*number)));
		const char *name = use ? use->file->name : st_map_get(&history->file_names, id);

		if (name && *name && !(use && use->file->type == ST_TYPE_STACK))
			*number = history_intern(history, name);
		*slot = number;
	}
	return *(const uint32_t *)*slot;
}

static void settle_track(struct history *history, struct track *track,
			 const struct st_profile *profile, struct st_map *numbers)
{
	st_array_for_each(span, &track->spans) {
		span->start = MIN(st_profile_offset(profile, span->start), history->wall_ns);
		if (span->on)
			span->on = name_file(history, profile, numbers, span->on);
	}
	track->end = MIN(st_profile_offset(profile, track->end), history->wall_ns);
	if (!track->job->totals) {
		track->job->begin = MIN(track->job->begin, track_begin(track));
		track->job->end = MAX(track->job->end, track->end);
	}
}

void history_settle(struct history *history, const struct st_profile *profile)
{
	struct st_map present_files = {}, numbers = {};

	history->begin = profile->begin;
	history->wall_ns = profile->wall_ns;
	if (st_programs_finish(&history->programs, profile))
		fail_no_memory();
	open_tracks(history, profile);
	close_tracks(history, profile, &present_files);
	list_jobs(history, profile);
	st_array_for_each(item, &history->tracks) {
		const char *present = st_map_get(&present_files, (*item)->index);

		settle_track(history, *item, profile, &numbers);
		if (present)
			track_last(*item)->on = history_intern(history, present);
	}
	st_array_for_each(job, &history->jobs)
		(*job)->end = MAX((*job)->end, (*job)->begin);
	st_map_free(&present_files);
	st_map_free(&numbers);
}
