/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_WATCH_H
#define ST_MODEL_WATCH_H

#include <linux/completion.h>
#include <linux/mutex.h>
#include <linux/refcount.h>
#include <linux/wait.h>

#include "base/gauge.h"
#include "base/inbox.h"
#include "base/pool.h"
#include "base/work.h"
#include "model/totals.h"
#include "model/unowned.h"
#include "uapi/systrace.h"

struct st_neighbour;
struct st_ring;
struct st_series_table;

#define ST_NEIGHBOUR_BUCKETS 32

/* Which calls get a record, and what is in it. */
struct st_filter {
	const struct st_rule *by_nr[2][ST_RULE_NR_MAX];
	struct st_rule *rules;
	struct st_lead *leads;
	char *paths;
	u32 paths_size;
	u32 stack_size;
	u64 min_duration;
};

struct st_watch_cpu {
	long lost[ST_LOSSES];
	struct llist_head groups;	/* inboxes */
	struct llist_head ended;
	u32 rows;			/* these two are for their ids */
	u32 neighbour_count;
	struct st_neighbour *neighbours[ST_NEIGHBOUR_BUCKETS];
	u64 unknown_neighbours_ns;
};

/* The threads that full rings hold, and the bounds on that. */
struct st_holds {
	u64 max_ns;			/* these two as in struct st_config */
	u64 until_ns;
	bool stalled;			/* nobody is held until the reader makes progress */
	bool over;			/* nobody is held ever again */
	atomic_t threads;		/* held now */
	u64 progress;			/* the reader's, as last seen */
	u64 since;			/* when that was new */
	struct timer_list timer;
	atomic64_t ns;			/* these three as in struct st_rec_summary */
	atomic64_t count;
	atomic64_t cut;
};

/* A scope, what to collect there, and the results. */
struct st_watch {
	/* Probes read these. They change only at the beginning and the end. */
	u64 end;			/* U64_MAX until it is stopped */
	struct st_watch_cpu __percpu *cpu;
	struct st_ring __percpu *rings;	/* if it has events */
	struct st_filter *filter;	/* if it has ST_EVENTS_CALLS */
	enum st_scope scope;
	u32 collect;
	u32 events;
	u32 flags;
	u32 ring_size;
	u32 wait_stack_size;		/* these two as in struct st_config */
	u32 wait_period_ns;
	u64 stall_ns;			/* U64_MAX for no STALL records */
	u64 forgotten;			/* ST_IOC_FORGET's time */
	bool machine;			/* it backs the debugfs tables */
	bool has_notes;
	bool missed;			/* a probe could not follow some thread: look again */
	bool sealed;			/* stopped, and no record may be written any more */
	u64 begin;
	struct pid_namespace *ns;
	struct pid *opener;		/* the reader's process */
	struct cgroup *cgroup;		/* stands for its path, even once it is removed */
	u32 muted_count;
	pid_t muted[ST_MUTED_MAX];
	struct list_head link;		/* in st_watches while it runs */

	struct st_gauge threads ____cacheline_aligned_in_smp;
	struct st_gauge rows;
	struct st_gauge note_bytes;
	struct st_unowned unowned;
	struct llist_head removed_cgroups;
	atomic_t removed_count;
	atomic_t alive;			/* threads, counted only for pids or a command */
	refcount_t refs;
	wait_queue_head_t readers;
	wait_queue_head_t writers;	/* traced tasks that wait for room in a ring */
	struct st_kick wake_readers;
	bool polled;			/* since a ring last woke the readers */
	struct st_holds holds;
	struct st_kick grow_rings;
	struct mutex growth_lock;	/* over the rings' pages */

	bool stopping;			/* "teardown" has been queued */
	struct work_struct teardown;
	struct work_struct release;
	struct completion closed;	/* stopped, and all its results are final */

	/* Guards the rest, and every collected list below. No traced task takes it. */
	struct mutex lock;
	struct list_head groups;	/* oldest first */
	u64 groups_collected;
	struct list_head ended;		/* threads that are to be retired, oldest first */
	unsigned int ended_count;
	struct st_totals folded;	/* the overflow row */
	struct list_head passes;
	struct st_series_table *series;
	s64 rows_after_sweep;
	long notes_after_settling;	/* their bytes */
	bool sweep_again;
	u64 begin_realtime;
	u64 begin_monotonic;
	u64 clocks_taken;		/* when those two were read */
};

/* The running watches. Changes need the mutex; probes walk the list under RCU. */
extern struct list_head st_watches;
extern struct mutex st_watches_lock;

static inline bool st_watch_stopped(const struct st_watch *watch)
{
	return READ_ONCE(watch->end) != U64_MAX;
}

static inline bool st_watch_follows_pids(const struct st_watch *watch)
{
	return watch->scope == ST_SCOPE_PIDS || watch->scope == ST_SCOPE_COMMAND;
}

static inline void st_watch_lose(struct st_watch *watch, enum st_loss cause, long count)
{
	this_cpu_add(watch->cpu->lost[cause], count);
}

/* For an allocation that failed. Only at the limit would a higher limit have helped. */
static inline void st_watch_lose_memory(struct st_watch *watch)
{
	st_watch_lose(watch, st_pool_nearly_spent() ? ST_LOSS_MEMORY : ST_LOSS_NO_ROOM, 1);
}

static inline bool st_watch_closed(struct st_watch *watch)
{
	return completion_done(&watch->closed);
}

/* In any context. */
static inline void st_watch_wake_readers(struct st_watch *watch)
{
	st_kick(&watch->wake_readers);
}

bool st_watch_cgroup_has(const struct st_watch *watch, struct task_struct *task);
u64 st_watch_lost(const struct st_watch *watch, enum st_loss cause);
void st_watch_collect(struct st_watch *watch);

static inline struct st_watch *st_watch_get(struct st_watch *watch)
{
	refcount_inc(&watch->refs);
	return watch;
}

#endif /* ST_MODEL_WATCH_H */
