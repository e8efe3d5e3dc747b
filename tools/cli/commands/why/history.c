// SPDX-License-Identifier: GPL-2.0
/* Turns events into tracks of spans. They may have any gaps: settle.c mends the ends. */
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"
#include "history.h"

struct track *history_track(const struct history *history, uint32_t tid)
{
	return st_map_get(&history->tids, tid);
}

uint32_t history_intern(struct history *history, const char *name)
{
	struct st_dict_entry *entry;
	uint32_t *number;

	if (!name)
		return 0;
	entry = must(st_dict_add(&history->name_numbers, name, strlen(name)));
	number = entry->value;
	if (!number) {
		*must(st_array_push(&history->names)) = entry->key;
		number = must(st_arena_alloc(&history->arena, sizeof(*number)));
		*number = history->names.count;
		entry->value = number;
	}
	return *number;
}

struct job *history_job(struct history *history, uint64_t key)
{
	void **slot = must(st_map_slot(&history->job_keys, key));
	struct job *job = *slot;

	if (!job) {
		job = must(st_arena_alloc(&history->arena, sizeof(*job)));
		job->key = key;
		*slot = job;
		*must(st_array_push(&history->found)) = job;
	}
	return job;
}

static uint32_t index_of(const struct track *track)
{
	return track ? track->index : NO_TRACK;
}

struct track *history_add_track(struct history *history, uint32_t tid, uint64_t start,
				unsigned int reason)
{
	struct track *track = must(st_arena_alloc(&history->arena, sizeof(*track)));
	void **slot = must(st_map_slot(&history->tids, tid));
	struct track *holder = *slot;

	track->index = history->tracks.count;
	track->tid = tid;
	track->creator = NO_TRACK;
	track->neighbour = index_of(history->last_run);
	track->displaced = holder && !holder->ended ? holder->index : NO_TRACK;
	track_add_span(track, start, reason, 0);
	*slot = track;
	*must(st_array_push(&history->tracks)) = track;
	return track;
}

static struct track *live_track(const struct history *history, uint32_t tid)
{
	struct track *track = history_track(history, tid);

	return track && !track->ended ? track : NULL;
}

static void set_comm(char *comm, const struct systrace_event *event)
{
	strncpy(comm, event->comm, ST_COMM_LEN);
}

static void announce(struct history *history, struct track *track,
		     const struct systrace_event *event)
{
	track->announced = true;
	track->job = history_job(history, event->process);
	track->job->pid = event->pid;
	set_comm(track->comm, event);
	if (event->tid == event->pid || !track->job->comm[0])
		set_comm(track->job->comm, event);
}

static void on_begin(struct history *history, const struct systrace_event *event)
{
	const struct systrace_begin *begin = &event->begin;
	struct track *creator = begin->creator_tid ? history_track(history, begin->creator_tid) : NULL;
	struct track *track = history_track(history, event->tid);

	/* A BEGIN that was held up comes after the thread's first states. */
	if (track && !track->announced && (!track->ended || event->at <= track_begin(track)))
		track->spans.items[0].start = MIN(track_begin(track), event->at);
	else
		track = history_add_track(history, event->tid, event->at,
					  begin->earlier ? REASON_UNWATCHED : ST_REASON_RUNQUEUE);
	track->earlier = begin->earlier;
	if (creator != track && !begin->earlier)
		track->creator = index_of(creator);
	announce(history, track, event);
	if (!begin->thread)
		track->job->parent_key = begin->parent;
}

static void on_exec(struct history *history, const struct systrace_event *event)
{
	struct track *old = live_track(history, event->exec.old_tid ?: event->tid), *track = old;

	if (old && !old->job && event->exec.replaced)
		old->job = history_job(history, event->exec.replaced);
	if (!old) {
		track = history_add_track(history, event->tid, event->at, ST_REASON_ONCPU);
	} else if (old->tid != event->tid || (old->job && old->job->key != event->process)) {
		const struct span last = *track_last(old);

		old->end = MAX(event->at, last.start);
		old->ended = true;
		old->execed = true;
		track = history_add_track(history, event->tid, old->end, last.reason);
		track->creator = old->index;
		track->continues = true;
		track->sequence = old->sequence;
		track->displaced = old->tid == event->tid ? old->displaced : track->displaced;
		if (history->last_run == old)
			history->last_run = track;
	}
	announce(history, track, event);
	track->job->parent_key = event->exec.parent;
	track->job->replaces |= event->exec.replaced != 0;
}

static void note_name(struct history *history, const struct systrace_file *file)
{
	if (file->id && file->name)
		*must(st_map_slot(&history->file_names, file->id)) = (void *)file->name;
}

/*
 * A thread can give up its tid before its last switch, as a leader does when
 * another thread execs. Only the sequence tells whose record this is.
 */
static struct track *state_owner(const struct history *history, const struct systrace_event *event)
{
	struct track *track = history_track(history, event->tid);
	struct track *old = track ? track_at(history, track->displaced) : NULL;
	const struct systrace_state *state = &event->state;

	if (old && !old->ended && state->sequence == old->sequence + 1 &&
	    (state->ended || state->sequence != track->sequence + 1))
		return old;
	return track && !track->ended ? track : NULL;
}

static void note_waker(const struct history *history, struct span *wait,
		       const struct systrace_state *state)
{
	switch (state->waker) {
	case ST_WAKER_TASK:
	case ST_WAKER_LOOPBACK:
		wait->waker = index_of(state->waker_tid ? history_track(history, state->waker_tid) : NULL);
		wait->ender = wait->waker == NO_TRACK ? ENDER_UNWATCHED : ENDER_TASK;
		break;
	case ST_WAKER_INTERRUPT:
		wait->ender = ENDER_INTERRUPT;
		break;
	case ST_WAKER_NETWORK:
		wait->ender = ENDER_NETWORK;
		break;
	case ST_WAKER_KERNEL:
		wait->ender = ENDER_KERNEL;
		break;
	default:
		break;
	}
}

static void on_state(struct history *history, const struct systrace_event *event)
{
	const struct systrace_state *state = &event->state;
	struct track *track = state_owner(history, event);
	struct span *last;

	if (!track) {
		track = history_add_track(history, event->tid, event->time, state->before);
		set_comm(track->comm, event);
	}
	if (!track->job && event->process)
		track->job = history_job(history, event->process);

	last = track_last(track);
	/* By the count of the track that owns it: state->gap accepts any count of this tid. */
	if (state->sequence && state->sequence != track->sequence + 1) {
		/* It may have changed state any number of times, and anyone may have woken it. */
		last->reason = REASON_LOST;
		last->on = 0;
	} else {
		last->reason = state->before;
		if (!reason_is_active(state->before)) {
			last->on = state->file.id ?: last->on;
			note_waker(history, last, state);
		}
	}
	track->sequence = state->sequence;
	if (state->before == ST_REASON_ONCPU || state->reason == ST_REASON_ONCPU)
		history->last_run = track;

	if (state->ended) {
		track->end = MAX(event->time, last->start);
		track->ended = true;
	} else {
		track_add_span(track, event->time, state->reason,
			       reason_is_active(state->reason) ? 0 : state->file.id);
	}
}

static void on_rename(struct history *history, const struct systrace_event *event)
{
	struct track *track = live_track(history, event->tid);

	if (!track)
		return;
	set_comm(track->comm, event);
	if (track->job && event->tid == event->pid)
		set_comm(track->job->comm, event);
}

void history_visit(struct history *history, const struct systrace_event *event)
{
	history->last_time = MAX(history->last_time, event->time);
	if (st_programs_add(&history->programs, event))
		fail_no_memory();
	switch (event->type) {
	case SYSTRACE_EVENT_BEGIN:
		on_begin(history, event);
		break;
	case SYSTRACE_EVENT_EXEC:
		on_exec(history, event);
		break;
	case SYSTRACE_EVENT_RENAME:
		on_rename(history, event);
		break;
	case SYSTRACE_EVENT_NAME:
		note_name(history, &event->name);
		break;
	case SYSTRACE_EVENT_STATE:
		on_state(history, event);
		break;
	default:
		break;
	}
}

void history_free(struct history *history)
{
	st_array_for_each(track, &history->tracks)
		st_array_free(&(*track)->spans);
	st_array_for_each(job, &history->jobs)
		free((*job)->command);
	st_programs_free(&history->programs);
	st_array_free(&history->tracks);
	st_array_free(&history->jobs);
	st_array_free(&history->found);
	st_array_free(&history->names);
	st_map_free(&history->tids);
	st_map_free(&history->job_keys);
	st_map_free(&history->file_names);
	st_dict_free(&history->name_numbers);
	st_arena_free(&history->arena);
}
