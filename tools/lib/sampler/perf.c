// SPDX-License-Identifier: GPL-2.0
#include "sampler/perf.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "util/units.h"

/* The rings share about the first, within the others. */
#define RINGS_ALL	(128U << 20)
#define RING_LEAST	(1U << 20)
#define RING_MOST	(16U << 20)
#define RING_UNSAMPLED	(512U << 10)

/* The registers that are sampled, and each one's place among those, in DWARF's order. */
#ifdef __x86_64__
#define REGISTERS 0xff01ffULL
enum { SAMPLED_SP = 7, SAMPLED_IP = 8 };
static const uint8_t native_order[] = { 0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8 };
static const uint8_t compat_order[] = { 0, 2, 3, 1, 7, 6, 4, 5, 8 };
#else
#define REGISTERS 0x1ffffffffULL
enum { SAMPLED_SP = 31, SAMPLED_IP = 32 };
static const uint8_t native_order[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20,
					21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 };
static const uint8_t compat_order[] = { 0 };
#endif

struct ids {
	uint32_t pid, tid;
};

struct mapping {
	struct ids ids;
	uint64_t start, length, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char name[];
};

static size_t mapping_size(const struct st_perf *perf)
{
	return perf->ring_size + sysconf(_SC_PAGESIZE);
}

static int open_ring(struct st_perf *perf, struct perf_event_attr *attr, int cpu)
{
	struct st_perf_ring ring = { (int)syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC) };
	int err;

	if (ring.fd < 0)
		return -errno;
	ring.page = mmap(NULL, mapping_size(perf), PROT_READ | PROT_WRITE, MAP_SHARED, ring.fd, 0);
	err = ring.page == MAP_FAILED ? -errno : st_array_append(&perf->rings, ring);
	if (err && ring.page != MAP_FAILED)
		munmap(ring.page, mapping_size(perf));
	if (err)
		close(ring.fd);
	return err;
}

int st_perf_open(struct st_perf *perf, uint32_t rate_hz, uint32_t stack_size)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE,
		.config = rate_hz ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_DUMMY,
		.sample_period = NS_PER_S / (rate_hz ?: 1),
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER,
		.sample_regs_user = REGISTERS, .sample_stack_user = stack_size,
		.exclude_idle = 1, .exclude_callchain_user = 1,
		.mmap = 1, .mmap2 = 1, .comm = 1, .comm_exec = 1, .task = 1, .sample_id_all = 1,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
	};
	int cpus = (int)sysconf(_SC_NPROCESSORS_CONF), err;

	*perf = (struct st_perf){ .ring_size = rate_hz ? RING_MOST : RING_UNSAMPLED, .scratch = malloc(UINT16_MAX) };
	while (perf->ring_size > RING_LEAST && perf->ring_size * cpus > RINGS_ALL)
		perf->ring_size /= 2;
	err = perf->scratch ? 0 : -ENOMEM;
	for (int cpu = 0; cpu < cpus && !err; cpu++) {
		err = open_ring(perf, &attr, cpu);
		/* That CPU is offline. */
		if (err == -ENODEV)
			err = 0;
	}
	err = err ?: perf->rings.count ? 0 : -ENODEV;
	if (err)
		st_perf_close(perf);
	return err;
}

void st_perf_close(struct st_perf *perf)
{
	st_array_for_each(ring, &perf->rings) {
		munmap(ring->page, mapping_size(perf));
		close(ring->fd);
	}
	st_array_free(&perf->rings);
	free(perf->scratch);
	perf->scratch = NULL;
}

static void take_registers(struct st_rec_stack *user, const uint64_t *sampled, bool compat)
{
	const uint8_t *order = compat ? compat_order : native_order;

	user->h.flags = compat ? ST_STACK_COMPAT : 0;
	user->reg_count = compat ? ARRAY_SIZE(compat_order) : ARRAY_SIZE(native_order);
	for (uint32_t i = 0; i < user->reg_count; i++)
		user->regs[i] = sampled[order[i]];
	user->sp = sampled[SAMPLED_SP];
	/* The unwinder expects the instruction after a syscall's. */
	user->ip = sampled[SAMPLED_IP] + 1;
}

/* After the ids and the time. Returns the stack's bytes. */
static const void *parse_sample(const uint64_t *at, struct st_perf_event *event)
{
	uint64_t count = *at++, abi, size;

	for (; count && *at >= (uint64_t)PERF_CONTEXT_MAX; count--)
		at++;
	event->kernel = at;
	event->kernel_count = count;
	at += count;
	abi = *at++;
	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		return NULL;
	take_registers(&event->user, at, abi == PERF_SAMPLE_REGS_ABI_32);
	at += __builtin_popcountll(REGISTERS);
	size = *at++;
	event->user.length = size ? at[size / sizeof(*at)] : 0;
	return at;
}

static int parse(struct st_perf *perf, const struct perf_event_header *record, uint64_t time, st_perf_fn *take,
		 void *data)
{
	const uint64_t *words = (const void *)(record + 1);
	const struct ids *ids = (const void *)words;
	const struct mapping *mapping = (const void *)words;
	struct st_perf_event event = { .time = time, .pid = ids->pid, .tid = ids->tid };

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return take(data, &event, parse_sample(words + 2, &event));
	case PERF_RECORD_MMAP2:
		event.kind = ST_PERF_MAP;
		event.map = (struct systrace_map){
			mapping->start, mapping->start + mapping->length, mapping->offset, mapping->inode,
			.name = mapping->name,
		};
		return take(data, &event, NULL);
	case PERF_RECORD_FORK:
		/* Here the second id is the parent's. */
		event.kind = ST_PERF_FORK;
		event.parent = ids->tid;
		return event.pid == event.parent ? 0 : take(data, &event, NULL);
	case PERF_RECORD_COMM:
		event.kind = ST_PERF_EXEC;
		return record->misc & PERF_RECORD_MISC_COMM_EXEC ? take(data, &event, NULL) : 0;
	case PERF_RECORD_LOST:
		perf->lost += words[1];
		return 0;
	default:
		return 0;
	}
}

static int read_ring(struct st_perf *perf, struct perf_event_mmap_page *page, uint64_t until, st_perf_fn *take,
		     void *data)
{
	const char *bytes = (const char *)page + page->data_offset;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
	int err = 0;

	while (tail < head && !err) {
		size_t at = tail % perf->ring_size, left = perf->ring_size - at;
		const struct perf_event_header *record = (const void *)(bytes + at);
		size_t size = record->size;
		uint64_t time;

		if (size > left) {
			memcpy(mempcpy(perf->scratch, record, left), bytes, size - left);
			record = perf->scratch;
		}
		/* A sample has it after the ids, and any other record at its end. */
		time = ((const uint64_t *)record)[record->type == PERF_RECORD_SAMPLE ? 2 : size / sizeof(time) - 1];
		if (time > until)
			break;
		err = parse(perf, record, time, take, data);
		tail += size;
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
	return err;
}

int st_perf_read(struct st_perf *perf, uint64_t until, st_perf_fn *take, void *data)
{
	int err = 0;

	st_array_for_each(ring, &perf->rings)
		err = err ?: read_ring(perf, ring->page, until, take, data);
	return err;
}
