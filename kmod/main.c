// SPDX-License-Identifier: GPL-2.0
/*
 * systrace: where each task's time and I/O go. docs/architecture.md is the map.
 *
 * This file brings the parts up in order, and takes them down in reverse.
 */
#include <linux/module.h>

#include "base/clock.h"
#include "base/pool.h"
#include "hooks.h"
#include "io/note.h"
#include "io/nr.h"
#include "io/row.h"
#include "read/debugfs.h"
#include "read/device.h"
#include "time/wait.h"
#include "watch/defer.h"
#include "watch/machine.h"
#include "watch/reap.h"
#include "watch/task.h"

static const struct part {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	{ st_clock_init, st_clock_exit },
	{ st_pool_init, st_pool_exit },
	{ st_tasks_init, st_tasks_exit },
	{ st_rows_init, st_rows_exit },
	{ st_notes_init, st_notes_exit },
	{ NULL, st_defer_exit },
	{ NULL, st_reap_exit },
	{ st_machine_init, st_machine_exit },
	{ st_debugfs_init, st_debugfs_exit },
	{ st_device_init, st_device_exit },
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
	st_wait_init();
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
