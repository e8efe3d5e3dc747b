// SPDX-License-Identifier: GPL-2.0
/*
 * Which probe serves which tracepoint. Most tracepoints are not exported, so
 * they are found by name.
 *
 * Locking:  st_watches_lock covers the use counts.
 * Teardown: a probe can still be running when st_hooks_put() returns; it finds
 *           no task by then. Unloading waits for it.
 */
#include <linux/blkdev.h>
#include <linux/cgroup.h>
#include <linux/netdevice.h>
#include <linux/tracepoint.h>

#include <trace/events/block.h>
#include <trace/events/filemap.h>
#include <trace/events/irq.h>
#include <trace/events/kmem.h>
#include <trace/events/lock.h>
#include <trace/events/net.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/sock.h>
#include <trace/events/syscalls.h>
#include <trace/events/task.h>
#include <trace/events/tcp.h>
#include <trace/events/vmscan.h>
#include <trace/events/writeback.h>

#include "base/arch.h"
#include "base/grace.h"
#include "model/watch.h"
#include "probe/hooks.h"
#include "probe/probes.h"

#if ST_HAVE_FAULT_PROBES
#include ST_FAULT_EVENTS
#endif
#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>
#endif
#if ST_SEES_URING
#include <trace/events/io_uring.h>
#endif

/* Gives a row to X if the headers have its tracepoint, and otherwise to LACKING. */
#define IF(condition, X, LACKING) __PASTE(CHOOSE_, __is_defined(condition))(X, LACKING)
#define CHOOSE_1(X, LACKING) X
#define CHOOSE_0(X, LACKING) LACKING

/* Nothing works without such a hook. */
#define ST_BLIND_NEEDED ST_BLINDS

/* The tracepoint, its probe, its group, and the enum st_blind that a kernel without it has. */
#define HOOKS(X, NO)									\
	X(sched_switch, st_on_switch, TIME, NEEDED)					\
	X(sched_wakeup, st_on_wakeup, TIME, NEEDED)					\
	X(sched_waking, st_on_waking, TIME, NEEDED)					\
	X(netif_receive_skb, st_on_packet, TIME, SOCKETS)				\
	X(tcp_probe, st_on_tcp_packet, TIME, SOCKETS)					\
	X(inet_sock_set_state, st_on_tcp_state, TIME, SOCKETS)				\
	IF(ST_HAVE_SOCKET_ERRORS, X, NO)(inet_sk_error_report, st_on_socket, TIME, SOCKETS) \
	IF(ST_HAVE_DATA_READY, X, NO)(sk_data_ready, st_on_socket, TIME, READINESS)	\
	X(softirq_exit, st_on_softirq_exit, TIME, NEEDED)				\
	IF(ST_HAVE_CONTENTION, X, NO)(contention_begin, st_on_contention_begin, TIME, LOCKS) \
	IF(ST_HAVE_CONTENTION, X, NO)(contention_end, st_on_contention_end, TIME, LOCKS) \
	IF(ST_HAVE_FAULT_PROBES, X, NO)(page_fault_user, st_on_fault, TIME, FAULTS)	\
	IF(ST_HAVE_FAULT_PROBES, X, NO)(page_fault_kernel, st_on_fault, TIME, FAULTS)	\
	X(task_newtask, st_on_newtask, TIME, NEEDED)					\
	X(task_rename, st_on_rename, TIME, NEEDED)					\
	X(sched_process_exec, st_on_exec, TIME, NEEDED)					\
	X(sched_process_exit, st_on_exit, TIME, NEEDED)					\
	IF(CONFIG_CGROUPS, X, NO)(cgroup_attach_task, st_on_cgroup_attach, CGROUP, CGROUPS) \
	X(sched_migrate_task, st_on_migrate, NEIGHBOURS, NEIGHBOURS)			\
	IF(CONFIG_CGROUPS, X, NO)(cgroup_rmdir, st_on_cgroup_removal, NEIGHBOURS, CGROUPS) \
	X(rss_stat, st_on_rss, RSS, RSS)						\
	X(sys_exit, st_on_sys_exit, CALLS, NEEDED)					\
	X(sys_enter, st_on_sys_enter, CALLS, NEEDED)					\
	IF(CONFIG_IO_URING, URING_HOOKS, NOTHING)(IF(ST_SEES_URING, X, NO))		\
	X(mm_page_alloc, st_on_page_alloc, PAGES, PAGES)				\
	X(mm_page_free, st_on_page_free, PAGES, PAGES)					\
	ST_DIRTY_HOOK(X, st_on_dirty, PAGES, PAGES)					\
	X(mm_filemap_delete_from_page_cache, st_on_uncache, PAGES, PAGES)		\
	X(mm_filemap_add_to_page_cache, st_on_cache, PAGES, PAGES)			\
	X(block_bio_queue, st_on_bio, PAGES, PAGES)					\
	X(block_bio_complete, st_on_bio_end, PAGES, PAGES)				\
	X(mm_vmscan_wakeup_kswapd, st_on_wake_kswapd, PAGES, PAGES)			\
	X(mm_vmscan_direct_reclaim_end, st_on_reclaimed, PAGES, PAGES)			\
	IF(CONFIG_MEMCG, X, NOTHING)(mm_vmscan_memcg_reclaim_end, st_on_reclaimed, PAGES, PAGES) \
	X(signal_deliver, st_on_signal, SIGNALS, SIGNALS)

#define URING_HOOKS(X)									\
	ST_URING_SUBMIT_HOOK(X, st_on_uring_submit, CALLS, URING)			\
	X(io_uring_complete, st_on_uring_complete, CALLS, URING)			\
	X(io_uring_cqe_overflow, st_on_uring_overflow, CALLS, URING)
#define NOTHING(...)

struct hook {
	const char *name;
	void *probe;		/* NULL if the headers lack the tracepoint */
	enum st_hook_group group;
	enum st_blind without;
	struct tracepoint *tracepoint;
	unsigned int users;
};

#define ROW(tp, fn, grp, blind) { #tp, fn, ST_HOOKS_##grp, ST_BLIND_##blind },
#define LACKING(tp, fn, grp, blind) { #tp, NULL, ST_HOOKS_##grp, ST_BLIND_##blind },
static struct hook hooks[] = { HOOKS(ROW, LACKING) };

/* Probes register as void *: make a changed prototype break the build. */
#define CHECK(tp, fn, grp, blind) check_trace_callback_type_##tp(fn);
static void __maybe_unused check_prototypes(void)
{
	HOOKS(CHECK, NOTHING)
}

/* A probe that replaces a removed one makes the kernel wait for a grace period, in its own way. */
static unsigned long detached_at;
static bool detached;

static int attach(struct hook *hook)
{
	int err = 0;

	if (!hook->tracepoint && hook->without == ST_BLIND_NEEDED) {
		pr_err("this kernel has no tracepoint %s\n", hook->name);
		return -EOPNOTSUPP;
	}
	if (!hook->tracepoint)
		return 0;
	if (!hook->users)
		err = tracepoint_probe_register(hook->tracepoint, hook->probe, NULL);
	if (!err)
		WRITE_ONCE(hook->users, hook->users + 1);
	return err;
}

/* Lets go of the groups' hooks among the first "count". */
static void detach(unsigned int groups, unsigned int count)
{
	struct hook *hook;

	while (count--) {
		hook = &hooks[count];
		if (!(hook->group & groups) || !hook->tracepoint)
			continue;
		WRITE_ONCE(hook->users, hook->users - 1);
		if (hook->users)
			continue;
		tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
		detached_at = start_poll_synchronize_rcu();
		detached = true;
	}
}

static bool must_attach(unsigned int groups)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		if (hooks[i].group & groups && hooks[i].tracepoint && !hooks[i].users)
			return true;
	return false;
}

int st_hooks_get(unsigned int groups)
{
	unsigned int i;
	int err;

	lockdep_assert_held(&st_watches_lock);
	err = detached ? st_grace_wait_to_attach(detached_at) : 0;
	if (!err && must_attach(groups))
		err = st_grace_wait_for_tracepoints();
	if (err)
		return err;
	detached = false;
	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		err = hooks[i].group & groups ? attach(&hooks[i]) : 0;
		if (err) {
			detach(groups, i);
			return err;
		}
	}
	return 0;
}

void st_hooks_put(unsigned int groups)
{
	lockdep_assert_held(&st_watches_lock);
	detach(groups, ARRAY_SIZE(hooks));
}

unsigned int st_hooks_attached(unsigned int groups)
{
	unsigned int i, count = 0;

	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		count += (hooks[i].group & groups) && READ_ONCE(hooks[i].users);
	return count;
}

unsigned int st_hooks_blind(void)
{
	unsigned int i, blind = 0;

	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		blind |= !hooks[i].tracepoint << hooks[i].without;
	return blind & ~BIT(ST_BLIND_NEEDED);
}

static void match(struct tracepoint *tracepoint, void *unused)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		if (hooks[i].probe && !strcmp(hooks[i].name, tracepoint->name))
			hooks[i].tracepoint = tracepoint;
}

void st_hooks_init(void)
{
	for_each_kernel_tracepoint(match, NULL);
}
