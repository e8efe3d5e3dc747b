// SPDX-License-Identifier: GPL-2.0
/* Starting, reading and ending a watch. child.c has its command, and wait.c its loop. */
#include "watch/watch.h"

#include <unistd.h>

#include "sampler/sampler.h"
#include "totals/totals.h"
#include "util/sized.h"

struct systrace_watch *systrace_watch_new(void)
{
	struct systrace_watch *watch = malloc(sizeof(*watch));

	if (watch)
		*watch = (struct systrace_watch){
			.device.fd = -1, .child = { .pidfd = -1, .channel = -1 },
		};
	return watch;
}

void systrace_watch_close(struct systrace_watch *watch)
{
	if (!watch)
		return;
	/* A child of the caller's may share the descriptor, and must not keep threads waiting. */
	if (watch->started)
		st_device_stop(&watch->device);
	/* A mapped ring would keep the device open, and the module loaded. */
	if (watch->rings)
		st_rings_unmap(watch->rings);
	st_sampler_free(watch->sampler);
	st_device_close(&watch->device);
	if (watch->child.channel >= 0)
		close(watch->child.channel);
	if (watch->child.pidfd >= 0)
		close(watch->child.pidfd);
	free(watch);
}

uint32_t st_watch_ring_size(const struct systrace_watch *watch, const struct st_config *config,
			    bool roomy)
{
	/* The rings share about "all" bytes, within bounds for each. */
	static const struct budget {
		uint32_t all, least, most;
	} usual = { 64 << 20, 512 << 10, 4 << 20 }, large = { 256 << 20, 1 << 20, 16 << 20 };
	const struct budget *budget = roomy ? &large : &usual;
	uint32_t size = budget->most;

	while (size > budget->least && (uint64_t)size * watch->device.info.rings > budget->all)
		size /= 2;
	return config->stack_size || config->wait_stack_size ? 2 * size : size;
}

int systrace_watch_start(struct systrace_watch *watch, const struct st_config *config)
{
	const int32_t self = getpid();
	struct st_config whole;
	int err = watch->started ? -EINVAL : st_sized_read(&whole, sizeof(whole), config);

	if (!err && watch->device.fd < 0)
		err = st_device_open(&watch->device, NULL);
	if (err)
		return err;
	whole.collect |= ST_COLLECT_TIME;
	if (whole.scope == ST_SCOPE_COMMAND && !whole.pid_count && watch->child.pid) {
		whole.pids = (uintptr_t)&watch->child.pid;
		whole.pid_count = 1;
	}
	if (whole.events && !whole.ring_size)
		whole.ring_size = st_watch_ring_size(watch, &whole, whole.events & ST_EVENTS_STATE);
	if (whole.events && whole.scope != ST_SCOPE_COMMAND && !whole.muted_count) {
		whole.muted = (uintptr_t)&self;
		whole.muted_count = 1;
	}
	err = st_device_start(&watch->device, &whole);
	watch->started = !err;
	return err;
}

int systrace_watch_feed(struct systrace_watch *watch, struct systrace_timeline *timeline)
{
	int err;

	if (!watch->started || watch->rings || watch->timeline)
		return -EINVAL;
	err = st_rings_attach(&watch->rings, watch->device.fd, &watch->device.config, timeline,
			      SYSTRACE_PRIMARY);
	watch->timeline = err ? NULL : timeline;
	if (watch->rings && watch->sampler)
		watch->rings->stage = st_sampler_stage(watch->sampler);
	return err;
}

/* The rings have a copy of the device, in which they count. */
static struct st_device *device_of(struct systrace_watch *watch)
{
	if (watch->rings)
		watch->device.unread = watch->rings->device.unread;
	return &watch->device;
}

int st_watch_pump(struct systrace_watch *watch)
{
	int result;

	if (!watch->timeline || !watch->rings)
		return 0;
	result = systrace_timeline_run(watch->timeline, UINT64_MAX);
	watch->events_error = watch->rings->error;
	/* With no reader left, the watched threads would wait for the rings for ever. */
	if (watch->events_error)
		st_device_stop(&watch->device);
	return result < 0 ? result : 0;
}

int st_watch_halt(struct systrace_watch *watch)
{
	if (watch->device.config.events & (ST_EVENTS_CALLS | ST_EVENTS_STACKS))
		st_device_sync(&watch->device, ST_SYNC_PENDING, &(struct st_sync){});
	return st_device_stop(&watch->device);
}

int systrace_watch_stop(struct systrace_watch *watch)
{
	return watch->started ? st_watch_halt(watch) ?: st_watch_pump(watch) : -EINVAL;
}

static int parse(struct systrace_watch *watch, const void *bytes, size_t size, struct systrace_totals **totals)
{
	struct systrace_totals *parsed;
	int err = st_totals_parse(bytes, size, &parsed) ?: st_totals_lose_events(parsed, watch->events_error);

	if (err)
		systrace_totals_free(parsed);
	else
		*totals = parsed;
	return err;
}

int systrace_watch_totals(struct systrace_watch *watch, struct systrace_totals **totals)
{
	size_t size;
	void *bytes;
	int err = watch->started ? st_device_snapshot(device_of(watch), ST_SNAPSHOT_WATCH, &bytes, &size) :
				   -EINVAL;

	if (err)
		return err;
	err = parse(watch, bytes, size, totals);
	free(bytes);
	return err;
}

int st_watch_summary(struct systrace_watch *watch, struct systrace_totals **totals)
{
	struct {
		struct st_rec_summary summary;
		struct st_record end;
	} snapshot = { .end = { .size = sizeof(snapshot.end), .type = ST_REC_END } };

	return st_device_summary(device_of(watch), &snapshot.summary) ?: parse(watch, &snapshot, sizeof(snapshot), totals);
}
