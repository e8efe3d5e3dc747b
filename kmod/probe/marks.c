// SPDX-License-Identifier: GPL-2.0
/*
 * Probes that leave a mark on the task, for its next switch to read: the kernel
 * lock that it contends for, and the page fault that it is in.
 *
 * Context:  any, NMI included for contention; they only store to the task's record.
 */
#include <linux/uaccess.h>
#include <trace/events/lock.h>

#include "probe/marks.h"
#include "probe/probes.h"
#include "uapi/systrace.h"

/* A mutex begins up to three times, spinning or sleeping, and ends once. */
void st_on_contention_begin(void *unused, void *lock, unsigned int flags)
{
	struct st_task *t;

	st_probe_guard();
	t = st_actor();
	if (!t || (flags & (LCB_F_SPIN | LCB_F_MUTEX)) == LCB_F_SPIN)
		return;
	t->lock = lock;
	if (flags & (LCB_F_READ | LCB_F_WRITE | LCB_F_PERCPU))
		t->lock_reason = ST_REASON_RWSEM;
	else
		t->lock_reason = flags ? ST_REASON_MUTEX : ST_REASON_KSEMAPHORE;
}

void st_on_contention_end(void *unused, void *lock, int ret)
{
	struct st_task *t;

	st_probe_guard();
	t = st_actor();
	if (t && t->lock == lock) {
		t->lock = NULL;
		t->lock_reason = 0;
	}
}

void st_on_fault(void *unused, unsigned long address, struct pt_regs *regs, unsigned long error)
{
	struct st_task *t;

	st_probe_guard();
	t = st_actor();
	if (!t || pagefault_disabled())
		return;
	t->fault.address = address;
	t->fault.faults = st_fault_count(current);
	t->fault.place = st_fault_place(task_pt_regs(current));
}
