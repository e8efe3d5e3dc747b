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
#include <trace/events/cgroup.h>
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
#define FAULT_HOOKS(X)								\
	X(page_fault_user, st_on_fault, TIME, "waits in page faults")		\
	X(page_fault_kernel, st_on_fault, TIME, "waits in page faults")
#else
#define FAULT_HOOKS(X)
#endif

#ifdef CONFIG_IO_URING
#include <trace/events/io_uring.h>
#define URING_HOOKS(X)								\
	ST_URING_SUBMIT_HOOK(X, st_on_uring_submit, CALLS, "io_uring")		\
	X(io_uring_complete, st_on_uring_complete, CALLS, "io_uring")		\
	X(io_uring_cqe_overflow, st_on_uring_overflow, CALLS, "io_uring")
#else
#define URING_HOOKS(X)
#endif

#if ST_HAVE_DATA_READY
#define DATA_READY_HOOKS(X) X(sk_data_ready, st_on_socket, TIME, "waits that a packet ended")
#else
#define DATA_READY_HOOKS(X)
#endif

/* The tracepoint, its probe, its group, and what it is needed for. */
#define HOOKS(X)								\
	X(sched_switch, st_on_switch, TIME, "time buckets")			\
	X(sched_wakeup, st_on_wakeup, TIME, "time buckets")			\
	X(sched_waking, st_on_waking, TIME, "who ended a wait")			\
	X(netif_receive_skb, st_on_packet, TIME, "waits that a packet ended")	\
	X(tcp_probe, st_on_tcp_packet, TIME, "waits that a packet ended")	\
	X(inet_sock_set_state, st_on_tcp_state, TIME, "waits that a packet ended") \
	X(inet_sk_error_report, st_on_socket, TIME, "waits that a packet ended") \
	DATA_READY_HOOKS(X)							\
	X(softirq_exit, st_on_softirq_exit, TIME, "waits that a packet ended")	\
	X(contention_begin, st_on_contention_begin, TIME, "kernel locks")	\
	X(contention_end, st_on_contention_end, TIME, "kernel locks")		\
	FAULT_HOOKS(X)								\
	X(task_newtask, st_on_newtask, TIME, "following children")		\
	X(task_rename, st_on_rename, TIME, "command names")			\
	X(sched_process_exec, st_on_exec, TIME, "telling commands apart")	\
	X(sched_process_exit, st_on_exit, TIME, "exit statuses")		\
	X(cgroup_attach_task, st_on_cgroup_attach, CGROUP, "watching a cgroup")	\
	X(sched_migrate_task, st_on_migrate, NEIGHBOURS, "who had the CPU")	\
	X(cgroup_rmdir, st_on_cgroup_removal, NEIGHBOURS, "the names of cgroups") \
	X(rss_stat, st_on_rss, RSS, "each process's own peak memory")		\
	X(sys_exit, st_on_sys_exit, CALLS, "syscalls")				\
	X(sys_enter, st_on_sys_enter, CALLS, "syscalls")			\
	URING_HOOKS(X)								\
	X(mm_page_alloc, st_on_page_alloc, PAGES, "pages allocated")		\
	X(mm_page_free, st_on_page_free, PAGES, "pages freed")			\
	X(writeback_dirty_folio, st_on_dirty, PAGES, "pages dirtied")		\
	X(mm_filemap_delete_from_page_cache, st_on_uncache, PAGES, "pages discarded") \
	X(mm_filemap_add_to_page_cache, st_on_cache, PAGES, "device bytes")	\
	X(block_bio_queue, st_on_bio, PAGES, "device bytes")			\
	X(block_bio_complete, st_on_bio_end, PAGES, "device bytes")		\
	X(mm_vmscan_wakeup_kswapd, st_on_wake_kswapd, PAGES, "reclaim")		\
	X(mm_vmscan_direct_reclaim_end, st_on_reclaimed, PAGES, "reclaim")	\
	MEMCG_HOOKS(X)								\
	X(signal_deliver, st_on_signal, SIGNALS, "signals")

#ifdef CONFIG_MEMCG
#define MEMCG_HOOKS(X) X(mm_vmscan_memcg_reclaim_end, st_on_reclaimed, PAGES, "reclaim")
#else
#define MEMCG_HOOKS(X)
#endif

struct hook {
	const char *name;
	void *probe;
	enum st_hook_group group;
	const char *needed_for;
	struct tracepoint *tracepoint;
	unsigned int users;
};

#define ROW(tp, fn, grp, why) \
	{ .name = #tp, .probe = fn, .group = ST_HOOKS_##grp, .needed_for = why },
static struct hook hooks[] = { HOOKS(ROW) };

/* Probes register as void *: make a changed prototype break the build. */
#define CHECK(tp, fn, grp, why) check_trace_callback_type_##tp(fn);
static void __maybe_unused check_prototypes(void)
{
	HOOKS(CHECK)
}

/* A probe that replaces a removed one makes the kernel wait for a grace period, in its own way. */
static unsigned long detached_at;
static bool detached;

static int attach(struct hook *hook)
{
	int err = 0;

	if (!hook->tracepoint) {
		pr_err("this kernel has no tracepoint %s, which is needed for %s\n",
		       hook->name, hook->needed_for);
		return -EOPNOTSUPP;
	}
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
		if (!(hook->group & groups))
			continue;
		WRITE_ONCE(hook->users, hook->users - 1);
		if (hook->users)
			continue;
		tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
		detached_at = start_poll_synchronize_rcu();
		detached = true;
	}
}

int st_hooks_get(unsigned int groups)
{
	unsigned int i;
	int err;

	lockdep_assert_held(&st_watches_lock);
	if (detached)
		st_grace_wait(detached_at);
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

static void match(struct tracepoint *tracepoint, void *unused)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++)
		if (!strcmp(hooks[i].name, tracepoint->name))
			hooks[i].tracepoint = tracepoint;
}

void st_hooks_init(void)
{
	for_each_kernel_tracepoint(match, NULL);
}
