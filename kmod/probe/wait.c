// SPDX-License-Identifier: GPL-2.0
/*
 * Gathers the signs of why a task is blocked, and finds what it waits on. It needs
 * no syscall probe: the task's user registers hold the call and its arguments.
 *
 * Context:  under a run queue's lock for the task that is leaving the CPU, or under
 *           the "links" lock for one that was asleep before it was watched. So it
 *           only peeks, and leaves paths to be named later.
 */
#include <uapi/linux/futex.h>
#include <linux/poll.h>
#include <linux/swap.h>

#include "base/arch.h"
#include "base/secret.h"
#include "peek/nr.h"
#include "peek/peek.h"
#include "peek/user.h"
#include "peek/vma.h"
#include "probe/idle.h"
#include "probe/marks.h"
#include "probe/wait.h"

#define POLL_SET_MAX	8

struct call {
	const struct st_nr *nr;
	unsigned long args[6];
	struct st_place places[2];
};

static enum st_medium find_file(struct task_struct *task, int fd, struct st_place *place)
{
	return st_place_of_fd(task, fd, place) ? st_file_medium(place->file) : ST_ON_NOTHING;
}

/* A poll is put down to its only descriptor, or else to its only network socket. */
static void find_polled(struct st_task *t, const struct call *call, struct st_wait *wait)
{
	unsigned int i, files = 0, sockets = 0, count = call->args[1];
	struct pollfd set[POLL_SET_MAX];
	struct st_place place;
	enum st_medium medium;
	bool socket;

	if (t->task != current || count > POLL_SET_MAX ||
	    !st_user_read(ST_USER_NOW(false), set, call->args[0], count * sizeof(*set)))
		return;
	for (i = 0; i < count; i++) {
		medium = find_file(current, set[i].fd, &place);
		if (medium == ST_ON_NOTHING)
			continue;
		socket = medium == ST_ON_TCP || medium == ST_ON_UDP;
		if (socket || !files) {
			wait->place = place;
			wait->medium = medium;
		}
		files++;
		sockets += socket;
	}
	if (files > 1 && sockets != 1) {
		wait->place.file = NULL;
		wait->medium = ST_ON_NOTHING;
	}
	t->polled_alone = files == 1;
}

/* How far an open has got. The holder of a lease is waited for as another program is. */
static enum st_medium medium_of_lookup(const struct task_struct *task)
{
	const struct inode *reached = st_lookup_inode(task);

	if (!reached)
		return ST_ON_NOTHING;
	return st_inode_type(reached) == ST_TYPE_DISK && !st_inode_leased(reached) ? ST_ON_DISK : ST_ON_OTHER;
}

static enum st_medium medium_of_closed(struct st_task *t, int fd, const void *frame)
{
	struct st_thread *thread;
	struct st_row *row;

	st_task_for_each_thread(thread, t) {
		row = st_row_being_closed(thread, fd, frame);
		if (row)
			return row->medium;
	}
	return ST_ON_NOTHING;
}

static void read_call(struct st_task *t, const struct pt_regs *regs, const void *frame,
		      struct call *call, struct st_signs *signs)
{
	bool compat = st_arch_call_compat(t->task);
	const struct st_nr *nr = st_nr_of(st_arch_call_nr(regs), compat);
	bool has_args = nr->flags || nr->path || nr->io == ST_IO_RESTART || nr->io == ST_IO_CLOSE;
	unsigned int i;

	if (has_args) {
		st_arch_args(regs, compat, call->args);
		if (unlikely(nr->io == ST_IO_RESTART))
			nr = st_nr_restarted(t->task, call->args);
		if (unlikely(nr->flags & ST_NR_MULTIPLEXED))
			nr = st_nr_inner(nr, call->args, t->task == current);
	}
	call->nr = nr;
	signs->call = nr->wait;
	if (nr->wait == ST_WAIT_OPEN) {
		signs->on[0] = medium_of_lookup(t->task);
		return;
	}
	if (nr->wait == ST_WAIT_CLOSE) {
		signs->on[0] = medium_of_closed(t, call->args[0], frame);
		return;
	}

	for (i = 0; i < 2 && nr->fd[i]; i++) {
		unsigned int side = i ^ !!(nr->flags & ST_NR_TARGET_FIRST);
		int fd = has_args ? call->args[nr->fd[i] - 1] :
				    st_arch_arg(regs, compat, nr->fd[i] - 1);

		signs->on[side] = find_file(t->task, fd, &call->places[side]);
	}
}

static bool in_fault(const struct st_task *t, bool in_call)
{
	/* Outside a syscall there is little else to block in. */
	if (!ST_HAVE_FAULT_PROBES || t->task != current)
		return !in_call;
	return st_fault_marked(t) && (!in_call || st_vma_peek(current->mm, t->fault.address));
}

/*
 * balance_dirty_pages() sleeps in this way. A wait for a page to be read looks the
 * same, so a call that can also read must have used up its allowance of dirty pages.
 */
static bool dirty_pause(const struct task_struct *task, unsigned int state,
			const struct st_signs *signs)
{
	if (state != TASK_KILLABLE)
		return false;
	if (signs->call == ST_WAIT_WRITE)
		return true;
	if (task->nr_dirtied < task->nr_dirtied_pause)
		return false;
	return (signs->call == ST_WAIT_COPY && signs->on[1] == ST_ON_DISK) ||
	       time_in_range(jiffies, task->dirty_paused_when, task->dirty_paused_when + 2);
}

/* Adds what the kind of sleep says, to the signs of the task's state. */
static void read_sleep(const struct st_task *t, unsigned int state, struct st_signs *signs)
{
	const struct task_struct *task = t->task;

	signs->lock = t->lock_reason;
	/* A user thread's TASK_IDLE only keeps its wait out of the load average. */
	if (task->flags & (PF_KTHREAD | ST_PF_WORKER) && state & (TASK_INTERRUPTIBLE | TASK_NOLOAD))
		signs->flags |= ST_SIGN_IDLE;
	if (likely(state & TASK_INTERRUPTIBLE))
		return;
	if (state & TASK_RTLOCK_WAIT) {
		signs->flags |= ST_SIGN_LOCK;
		signs->lock = ST_REASON_RTLOCK;
	}
	if (st_task_in_vfork(task, state))
		signs->flags |= ST_SIGN_VFORK;
	if (task->in_execve && READ_ONCE(task->signal->notify_count))
		signs->flags |= ST_SIGN_SIBLINGS;
#ifdef CONFIG_PSI
	/* A read of a page that was lately evicted is a memory stall too, but waits for I/O. */
	if (task->in_memstall && !task->in_iowait)
		signs->flags |= ST_SIGN_RECLAIM;
#endif
}

static void wait_on_lock(struct st_wait *wait, enum st_row_kind kind, u64 id)
{
	wait->object = ST_WAITS_ON_LOCK;
	wait->lock_kind = kind;
	wait->lock_id = id;
}

/* A lock that belongs to the call's file is charged to that file. */
static void find_kernel_lock(const struct st_task *t, const struct call *call,
			     struct st_wait *wait)
{
	const struct st_place *place;

	for (place = call->places; place < call->places + 2; place++) {
		if (place->file && st_file_has_lock(place->file, t->lock)) {
			wait->place = *place;
			return;
		}
	}
	if (t->task->mm && t->lock == &t->task->mm->mmap_lock)
		wait_on_lock(wait, ST_ROW_MMAP_LOCK, 0);
	else if (t->lock)
		wait_on_lock(wait, wait->reason == ST_REASON_MUTEX ? ST_ROW_MUTEX :
			     wait->reason == ST_REASON_RWSEM ? ST_ROW_RWSEM : ST_ROW_OTHER_LOCK,
			     st_secret_hash(&t->lock, sizeof(t->lock)));
}

/* Of several futexes, the waker tells which one it was. */
static void find_futex(struct st_task *t, const struct call *call, struct st_wait *wait)
{
	struct futex_waitv only;

	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a call waits on a futex */
	if (!(call->nr->flags & ST_NR_FUTEX_VECTOR))
		wait_on_lock(wait, ST_ROW_FUTEX, call->args[0]);
	else if ((u32)call->args[1] == 1 && t->task == current &&
		 st_user_read(ST_USER_NOW(false), &only, call->args[0], sizeof(only)))
		wait_on_lock(wait, ST_ROW_FUTEX, only.uaddr);
	else
		t->on_futexes = true;
	t->futex = 0;
}

static void find_path(const struct call *call, struct st_wait *wait)
{
	switch (st_path_inspect(call->nr, call->args, &wait->path)) {
	case ST_PATH_UNREADABLE:
		break;
	case ST_PATH_EMPTY:
		st_place_of_fd(current, wait->path.given.folder, &wait->place);
		break;
	case ST_PATH_GIVEN:
		wait->object = ST_WAITS_ON_PATH;
	}
}

static bool is_stored(const struct st_place *place, enum st_medium medium)
{
	return medium == ST_ON_DISK ||
	       (medium == ST_ON_OTHER && place->file && st_file_type(place->file) == ST_TYPE_MEMORY);
}

/* A call that has only files on a disk or in memory waits for no other program, but in a file lock. */
static bool ends_soon(const struct call *call, const struct st_signs *signs, enum st_reason reason)
{
	return is_stored(&call->places[0], signs->on[0]) && reason != ST_REASON_FILELOCK &&
	       (signs->on[1] == ST_ON_NOTHING || is_stored(&call->places[1], signs->on[1]));
}

static void find_file_of_call(struct st_task *t, const struct call *call, const struct st_signs *signs,
			      struct st_wait *wait)
{
	wait->metadata = signs->call == ST_WAIT_OPEN || signs->call == ST_WAIT_METADATA;
	if (call->nr && call->nr->path && t->task == current) {
		find_path(call, wait);
		wait->ends_soon = st_reasons[wait->reason].bucket == ST_BUCKET_DISK;
	} else if (signs->call == ST_WAIT_CLOSE) {
		wait->object = ST_WAITS_ON_CLOSED;
		wait->place.fd = call->args[0];
	} else {
		wait->place = call->places[st_classify_side(signs, wait->reason)];
		wait->ends_soon = ends_soon(call, signs, wait->reason);
	}
}

static void find_target(struct st_task *t, const struct call *call, const struct st_signs *signs,
			struct st_wait *wait)
{
	switch ((enum st_target)st_reasons[wait->reason].target) {
	case ST_TARGET_NONE:
		return;
	case ST_TARGET_KERNEL_LOCK:
		find_kernel_lock(t, call, wait);
		wait->ends_soon = ends_soon(call, signs, wait->reason);
		return;
	case ST_TARGET_FUTEX:
		find_futex(t, call, wait);
		return;
	case ST_TARGET_SEMAPHORE:
		wait_on_lock(wait, ST_ROW_SEMAPHORE, call->args[0]);
		return;
	case ST_TARGET_MAPPED:
		if (ST_HAVE_FAULT_PROBES && t->task == current)
			st_place_of_address(t->fault.address, &wait->place);
		wait->ends_soon = !call->nr || ends_soon(call, signs, wait->reason);
		return;
	case ST_TARGET_POLLED:
		t->polled_alone = true;
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a call polls */
		if (call->nr->flags & ST_NR_POLL_SET)
			find_polled(t, call, wait);
		else
			wait->place = call->places[0];
		t->polled = st_poll_reason(wait->medium);
		return;
	case ST_TARGET_FILE:
		find_file_of_call(t, call, signs, wait);
	}
}

/* "regs" are the task's user registers, or NULL if they could not be read. */
void st_wait_inspect(struct st_task *t, unsigned int state, const struct pt_regs *regs,
		     struct st_wait *wait)
{
	struct st_signs signs = { .flags = st_wait_state_signs(t, state) & ~ST_SIGN_FAULT };
	struct call call;

	call.nr = NULL;
	call.args[0] = 0;
	call.places[0].file = NULL;
	call.places[1].file = NULL;
	wait->place.file = NULL;
	wait->medium = ST_ON_NOTHING;
	wait->object = ST_WAITS_ON_NOTHING;
	wait->metadata = false;
	wait->ends_soon = false;

	read_sleep(t, state, &signs);
	if (regs && !(signs.flags & ST_SIGN_NO_CALL)) {
		if (st_arch_call_nr(regs) >= 0)
			read_call(t, regs, wait->frame, &call, &signs);
		if (in_fault(t, call.nr))
			signs.flags |= ST_SIGN_FAULT;
	}
	if (unlikely(signs.flags & ST_SIGN_IOWAIT) && dirty_pause(t->task, state, &signs))
		signs.flags |= ST_SIGN_DIRTY;
	wait->reason = st_classify(&signs);
	find_target(t, &call, &signs, wait);
	if (wait->place.file)
		wait->object = ST_WAITS_ON_FILE;
	wait->idleness = st_idleness_of(t, &(struct st_idle_signs){
		call.nr, call.args, wait->place.file, wait->medium, wait->reason
	});
}
