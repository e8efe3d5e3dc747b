// SPDX-License-Identifier: GPL-2.0
/*
 * Task work, on any kernel. Debian exports task_work_add() and mainline does not. But
 * the last fput() of a file runs its ->release as task work of the current task, so
 * there a spare file is dropped instead. Making the next one costs more than the rest
 * of most work, which is why the direct way is kept.
 *
 * A task's first spare comes from a per-CPU stock; from then on it makes its own.
 *
 * Locking:  a stock's raw lock is innermost.
 * Teardown: spares hold no reference to the module. Those never used are released by
 *           a worker, where that can be done at once.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/task_work.h>

#include "base/compat.h"
#include "base/task_work.h"
#include "base/work.h"

#ifdef ST_HAVE_TASK_WORK

static void run(struct callback_head *head)
{
	struct st_task_work *work = container_of(head, struct st_task_work, head);

	work->run(work);
}

bool st_task_work_add(struct task_struct *task, struct st_task_work *work, bool essential)
{
	init_task_work(&work->head, run);
	return !(task->flags & PF_KTHREAD) && !task_work_add(task, &work->head, ST_TWA_RESUME);
}

void st_task_work_rearm(struct st_task_work *work)
{
}

void st_task_work_destroy(struct st_task_work *work)
{
}

int st_task_work_init(void)
{
	return 0;
}

void st_task_work_exit(void)
{
}

#else

#define DEPTH 64

struct stock {
	raw_spinlock_t lock;
	bool wanted;
	unsigned int count;
	struct file *files[DEPTH];
};

static DEFINE_PER_CPU(struct stock, stocks);
static bool closing;

static int release(struct inode *inode, struct file *file)
{
	struct st_task_work *work = file->private_data;

	if (work)
		work->run(work);
	return 0;
}

static const struct file_operations spare_fops = { .release = release };

static struct file *make_spare(void)
{
	struct file *file = anon_inode_getfile("[systrace]", &spare_fops, NULL, O_RDONLY);

	return IS_ERR(file) ? NULL : file;
}

/* Leaves at least "keep" in the stock. */
static struct file *pop(struct stock *stock, unsigned int keep)
{
	struct file *file = NULL;
	unsigned long flags;

	raw_spin_lock_irqsave(&stock->lock, flags);
	if (stock->count > keep)
		file = stock->files[--stock->count];
	raw_spin_unlock_irqrestore(&stock->lock, flags);
	return file;
}

/* Only this work adds to the stocks, so one that it sees to have room does. */
static void tend_stocks(struct work_struct *work)
{
	struct stock *stock;
	struct file *file;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		stock = per_cpu_ptr(&stocks, cpu);
		while (closing && (file = pop(stock, 0)))
			__fput_sync(file);
		while (!closing && (cpu_online(cpu) || READ_ONCE(stock->wanted)) &&
		       READ_ONCE(stock->count) < DEPTH && (file = make_spare())) {
			raw_spin_lock_irq(&stock->lock);
			stock->files[stock->count++] = file;
			raw_spin_unlock_irq(&stock->lock);
		}
	}
}

static ST_DEFINE_KICK(tender, tend_stocks);

static struct file *take_from_stock(bool essential)
{
	struct stock *stock = raw_cpu_ptr(&stocks);
	struct file *file = pop(stock, essential ? 0 : DEPTH / 2);

	if (READ_ONCE(stock->count) < DEPTH * 7 / 8) {
		WRITE_ONCE(stock->wanted, true);
		st_kick(&tender);
	}
	return file;
}

bool st_task_work_add(struct task_struct *task, struct st_task_work *work, bool essential)
{
	struct file *file;

	/*
	 * Where fput() would hand the file to a worker. A task lets go of its "fs" shortly
	 * before it runs its last task work.
	 */
	if (task != current || in_interrupt() || task->flags & PF_KTHREAD || !task->fs)
		return false;
	file = work->spare ?: take_from_stock(essential);
	if (!file)
		return false;
	work->spare = NULL;
	file->private_data = work;
	fput(file);
	return true;
}

void st_task_work_rearm(struct st_task_work *work)
{
	if (!(current->flags & PF_EXITING))
		work->spare = make_spare();
}

void st_task_work_destroy(struct st_task_work *work)
{
	if (work->spare)
		__fput_sync(work->spare);
}

int st_task_work_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		raw_spin_lock_init(&per_cpu_ptr(&stocks, cpu)->lock);
	queue_work(st_workqueue, &tender.work);
	st_kick_flush(&tender);
	return 0;
}

void st_task_work_exit(void)
{
	st_kick_flush(&tender);
	closing = true;
	queue_work(st_workqueue, &tender.work);
	st_kick_flush(&tender);
}

#endif
