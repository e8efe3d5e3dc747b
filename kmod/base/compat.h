/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between the kernels that systrace builds for, 6.1 and later.
 * The rest of the module is written for the newest; each shim names the release
 * that ended the need for it.
 */
#ifndef ST_BASE_COMPAT_H
#define ST_BASE_COMPAT_H

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/timer.h>
#include <linux/version.h>

#define ST_BEFORE(major, minor) (LINUX_VERSION_CODE < KERNEL_VERSION(major, minor, 0))

#if ST_BEFORE(6, 1)
#error "systrace needs Linux 6.1 or later"
#endif

/*
 * Opens every probe. Probes rely on preemption being off, for per-CPU data and
 * as their RCU read section. From 6.13 on, tracepoints no longer all see to it.
 */
#if ST_BEFORE(6, 13)
#define st_probe_guard() ((void)0)
#else
#define st_probe_guard() guard(preempt_notrace)()
#endif

/* From 6.10, and in later releases of 6.1: a buffer that the compiler need not clear. */
#ifndef __uninitialized
#define __uninitialized
#endif

#if ST_BEFORE(6, 3)
#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#else
#include <linux/filelock.h>
#endif

/* The threads of a process that run only kernel code. vhost's became such in 6.4. */
#if ST_BEFORE(6, 4)
#define ST_PF_WORKER PF_IO_WORKER
#else
#define ST_PF_WORKER PF_USER_WORKER
#endif

/* Before 6.3 no tracepoint told which socket had been given data. */
#define ST_HAVE_DATA_READY (!ST_BEFORE(6, 3))

/* Before 6.16 this tracepoint's packet was not const. */
#if ST_BEFORE(6, 16)
#define ST_TCP_PROBE_ARGS struct sock *sk, struct sk_buff *skb
#else
#define ST_TCP_PROBE_ARGS struct sock *sk, const struct sk_buff *skb
#endif

/* Before 6.2 a change of resident memory came with the new count. */
#if ST_BEFORE(6, 2)
#define ST_RSS_ARGS struct mm_struct *mm, int member, long count
#else
#define ST_RSS_ARGS struct mm_struct *mm, int member
#endif

/* Before 6.7 the file behind an overlayfs mapping carried the user's path itself. */
#if ST_BEFORE(6, 7)
#define file_user_path(file) (&(file)->f_path)
#define st_inode_mtime(inode) ((inode)->i_mtime)
#else
#define st_inode_mtime(inode) inode_get_mtime(inode)
#endif

/* Before 6.12 a task that slept always left its run queue. */
#if ST_BEFORE(6, 12)
#define st_task_queued(task) READ_ONCE((task)->on_rq)
#else
#define st_task_queued(task) (READ_ONCE((task)->on_rq) && !(task)->se.sched_delayed)
#endif

/* Before 6.18 a group was throttled as a whole, by taking it off its queue. */
#if ST_BEFORE(6, 18) || !defined(CONFIG_CFS_BANDWIDTH)
#define st_task_throttled_alone(task) false
#else
#define st_task_throttled_alone(task) ((task)->throttled)
#endif

/* In 6.12 and 6.13, KASAN allocates in task_work_add() unless it is told not to. */
#if !ST_BEFORE(6, 12) && ST_BEFORE(6, 14)
#define ST_TWA_RESUME (TWA_RESUME | TWAF_NO_ALLOC)
#else
#define ST_TWA_RESUME TWA_RESUME
#endif

/* io_uring's submission tracepoint got its name in 6.4. */
#if ST_BEFORE(6, 4)
#define ST_URING_SUBMIT_HOOK(X, ...) X(io_uring_submit_sqe, __VA_ARGS__)
#define ST_URING_SUBMIT_ARGS struct io_kiocb *req, bool force_nonblock
#else
#define ST_URING_SUBMIT_HOOK(X, ...) X(io_uring_submit_req, __VA_ARGS__)
#define ST_URING_SUBMIT_ARGS struct io_kiocb *req
#endif

/* Before 6.13 a completion came field by field, and a request named its task. */
#if ST_BEFORE(6, 13)
#define ST_URING_COMPLETE_ARGS \
	void *ring, void *request, u64 data, int res, unsigned int flags, u64 extra1, u64 extra2
#define st_uring_task(req) ((req)->task)
#else
#define ST_URING_COMPLETE_ARGS struct io_ring_ctx *ring, void *request, struct io_uring_cqe *cqe
#define st_uring_task(req) ((req)->tctx ? (req)->tctx->task : NULL)
#endif

/* From 6.13 the private data of an overlayfs file only begins with the file behind it. */
#if ST_BEFORE(6, 13)
#define ST_OVERLAY_FILE_IS_WRAPPED false
#else
#define ST_OVERLAY_FILE_IS_WRAPPED true
#endif

/* Before 6.16 the exit tracepoint had only the task, and fault events were x86's own. */
#if ST_BEFORE(6, 16)
#define ST_EXIT_ARGS struct task_struct *task
#define ST_FAULT_EVENTS "asm/trace/exceptions.h"
#else
#define ST_FAULT_EVENTS "trace/events/exceptions.h"
#define ST_EXIT_ARGS struct task_struct *task, bool group_dead
#endif

/*
 * Before 6.13 all of our probes run with preemption off. The kernel's function also waits
 * for SRCU, whose work can be stuck behind a task that monopolises the first CPU.
 */
#if ST_BEFORE(6, 13)
#define st_wait_for_probes() synchronize_rcu()
#else
#define st_wait_for_probes() tracepoint_synchronize_unregister()
#endif

#if ST_BEFORE(6, 2)
#define timer_delete_sync del_timer_sync
#endif

/* These two changed by 7.3. Kbuild looks at the kernel to tell. */
#ifndef ST_HAVE_SNAPSHOT_ID
#define ktime_get_snapshot_id(clock, snapshot) ktime_get_snapshot(snapshot)
#endif

#ifdef ST_HAVE_RECLAIM_MEMCG
#define ST_RECLAIMED_ARGS unsigned long pages, struct mem_cgroup *memcg
#else
#define ST_RECLAIMED_ARGS unsigned long pages
#endif

/* Clone flags were a long before 6.18. */
#if ST_BEFORE(6, 18)
#define ST_CLONE_FLAGS unsigned long
#else
#define ST_CLONE_FLAGS u64
#endif

#endif /* ST_BASE_COMPAT_H */
