/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_THREAD_H
#define ST_MODEL_THREAD_H

#include <linux/seqlock.h>

#include "model/task.h"
#include "model/watch.h"
#include "peek/classify.h"

#define ST_CALL_BUCKETS 32

struct st_call;
struct st_recent_files;
struct st_reported;
struct st_row;
struct st_stream;

/* One exec of a process, or its life so far if it has made none. */
struct st_process {
	struct st_process *older;	/* the one that it replaced */
	u64 id;
	u64 parent;
	u64 creator;
	u64 begin;
	u64 end;
	u32 ppid;
	u32 status;
	u32 flags;			/* enum st_process_flags */
	u64 max_rss_kb;
	u64 own_max_rss_kb;
	char comm[ST_COMM_LEN];
	s64 carried_ns[ST_BUCKETS];
	struct st_usage carried;
};

/* A thread group in one watch: the unit in which results are read. */
struct st_group {
	union st_link link;
	u64 position;			/* its place in the watch's list */
	struct st_process *process;	/* the latest */
	u32 pid;
	atomic_t members;		/* threads not yet retired */
	atomic_t running;		/* threads not yet exiting */
	struct llist_head thread_inbox;
	struct list_head threads;
	struct list_head rows;		/* left by retired threads */
};

/* The rows that a thread is using now. The reaper frees none of them. */
enum st_use {
	ST_USE_FD0,
	ST_USE_FD1,
	ST_USE_RET,
	ST_USE_WAIT,
	ST_USE_ASYNC,
	ST_USE_METADATA,	/* the last whose metadata it waited for */
	ST_USES
};

/*
 * A task's results in one watch. Only the task itself and the scheduler on its
 * behalf write the counters, so they need no lock and share no cache line.
 */
struct st_thread {
	struct st_thread __rcu *next;	/* the same task in another watch */
	struct st_call *call;		/* in progress */
	u64 call_begin;			/* 0 until it makes one */
	u64 call_off_cpu;
	struct st_stream *stream;	/* if it has events */
	u8 collect;			/* nothing while it is armed, or after it left */
	u8 events;			/* likewise */
	bool waiting;			/* on uses[ST_USE_WAIT] */
	bool newborn;			/* it has yet to return from the fork */
	bool unseen_exit;		/* the call that it is in is already counted as lost */
	u32 tid;
	u64 owner;			/* the key of its rows; new at each exec */
	struct st_row *uses[ST_USES];
	struct st_call *calls[ST_CALL_BUCKETS];

	seqcount_t time_seq;		/* over "mark", "reason_ns" and "idle_ns" */
	u64 mark;			/* charged up to here; U64_MAX while armed */
	u64 until;			/* U64_MAX, or when it ended or left the cgroup */
	struct st_watch *watch;
	u64 reason_ns[ST_REASONS];
	u64 idle_ns[ST_IDLE_SLOTS];	/* parts of those, by st_reason_info.idle_slot */

	seqcount_t link_seq;		/* over what changes under the task's "links" lock */
	struct st_task *task;		/* NULL once it is unlinked */
	struct st_group *group;
	struct st_process *process;
	u64 begin;
	struct st_usage usage;		/* while linked, less the task's own counters */
	struct cgroup *cgroup;		/* a reference, from its end until series.c has had it */
	u64 cgroup_id;			/* these five as they were when it was unlinked */
	u32 ppid;
	u8 last_reason;
	char last_state;
	bool last_idle;
	bool overflow;			/* past max_threads: shown only in the sum */
	bool exited;			/* no longer counted in group->running */
	bool busy;			/* its task is asleep with a pointer to this */
	bool opening;			/* task work is to see what an open of uses[ST_USE_METADATA] gave */
	bool follows_io;		/* probe/storage.c sees each of its reads and writes */
	u8 odd_calls;			/* how many of "calls" have numbers past the tables */
	char comm[ST_COMM_LEN];

	union st_link link;		/* in its group */
	union st_link ended;		/* in its watch */
	struct llist_head row_inbox;
	struct list_head rows;
	struct st_row *spill;		/* takes what max_files leaves no row for */
	struct st_recent_files *recent;	/* for probe/metadata.c */
	struct st_reported *reported;	/* for series.c */
};

/* A thread's time at one instant, with the state that it is in counted up to then. */
struct st_thread_view {
	u64 lifetime;
	u64 since;
	u64 reason_ns[ST_REASONS];
	u64 idle_ns[ST_REASONS];
	struct st_usage usage;
	const struct st_row *row;	/* what it waits on */
	u64 row_ns;			/* and how much of that the row has yet to get */
	u8 row_reason;
	u64 cgroup_id;
	u32 ppid;
	u8 reason;
	char state;
	bool idle;
};

#define st_task_for_each_thread(thread, t)				\
	for (thread = st_dereference((t)->threads); thread;		\
	     thread = st_dereference(thread->next))

/* These two need the watch's mutex, or its last reference. */
#define st_group_for_each_thread(thread, group)					\
	for (st_inbox_collect(&(group)->thread_inbox, &(group)->threads),	\
	     thread = list_first_entry(&(group)->threads, struct st_thread, link.list); \
	     !list_entry_is_head(thread, &(group)->threads, link.list);		\
	     thread = list_next_entry(thread, link.list))

static inline struct list_head *st_thread_rows(struct st_thread *thread)
{
	st_inbox_collect(&thread->row_inbox, &thread->rows);
	return &thread->rows;
}

/* A command before its exec: nothing is counted, and nobody is shown it. */
static inline bool st_thread_armed(const struct st_thread *thread)
{
	/* Pairs with the release at its exec. */
	return smp_load_acquire(&thread->mark) == U64_MAX;
}

static inline bool st_thread_ended(const struct st_thread *thread)
{
	return READ_ONCE(thread->until) != U64_MAX;
}

/* Whether its row gives way to the overflow row, some time after it ends. */
static inline bool st_thread_to_retire(const struct st_thread *thread)
{
	return thread->watch->flags & (ST_WATCH_RECENT | ST_WATCH_AGES) || thread->overflow;
}

/* Under RCU: a task's thread in a watch, unless it has left. */
struct st_thread *st_thread_find(const struct st_watch *watch, const struct task_struct *task);

void st_thread_view(const struct st_thread *thread, u64 now, struct st_thread_view *view);
void st_usage_add_task(struct st_usage *usage, const struct task_struct *task, int sign);
u32 st_thread_ppid(const struct st_thread *thread, struct task_struct *task);
u64 st_peak_rss_kb(const struct task_struct *task, struct mm_struct *mm);
void st_thread_note_own_rss(struct st_thread *thread, struct mm_struct *mm);
void st_thread_note_rss(struct st_thread *thread);
struct task_struct *st_thread_get_task(const struct st_thread *thread);
struct task_struct *st_group_get_task(struct st_group *group);

void st_task_update_sole_thread(struct st_task *t);
void st_thread_end(struct st_thread *thread, u64 now);
void st_thread_leave(struct st_thread *thread);
void st_thread_unlink(struct st_thread *thread);
bool st_thread_detach(struct st_thread *thread);

void st_thread_free(struct st_thread *thread, enum st_ctx ctx);
void st_group_unhash(struct st_group *group);
void st_processes_free(struct st_process *latest);
void st_group_free(struct st_group *group);

#endif /* ST_MODEL_THREAD_H */
