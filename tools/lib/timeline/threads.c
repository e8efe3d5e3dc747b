// SPDX-License-Identifier: GPL-2.0
/*
 * Which process each thread belongs to, across fork, exec, exit and the reuse of ids.
 *
 * A thread holds a reference to its context. Records can come after a thread's end, so an
 * ended one is kept in timeline->ended until its tid or its slot there is used again.
 */
#include "timeline/internal.h"

/* Counts a thread among its context's living ones, or with -1 no longer. */
static void count_living(const struct st_tracked *thread, int step)
{
	if (thread->context && !thread->exited) {
		thread->context->threads += step;
		thread->context->tids ^= thread->tid;
	}
}

static void leave(struct st_tracked *thread)
{
	count_living(thread, -1);
	systrace_context_put(thread->context);
	thread->context = NULL;
}

static void join(struct st_tracked *thread, struct systrace_context *context)
{
	systrace_context_get(context);
	leave(thread);
	thread->context = context;
	count_living(thread, 1);
}

static void forget(struct systrace_timeline *timeline, uint32_t tid)
{
	struct st_tracked *thread = st_map_remove(&timeline->threads, tid);

	if (!thread)
		return;
	if (thread->ended_slot)
		*thread->ended_slot = NULL;
	timeline->recent_threads[tid % ST_RECENT] = NULL;
	leave(thread);
	free(thread);
}

static void keep_ended(struct systrace_timeline *timeline, struct st_tracked *thread)
{
	struct st_tracked **slot;

	if (thread->ended_slot)
		return;
	slot = &timeline->ended[timeline->ended_count++ % ST_ENDED_THREADS];
	if (*slot)
		forget(timeline, (*slot)->tid);
	*slot = thread;
	thread->ended_slot = slot;
}

static struct st_tracked *look_up(struct systrace_timeline *timeline, uint32_t tid)
{
	struct st_tracked *thread = st_map_get(&timeline->threads, tid);

	if (!thread) {
		thread = calloc(1, sizeof(*thread));
		if (!thread || st_map_put(&timeline->threads, tid, thread)) {
			free(thread);
			return NULL;
		}
		thread->tid = tid;
		thread->comm = "";
	}
	timeline->recent_threads[tid % ST_RECENT] = thread;
	return thread;
}

void st_threads_free(struct systrace_timeline *timeline)
{
	st_map_for_each(entry, &timeline->threads) {
		leave(entry->value);
		free(entry->value);
	}
	st_map_free(&timeline->threads);
}

const char *systrace_timeline_comm(const struct systrace_timeline *timeline, uint32_t tid)
{
	const struct st_tracked *thread = st_map_get(&timeline->threads, tid);

	return thread && thread->comm[0] ? thread->comm : NULL;
}

/* Whose memory a new process copies. With CLONE_PARENT that is not its parent's. */
static struct systrace_context *origin_of(struct systrace_timeline *timeline,
					  const struct systrace_begin *begin)
{
	const struct st_tracked *creator = st_map_get(&timeline->threads, begin->creator_tid);

	if (begin->earlier)
		return NULL;
	if (creator && creator->context && !creator->exited)
		return creator->context;
	if (begin->parent)
		return st_map_get(&timeline->processes, begin->parent);
	return systrace_context_find(timeline, begin->ppid);
}

static int begin(struct systrace_timeline *timeline, const struct systrace_event *event,
		 struct st_tracked *thread)
{
	struct systrace_context *context = systrace_context_find(timeline, event->pid), *origin;
	int err = 0;

	thread->next_sequence = !event->begin.earlier;
	if (event->begin.thread && context && (!event->process || !context->process ||
					       context->process == event->process)) {
		thread->comm = context->comm;
		join(thread, context);
		return 0;
	}

	origin = event->begin.thread ? NULL : systrace_context_get(origin_of(timeline, &event->begin));
	context = st_context_renew(timeline, event->pid, event->process);
	if (context) {
		context->all_threads_known = !event->begin.thread && !event->begin.earlier;
		join(thread, context);
		if (origin) {
			thread->comm = origin->comm;
			context->comm = origin->comm;
			err = st_image_copy(&context->image, &origin->image);
		}
	}
	systrace_context_put(origin);
	return context ? err : -ENOMEM;
}

static int exec(struct systrace_timeline *timeline, struct systrace_event *event,
		struct st_tracked *thread)
{
	struct systrace_context *context = systrace_context_find(timeline, event->pid);
	uint64_t before = context ? context->process : 0;

	if (!event->process)
		event->process = before;
	if (!event->exec.replaced && before != event->process)
		event->exec.replaced = before;
	context = st_context_renew(timeline, event->pid, event->process);
	if (!context)
		return -ENOMEM;
	context->all_threads_known = true;
	join(thread, context);
	return 0;
}

/* Forgets the thread, and returns the number that its next STATE would have had. */
static uint32_t evict(struct systrace_timeline *timeline, uint32_t tid)
{
	const struct st_tracked *thread = st_map_get(&timeline->threads, tid);
	uint32_t sequence = thread ? thread->next_sequence : 0;

	forget(timeline, tid);
	return sequence;
}

/* The thread of a BEGIN or an EXEC, which may take its tid over from another. */
static struct st_tracked *take_tid(struct systrace_timeline *timeline,
				   const struct systrace_event *event)
{
	struct st_tracked *thread = st_map_get(&timeline->threads, event->tid);
	uint32_t own = 0, former;

	if (event->type == SYSTRACE_EVENT_EXEC) {
		if (event->exec.old_tid && event->exec.old_tid != event->tid)
			own = evict(timeline, event->exec.old_tid);
		else if (thread && !thread->exited)
			return thread;
	}
	former = evict(timeline, event->tid);
	thread = look_up(timeline, event->tid);
	if (thread) {
		thread->next_sequence = own;
		thread->former_sequence = former;
	}
	return thread;
}

static void end(struct systrace_timeline *timeline, struct systrace_event *event,
		struct st_tracked *thread)
{
	struct systrace_context *context = thread->context;

	count_living(thread, -1);
	thread->exited = true;
	if (context && event->exit.status_unknown && context->all_threads_known && !context->threads)
		event->exit.last = true;
	if (context && event->exit.last &&
	    systrace_context_find(timeline, context->image.pid) == context)
		systrace_context_remove(timeline, context->image.pid);
	if (!st_timeline_has_states(timeline))
		keep_ended(timeline, thread);
}

/* For a source such as perf, which gives the pid in every event and may lack the BEGIN. */
static int adopt(struct systrace_timeline *timeline, const struct systrace_event *event,
		 struct st_tracked *thread)
{
	struct systrace_context *context = systrace_context_find(timeline, event->pid);

	if (!context && thread->context && thread->context->image.pid == event->pid &&
	    thread->exited)
		return 0;
	if (!context)
		context = st_context_renew(timeline, event->pid, event->process);
	if (!context)
		return -ENOMEM;
	if (context != thread->context)
		join(thread, context);
	return 0;
}

static int change(struct systrace_timeline *timeline, struct systrace_event *event,
		  struct st_tracked *thread)
{
	int err = 0;

	if (event->pid && event->type == SYSTRACE_EVENT_BEGIN)
		err = begin(timeline, event, thread);
	else if (event->pid && event->type == SYSTRACE_EVENT_EXEC)
		err = exec(timeline, event, thread);
	else if (event->pid)
		err = adopt(timeline, event, thread);
	if (err || !event->comm)
		return err;

	event->comm = st_timeline_intern(timeline, event->comm);
	if (!event->comm)
		return -ENOMEM;
	thread->comm = event->comm;
	if (thread->context && (thread->tid == thread->context->image.pid || !*thread->context->comm))
		thread->context->comm = thread->comm;
	return 0;
}

int st_threads_apply(struct systrace_timeline *timeline, struct systrace_event *event,
		     struct st_tracked **found)
{
	struct systrace_context *context;
	struct st_tracked *thread;

	if (!event->tid) {
		event->comm = "";
		event->context = event->pid ? systrace_context_find(timeline, event->pid) : NULL;
		return 0;
	}
	thread = timeline->recent_threads[event->tid % ST_RECENT];
	if (event->type == SYSTRACE_EVENT_BEGIN || event->type == SYSTRACE_EVENT_EXEC)
		thread = take_tid(timeline, event);
	else if (!thread || thread->tid != event->tid)
		thread = look_up(timeline, event->tid);
	if (!thread)
		return -ENOMEM;
	if (event->pid || event->comm) {
		int err = change(timeline, event, thread);

		if (err)
			return err;
	}

	st_thread_describe(thread, event);
	context = event->context;
	/* A record that waited for room in its ring can be from before the thread's last exec. */
	if (event->process && context && context->process && context->process != event->process)
		context = st_map_get(&timeline->processes, event->process);
	event->context = context;

	if (event->type == SYSTRACE_EVENT_EXIT) {
		event->context = thread->context;
		end(timeline, event, thread);
	} else if (event->type == SYSTRACE_EVENT_STATE && event->state.ended &&
		   (thread->exited || !context)) {
		keep_ended(timeline, thread);
	}
	*found = thread;
	return 0;
}
