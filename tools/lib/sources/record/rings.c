// SPDX-License-Identifier: GPL-2.0
/*
 * The reader's side of struct st_ring_page. A round first takes the module's time and
 * only then loads the heads, so it has every record up to that time. A slice is read in
 * place: its tail is stored only after the callback has returned.
 */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "calls/calls.h"
#include "sources/record/rings.h"
#include "util/mounts.h"

#define PENDING_EVERY_NS 200000000

static int map_rings(struct st_rings *rings)
{
	size_t page = sysconf(_SC_PAGESIZE);

	if (!rings->device.config.events)
		return 0;
	rings->mapping_size = page + 2UL * rings->device.config.ring_size;
	rings->rings = calloc(rings->device.info.rings, sizeof(*rings->rings));
	if (!rings->rings)
		return -ENOMEM;
	for (; rings->count < rings->device.info.rings; rings->count++) {
		struct st_mapped_ring *ring = &rings->rings[rings->count];
		uint8_t *base = mmap(NULL, rings->mapping_size, PROT_READ | PROT_WRITE, MAP_SHARED,
				     rings->device.fd, (off_t)(rings->count * rings->mapping_size));

		if (base == MAP_FAILED)
			return -errno;
		/* A child must not keep the watch alive. */
		madvise(base, rings->mapping_size, MADV_DONTFORK);
		ring->page = (struct st_ring_page *)base;
		ring->data = base + page;
		ring->tail = ring->page->tail;
	}
	rings->progress = &rings->rings[0].page->progress;
	rings->survey.progress = rings->progress;
	rings->survey.unread = &rings->device.unread;
	return 0;
}

static void describe(struct st_rings *rings)
{
	const struct st_config *config = &rings->device.config;

	uname(&rings->system);
	rings->info = (struct systrace_info){
		.size = sizeof(rings->info),
		.machine = ST_MACHINE_NATIVE,
		.features = rings->device.info.features,
		.scope = config->scope,
		.collect = config->collect,
		.events = config->events,
		.flags = config->flags,
		.ring_size = config->ring_size,
		.stack_size = config->stack_size,
		.cpus = rings->device.info.rings,
		.version = SYSTRACE_VERSION,
		.kernel = rings->system.release,
		.kernel_build = rings->system.version,
		.host = rings->system.nodename,
		.command = "",
	};
}

/* What the ring holds now. */
static const uint8_t *slice_of(const struct st_rings *rings, unsigned int cpu, size_t *size)
{
	const struct st_mapped_ring *ring = &rings->rings[cpu];

	*size = __atomic_load_n(&ring->page->head, __ATOMIC_ACQUIRE) - ring->tail;
	return ring->data + (ring->tail & (rings->device.config.ring_size - 1));
}

static int read_summary(struct st_rings *rings)
{
	struct st_rec_summary summary;
	int err = st_device_summary(&rings->device, &summary);

	if (err)
		return err;
	rings->info.collect = summary.collect;
	rings->info.begin = summary.begin;
	rings->info.begin_realtime = summary.begin_realtime;
	rings->stopped = summary.h.flags & ST_SUMMARY_STOPPED;
	return 0;
}

static int survey_earlier(struct st_rings *rings)
{
	void *snapshot;
	size_t size;
	int err = st_device_snapshot(&rings->device, ST_SNAPSHOT_WATCH, &snapshot, &size);

	if (err)
		return err;
	for (unsigned int cpu = 0; cpu < rings->count && !err; cpu++) {
		size_t length;
		const uint8_t *records = slice_of(rings, cpu, &length);

		err = st_survey_exclude_born(&rings->survey, records, length);
	}
	err = err ?: st_survey_earlier(&rings->survey, snapshot, size, rings->info.begin);
	free(snapshot);
	return err;
}

static int describe_mounts(struct st_rings *rings)
{
	struct st_mount_records mounts = {};
	int err = st_mounts_describe(&mounts, rings->info.begin);

	rings->survey.records = (struct st_records){ (uint8_t *)mounts.items, mounts.count, mounts.room };
	return err;
}

int st_rings_open(struct st_rings *rings, int fd, const struct st_config *config)
{
	size_t size = config->size && config->size < sizeof(*config) ? config->size : sizeof(*config);
	int err;

	*rings = (struct st_rings){ .device.fd = fd };
	memcpy(&rings->device.config, config, size);
	if (ioctl(fd, ST_IOC_INFO, &rings->device.info))
		return -errno;
	if (rings->device.info.abi != ST_ABI_VERSION)
		return -EPROTO;
	describe(rings);
	rings->survey.events = rings->info.events;
	err = map_rings(rings) ?: read_summary(rings);
	if (!err && rings->count && rings->info.events & ST_EVENTS_CALLS)
		err = describe_mounts(rings);
	if (!err && rings->count && rings->info.scope != ST_SCOPE_COMMAND)
		err = survey_earlier(rings);
	if (err)
		st_rings_close(rings);
	return err;
}

void st_rings_unmap(struct st_rings *rings)
{
	while (rings->count)
		munmap(rings->rings[--rings->count].page, rings->mapping_size);
	if (rings->holder)
		*rings->holder = NULL;
	rings->holder = NULL;
	rings->stage.self = NULL;
	rings->progress = NULL;
	rings->device.fd = -1;
}

void st_rings_close(struct st_rings *rings)
{
	st_rings_unmap(rings);
	free(rings->rings);
	rings->rings = NULL;
	st_survey_free(&rings->survey);
}

/* POLLHUP may only mean that all threads have ended, and then more records can come. */
static int check_stopped(struct st_rings *rings)
{
	struct pollfd watch = { .fd = rings->device.fd };

	return poll(&watch, 1, 0) > 0 && watch.revents & POLLHUP ? read_summary(rings) : 0;
}

static int begin_round(struct st_rings *rings, struct st_sync *sync)
{
	bool pending = rings->info.events & (ST_EVENTS_CALLS | ST_EVENTS_STACKS) &&
		       rings->until - rings->pending_asked >= PENDING_EVERY_NS;
	int err = check_stopped(rings);

	err = err ?: st_device_sync(&rings->device, pending && !rings->stopped ? ST_SYNC_PENDING : 0,
				    sync);
	if (err)
		return err;
	rings->until = sync->now;
	if (pending)
		rings->pending_asked = sync->now;
	return 0;
}

static int pass_on(const struct st_stage *stage, int cpu, const void *records, size_t size, st_slice_fn *take, void *data)
{
	return stage->self ? stage->slice(stage->self, cpu, records, size, take, data) : take(data, cpu, records, size);
}

int st_rings_take(struct st_rings *rings, st_slice_fn *take, void *data)
{
	struct st_records *made = &rings->survey.records;
	bool freed = false, stopped;
	struct st_sync sync;
	int err = begin_round(rings, &sync);

	for (unsigned int cpu = 0; cpu < rings->count && !err; cpu++) {
		struct st_mapped_ring *ring = &rings->rings[cpu];
		size_t size;
		const uint8_t *records = slice_of(rings, cpu, &size);

		if (!size)
			continue;
		if (size > rings->device.config.ring_size)
			return -EPROTO;
		if (rings->info.scope == ST_SCOPE_CGROUP)
			err = st_survey_note_moved(&rings->survey, records, size);
		err = err ?: pass_on(&rings->stage, (int)cpu, records, size, take, data);
		ring->tail += size;
		__atomic_store_n(&ring->page->tail, ring->tail, __ATOMIC_RELEASE);
		freed = true;
	}
	if (!err && freed)
		err = st_device_sync(&rings->device, 0, &sync);
	if (!err && sync.begin && !rings->info.begin) {
		/* A stop that is seen only now may have left records that this round missed. */
		stopped = rings->stopped;
		err = read_summary(rings);
		rings->stopped = stopped;
	}

	err = err ?: st_survey_moved(&rings->survey);
	if (!err && made->size)
		err = pass_on(&rings->stage, -1, made->bytes, made->size, take, data);
	st_records_free(made);
	if (!err && rings->stage.self)
		err = rings->stage.end_round(rings->stage.self, rings, take, data);
	return err;
}
