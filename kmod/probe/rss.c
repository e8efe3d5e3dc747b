// SPDX-License-Identifier: GPL-2.0
/*
 * A process's own peak of resident memory. The kernel keeps that with the address space, which
 * is gone by the time that it reports an exec or an exit. So it is noted at each change.
 *
 * Context:  whoever maps or unmaps a page, perhaps under a page table's lock.
 * Locking:  none. If two threads race, the kernel still has the peak at the next change.
 */
#include "model/thread.h"
#include "probe/probes.h"

void st_on_rss(void *unused, ST_RSS_ARGS)
{
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	t = mm == current->mm && !(current->flags & PF_KTHREAD) ? st_actor() : NULL;
	if (t)
		st_task_for_each_thread(thread, t)
			if (!st_thread_ended(thread))
				st_thread_note_own_rss(thread, mm);
}
