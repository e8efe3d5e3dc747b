// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/systrace: each open file is one watch. uapi/systrace.h is its contract.
 *
 * Locking:  a client's mutex covers its ioctls and reads. mmap and poll go without,
 *           since the watch is set once and lasts as long as the file.
 * Teardown: closing stops the watch, so a tool that is killed leaves nothing behind.
 */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "base/clock.h"
#include "control/machine.h"
#include "control/reap.h"
#include "control/watch.h"
#include "model/defer.h"
#include "read/access.h"
#include "read/device.h"
#include "read/views.h"
#include "stream/call.h"

struct client {
	struct st_reader reader;
	struct st_watch *watch;
	loff_t position;		/* in the snapshot */
};

static struct st_watch *watch_of(const struct file *file)
{
	struct client *client = st_reader_of(file);

	/* Pairs with start(). */
	return smp_load_acquire(&client->watch);
}

static int device_open(struct inode *inode, struct file *file)
{
	int err = st_may_open();

	if (err)
		return err;
	/* misc_open() has put its own there. */
	file->private_data = NULL;
	if (!st_reader_open(file, sizeof(struct client)))
		return -ENOMEM;
	return stream_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct client *client = st_reader_of(file);

	if (client->watch) {
		st_holds_stop(client->watch);
		st_watch_stop(client->watch);
	}
	st_watch_put(client->watch);
	return st_reader_release(inode, file);
}

static int give_info(struct st_info __user *to)
{
	struct st_watch *machine = st_machine_get();
	struct st_info info = {
		.abi = ST_ABI_VERSION,
		.features = ST_FEATURE_TASK_WORK | ST_FEATURE_MAX_HOLD | ST_FEATURE_SERVICES |
			    ST_FEATURE_WAIT_STACKS | ST_FEATURE_FLIGHT | ST_FEATURE_LEADS |
			    (ST_HAVE_FAULT_PROBES ? ST_FEATURE_FAULT_FILES : 0),
		.rings = nr_cpu_ids,
		.machine_collect = machine ? machine->collect : 0,
		.version = SYSTRACE_VERSION,
	};

	st_watch_put(machine);
	return copy_to_user(to, &info, sizeof(info)) ? -EFAULT : 0;
}

static int start(struct client *client, const struct st_config __user *config)
{
	struct st_watch *watch;
	/* Again, since the descriptor may have been passed on. */
	int err = client->watch ? -EBUSY : st_may_open();

	if (err)
		return err;
	watch = st_watch_from_user(config);
	if (IS_ERR(watch))
		return PTR_ERR(watch);
	/* The watch is complete before mmap and poll can see it. */
	smp_store_release(&client->watch, watch);
	return 0;
}

static int synchronize(struct st_watch *watch, struct st_sync __user *user)
{
	struct st_sync sync;
	u32 wanted;

	if (copy_from_user(&sync, user, sizeof(sync)))
		return -EFAULT;
	if (!watch || sync.flags & ~(ST_SYNC_PENDING | ST_SYNC_STALLS) || sync.reserved)
		return -EINVAL;
	st_holds_wake(watch);
	wanted = sync.flags & ~(watch->events & (ST_EVENTS_CALLS | ST_EVENTS_STACKS) ? 0 : ST_SYNC_PENDING);
	if (wanted && !st_watch_stopped(watch))
		st_write_pending(watch, wanted);
	sync.now = st_now();
	sync.begin = READ_ONCE(watch->begin);
	return copy_to_user(user, &sync, sizeof(sync)) ? -EFAULT : 0;
}

static int forget(struct st_watch *watch, const u64 __user *user)
{
	u64 before;

	if (copy_from_user(&before, user, sizeof(before)))
		return -EFAULT;
	if (!watch || !(watch->flags & ST_WATCH_AGES))
		return -EINVAL;
	return st_reap_before(watch, before);
}

static int snapshot(struct file *file, unsigned long kind)
{
	struct client *client = st_reader_of(file);
	struct st_watch *watch;

	if (kind > ST_SNAPSHOT_SERIES || (kind == ST_SNAPSHOT_WATCH && !client->watch))
		return -EINVAL;
	watch = kind == ST_SNAPSHOT_WATCH ? st_watch_get(client->watch) : st_machine_get();
	if (!watch)
		return -ENODATA;
	st_defer_flush();
	client->position = 0;
	return st_reader_select(file, watch,
				kind == ST_SNAPSHOT_SERIES ? &st_view_series : &st_view_snapshot);
}

static long dispatch(struct file *file, unsigned int command, unsigned long arg)
{
	struct client *client = st_reader_of(file);

	switch (command) {
	case ST_IOC_INFO:
		return give_info((void __user *)arg);
	case ST_IOC_START:
		return start(client, (const void __user *)arg);
	case ST_IOC_STOP:
		return client->watch ? st_watch_stop(client->watch) : -EINVAL;
	case ST_IOC_SYNC:
		return synchronize(client->watch, (void __user *)arg);
	case ST_IOC_SNAPSHOT:
		return snapshot(file, arg);
	case ST_IOC_FORGET:
		return forget(client->watch, (const void __user *)arg);
	default:
		return -ENOTTY;
	}
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct client *client = st_reader_of(file);
	long result;

	if (mutex_lock_killable(&client->reader.lock))
		return -EINTR;
	result = dispatch(file, command, arg);
	mutex_unlock(&client->reader.lock);
	return result;
}

static ssize_t device_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	struct client *client = st_reader_of(file);
	ssize_t done;

	if (mutex_lock_killable(&client->reader.lock))
		return -EINTR;
	done = seq_read(file, to, size, &client->position);
	mutex_unlock(&client->reader.lock);
	return done;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct st_watch *watch = watch_of(file);

	return watch ? st_rings_mmap(watch, vma) : -EINVAL;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct st_watch *watch = watch_of(file);
	__poll_t events = 0;
	unsigned int cpu;

	if (!watch)
		return EPOLLERR;
	poll_wait(file, &watch->readers, table);
	/* Before the heads are read. A writer that misses it looks again at its next record. */
	smp_store_mb(watch->polled, true);
	st_holds_wake(watch);
	if (watch->rings)
		for_each_possible_cpu(cpu)
			if (st_ring_wants_reader(per_cpu_ptr(watch->rings, cpu)))
				events |= EPOLLIN | EPOLLRDNORM;
	if (st_watch_closed(watch) || (st_watch_follows_pids(watch) && !atomic_read(&watch->alive)))
		events |= EPOLLHUP;
	return events;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.read = device_read,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = ST_DEVICE_NAME,
	.fops = &device_fops,
	.mode = 0600,
};

int st_device_init(void)
{
	return misc_register(&device);
}

void st_device_exit(void)
{
	misc_deregister(&device);
}
