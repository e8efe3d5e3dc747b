/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between the kernels that systrace builds for. The rest of the module is written
 * for the newest. Nothing here looks at a version: kmod/features says what each ST_HAVE_ means,
 * and a name that is a macro is simply tested.
 */
#ifndef ST_BASE_COMPAT_H
#define ST_BASE_COMPAT_H

#include <linux/blk_types.h>
#include <linux/cgroup.h>
#include <linux/fs.h>
#include <linux/irq_work.h>
#include <linux/llist.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/mount.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/timer.h>

#include "found_features.h"

/* A buffer that the compiler need not clear. */
#ifndef __uninitialized
#define __uninitialized
#endif

/* Tasks */

#if ST_HAVE_TASK_STATE
#define st_task_state(task) READ_ONCE((task)->__state)
#else
#define st_task_state(task) ((unsigned int)READ_ONCE((task)->state))
#endif

#ifndef task_is_running
#define task_is_running(task) (st_task_state(task) == TASK_RUNNING)
#endif

#ifndef TASK_RTLOCK_WAIT
#define TASK_RTLOCK_WAIT 0
#endif

/* The freezer had flags before it had states. */
#ifdef TASK_FROZEN
#define st_task_frozen(task, state) ((state) & TASK_FROZEN)
#define st_task_in_vfork(task, state) ((state) == (TASK_KILLABLE | TASK_FREEZABLE))
#else
#define st_task_frozen(task, state) ((task)->flags & PF_FROZEN)
#define st_task_in_vfork(task, state) ((state) == TASK_KILLABLE && (task)->flags & PF_FREEZER_SKIP)
#endif

/* The threads of a process that run only kernel code. vhost's were kernel threads. */
#ifdef PF_USER_WORKER
#define ST_PF_WORKER PF_USER_WORKER
#else
#define ST_PF_WORKER PF_IO_WORKER
#endif

#ifdef CONFIG_SMP
#define st_task_on_cpu(task) READ_ONCE((task)->on_cpu)
#else
#define st_task_on_cpu(task) ((task) == current)
#endif

/* A task that slept always left its run queue. */
#if ST_HAVE_SCHED_DELAYED
#define st_task_queued(task) (READ_ONCE((task)->on_rq) && !(task)->se.sched_delayed)
#else
#define st_task_queued(task) READ_ONCE((task)->on_rq)
#endif

/* A group was throttled as a whole, by taking it off its queue. */
#if ST_HAVE_THROTTLED_TASKS && defined(CONFIG_CFS_BANDWIDTH)
#define st_task_throttled_alone(task) ((task)->throttled)
#else
#define st_task_throttled_alone(task) false
#endif

/* Where there is this flag, KASAN allocates in task_work_add() without it. */
#if ST_HAVE_NO_ALLOC_WORK
#define ST_TWA_RESUME (TWA_RESUME | TWAF_NO_ALLOC)
#else
#define ST_TWA_RESUME TWA_RESUME
#endif

#if !ST_HAVE_FUTEX_WAITV
struct futex_waitv {
	u64 val, uaddr;
	u32 flags, reserved;
};
#endif

/* Interrupts, timers and RCU */

#ifndef in_hardirq
#define in_hardirq in_irq
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) ((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

#if !ST_HAVE_TIMER_DELETE
#define timer_delete_sync del_timer_sync
#endif

#if !ST_HAVE_SNAPSHOT_ID
#define ktime_get_snapshot_id(clock, snapshot) ktime_get_snapshot(snapshot)
#endif

#if !ST_HAVE_HOUSEKEEPING_TYPES
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#define HK_TYPE_TICK HK_FLAG_TICK
#endif

/* Attaching a probe waits for a grace period since the last was detached. Older kernels take only a normal one. */
#if ST_HAVE_POLLED_GRACE
#define st_grace_lets_probes_attach poll_state_synchronize_rcu
#else
#define start_poll_synchronize_rcu() st_grace_begin(false)
#define start_poll_synchronize_rcu_expedited() st_grace_begin(true)
#define poll_state_synchronize_rcu st_grace_has_ended
unsigned long st_grace_begin(bool expedited);
bool st_grace_has_ended(unsigned long cookie);
bool st_grace_lets_probes_attach(unsigned long cookie);
#endif

/* Where SRCU guards tracepoints too, attaching also waits for that. */
#if ST_HAVE_TRACEPOINT_SRCU && ST_HAVE_POLLED_SRCU
unsigned long st_tracepoint_grace_cookie(void);
#define st_tracepoint_grace_has_ended(cookie) poll_state_synchronize_srcu(&tracepoint_srcu, cookie)
#else
#define st_tracepoint_grace_cookie() 0UL
#define st_tracepoint_grace_has_ended(cookie) ((void)(cookie), true)
#endif

/*
 * Where every probe is entered with preemption off, RCU is enough. The kernel's function also
 * waits for SRCU, whose work can be stuck behind a task that monopolises the first CPU.
 */
#if ST_HAVE_SLEEPING_TRACEPOINTS
#define st_wait_for_probes() tracepoint_synchronize_unregister()
#else
#define st_wait_for_probes() synchronize_rcu()
#endif

/* Lists and text */

#if !ST_HAVE_PLAIN_LLIST
#define __llist_add llist_add
#define __llist_del_all llist_del_all
#endif

/* Writes in octal what is not printable ASCII, and the characters of "also". */
#if ST_HAVE_SEQ_ESCAPE
#define st_seq_escape(out, text, length, also) \
	seq_escape_mem(out, text, length, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, also)
#else
void st_seq_escape(struct seq_file *out, const char *text, size_t length, const char *also);
#endif

/* Cgroups. A kernel without them has one, with the id that the root has elsewhere. */

#ifdef CONFIG_CGROUPS
#define st_cgroup_of(task) (rcu_dereference_raw((task)->cgroups)->dfl_cgrp)
#define st_cgroup_frozen(task) ((task)->frozen)
#define st_cgroup_level(cgroup) ((cgroup)->level)
#define st_cgroup_is_v2(cgroup) (!(cgroup)->root->hierarchy_id)
#define st_cgroup_name(cgroup) ((__force const char *)(cgroup)->kn->name)
#define st_peek_cgroup_id(task) st_peek(st_peek(st_peek(st_peek_rcu((task)->cgroups)->dfl_cgrp)->kn)->id)
#if !ST_HAVE_CGROUP_FROM_ID
#define cgroup_get_from_id st_cgroup_get_from_id
struct cgroup *st_cgroup_get_from_id(u64 id);
#endif
#else
struct cgroup;
#define st_cgroup_of(task) ((struct cgroup *)NULL)
#define st_cgroup_frozen(task) false
#define st_cgroup_level(cgroup) 0
#define st_cgroup_is_v2(cgroup) false
#define st_cgroup_name(cgroup) ""
#define st_peek_cgroup_id(task) 1
#define cgroup_get_from_fd(fd) ((struct cgroup *)ERR_PTR(-EOPNOTSUPP))
#define cgroup_get_from_id(id) ((struct cgroup *)NULL)
#define cgroup_parent(cgroup) (cgroup)
#define cgroup_path(cgroup, path, size) 0
#define cgroup_tryget(cgroup) false
#define cgroup_put(cgroup) ((void)(cgroup))
#endif

/* Mappings */

#if !ST_HAVE_VM_FLAGS_SET
#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#endif

#if !ST_HAVE_VMA_LOOKUP
#define vma_lookup(mm, address) find_vma_intersection(mm, address, (address) + 1)
#endif

#ifndef for_each_vma_range
#define VMA_ITERATOR(name, mm, start) struct vm_area_struct *name = find_vma(mm, start)
#define for_each_vma_range(name, vma, end) for (vma = name; vma && vma->vm_start < (end); vma = vma->vm_next)
#endif

/* Under the mmap lock: whether another task's page can be read with FOLL_NOFAULT, and without a fault. */
#if ST_HAVE_FOLL_NOFAULT
#define st_page_readable(mm, address) vma_lookup(mm, address)
#else
#define FOLL_NOFAULT 0
bool st_page_readable(struct mm_struct *mm, unsigned long address);
#endif

/* Files */

#if ST_HAVE_FILELOCK_HEADER
#include <linux/filelock.h>
#endif

/* The file behind an overlayfs mapping carried the user's path itself. */
#if !ST_HAVE_USER_PATH
#define file_user_path(file) (&(file)->f_path)
#endif

#if !ST_HAVE_INODE_MTIME
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif

#ifndef SECRETMEM_MAGIC
#define SECRETMEM_MAGIC 0x5345434d
#endif

/* A folio was a page that is no tail. */
#if !ST_HAVE_FOLIOS
struct folio {
	union {
		struct {
			unsigned long flags;
			struct list_head lru;
			struct address_space *mapping;
			pgoff_t index;
			void *private;
		};
		struct page page;
	};
};

static_assert(offsetof(struct folio, mapping) == offsetof(struct page, mapping) &&
	      offsetof(struct folio, private) == offsetof(struct page, private));

#define page_folio(of) ((struct folio *)compound_head(of))
#define folio_nr_pages(of) compound_nr(&(of)->page)
#define folio_size(of) page_size(&(of)->page)
#define folio_pos(of) ((loff_t)(of)->index << PAGE_SHIFT)
#define folio_pfn(of) page_to_pfn(&(of)->page)
#define folio_page_idx(of, part) ((part) - &(of)->page)
#define folio_mapping(of) page_mapping(&(of)->page)
#define folio_test_dirty(of) PageDirty(&(of)->page)
#define folio_test_private(of) PagePrivate(&(of)->page)
#define folio_test_slab(of) PageSlab(&(of)->page)
#define folio_test_swapbacked(of) PageSwapBacked(&(of)->page)
#define folio_test_uptodate(of) PageUptodate(&(of)->page)
#define folio_test_writeback(of) PageWriteback(&(of)->page)
#endif

/*
 * Block devices, as keys that are only compared. A bio used to name only its whole disk, and
 * nothing there says who holds that: all file systems with several devices then have one key.
 */
#if ST_HAVE_BIO_BDEV
#define st_bio_device(bio) ((const void *)(bio)->bi_bdev)
#define st_peek_device(bdev) ((const void *)(bdev))
#define st_peek_is_node_of(inode, bio) (st_peek((inode)->i_rdev) == (bio)->bi_bdev->bd_dev)
#define st_bio_holder(bio) ((const void *)READ_ONCE((bio)->bi_bdev->bd_holder))
#define st_holder_key(type) ((const void *)(type))
#define st_bio_holders_folder(bio) READ_ONCE((bio)->bi_bdev->bd_holder_dir)
#else
#define st_bio_device(bio) ((const void *)(bio)->bi_disk)
#define st_peek_device(bdev) ((const void *)st_peek((bdev)->bd_disk))
#define st_peek_is_node_of(inode, bio) (st_peek_device(st_peek((inode)->i_bdev)) == st_bio_device(bio))
#define st_bio_holder(bio) ((const void *)&init_task)
#define st_holder_key(type) ((const void *)&init_task)
const struct kobject *st_bio_holders_folder(const struct bio *bio);
#endif

#if !ST_HAVE_BIO_CGROUP
#define bio_blkcg_css(bio) (bio_blkcg(bio) ? &bio_blkcg(bio)->css : NULL)
#endif

/* The arguments of tracepoints, and how to get today's from them. */

#if ST_HAVE_SWITCH_STATE
#define ST_SWITCH_ARGS bool preempt, struct task_struct *prev, struct task_struct *next, unsigned int state
#define st_switch_state(prev) state
#else
#define ST_SWITCH_ARGS bool preempt, struct task_struct *prev, struct task_struct *next

/* A waker on another CPU may have overwritten it already. That wait is about to end. */
static inline unsigned int st_switch_state(const struct task_struct *prev)
{
	unsigned int state = st_task_state(prev);

	return state != TASK_WAKING ? state : prev->in_iowait ? TASK_UNINTERRUPTIBLE : TASK_INTERRUPTIBLE;
}
#endif

#if ST_HAVE_EXIT_OF_GROUP
#define ST_EXIT_ARGS struct task_struct *task, bool group_dead
#else
#define ST_EXIT_ARGS struct task_struct *task
#endif

#if ST_HAVE_WIDE_CLONE_FLAGS
#define ST_CLONE_FLAGS u64
#else
#define ST_CLONE_FLAGS unsigned long
#endif

#if ST_HAVE_GENERIC_FAULTS
#define ST_FAULT_EVENTS "trace/events/exceptions.h"
#else
#define ST_FAULT_EVENTS "asm/trace/exceptions.h"
#endif

#if ST_HAVE_CONST_TCP_PROBE
#define ST_TCP_PROBE_ARGS struct sock *sk, const struct sk_buff *skb
#else
#define ST_TCP_PROBE_ARGS struct sock *sk, struct sk_buff *skb
#endif

#if ST_HAVE_RSS_COUNT
#define ST_RSS_ARGS struct mm_struct *mm, int member, long count
#else
#define ST_RSS_ARGS struct mm_struct *mm, int member
#endif

#if ST_HAVE_RECLAIM_MEMCG
#define ST_RECLAIMED_ARGS unsigned long pages, struct mem_cgroup *memcg
#else
#define ST_RECLAIMED_ARGS unsigned long pages
#endif

#if ST_HAVE_DIRTY_FOLIO
#define ST_DIRTY_HOOK(X, ...) X(writeback_dirty_folio, __VA_ARGS__)
#define ST_DIRTIED struct folio
#else
#define ST_DIRTY_HOOK(X, ...) X(writeback_dirty_page, __VA_ARGS__)
#define ST_DIRTIED struct page
#endif

#if ST_HAVE_FILEMAP_FOLIO
#define ST_CACHED struct folio
#else
#define ST_CACHED struct page
#endif

#if ST_HAVE_BIO_QUEUE_ARG
#define ST_BIO_ARGS struct request_queue *queue, struct bio *bio
#else
#define ST_BIO_ARGS struct bio *bio
#endif

#if !ST_HAVE_CONTENTION
enum { LCB_F_SPIN = 1, LCB_F_READ = 2, LCB_F_WRITE = 4, LCB_F_PERCPU = 16, LCB_F_MUTEX = 32 };
#endif

/* A request of io_uring was private to it, and its completion did not name it. */
#if defined(CONFIG_IO_URING) && ST_HAVE_URING_TYPES
#define ST_SEES_URING 1
#else
#define ST_SEES_URING 0
#endif

#if ST_HAVE_URING_SUBMIT_REQ
#define ST_URING_SUBMIT_HOOK(X, ...) X(io_uring_submit_req, __VA_ARGS__)
#define ST_URING_SUBMIT_ARGS struct io_kiocb *req
#else
#define ST_URING_SUBMIT_HOOK(X, ...) X(io_uring_submit_sqe, __VA_ARGS__)
#define ST_URING_SUBMIT_ARGS struct io_kiocb *req, bool force_nonblock
#endif

#if ST_HAVE_URING_WHOLE_CQE
#define ST_URING_COMPLETE_ARGS struct io_ring_ctx *ring, void *request, struct io_uring_cqe *cqe
#else
#define ST_URING_COMPLETE_ARGS \
	void *ring, void *request, u64 data, int res, unsigned int flags, u64 extra1, u64 extra2
#endif

#if ST_HAVE_URING_TASK_CONTEXT
#define st_uring_task(req) ((req)->tctx ? (req)->tctx->task : NULL)
#else
#define st_uring_task(req) ((req)->task)
#endif

#endif /* ST_BASE_COMPAT_H */
