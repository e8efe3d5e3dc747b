/* SPDX-License-Identifier: GPL-2.0 */
/* Every probe. hooks.c says which tracepoint each serves. */
#ifndef ST_PROBE_PROBES_H
#define ST_PROBE_PROBES_H

#include "base/compat.h"

static inline void st_probe_end(const bool *unused)
{
	preempt_enable_notrace();
}

/*
 * Opens a probe. Probes rely on preemption being off, for per-CPU data and as their RCU read section.
 * Not every kernel's tracepoints see to that, and a backport need not show in the headers.
 */
#define st_probe_guard() \
	const bool guard __attribute__((__cleanup__(st_probe_end), __unused__)) = ({ preempt_disable_notrace(); true; })

/* For the two probes that cannot afford that: whether they have to. */
static inline bool st_probe_preemptible(void)
{
	return IS_ENABLED(CONFIG_PREEMPT_COUNT) && unlikely(!preempt_count());
}

struct bio;
struct cgroup;
struct io_kiocb;
struct io_ring_ctx;
struct io_uring_cqe;
struct k_sigaction;
struct linux_binprm;
struct request_queue;
struct sk_buff;
struct sock;

/* lifecycle.c, cgroup.c, rss.c */
void st_on_newtask(void *unused, struct task_struct *task, ST_CLONE_FLAGS flags);
void st_on_exec(void *unused, struct task_struct *task, pid_t old_tid, struct linux_binprm *bprm);
void st_on_exit(void *unused, ST_EXIT_ARGS);
void st_on_rename(void *unused, struct task_struct *task, const char *comm);
void st_on_cgroup_attach(void *unused, struct cgroup *to, const char *path,
			 struct task_struct *task, bool whole_process);
void st_on_cgroup_removal(void *unused, struct cgroup *cgroup, const char *path);
void st_on_rss(void *unused, ST_RSS_ARGS);

/* sched.c, waker.c, packet.c, marks.c */
void st_on_switch(void *unused, ST_SWITCH_ARGS);
void st_on_wakeup(void *unused, struct task_struct *task);
void st_on_migrate(void *unused, struct task_struct *task, int to);
void st_on_waking(void *unused, struct task_struct *task);
void st_on_packet(void *unused, struct sk_buff *skb);
void st_on_socket(void *unused, const struct sock *sk);
void st_on_tcp_packet(void *unused, ST_TCP_PROBE_ARGS);
void st_on_tcp_state(void *unused, const struct sock *sk, const int from, const int to);
void st_on_softirq_exit(void *unused, unsigned int vector);
void st_on_contention_begin(void *unused, void *lock, unsigned int flags);
void st_on_contention_end(void *unused, void *lock, int ret);
void st_on_fault(void *unused, unsigned long address, struct pt_regs *regs, unsigned long error);

/* syscall.c, uring.c, pages.c, bio.c */
void st_on_sys_enter(void *unused, struct pt_regs *regs, long nr);
void st_on_sys_exit(void *unused, struct pt_regs *regs, long ret);
void st_on_uring_submit(void *unused, ST_URING_SUBMIT_ARGS);
void st_on_uring_complete(void *unused, ST_URING_COMPLETE_ARGS);
void st_on_uring_overflow(void *unused, void *ring, unsigned long long data, s32 res, u32 flags,
			  void *entry);
void st_on_page_alloc(void *unused, struct page *page, unsigned int order, gfp_t gfp, int type);
void st_on_page_free(void *unused, struct page *page, unsigned int order);
void st_on_dirty(void *unused, ST_DIRTIED *first, struct address_space *mapping);
void st_on_uncache(void *unused, ST_CACHED *first);
void st_on_cache(void *unused, ST_CACHED *first);
void st_on_bio(void *unused, ST_BIO_ARGS);
void st_on_bio_end(void *unused, struct request_queue *queue, struct bio *bio);
void st_on_wake_kswapd(void *unused, int node, int zone, int order, gfp_t gfp);
void st_on_reclaimed(void *unused, ST_RECLAIMED_ARGS);

/* signal.c */
void st_on_signal(void *unused, int signo, struct kernel_siginfo *info, struct k_sigaction *action);

#endif /* ST_PROBE_PROBES_H */
