/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the timeline share. */
#ifndef ST_TIMELINE_INTERNAL_H
#define ST_TIMELINE_INTERNAL_H

#include <errno.h>
#include <string.h>
#include <systrace/timeline.h>

#include "symbols/object.h"
#include "systrace.h"
#include "timeline/feed.h"
#include "util/heap.h"
#include "util/sized.h"

/* Records can come after a thread's end, so this many ended threads are remembered. */
#define ST_ENDED_THREADS 4096
/* Threads and files that were used lately are found without hashing, by their number modulo this. */
#define ST_RECENT 256

/* A thread, as far as the events have shown it. */
struct st_tracked {
	uint32_t tid;
	uint32_t next_sequence;		/* of its STATE records; 0 if it is not known */
	uint32_t former_sequence;	/* likewise, of whoever had the tid before it */
	const char *comm;
	struct systrace_context *context;	/* a reference, or NULL */
	uint64_t pending_begin;		/* of the call last shown as pending */
	uint64_t call_begin;		/* of the call that ended last */
	struct st_tracked **ended_slot;	/* in timeline->ended, or NULL */
	bool exited;
};

/* A mapping, and its file. */
struct st_section {
	struct systrace_map map;
	struct st_object *object;
};

struct systrace_image {
	struct systrace_timeline *timeline;

	ST_ARRAY(struct st_section) sections;	/* by address, and disjoint */
	uint64_t version;
	uint32_t pid;
	struct st_unwinder *unwinder;		/* or NULL */
};

struct systrace_context {
	struct systrace_image image;
	uint64_t process;
	const char *comm;
	size_t references;
	size_t threads;			/* known, and not exited */
	uint32_t tids;			/* the XOR of their tids, which is the last one's tid */
	bool all_threads_known;
};

struct st_source {
	struct systrace_source ops;
	enum systrace_progress state;	/* SYSTRACE_LATER until it is first fetched */
	uint64_t polled;		/* the run in which it was last asked again */
	bool dropped;
};

struct st_callback {
	union {
		systrace_visitor_fn *visit;
		systrace_switch_fn *switched;
		systrace_error_fn *failed;
	};
	void *data;
	uint64_t types;
};

struct systrace_timeline {
	ST_ARRAY(struct st_source *) sources;
	struct st_heap due;
	struct st_source *applying;
	const struct systrace_info *info;
	uint64_t runs;
	uint64_t horizon;		/* see st_timeline_horizon() */
	bool advancing;			/* a mark will follow the records */
	FILE *print;

	ST_ARRAY(struct st_callback) visitors, switch_notifiers, error_notifiers;
	int stop;			/* the first failure of a callback in this run */

	struct st_map threads;		/* by tid */
	struct st_tracked *recent_threads[ST_RECENT];
	struct st_tracked *ended[ST_ENDED_THREADS];
	size_t ended_count;

	struct st_map contexts;		/* by pid; holds a reference */
	struct st_map processes;	/* the same contexts, by process id */
	struct systrace_context *current;	/* a reference */
	int followed_cpu;
	struct systrace_image kernel;
	uint64_t image_versions;
	struct st_objects objects;

	struct st_map files;		/* by id; the values are in the strings' arena */
	struct st_map host_names;	/* likewise */
	struct st_map sockets;		/* by id; the values are numbers */
	const struct systrace_file *recent_files[ST_RECENT];
	bool keeps_host_names;
	struct st_dict strings;
	struct st_stacks *stacks;	/* or NULL */
};

/* Takes what a callback returned. */
static inline void st_timeline_heed(struct systrace_timeline *timeline, int result)
{
	if (result < 0 && !timeline->stop) {
		timeline->stop = result;
		timeline->horizon = 0;
	}
}

/* Where in its file the source is, or 0. */
static inline uint64_t st_source_offset(const struct st_source *source)
{
	return source->ops.offset ? source->ops.offset(source->ops.data) : 0;
}

/* Whether the source that is being applied gives STATE events. */
static inline bool st_timeline_has_states(const struct systrace_timeline *timeline)
{
	const struct systrace_info *info = timeline->applying ? timeline->applying->ops.info : NULL;

	return info && info->events & ST_EVENTS_STATE;
}

/* One copy of each text, kept as long as the timeline. NULL for lack of memory. */
const char *st_timeline_intern(struct systrace_timeline *timeline, const char *text);

/* Replaces the pid's context by an empty one. NULL for lack of memory. */
struct systrace_context *st_context_renew(struct systrace_timeline *timeline, uint32_t pid,
					  uint64_t process);
void st_contexts_free(struct systrace_timeline *timeline);

int st_image_copy(struct systrace_image *image, const struct systrace_image *from);

/* Fills in an event from what is known of its thread. */
static inline void st_thread_describe(const struct st_tracked *thread, struct systrace_event *event)
{
	struct systrace_context *context = thread->context;

	event->comm = thread->comm;
	event->context = context;
	event->pid = context ? context->image.pid : 0;
	if (context && !event->process)
		event->process = context->process;
}

/* The event's thread, if it is a recent one and the event changes nothing about it; or else NULL. */
static inline struct st_tracked *st_thread_unchanged(const struct systrace_timeline *timeline,
						     const struct systrace_event *event)
{
	struct st_tracked *thread = timeline->recent_threads[event->tid % ST_RECENT];

	if (event->type == SYSTRACE_EVENT_STATE ? event->state.ended : event->type != SYSTRACE_EVENT_CALL)
		return NULL;
	return thread && thread->tid == event->tid && !(event->pid | event->process | (uintptr_t)event->comm) ?
	       thread : NULL;
}

/* Brings threads and contexts up to date with any event, and fills it in. */
int st_threads_apply(struct systrace_timeline *timeline, struct systrace_event *event,
		     struct st_tracked **found);
void st_threads_free(struct systrace_timeline *timeline);

/* The count that a STATE's number continues, or else the thread's own. */
uint32_t *st_sequence_count(struct systrace_timeline *timeline, struct st_tracked *thread, uint32_t sequence);

/* Sets state->gap. */
static inline void st_sequence_follow(struct systrace_timeline *timeline, struct st_tracked *thread,
				      struct systrace_state *state)
{
	uint32_t sequence = state->sequence, *next = &thread->next_sequence;

	state->gap = false;
	if (sequence && sequence != *next) {
		next = st_sequence_count(timeline, thread, sequence);
		state->gap = *next && sequence != *next;
	}
	*next = sequence && !state->ended ? sequence + 1 : 0;
}

/* The image's section at an address, or else the kernel's. NULL if nothing is mapped. */
const struct st_section *st_image_section(const struct systrace_image *image, uint64_t address);
void st_image_free(struct systrace_image *image);
void st_unwinder_free(struct st_unwinder *unwinder);

/* Where in the section's file the address lies. */
static inline uint64_t st_section_offset(const struct st_section *section, uint64_t address)
{
	return address - section->map.start + section->map.offset;
}

#endif /* ST_TIMELINE_INTERNAL_H */
