// SPDX-License-Identifier: GPL-2.0
/*
 * The files under /sys/kernel/debug/systrace, which show the machine-wide watch.
 *
 * Teardown: an open table holds the watch and the module, as an open device does.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "base/clock.h"
#include "base/limits.h"
#include "base/pool.h"
#include "control/machine.h"
#include "control/watch.h"
#include "model/defer.h"
#include "probe/hooks.h"
#include "read/access.h"
#include "read/debugfs.h"
#include "read/views.h"

#define LOSS_KEY(id, key, text) key,

static struct dentry *folder;

static int table_open(struct inode *inode, struct file *file)
{
	return st_may_open() ?: st_reader_open(file, sizeof(struct st_reader)) ? 0 : -ENOMEM;
}

/*
 * Seeking starts a new pass. But the shell's "read" steps back after each line, so a step
 * back within the buffer stays in this one; and so that it is within, no read spans two fills.
 */
static ssize_t read_locked(struct file *file, char __user *to, size_t size, loff_t *position)
{
	struct seq_file *out = file->private_data;
	loff_t back = out->read_pos - *position;
	int err = 0;

	if (*position && back >= 0 && back <= out->from) {
		out->from -= back;
		out->count += back;
		out->read_pos = *position;
	} else {
		st_defer_flush();
		err = st_reader_select(file, st_machine_get(), file_inode(file)->i_private);
	}
	return err ?: seq_read(file, to, out->count ? min(size, out->count) : size, position);
}

static ssize_t table_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	struct st_reader *reader = st_reader_of(file);
	ssize_t done;

	if (mutex_lock_killable(&reader->lock))
		return -EINTR;
	done = read_locked(file, to, size, position);
	mutex_unlock(&reader->lock);
	return done;
}

static const struct file_operations table_fops = {
	.owner = THIS_MODULE,
	.open = table_open,
	.read = table_read,
	.llseek = no_seek_end_llseek,
	.release = st_reader_release,
};

static void show_losses(struct seq_file *out, const struct st_watch *watch)
{
	static const char *const keys[] = { ST_LOSS_LIST(LOSS_KEY) };
	u64 lost[ST_LOSSES], sum = 0;
	unsigned int i;

	for (i = 0; i < ST_LOSSES; i++) {
		lost[i] = watch ? st_watch_lost(watch, i) : 0;
		sum += lost[i];
	}
	seq_printf(out, "lost %llu\n", sum);
	for (i = 0; i < ST_LOSSES; i++)
		seq_printf(out, "lost_%s %llu\n", keys[i], lost[i]);
}

static unsigned int count_watches(void)
{
	struct st_watch *watch;
	unsigned int count = 0;

	rcu_read_lock();
	list_for_each_entry_rcu(watch, &st_watches, link)
		count++;
	rcu_read_unlock();
	return count;
}

#define BLIND_KEY(id, key, text) key,

static void show_blind(struct seq_file *out)
{
	static const char *const keys[] = { ST_BLIND_LIST(BLIND_KEY) };
	unsigned int i, blind = st_hooks_blind();

	for (i = 0; i < ST_BLINDS; i++)
		seq_printf(out, "blind_%s %u\n", keys[i], blind >> i & 1);
}

static int stats_show(struct seq_file *out, void *unused)
{
	struct st_watch *watch = st_machine_get();

	seq_puts(out, "key value\n");
	seq_printf(out, "memory_bytes %llu\n", st_pool_bytes());
	show_losses(out, watch);
	seq_printf(out, "threads %ld\n", watch ? st_gauge_settle(&watch->threads) : 0);
	seq_printf(out, "files %ld\n", watch ? st_gauge_settle(&watch->rows) : 0);
	seq_printf(out, "folded_threads %llu\n", watch ? READ_ONCE(watch->folded.threads) : 0);
	seq_printf(out, "folded_files %llu\n", watch ? READ_ONCE(watch->folded.rows) : 0);
	seq_printf(out, "max_threads %u\n", READ_ONCE(st_limits.threads));
	seq_printf(out, "max_files %u\n", READ_ONCE(st_limits.files));
	seq_printf(out, "max_memory_bytes %llu\n", (u64)READ_ONCE(st_limits.memory_mb) << 20);
	seq_printf(out, "watches %u\n", count_watches());
	seq_printf(out, "probes %u\n", st_hooks_attached(~0U));
	seq_printf(out, "syscall_probes %u\n", st_hooks_attached(ST_HOOKS_CALLS));
	seq_puts(out, "task_work 1\n");
	seq_printf(out, "cycle_clock %u\n", st_clock_by_cycles());
	show_blind(out);
	st_watch_put(watch);
	return 0;
}

static int stats_open(struct inode *inode, struct file *file)
{
	return st_may_open() ?: single_open(file, stats_show, NULL);
}

static const struct file_operations stats_fops = {
	.owner = THIS_MODULE,
	.open = stats_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = single_release,
};

/* A kernel without debugfs still has the device, so nothing here is an error. */
int st_debugfs_init(void)
{
	static const struct {
		const char *name;
		const struct st_view *view;
	} tables[] = {
		{ "tasks", &st_view_tasks },
		{ "reasons", &st_view_reasons },
		{ "syscalls", &st_view_syscalls },
		{ "fds", &st_view_fds },
		{ "waits", &st_view_waits },
	};
	unsigned int i;

	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (i = 0; i < ARRAY_SIZE(tables); i++)
		debugfs_create_file(tables[i].name, 0400, folder, (void *)tables[i].view,
				    &table_fops);
	debugfs_create_file("stats", 0400, folder, NULL, &stats_fops);
	return 0;
}

void st_debugfs_exit(void)
{
	debugfs_remove(folder);
}
