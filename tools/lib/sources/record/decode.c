// SPDX-License-Identifier: GPL-2.0
/*
 * Lengths are checked once, by st_records_valid(), when records are taken in. Values
 * that may be newer than this library are brought into range as they are decoded.
 */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "sources/record/decode.h"
#include "sources/record/records.h"
#include "stacks/stacks.h"
#include "timeline/feed.h"
#include "timeline/host_names.h"
#include "timeline/sockets.h"
#include "util/names.h"

#define AS(type, record) ((const struct st_rec_##type *)(record))

static const uint16_t least_size[] = {
	[ST_REC_LOST] = sizeof(struct st_rec_lost),
	[ST_REC_BEGIN] = sizeof(struct st_rec_begin),
	[ST_REC_EXEC] = sizeof(struct st_rec_exec),
	[ST_REC_TEXT] = sizeof(struct st_rec_text),
	[ST_REC_RENAME] = sizeof(struct st_rec_rename),
	[ST_REC_EXIT] = sizeof(struct st_rec_exit),
	[ST_REC_STATE] = sizeof(struct st_rec_state),
	[ST_REC_NAME] = sizeof(struct st_rec_name),
	[ST_REC_CALL] = offsetof(struct st_rec_call, fields),
	[ST_REC_ASYNC] = offsetof(struct st_rec_call, fields),
	[ST_REC_DATA] = sizeof(struct st_rec_data),
	[ST_REC_STACK] = sizeof(struct st_rec_stack),
	[ST_REC_PAGES] = sizeof(struct st_rec_pages),
	[ST_REC_SIGNAL] = sizeof(struct st_rec_signal),
	[ST_REC_MAP] = sizeof(struct st_rec_map),
	[ST_REC_UNMAP] = sizeof(struct st_rec_unmap),
	[ST_REC_WAITED] = sizeof(struct st_rec_waited),
};

static bool well_formed(const struct st_record *record)
{
	size_t room;

	if (record->type >= ARRAY_SIZE(least_size))
		return true;
	if (record->size < least_size[record->type])
		return false;
	room = record->size - least_size[record->type];
	switch (record->type) {
	case ST_REC_CALL:
	case ST_REC_ASYNC:
		return st_call_fields_size(AS(call, record)->widths) <= room;
	case ST_REC_TEXT:
		return AS(text, record)->length <= room;
	case ST_REC_NAME:
		return AS(name, record)->length <= room;
	case ST_REC_DATA:
		return AS(data, record)->length <= room;
	case ST_REC_STACK:
		return AS(stack, record)->length <= room &&
		       AS(stack, record)->reg_count <= ST_STACK_REGS;
	case ST_REC_MAP:
		return AS(map, record)->length <= room;
	default:
		return true;
	}
}

size_t st_records_valid(const void *records, size_t size)
{
	size_t at = 0;

	while (size - at >= sizeof(struct st_record)) {
		const struct st_record *record = (const void *)((const char *)records + at);

		if (record->size < sizeof(*record) || record->size % 8 || record->size > size - at ||
		    !well_formed(record))
			break;
		at += record->size;
	}
	return at;
}

void st_decoder_free(struct st_decoder *decoder)
{
	st_attachments_free(decoder);
	st_commands_free(decoder);
	st_mounts_free(&decoder->mounts);
}

static enum st_waker known_waker(enum st_waker waker)
{
	switch (waker) {
	case ST_WAKER_NONE:
	case ST_WAKER_TASK:
	case ST_WAKER_INTERRUPT:
	case ST_WAKER_NETWORK:
	case ST_WAKER_LOOPBACK:
	case ST_WAKER_KERNEL:
		return waker;
	}
	return ST_WAKER_INTERRUPT;
}

static void decode_state(const struct st_rec_state *record, struct systrace_event *event)
{
	bool late = record->h.size >= sizeof(struct st_rec_late_state);
	bool ended = record->reason == ST_REASON_ENDED;

	event->at = MIN(late ? AS(late_state, record)->at : record->h.time, event->time);
	event->state = (struct systrace_state){
		.reason = st_reason_known(ended ? record->ended : record->reason),
		.before = st_reason_known(record->ended),
		.waker = known_waker(record->waker),
		.waker_tid = record->waker ? record->waker_tid : 0,
		.neighbour = record->waker ? 0 : record->neighbour,
		.idle = record->h.flags & ST_STATE_WAS_IDLE || st_reason_always_idle(record->ended),
		.sequence = record->sequence,
		.ended = ended,
		.displaced = record->h.flags & ST_STATE_DISPLACED,
		.file.id = record->file,
	};
}

static void decode_lost(const struct st_rec_lost *record, struct systrace_event *event)
{
	event->type = SYSTRACE_EVENT_LOST;
	event->tid = 0;
	event->lost = (struct systrace_lost){
		.kind = SYSTRACE_LOST_RING,
		.cause = record->cause < ST_LOSSES ? record->cause : ST_LOSS_PROCESS_EVENTS,
		.since = MIN(record->since, event->time),
		.count = record->count,
	};
}

static void decode_begin(const struct st_rec_begin *record, struct systrace_event *event)
{
	event->type = SYSTRACE_EVENT_BEGIN;
	event->at = MIN(record->at, event->time);
	event->pid = record->pid;
	event->process = record->process;
	event->begin = (struct systrace_begin){
		.parent = record->parent,
		.ppid = record->ppid,
		.creator_tid = record->creator_tid,
		.thread = record->h.flags & ST_BEGIN_THREAD,
		.earlier = record->h.flags & (ST_BEGIN_MOVED | ST_BEGIN_EARLIER),
	};
}

static void decode_exec(const struct st_rec_exec *record, struct systrace_event *event)
{
	event->type = SYSTRACE_EVENT_EXEC;
	event->at = MIN(record->at, event->time);
	event->pid = record->h.tid;
	event->process = record->process;
	event->exec = (struct systrace_exec){
		.parent = record->parent,
		.ppid = record->ppid,
		.old_tid = record->old_tid,
	};
}

static void decode_exit(const struct st_rec_exit *record, struct systrace_event *event)
{
	event->type = SYSTRACE_EVENT_EXIT;
	event->at = MIN(record->at, event->time);
	event->process = record->process;
	event->exit = (struct systrace_exit){
		.status = record->status,
		.last = record->h.flags & ST_EXIT_LAST,
		.killed = record->h.flags & ST_EXIT_KILLED,
	};
}

static void decode_signal(const struct st_rec_signal *record, struct systrace_event *event)
{
	event->type = SYSTRACE_EVENT_SIGNAL;
	event->signal = (struct systrace_signal){
		record->signo, record->code, record->sender_pid, record->status, record->address,
		record->h.flags & ST_SIGNAL_COMPAT,
	};
}

static void decode_unmap(const struct st_rec_unmap *record, struct systrace_event *event)
{
	event->type = SYSTRACE_EVENT_UNMAP;
	event->process = record->process;
	event->map = (struct systrace_map){ .start = record->start, .end = record->end, .name = "" };
}

/* Emits the event with "field" pointing to a copy of the text that ends with a NUL. */
static int emit_with(struct systrace_timeline *timeline, struct systrace_event *event,
		     const char **field, const char *text, size_t length)
{
	char small[256], *copy = length < sizeof(small) ? small : malloc(length + 1);
	int err;

	if (!copy)
		return -ENOMEM;
	*(char *)mempcpy(copy, text, length) = '\0';
	*field = copy;
	err = systrace_timeline_emit(timeline, event);
	*field = NULL;
	if (copy != small)
		free(copy);
	return err;
}

static int emit_name(struct st_decoder *decoder, struct systrace_timeline *timeline,
		     const struct st_rec_name *record, struct systrace_event *event)
{
	int err = st_timeline_locate(timeline, &decoder->mounts, record) ?: st_timeline_note_socket(timeline, record);

	if (err)
		return err;
	event->type = SYSTRACE_EVENT_NAME;
	event->name = (struct systrace_file){
		.id = record->file,
		.fd = record->fd < 0 ? -1 : record->fd,
		.type = record->type < ST_TYPES ? record->type : ST_TYPE_NONE,
		.family = record->family,
	};
	return emit_with(timeline, event, &event->name.name, record->name, record->length);
}

static int emit_map(struct systrace_timeline *timeline, const struct st_rec_map *record,
		    struct systrace_event *event)
{
	char *name = strndup(record->name, record->length);
	int err;

	if (!name)
		return -ENOMEM;
	event->type = SYSTRACE_EVENT_MAP;
	event->process = record->process;
	event->map = (struct systrace_map){
		.start = record->start,
		.end = record->end,
		.offset = record->offset,
		.inode = record->inode,
		.file_size = record->file_size,
		.mtime_ns = record->mtime_ns,
		.name = name,
	};
	err = st_timeline_locate_code(timeline, &event->map, record) ?: systrace_timeline_emit(timeline, event);
	free(name);
	return err;
}

/* After these no more of a thread's TEXT can come. */
static bool ends_text(const struct st_record *record)
{
	return record->type == ST_REC_BEGIN || record->type == ST_REC_EXEC ||
	       record->type == ST_REC_EXIT;
}

/* Apart from st_decode(), so that the frequent records do not pay for its frame. */
static __attribute__((__noinline__)) int
decode_rare(struct st_decoder *decoder, struct systrace_timeline *timeline, const struct st_record *record,
	    int cpu, uint64_t time)
{
	struct systrace_event event;

	if (st_is_stacks_record(record))
		return st_timeline_take_stacks(timeline, record);
	if (decoder->commands.count && ends_text(record)) {
		int err = st_command_flush(decoder, timeline, record->tid, time);

		if (err)
			return err;
	}
	st_event_start(&event, SYSTRACE_EVENT_UNKNOWN, record->tid, cpu, time);
	switch (record->type) {
	case ST_REC_TEXT:
		return st_decode_text(decoder, timeline, AS(text, record), cpu, time);
	case ST_REC_NAME:
		return emit_name(decoder, timeline, AS(name, record), &event);
	case ST_REC_MOUNT:
		return st_mounts_add(&decoder->mounts, record, record->size) == -ENOMEM ? -ENOMEM : 0;
	case ST_REC_MAP:
		return emit_map(timeline, AS(map, record), &event);
	case ST_REC_BEGIN:
		decode_begin(AS(begin, record), &event);
		return emit_with(timeline, &event, &event.comm, AS(begin, record)->comm,
				 ST_COMM_LEN - 1);
	case ST_REC_EXEC:
		decode_exec(AS(exec, record), &event);
		return emit_with(timeline, &event, &event.comm, AS(exec, record)->comm,
				 ST_COMM_LEN - 1);
	case ST_REC_RENAME:
		event.type = SYSTRACE_EVENT_RENAME;
		return emit_with(timeline, &event, &event.comm, AS(rename, record)->comm,
				 ST_COMM_LEN - 1);
	case ST_REC_LOST:
		decode_lost(AS(lost, record), &event);
		break;
	case ST_REC_EXIT:
		decode_exit(AS(exit, record), &event);
		break;
	case ST_REC_SIGNAL:
		decode_signal(AS(signal, record), &event);
		break;
	case ST_REC_UNMAP:
		decode_unmap(AS(unmap, record), &event);
		break;
	default:
		event.unknown = (struct systrace_unknown){ record->type, record->size };
	}
	return systrace_timeline_emit(timeline, &event);
}

int st_decode(struct st_decoder *decoder, struct systrace_timeline *timeline,
	      const struct st_record *record, int cpu, uint64_t time)
{
	struct systrace_event event;

	switch (record->type) {
	case ST_REC_STATE:
		st_event_start(&event, SYSTRACE_EVENT_STATE, record->tid, cpu, time);
		decode_state(AS(state, record), &event);
		return st_timeline_emit(timeline, &event);
	case ST_REC_CALL:
	case ST_REC_ASYNC:
		st_event_start(&event, SYSTRACE_EVENT_CALL, record->tid, cpu, time);
		return st_decode_call(decoder, timeline, AS(call, record), &event);
	case ST_REC_DATA:
	case ST_REC_STACK:
	case ST_REC_PAGES:
	case ST_REC_WAITED:
		return st_decode_attachment(decoder, record);
	default:
		return decode_rare(decoder, timeline, record, cpu, time);
	}
}
