// SPDX-License-Identifier: GPL-2.0
/*
 * The machine-wide watch, which the parameter "watch" opens. Writing another
 * value to the parameter starts the tables afresh.
 *
 * Locking:  machine_lock, taken before st_watches_lock. Readers need only pointer_lock.
 */
#include <linux/moduleparam.h>
#include <linux/sysfs.h>

#include "control/machine.h"
#include "control/watch.h"
#include "model/series.h"

enum mode { MODE_NONE, MODE_TIME, MODE_ALL };

static const char *const mode_names[] = { "none", "time", "all" };

static DEFINE_MUTEX(machine_lock);
static DEFINE_SPINLOCK(pointer_lock);
static struct st_watch *machine;
static enum mode mode = MODE_ALL;
static bool running;	/* parameters are set before init, and can be after exit */

struct st_watch *st_machine_get(void)
{
	struct st_watch *watch;

	spin_lock(&pointer_lock);
	watch = machine ? st_watch_get(machine) : NULL;
	spin_unlock(&pointer_lock);
	return watch;
}

/* The old watch goes on if the new one cannot start. */
static int replace(enum mode wanted)
{
	struct st_watch *watch = NULL;
	int err;

	lockdep_assert_held(&machine_lock);
	if (wanted != MODE_NONE) {
		watch = st_watch_create(ST_SCOPE_ALL, wanted == MODE_ALL ? ST_COLLECT_CALLS : 0,
					ST_WATCH_RECENT | ST_WATCH_LOSSY);
		if (!watch)
			return -ENOMEM;
		watch->machine = true;
		watch->series = st_series_create();
		err = watch->series ? st_watch_start(watch, NULL, 0) : -ENOMEM;
		if (err) {
			st_watch_put(watch);
			return err;
		}
	}
	spin_lock(&pointer_lock);
	swap(machine, watch);
	spin_unlock(&pointer_lock);
	if (watch)
		st_watch_stop(watch);
	st_watch_put(watch);
	return 0;
}

static int set_mode(const char *text, const struct kernel_param *param)
{
	int wanted = text ? sysfs_match_string(mode_names, text) : -EINVAL;
	int err = 0;

	if (wanted < 0) {
		pr_err("the parameter watch takes all, time or none\n");
		return wanted;
	}
	mutex_lock(&machine_lock);
	if (running && wanted != mode)
		err = replace(wanted);
	if (!err)
		WRITE_ONCE(mode, wanted);
	mutex_unlock(&machine_lock);
	return err;
}

static int get_mode(char *text, const struct kernel_param *param)
{
	return scnprintf(text, PAGE_SIZE, "%s\n", mode_names[READ_ONCE(mode)]);
}

static const struct kernel_param_ops mode_ops = { .set = set_mode, .get = get_mode };
module_param_cb(watch, &mode_ops, NULL, 0644);
MODULE_PARM_DESC(watch, "What the machine-wide tables hold: all (default), time or none");

int st_machine_init(void)
{
	int err;

	mutex_lock(&machine_lock);
	err = replace(mode);
	running = !err;
	mutex_unlock(&machine_lock);
	return err;
}

void st_machine_exit(void)
{
	mutex_lock(&machine_lock);
	running = false;
	replace(MODE_NONE);
	mutex_unlock(&machine_lock);
}
