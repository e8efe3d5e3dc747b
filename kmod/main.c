// SPDX-License-Identifier: GPL-2.0
/*
 * systrace: where each task's time and I/O go. docs/architecture.md is the map.
 *
 * This file brings the parts up in order, and takes them down in reverse.
 */
#include <linux/module.h>

#include "base/clock.h"
#include "base/pool.h"
#include "base/secret.h"
#include "base/task_work.h"
#include "base/work.h"
#include "control/deferred.h"
#include "control/machine.h"
#include "model/neighbour.h"
#include "model/note.h"
#include "model/row.h"
#include "model/task.h"
#include "peek/nr.h"
#include "probe/hooks.h"
#include "read/debugfs.h"
#include "read/device.h"
#include "stream/wait_stack.h"

/* By name, since RANDSTRUCT shuffles a struct of function pointers. */
#define PART(name) { .init = name##_init, .exit = name##_exit }

static const struct part {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	PART(st_work),
	PART(st_clock),
	PART(st_pool),
	PART(st_task_work),
	PART(st_tasks),
	PART(st_rows),
	PART(st_neighbours),
	PART(st_notes),
	PART(st_wait_stacks),
	PART(st_deferred),
	PART(st_machine),
	PART(st_debugfs),
	PART(st_device),
};

static void take_down(unsigned int count)
{
	while (count--)
		parts[count].exit();
}

static int __init systrace_init(void)
{
	unsigned int i;
	int err;

	st_nr_init();
	st_hooks_init();
	st_secret_init();
	for (i = 0; i < ARRAY_SIZE(parts); i++) {
		err = parts[i].init ? parts[i].init() : 0;
		if (err) {
			take_down(i);
			return err;
		}
	}
	return 0;
}

static void __exit systrace_exit(void)
{
	take_down(ARRAY_SIZE(parts));
}

module_init(systrace_init);
module_exit(systrace_exit);

MODULE_DESCRIPTION("Where each task's time and I/O go");
MODULE_LICENSE("GPL");
MODULE_VERSION(SYSTRACE_VERSION);
