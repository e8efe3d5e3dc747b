// SPDX-License-Identifier: GPL-2.0
/*
 * Completes a history from the totals, which know what no event tells: the state
 * of a thread that never changed it, the names of files, and what was lost last.
 */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/history.h"
#include "util/quote.h"
#include "util/short_names.h"

#define COMMAND_MAX 2000	/* bytes of a command line that are kept */
#define BRIEF_WIDTH 48

struct settling {
	struct st_history *history;
	const struct systrace_totals *totals;
	struct st_map firsts;	/* a tid to the first track that had it */
	struct st_map threads;	/* a tid to the last thread that had it */
	struct st_map waits_on;	/* a track to what it still waits on, if only the totals tell */
	struct st_map numbers;	/* a file's id to the number of its name, plus one */
	bool *named;		/* for each wait, whether its file's id has been replaced by that number */
};

static uint64_t thread_end(const struct systrace_thread *thread)
{
	return thread->begin + thread->lifetime_ns;
}

/* From the events' clock to the history's. */
static uint64_t offset_of(const struct st_history *history, uint64_t time)
{
	return time > history->begin ? MIN(time - history->begin, history->wall_ns) : 0;
}

static bool has_loss(const struct systrace_totals *totals, const char *key)
{
	st_array_for_each(loss, &totals->losses) {
		if (!strcmp(loss->key, key))
			return true;
	}
	return false;
}

static void forget_last_state(struct st_track *track)
{
	st_track_last(track)->reason = ST_PATH_LOST;
	track->last_wait = ST_NO_WAIT;
}

/* Gives a track whose beginning was not seen the thread that had its tid then. */
static int open_track(struct settling *settling, const struct systrace_thread *thread)
{
	struct st_track *track = st_map_remove(&settling->firsts, thread->tid);
	struct st_history *history = settling->history;

	if (!track && thread->tid && thread->reason != ST_REASON_ENDED &&
	    !st_history_track(history, thread->tid)) {
		track = st_history_add_track(history, thread->tid, thread->begin, ST_PATH_UNWATCHED);
		if (!track)
			return -ENOMEM;
	}
	if (!track || (track->announced && !track->earlier) ||
	    thread_end(thread) < st_track_begin(track))
		return 0;
	track->spans.items[0].start = MIN(st_track_begin(track), thread->begin);
	if (track->announced)
		return 0;
	track->earlier = thread->process->flags & ST_PROCESS_EARLIER;
	memcpy(track->comm, thread->comm, sizeof(track->comm));
	track->process = track->process ?: st_history_process(history, thread->process->key);
	return track->process ? 0 : -ENOMEM;
}

static int index_firsts(struct settling *settling)
{
	struct st_track **tracks = settling->history->tracks.items;

	for (size_t i = settling->history->tracks.count; i--;)
		if (st_map_put(&settling->firsts, tracks[i]->tid, tracks[i]))
			return -ENOMEM;
	return 0;
}

/* A thread that execs before the older ones are announced is in the totals only under its leader's tid. */
static void open_renumbered(const struct settling *settling, const struct st_track *track)
{
	struct st_track *old = track->continues ? st_track_at(settling->history, track->creator) : NULL;
	const struct systrace_thread *thread = st_map_get(&settling->threads, track->tid);

	if (old && !old->announced && old->tid != track->tid && thread && thread_end(thread) >= old->end)
		old->spans.items[0].start = MIN(st_track_begin(old), thread->begin);
}

static int open_tracks(struct settling *settling)
{
	if (index_firsts(settling))
		return -ENOMEM;
	st_array_for_each(thread, &settling->totals->threads)
		if (open_track(settling, thread) || st_map_put(&settling->threads, thread->tid, thread))
			return -ENOMEM;
	st_array_for_each(track, &settling->history->tracks)
		open_renumbered(settling, *track);
	return 0;
}

static int take_last_state(struct settling *settling, struct st_track *track, const struct systrace_thread *thread)
{
	st_track_last(track)->reason = thread->reason;
	track->last_wait.on = 0;
	if (!thread->waits_on || thread->waits_on->type == ST_TYPE_STACK || st_reason_is_active(thread->reason))
		return 0;
	return st_map_put(&settling->waits_on, track->index, (void *)thread->waits_on);
}

/* For a track whose end no event showed. */
static int close_track(struct settling *settling, struct st_track *track)
{
	const struct systrace_thread *thread = st_map_get(&settling->threads, track->tid);
	const struct st_history *history = settling->history;
	bool dropped = has_loss(settling->totals, st_loss_key(ST_LOSS_STATE_EVENTS));
	bool gone = thread && thread->reason == ST_REASON_ENDED;
	bool changed = gone ||
		       (thread && thread->since > MAX(st_track_last(track)->start, thread->begin));
	struct st_span *last;

	if (thread ? changed && (dropped || has_loss(settling->totals, "recording")) : dropped)
		forget_last_state(track);
	track->end = gone ? thread_end(thread) : history->begin + history->wall_ns;
	track->ended = gone;
	if (gone)
		return 0;

	/* If it changed state with neither a record nor a loss, it is muted, as systrace is. */
	if (thread && st_track_last(track)->reason == (changed ? ST_PATH_LOST : ST_PATH_UNWATCHED)) {
		if (changed && (st_track_seal(settling->history, track) ||
				st_track_add_span(track, thread->since, thread->reason, 0)))
			return -ENOMEM;
		if (take_last_state(settling, track, thread))
			return -ENOMEM;
	} else if (thread && settling->totals->saved.trigger && thread->since == st_track_last(track)->start) {
		/* A save's totals also know what ended that state, if it ended just after the window. */
		if (take_last_state(settling, track, thread))
			return -ENOMEM;
	}
	last = st_track_last(track);
	if (last->reason < ST_REASONS && !st_reason_is_active(last->reason)) {
		track->last_wait.ended_by = ST_ENDED_BY_NOTHING;
		track->last_wait.idle = thread && thread->reason == last->reason ? thread->idle :
					st_reason_always_idle(last->reason);
	}
	return 0;
}

/* A process from before the watch is announced under its leader's tid, even if that thread has ended. */
static void close_if_never_there(const struct settling *settling, struct st_track *track, bool has_row)
{
	if (has_row || track->ended || !track->earlier || st_track_last(track)->reason != ST_PATH_UNWATCHED ||
	    !settling->totals->stopped || has_loss(settling->totals, st_loss_key(ST_LOSS_STATE_EVENTS)))
		return;
	track->end = st_track_begin(track);
	track->ended = true;
}

static void close_displaced(const struct settling *settling, struct st_track *old, const struct st_track *successor)
{
	/* One that was there changed state when the exec killed it. */
	close_if_never_there(settling, old, false);
	if (old->ended)
		return;
	forget_last_state(old);
	old->end = st_track_begin(successor);
	old->ended = true;
}

/* Latest first, so that a track ends no later than the next one with its tid began. */
static int close_tracks(struct settling *settling)
{
	const struct st_history *history = settling->history;

	for (size_t i = history->tracks.count; i--;) {
		struct st_track *track = history->tracks.items[i];
		struct st_track *old = st_track_at(history, track->displaced);

		close_if_never_there(settling, track, st_map_get(&settling->threads, track->tid));
		if (!track->ended && close_track(settling, track))
			return -ENOMEM;
		if (old)
			close_displaced(settling, old, track);
		track->end = MAX(track->end, st_track_last(track)->start);
	}
	st_array_for_each(track, &history->tracks)
		if (st_track_seal(settling->history, *track))
			return -ENOMEM;
	return 0;
}

/* A waker may have been watched, although no event had yet shown it. */
static int find_silent_wakers(struct settling *settling)
{
	struct st_history *history = settling->history;

	if (index_firsts(settling))
		return -ENOMEM;
	st_array_for_each(track, &history->tracks) {
		st_array_for_each(span, &(*track)->spans) {
			const struct st_track *waker;
			struct st_wait wait;

			if (!span->wait || st_span_wait(history, span)->ended_by != ST_ENDED_BY_UNWATCHED)
				continue;
			wait = *st_span_wait(history, span);
			waker = st_map_get(&settling->firsts, wait.waker);
			wait.waker = ST_NO_TRACK;
			if (waker && st_track_begin(waker) < st_span_end(*track, span)) {
				wait.waker = waker->index;
				wait.ended_by = ST_ENDED_BY_TASK;
			}
			if (st_span_share_wait(history, span, wait))
				return -ENOMEM;
		}
	}
	return 0;
}

/* The program's folder is left out, since "exe" has the whole path. */
static char *command_line(const struct st_program *program, const char *comm, size_t width)
{
	char *line, *cut;

	if (!program->argc || !program->argv[0][0])
		return strdup(comm);
	line = st_brief_command(program->argv, program->argc, width, ST_QUOTE_POSIX);
	if (!line || asprintf(&cut, "%.*s%s", COMMAND_MAX, line, strlen(line) > COMMAND_MAX ? "..." : "") < 0)
		cut = NULL;
	free(line);
	return cut;
}

static int list_process(struct st_history *history, struct st_history_process *process)
{
	const struct systrace_process stand_in = { .key = process->key };
	const struct st_program *program = st_programs_get(&history->programs, &stand_in);
	struct st_history_process *parent =
		process->parent_key ? st_map_get(&history->process_keys, process->parent_key) : NULL;

	if (process->listed)
		return 0;
	process->parent = parent && parent->listed ? parent : NULL;
	process->origin = process->parent && process->replaces ? process->parent->origin : process;
	process->listed = true;
	process->index = history->processes.count;
	process->begin = history->wall_ns;
	if (st_array_append(&history->processes, process))
		return -ENOMEM;

	if (!process->comm[0])
		strcpy(process->comm, "[unknown]");
	process->exe = program->exe;
	process->cwd = program->cwd;
	process->command = command_line(program, process->comm, SIZE_MAX);
	process->brief = command_line(program, process->comm, BRIEF_WIDTH);
	return process->command && process->brief ? 0 : -ENOMEM;
}

static int list_processes(struct st_history *history, const struct systrace_totals *totals)
{
	st_array_for_each(row, &totals->processes) {
		struct st_history_process *process = st_history_process(history, row->key);

		if (!process)
			return -ENOMEM;
		process->totals = row;
		process->pid = row->pid;
		process->parent_key = row->parent ? row->parent->key : 0;
		process->replaces |= st_process_replaces(row);
		memcpy(process->comm, row->comm, sizeof(process->comm));
		if (list_process(history, process))
			return -ENOMEM;
		process->begin = offset_of(history, row->begin);
		process->end = row->end ? offset_of(history, row->end) : history->wall_ns;
	}
	st_array_for_each(track, &history->tracks) {
		(*track)->process = (*track)->process ?: st_history_process(history, 0);
		if (!(*track)->process)
			return -ENOMEM;
	}
	st_array_for_each(process, &history->found)
		if (list_process(history, *process))
			return -ENOMEM;
	if (totals->scope == ST_SCOPE_COMMAND && history->processes.count)
		history->root = history->processes.items[0];
	return 0;
}

/* Sets *@number for st_history_name(). Equal labels get the same one. @known is from the totals, or NULL. */
static int intern(struct settling *settling, const struct systrace_file_total *known, const char *name,
		  uint32_t *number)
{
	struct st_history *history = settling->history;
	const char *label = known ? known->label : name;
	/* Both ends of a Unix socket have one name. The NUL sets the server's apart. */
	struct st_dict_entry *entry = st_dict_add(&history->name_numbers, label,
						  strlen(label) + (known && known->serves));
	struct st_history_file file;

	if (!entry)
		return -ENOMEM;
	if (!entry->value) {
		file = known ? (struct st_history_file){ known->name, label, known->peer, known->serves,
							 st_totals_symbol(settling->totals, known) } :
			       (struct st_history_file){ entry->key, entry->key };
		if (st_array_append(&history->files, file))
			return -ENOMEM;
		entry->value = (void *)history->files.count;
	}
	*number = (uintptr_t)entry->value;
	return 0;
}

/* From a file's id to its name. The totals have the best: a socket's changes as it connects. */
static int name_file(struct settling *settling, struct st_wait *wait)
{
	uint32_t id = wait->on, known = (uintptr_t)st_map_get(&settling->numbers, id);
	const struct st_file_use *use;
	const char *name;

	wait->on = known ? known - 1 : 0;
	if (known)
		return 0;
	use = st_totals_find_use(settling->totals, id);
	name = use ? use->file->name : st_map_get(&settling->history->file_names, id);
	if (name && *name && !(use && use->file->type == ST_TYPE_STACK) &&
	    intern(settling, use ? use->file : NULL, name, &wait->on))
		return -ENOMEM;
	return st_map_put(&settling->numbers, id, (void *)(wait->on + 1UL));
}

static int settle_track(struct settling *settling, struct st_track *track)
{
	const struct systrace_file_total *waits_on = st_map_get(&settling->waits_on, track->index);
	struct st_history_process *process = track->process;
	struct st_history *history = settling->history;
	struct st_wait last;

	st_array_for_each(span, &track->spans) {
		span->start = offset_of(history, span->start);
		if (settling->named[span->wait])
			continue;
		settling->named[span->wait] = true;
		if (st_span_wait(history, span)->on && name_file(settling, &history->waits.items[span->wait]))
			return -ENOMEM;
	}
	track->end = offset_of(history, track->end);
	if (!process->totals) {
		process->begin = MIN(process->begin, st_track_begin(track));
		process->end = MAX(process->end, track->end);
	}
	if (!waits_on)
		return 0;
	last = *st_span_wait(history, st_track_last(track));
	return intern(settling, waits_on, NULL, &last.on) ?:
	       st_span_own_wait(history, st_track_last(track), last);
}

static int settle_tracks(struct settling *settling)
{
	int err = 0;

	settling->named = calloc(settling->history->waits.count + 1, sizeof(*settling->named));
	if (!settling->named)
		return -ENOMEM;
	for (size_t i = 0; !err && i < settling->history->tracks.count; i++)
		err = settle_track(settling, settling->history->tracks.items[i]);
	free(settling->named);
	return err;
}

int st_history_settle(struct st_history *history, const struct systrace_totals *totals)
{
	struct settling settling = { .history = history, .totals = totals };
	int err;

	history->begin = totals->begin;
	history->wall_ns = totals->wall_ns;
	/* A recording that was cut has events after its last totals, or has no totals at all. */
	if (!totals->stopped && history->last_time > totals->end)
		history->wall_ns = st_totals_offset(totals, history->last_time);

	err = st_programs_finish(&history->programs, totals) ?: open_tracks(&settling) ?:
	      close_tracks(&settling) ?: find_silent_wakers(&settling) ?: list_processes(history, totals) ?:
	      settle_tracks(&settling);
	st_array_for_each(process, &history->processes)
		(*process)->end = MAX((*process)->end, (*process)->begin);
	st_map_free(&settling.firsts);
	st_map_free(&settling.threads);
	st_map_free(&settling.waits_on);
	st_map_free(&settling.numbers);
	return err;
}
