// SPDX-License-Identifier: GPL-2.0
/* The layouts are those that linux/perf_event.h gives in its comments. */
#include <errno.h>
#include <string.h>

#include "sources/perf/record.h"

struct task_body {
	uint32_t pid, ppid, tid, ptid;
	uint64_t time;
};

struct ids {
	uint32_t pid, tid;
};

struct mmap_body {
	struct ids ids;
	uint64_t start, length, offset;
};

struct mmap2_body {
	struct mmap_body mmap;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
};

struct lost_body {
	uint64_t id, count;
};

struct aux_body {
	uint64_t offset, size, flags;
};

struct body {
	const char *at;
	size_t size;
	unsigned int misc;
};

#define SAMPLE_ID_FIELDS							\
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |	\
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* The fixed part, or NULL if the record is too short for it. */
static const void *take(struct body *body, size_t size)
{
	const char *at = body->at;

	if (body->size < size)
		return NULL;
	body->at += size;
	body->size -= size;
	return at;
}

static const char *take_string(const struct body *body)
{
	return memchr(body->at, 0, body->size) ? body->at : NULL;
}

/* perf gives -1 for a task that has released its ids. */
static uint32_t known(uint32_t id)
{
	return id == UINT32_MAX ? 0 : id;
}

static void set_ids(struct systrace_event *event, uint32_t pid, uint32_t tid)
{
	event->pid = known(pid);
	event->tid = known(tid);
}

static uint64_t to_tsc(const struct systrace_perf_config *config, uint64_t time)
{
	if (!config->time_mult)
		return time;
	return ((__uint128_t)(time - config->time_zero) << config->time_shift) / config->time_mult;
}

/* Takes the sample_id off the end. */
static bool take_sample(const struct systrace_perf_config *config, struct body *body,
			struct systrace_event *event)
{
	uint64_t type = config->sample_type;
	size_t size = sizeof(uint64_t) * __builtin_popcountll(type & SAMPLE_ID_FIELDS);
	const uint64_t *field;

	if (body->size < size)
		return false;
	body->size -= size;
	field = (const uint64_t *)(body->at + body->size);
	if (type & PERF_SAMPLE_TID) {
		set_ids(event, *field, *field >> 32);
		field++;
	}
	event->time = to_tsc(config, *field++);
	event->at = event->time;
	field += !!(type & PERF_SAMPLE_ID) + !!(type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU)
		event->cpu = (int32_t)(*field & INT32_MAX);
	return true;
}

static int decode_mmap(struct body *body, bool second, struct systrace_event *event)
{
	const struct mmap2_body *more = second ? take(body, sizeof(*more)) : NULL;
	const struct mmap_body *mmap = second ? (const void *)more : take(body, sizeof(*mmap));
	const char *name = mmap ? take_string(body) : NULL;
	unsigned int mode = body->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (!name || mmap->start + mmap->length < mmap->start)
		return -EBADMSG;
	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		return 0;
	set_ids(event, mmap->ids.pid, mmap->ids.tid);
	event->map = (struct systrace_map){
		.start = mmap->start,
		.end = mmap->start + mmap->length,
		.name = "",
		.kernel = mode == PERF_RECORD_MISC_KERNEL,
	};
	/* Data holds no code, whatever was there before. */
	if (body->misc & PERF_RECORD_MISC_MMAP_DATA) {
		event->type = SYSTRACE_EVENT_UNMAP;
		return 1;
	}
	event->type = SYSTRACE_EVENT_MAP;
	if (strcmp(name, "//anon") != 0) {
		event->map.name = name;
		event->map.offset = strcmp(name, "[vdso]") ? mmap->offset : 0;
	}
	if (more && !(body->misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		event->map.inode = more->inode;
	return 1;
}

static int decode_comm(struct body *body, struct systrace_event *event)
{
	const struct ids *ids = take(body, sizeof(*ids));

	event->comm = ids ? take_string(body) : NULL;
	if (!event->comm)
		return -EBADMSG;
	set_ids(event, ids->pid, ids->tid);
	event->type = body->misc & PERF_RECORD_MISC_COMM_EXEC ? SYSTRACE_EVENT_EXEC :
								SYSTRACE_EVENT_RENAME;
	return 1;
}

static int decode_task(struct body *body, bool fork, struct systrace_event *event)
{
	const struct task_body *task = take(body, sizeof(*task));

	if (!task)
		return -EBADMSG;
	set_ids(event, task->pid, task->tid);
	event->type = fork ? SYSTRACE_EVENT_BEGIN : SYSTRACE_EVENT_EXIT;
	if (fork)
		event->begin = (struct systrace_begin){
			.ppid = task->pid == task->tid ? known(task->ppid) : 0,
			.creator_tid = known(task->ptid),
			.thread = task->pid != task->tid,
			.earlier = body->misc & PERF_RECORD_MISC_FORK_EXEC,
		};
	else
		event->exit.status_unknown = true;
	return 1;
}

static int decode_switch(struct body *body, uint32_t type, struct systrace_event *event)
{
	const struct ids *ids = type == PERF_RECORD_SWITCH ? NULL : take(body, sizeof(*ids));

	if (!ids && type != PERF_RECORD_SWITCH)
		return -EBADMSG;
	event->type = SYSTRACE_EVENT_SWITCH;
	if (type == PERF_RECORD_ITRACE_START) {
		set_ids(event, ids->pid, ids->tid);
		return 1;
	}
	event->switched.out = body->misc & PERF_RECORD_MISC_SWITCH_OUT;
	event->switched.other_pid = ids ? known(ids->pid) : 0;
	event->switched.other_tid = ids ? known(ids->tid) : 0;
	return 1;
}

static int decode_lost(struct body *body, uint32_t type, struct systrace_event *event)
{
	const struct lost_body *lost = type == PERF_RECORD_LOST ? take(body, sizeof(*lost)) : NULL;
	const struct aux_body *aux = type == PERF_RECORD_AUX ? take(body, sizeof(*aux)) : NULL;

	if (!lost && !aux)
		return -EBADMSG;
	set_ids(event, 0, 0);
	event->type = SYSTRACE_EVENT_LOST;
	event->lost = (struct systrace_lost){
		.kind = lost ? SYSTRACE_LOST_SIDEBAND : SYSTRACE_LOST_TRACE,
		.cause = ST_LOSS_PROCESS_EVENTS,
		.since = event->time,
		.count = lost ? lost->count : 0,
	};
	return lost || aux->flags & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL);
}

int st_perf_decode(const struct systrace_perf_config *config,
		   const struct perf_event_header *record, struct systrace_event *event)
{
	struct body body = { (const char *)(record + 1), record->size - sizeof(*record), record->misc };

	memset(event, 0, sizeof(*event));
	event->size = sizeof(*event);
	event->cpu = -1;
	/* Samples, and the perf tool's own records, have no sample_id. */
	if (record->type == PERF_RECORD_SAMPLE || record->type >= PERF_RECORD_MAX)
		return 0;
	if (!take_sample(config, &body, event))
		return -EBADMSG;
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return decode_mmap(&body, record->type == PERF_RECORD_MMAP2, event);
	case PERF_RECORD_COMM:
		return decode_comm(&body, event);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return decode_task(&body, record->type == PERF_RECORD_FORK, event);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_ITRACE_START:
		return decode_switch(&body, record->type, event);
	case PERF_RECORD_LOST:
	case PERF_RECORD_AUX:
		return decode_lost(&body, record->type, event);
	default:
		return 0;
	}
}
