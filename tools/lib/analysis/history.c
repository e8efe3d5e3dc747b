// SPDX-License-Identifier: GPL-2.0
/* Turns events into tracks of spans. Any may be missing: settle.c completes the tracks. */
#include <string.h>
#include <sys/param.h>

#include "analysis/history.h"

struct st_track *st_history_track(const struct st_history *history, uint32_t tid)
{
	struct st_track *track = history->recent[tid % ARRAY_SIZE(history->recent)];

	return track && track->tid == tid ? track : st_map_get(&history->tids, tid);
}

struct st_history_process *st_history_process(struct st_history *history, uint64_t key)
{
	struct st_history_process *process = st_map_get(&history->process_keys, key);

	if (process)
		return process;
	process = st_arena_alloc(&history->arena, sizeof(*process));
	if (!process || st_map_put(&history->process_keys, key, process) ||
	    st_array_append(&history->found, process))
		return NULL;
	process->key = key;
	return process;
}

/* Gives the track the process with the id @key, unless it has one or the id is not known. */
static int adopt(struct st_history *history, struct st_track *track, uint64_t key)
{
	if (track->process || !key)
		return 0;
	track->process = st_history_process(history, key);
	return track->process ? 0 : -ENOMEM;
}

static uint32_t index_of(const struct st_track *track)
{
	return track ? track->index : ST_NO_TRACK;
}

struct st_track *st_history_add_track(struct st_history *history, uint32_t tid, uint64_t start,
				      unsigned int reason)
{
	struct st_track *track = st_arena_alloc(&history->arena, sizeof(*track));
	const struct st_track *holder = st_history_track(history, tid);

	if (!history->waits.count && st_array_append(&history->waits, ST_NO_WAIT))
		return NULL;
	if (!track || st_array_append(&history->tracks, track))
		return NULL;
	track->index = history->tracks.count - 1;
	track->tid = tid;
	track->creator = ST_NO_TRACK;
	track->neighbour = index_of(history->last_run);
	track->displaced = holder && !holder->ended ? holder->index : ST_NO_TRACK;
	if (st_track_add_span(track, start, reason, 0) || st_map_put(&history->tids, tid, track))
		return NULL;
	history->recent[tid % ARRAY_SIZE(history->recent)] = track;
	return track;
}

static struct st_track *live_track(const struct st_history *history, uint32_t tid)
{
	struct st_track *track = st_history_track(history, tid);

	return track && !track->ended ? track : NULL;
}

static void set_comm(char *comm, const struct systrace_event *event)
{
	strncpy(comm, event->comm, ST_COMM_LEN);
}

/* For a BEGIN or an EXEC. @track is NULL for lack of memory. */
static int announce(struct st_history *history, struct st_track *track,
		    const struct systrace_event *event)
{
	struct st_history_process *process = st_history_process(history, event->process);

	if (!track || !process)
		return -ENOMEM;
	track->announced = true;
	track->process = process;
	process->pid = event->pid;
	set_comm(track->comm, event);
	if (event->tid == event->pid || !process->comm[0])
		set_comm(process->comm, event);
	return 0;
}

static int on_begin(struct st_history *history, const struct systrace_event *event)
{
	const struct systrace_begin *begin = &event->begin;
	struct st_track *track = st_history_track(history, event->tid), *creator = NULL;

	if (begin->creator_tid)
		creator = st_history_track(history, begin->creator_tid);
	/* A BEGIN that had to wait for room in its ring comes after the thread's first states. */
	if (track && !track->announced && (!track->ended || event->at <= st_track_begin(track)))
		track->spans.items[0].start = MIN(st_track_begin(track), event->at);
	else
		track = st_history_add_track(history, event->tid, event->at,
					     begin->earlier ? ST_PATH_UNWATCHED : ST_REASON_RUNQUEUE);
	if (announce(history, track, event))
		return -ENOMEM;
	track->earlier = begin->earlier;
	if (creator != track && !begin->earlier)
		track->creator = index_of(creator);
	if (!begin->thread)
		track->process->parent_key = begin->parent;
	return 0;
}

/* Ends @old at an exec, and returns the track that it goes on in. */
static struct st_track *continue_track(struct st_history *history, struct st_track *old,
				       const struct systrace_event *event)
{
	struct st_track *track;

	st_track_end(old, event->at);
	old->execed = true;
	track = st_history_add_track(history, event->tid, old->end, st_track_last(old)->reason);
	if (!track)
		return NULL;
	track->creator = old->index;
	track->continues = true;
	track->sequence = old->sequence;
	if (old->tid == event->tid)
		track->displaced = old->displaced;
	if (history->last_run == old)
		history->last_run = track;
	return track;
}

static int on_exec(struct st_history *history, const struct systrace_event *event)
{
	struct st_track *track = live_track(history, event->exec.old_tid ?: event->tid);

	if (!track)
		track = st_history_add_track(history, event->tid, event->at, ST_REASON_ONCPU);
	else if (adopt(history, track, event->exec.replaced))
		return -ENOMEM;
	else if (track->tid != event->tid || (track->process && track->process->key != event->process))
		track = continue_track(history, track, event);
	if (announce(history, track, event))
		return -ENOMEM;
	track->process->parent_key = event->exec.parent;
	track->process->replaces |= event->exec.replaced != 0;
	return 0;
}

static int on_name(struct st_history *history, const struct systrace_file *file)
{
	if (!file->id || !file->name)
		return 0;
	return st_map_put(&history->file_names, file->id, (void *)file->name);
}

/*
 * A thread can give up its tid before its last switch, as a leader does when
 * another thread execs. In an older recording, only the sequence tells whose record this is.
 */
static struct st_track *state_owner(struct st_history *history, const struct systrace_event *event)
{
	struct st_track *track = st_history_track(history, event->tid);
	struct st_track *old = track ? st_track_at(history, track->displaced) : NULL;
	const struct systrace_state *state = &event->state;

	history->recent[event->tid % ARRAY_SIZE(history->recent)] = track;
	if (old && !old->ended && state->displaced)
		return old;
	if (old && !old->ended && state->sequence == old->sequence + 1 &&
	    (state->ended || state->sequence != track->sequence + 1))
		return old;
	return track && !track->ended ? track : NULL;
}

static void note_waker(const struct st_history *history, struct st_wait *wait,
		       const struct systrace_state *state)
{
	switch (state->waker) {
	case ST_WAKER_TASK:
	case ST_WAKER_LOOPBACK:
		wait->waker = state->waker_tid ? index_of(st_history_track(history, state->waker_tid)) :
						 ST_NO_TRACK;
		wait->ended_by = wait->waker == ST_NO_TRACK ? ST_ENDED_BY_UNWATCHED : ST_ENDED_BY_TASK;
		if (wait->waker == ST_NO_TRACK)
			wait->waker = state->waker_tid;
		break;
	case ST_WAKER_INTERRUPT:
		wait->ended_by = ST_ENDED_BY_INTERRUPT;
		break;
	case ST_WAKER_NETWORK:
		wait->ended_by = ST_ENDED_BY_NETWORK;
		break;
	case ST_WAKER_KERNEL:
		wait->ended_by = ST_ENDED_BY_KERNEL;
		break;
	case ST_WAKER_NONE:
		break;
	}
}

static int on_state(struct st_history *history, const struct systrace_event *event)
{
	const struct systrace_state *state = &event->state;
	struct st_track *track = state_owner(history, event);
	struct st_span *last;

	if (!track) {
		track = st_history_add_track(history, event->tid, event->at, state->before);
		if (!track)
			return -ENOMEM;
		set_comm(track->comm, event);
	}
	if (adopt(history, track, event->process))
		return -ENOMEM;

	last = st_track_last(track);
	/* Not state->gap, which cannot tell apart two threads that share a tid. */
	if (state->sequence && state->sequence != track->sequence + 1) {
		/* It may have changed state any number of times, and anyone may have woken it. */
		last->reason = ST_PATH_LOST;
		track->last_wait.on = 0;
	} else {
		last->reason = state->before;
		if (!st_reason_is_active(state->before)) {
			/* A poll may turn out not to have been for the file that it began with. */
			track->last_wait.on = state->file.id;
			track->last_wait.idle = state->idle;
			note_waker(history, &track->last_wait, state);
		}
	}
	track->sequence = state->sequence;
	if (state->before == ST_REASON_ONCPU || state->reason == ST_REASON_ONCPU)
		history->last_run = track;

	if (!state->ended)
		return st_track_seal(history, track) ?:
		       st_track_add_span(track, event->at, state->reason,
					 st_reason_is_active(state->reason) ? 0 : state->file.id);
	st_track_end(track, event->at);
	return 0;
}

static void on_rename(struct st_history *history, const struct systrace_event *event)
{
	struct st_track *track = live_track(history, event->tid);

	if (!track)
		return;
	set_comm(track->comm, event);
	if (track->process && event->tid == event->pid)
		set_comm(track->process->comm, event);
}

static void on_thread_exit(struct st_history *history, const struct systrace_event *event)
{
	struct st_track *track = live_track(history, event->tid);

	if (!track || !track->process)
		return;
	track->exit_at = event->at;
	track->killed = event->exit.killed;
	if (!track->killed)
		track->process->exiter = track;
	track->process->exited |= event->exit.last && WIFEXITED(event->exit.status);
}

/* Apart from on_state(), which would otherwise pay for its frame. */
static __attribute__((__noinline__)) int on_other(struct st_history *history, const struct systrace_event *event)
{
	if (st_programs_add(&history->programs, event))
		return -ENOMEM;
	switch (event->type) {
	case SYSTRACE_EVENT_BEGIN:
		return on_begin(history, event);
	case SYSTRACE_EVENT_EXEC:
		return on_exec(history, event);
	case SYSTRACE_EVENT_RENAME:
		on_rename(history, event);
		return 0;
	case SYSTRACE_EVENT_EXIT:
		on_thread_exit(history, event);
		return 0;
	case SYSTRACE_EVENT_NAME:
		return on_name(history, &event->name);
	default:
		return 0;
	}
}

int st_history_visit(struct st_history *history, const struct systrace_event *event)
{
	history->last_time = MAX(history->last_time, event->time);
	return event->type == SYSTRACE_EVENT_STATE ? on_state(history, event) : on_other(history, event);
}

void st_history_free(struct st_history *history)
{
	st_array_for_each(track, &history->tracks)
		st_array_free(&(*track)->spans);
	st_array_for_each(process, &history->processes) {
		free((*process)->command);
		free((*process)->brief);
	}
	st_programs_free(&history->programs);
	st_array_free(&history->tracks);
	st_array_free(&history->waits);
	st_array_free(&history->processes);
	st_array_free(&history->found);
	st_array_free(&history->files);
	st_map_free(&history->tids);
	st_map_free(&history->process_keys);
	st_map_free(&history->file_names);
	st_dict_free(&history->name_numbers);
	st_arena_free(&history->arena);
}
