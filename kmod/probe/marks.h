/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_MARKS_H
#define ST_PROBE_MARKS_H

#include <linux/sched/task_stack.h>

#include "base/arch.h"
#include "model/task.h"

static inline unsigned long st_fault_count(const struct task_struct *task)
{
	return task->min_flt + task->maj_flt + 1;
}

static inline unsigned long st_fault_place(const struct pt_regs *regs)
{
	return st_arch_call_nr(regs) ^
	       instruction_pointer((struct pt_regs *)regs) ^ st_arch_arg(regs, false, 1) << 1;
}

/*
 * Whether the current task is still in the fault that it entered last. No
 * tracepoint marks a fault's end, but it then counts one more. A fault that fails
 * counts nothing, so the task must also not have moved on in user mode.
 */
static inline bool st_fault_marked(const struct st_task *t)
{
	return t->fault.faults == st_fault_count(t->task) &&
	       t->fault.place == st_fault_place(task_pt_regs(t->task));
}

#endif /* ST_PROBE_MARKS_H */
