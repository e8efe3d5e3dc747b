/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_TASK_H
#define ST_MODEL_TASK_H

#include <linux/llist.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/refcount.h>

#include "base/context.h"
#include "base/hash.h"
#include "base/task_work.h"
#include "peek/turn.h"

#define ST_TASK_HASH_BITS	15
#define ST_TASK_WATCHES_MAX	64

enum st_task_bit { ST_TASK_QUEUED, ST_TASK_PINNED, ST_TASK_WITH_WORKER };

struct st_thread;

/* Whether a wait is a wait for work, as far as its beginning shows. */
enum st_idleness {
	ST_IDLE_NEVER,
	ST_IDLE_ALWAYS,
	ST_IDLE_CONDITION,	/* unless the task has itself read a request that is not answered */
	ST_IDLE_TIMER,		/* unless it owes an answer, or awaits one */
	/* What ends these has the last word. */
	ST_IDLE_LOOP,		/* until then, as a timer */
	ST_IDLE_RING,		/* likewise */
	ST_IDLE_PIPE,		/* until then, idle */
};

/* What ended a wait, in those terms. */
enum st_ending {
	ST_END_NO_SIGN,		/* such as a timer */
	ST_END_REQUEST,		/* on a server's socket */
	ST_END_FAMILY,		/* from the task's own process, or a descendant */
	ST_END_OTHER,		/* an answer, room to write, or another program's doing */
};

/* The page fault that a task entered last. */
struct st_fault_mark {
	unsigned long address;
	unsigned long faults;		/* how many it had finished by then, plus one */
	unsigned long place;		/* stands for its user registers */
};

/* What is known of a task, whichever watches it is in. Each of those has an st_thread. */
struct st_task {
	struct st_thread __rcu *threads;
	struct st_thread __rcu *sole_thread;	/* if it has just one, and that counts calls */
	struct task_struct *task;	/* a reference */
	struct hlist_node hash;

	/* Written by the scheduler's probes, which its locks keep apart. */
	u64 since;
	u64 runtime;			/* the kernel's CPU time when it last got a CPU */
	u8 reason;			/* enum st_reason */
	bool on_futexes;		/* it waits on several, of which one is "futex" */
	u8 polled;			/* the reason that the polled file would give */
	bool polled_alone;		/* and there is no other in the set */
	u8 waker;			/* enum st_waker */
	u8 woken_by;			/* the reason that the waker gives to a poll */
	u8 idleness;			/* enum st_idleness */
	u8 ending;			/* enum st_ending */
	bool read_request;		/* "request" is from a read, not from a poll */
	unsigned long futex;		/* the one that the waker named, or 0 */
	struct file *ready;		/* the one that ended a poll, or NULL; only to be peeked at */
	struct st_turn request, answer;	/* the last connections that it waited on */
	u64 queue_told;			/* its wait for a CPU is put down to neighbours up to here */

	/* Written by the task itself. */
	u8 lock_reason;
	bool in_tracer;
	const void *lock;		/* the sleeping lock that it contends for */
	struct st_fault_mark fault;
	const struct folio *filling;	/* the last that it added to the page cache; only to be peeked at */

	raw_spinlock_t links;		/* guards "threads", "sole_thread" and "gone" */
	bool gone;			/* out of the hash table */
	refcount_t refs;
	struct llist_node released;

	/* For defer.c and name.c. */
	unsigned long deferred;		/* enum st_task_bit */
	struct st_task_work task_work;
	struct {			/* the task's counters when its task work last ended */
		bool set;
		unsigned long nvcsw;
		u64 utime;
		u64 runtime;
	} left;
	struct llist_node worker;
	struct llist_head unnamed;
	struct mutex naming;
};

/* Under RCU. As for_each_thread(), whose lockdep check names a lock that is not exported. */
#define st_for_each_sibling(of, sibling) \
	list_for_each_entry_rcu(sibling, &(of)->signal->thread_head, thread_node)

extern struct st_hash st_tasks;

/* What a CPU found when it last looked its task up. It holds until the generation changes. */
struct st_running {
	struct st_task *task;
	int generation;
};

DECLARE_PER_CPU(struct st_running, st_running);
extern atomic_t st_tasks_generation;

static inline u32 st_task_bucket(const struct task_struct *task)
{
	return hash_ptr(task, ST_TASK_HASH_BITS);
}

/* Under RCU. */
static inline struct st_task *st_task_find(const struct task_struct *task)
{
	struct st_task *t;

	st_hash_for_each(t, &st_tasks, st_task_bucket(task), hash)
		if (t->task == task)
			return t;
	return NULL;
}

/* For the task that this CPU runs, or is about to. */
static inline struct st_task *st_running_look_up(const struct task_struct *task)
{
	/* Before the search. Pairs with the increments in task.c. */
	int generation = atomic_read_acquire(&st_tasks_generation);
	struct st_task *t = st_task_find(task);

	__this_cpu_write(st_running.task, t);
	barrier();
	__this_cpu_write(st_running.generation, generation);
	return t;
}

struct st_task *st_current_look_up(void);

static inline bool st_running_valid(void)
{
	return likely(__this_cpu_read(st_running.generation) == atomic_read(&st_tasks_generation));
}

/* The task on this CPU, if it is watched. Preemption must be off. */
static inline struct st_task *st_current(void)
{
	return st_running_valid() ? __this_cpu_read(st_running.task) : st_current_look_up();
}

/* The same, but NULL where what happens is not that task's doing: in an interrupt or our work. */
static inline struct st_task *st_actor(void)
{
	struct st_task *t = in_task() ? st_current() : NULL;

	return t && !t->in_tracer ? t : NULL;
}

/* Whether the task's present wait is a wait for work, if its end tells nothing more. */
static inline bool st_task_idle(const struct st_task *t)
{
	switch ((enum st_idleness)READ_ONCE(t->idleness)) {
	case ST_IDLE_NEVER:
		break;
	case ST_IDLE_ALWAYS:
	case ST_IDLE_PIPE:
		return true;
	case ST_IDLE_CONDITION:
		return !t->read_request || !st_turn_owes(&t->request);
	case ST_IDLE_TIMER:
	case ST_IDLE_LOOP:
	case ST_IDLE_RING:
		return !st_turn_owes(&t->request) && !st_turn_awaits(&t->answer);
	}
	return false;
}

struct st_task *st_task_create(struct task_struct *task, enum st_ctx ctx);
struct st_task *st_task_insert(struct st_task *t, enum st_ctx ctx);
void st_task_unhash(struct st_task *t);
bool st_tasks_take_unhashed(struct llist_head *list);

int st_tasks_init(void);
void st_tasks_exit(void);

#endif /* ST_MODEL_TASK_H */
