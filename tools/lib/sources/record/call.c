// SPDX-License-Identifier: GPL-2.0
/* Unpacks a call, and joins it with the DATA, STACK, PAGES and WAITED that came before it. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "sources/record/decode.h"
#include "timeline/feed.h"
#include "util/names.h"

enum { SLOT_STACK = ST_CAPTURES, SLOT_PAGES, SLOT_WAITED, SLOTS };

/* Copies of the records, as a round may end between them and their call. */
struct st_attached {
	struct st_attached *next_spare;
	uint32_t tid;
	unsigned int filled;		/* a bit for each slot */
	struct st_record *records[SLOTS];
	size_t room[SLOTS];
};

/* Codes 1, 2 and 3 stand for 2, 4 and 8 bytes. All are summed at once, in units of two. */
size_t st_call_fields_size(uint32_t widths)
{
	uint32_t threes = widths & (widths >> 1) & 0x55555555;
	uint32_t fours = (widths & 0x33333333) + (widths >> 2 & 0x33333333) + ((threes + (threes >> 2)) & 0x33333333);
	uint32_t eights = (fours & 0x0f0f0f0f) + (fours >> 4 & 0x0f0f0f0f);

	return 2UL * (eights * 0x01010101 >> 24);
}

static inline uint64_t take_field(const uint8_t **at, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, *at, size);
	*at += size;
	return value;
}

static void unpack(const struct st_rec_call *record, uint64_t fields[ST_FIELDS])
{
	const uint32_t widths = record->widths;
	const uint8_t *at = record->fields;

#pragma GCC unroll 16
	for (unsigned int i = 0; i < ST_FIELDS; i++) {
		if (widths & 2U << 2 * i)
			fields[i] = widths & 1U << 2 * i ? take_field(&at, 8) : take_field(&at, 4);
		else
			fields[i] = widths & 1U << 2 * i ? take_field(&at, 2) : 0;
	}
}

/* A call mostly follows its attachments at once, so the last thread's are kept out of the map. */
static struct st_attached *attached_to(struct st_decoder *decoder, uint32_t tid)
{
	struct st_attached *attached = decoder->latest;

	if (attached && attached->tid == tid)
		return attached;
	if (attached && st_map_put(&decoder->attached, attached->tid, attached))
		return NULL;
	attached = decoder->attached.count ? st_map_remove(&decoder->attached, tid) : NULL;
	if (!attached && decoder->spare) {
		attached = decoder->spare;
		decoder->spare = attached->next_spare;
	}
	attached = attached ?: calloc(1, sizeof(*attached));
	if (attached)
		attached->tid = tid;
	decoder->latest = attached;
	return attached;
}

static struct st_attached *find_attached(const struct st_decoder *decoder, uint32_t tid)
{
	if (decoder->latest && decoder->latest->tid == tid)
		return decoder->latest;
	return decoder->attached.count ? st_map_get(&decoder->attached, tid) : NULL;
}

static void check_reasons(struct st_call_waits *waits)
{
	for (size_t i = 0; i < ST_WAITED_REASONS; i++)
		waits->reasons[i] = st_reason_known(waits->reasons[i]);
}

int st_decode_attachment(struct st_decoder *decoder, const struct st_record *record)
{
	const struct st_rec_data *data = (const void *)record;
	unsigned int slot = record->type == ST_REC_STACK ? SLOT_STACK : record->type == ST_REC_PAGES ? SLOT_PAGES : SLOT_WAITED;
	struct st_attached *attached;

	if (record->type == ST_REC_DATA) {
		if (data->capture >= ST_CAPTURES || data->kind >= ST_CAPTURE_KINDS ||
		    data->arg > ST_ARG_RET)
			return 0;
		slot = data->capture;
	}
	attached = attached_to(decoder, record->tid);
	if (!attached)
		return -ENOMEM;
	if (attached->room[slot] <= record->size) {
		void *larger = realloc(attached->records[slot], record->size + 1UL);

		if (!larger)
			return -ENOMEM;
		attached->records[slot] = larger;
		attached->room[slot] = record->size + 1UL;
	}
	memcpy(attached->records[slot], record, record->size);
	if (record->type == ST_REC_DATA)
		((struct st_rec_data *)attached->records[slot])->data[data->length] = 0;
	else if (record->type == ST_REC_WAITED)
		check_reasons(&((struct st_rec_waited *)attached->records[slot])->waits);
	attached->filled |= 1U << slot;
	return 0;
}

static void attach(const struct st_attached *attached, struct systrace_call *call,
		   struct systrace_data data[ST_CAPTURES])
{
	for (unsigned int left = attached->filled; left; left &= left - 1) {
		unsigned int slot = __builtin_ctz(left);
		const struct st_rec_data *record = (const void *)attached->records[slot];

		/* It belongs to an earlier call, whose own record was dropped. */
		if (attached->records[slot]->time < call->begin)
			continue;
		if (slot == SLOT_STACK)
			call->stack = (const struct st_rec_stack *)attached->records[slot];
		else if (slot == SLOT_PAGES)
			call->pages = &((const struct st_rec_pages *)attached->records[slot])->pages;
		else if (slot == SLOT_WAITED)
			call->waits = &((const struct st_rec_waited *)attached->records[slot])->waits;
		else
			data[call->data_count++] = (struct systrace_data){
				.bytes = record->data,
				.length = record->length,
				.capture = record->capture,
				.kind = record->kind,
				.arg = record->arg,
				.flags = record->capture_flags,
				.cut = record->h.flags & ST_DATA_CUT,
			};
	}
}

/* Sets the bytes too, from the return value. An op newer than this library counts as none. */
static void set_op(struct systrace_call *call, enum st_op op)
{
	call->op = ST_OP_NONE;
	call->bytes = 0;
	switch (op) {
	case ST_OP_READ:
	case ST_OP_WRITE:
	case ST_OP_COPY:
		call->bytes = MAX(call->ret, 0);
		__attribute__((__fallthrough__));
	case ST_OP_NONE:
	case ST_OP_OPEN:
	case ST_OP_CLOSE:
	case ST_OP_SYNC:
	case ST_OP_METADATA:
		call->op = op;
	}
}

static void fill_call(struct systrace_call *call, const struct st_rec_call *record)
{
	unsigned int flags = record->h.flags;
	uint64_t fields[ST_FIELDS], time = record->h.time;

	unpack(record, fields);
	call->nr = fields[ST_FIELD_NR];
	call->compat = flags & ST_CALL_COMPAT;
	call->pending = flags & ST_CALL_PENDING;
	call->continued = false;
	call->no_return = flags & ST_CALL_NO_RETURN;
	call->reversed = flags & ST_CALL_REVERSED;
	call->end = time - MIN(fields[ST_FIELD_DELAY], time);
	call->begin = call->end - MIN(fields[ST_FIELD_DURATION], call->end);
	call->off_cpu_ns = MIN(fields[ST_FIELD_OFF_CPU], call->end - call->begin);
	call->ret = (int64_t)(fields[ST_FIELD_RET] >> 1 ^ -(fields[ST_FIELD_RET] & 1));
	set_op(call, flags & ST_CALL_OP);
	if (flags & ST_CALL_BYTES)
		call->bytes = fields[ST_FIELD_BYTES];
#pragma GCC unroll 6
	for (size_t i = 0; i < ARRAY_SIZE(call->args); i++)
		call->args[i] = fields[ST_FIELD_ARG0 + i];
	call->files[0].id = fields[ST_FIELD_FILE0];
	call->files[1].id = fields[ST_FIELD_FILE1];
	call->returned.id = fields[ST_FIELD_FILE_RET];
	call->data_count = 0;
	call->stack = NULL;
	call->pages = NULL;
	call->waits = NULL;
	call->facts = fields[ST_FIELD_FACTS];
}

int st_decode_call(struct st_decoder *decoder, struct systrace_timeline *timeline,
		   const struct st_rec_call *record, struct systrace_event *event)
{
	struct systrace_data data[ST_CAPTURES];
	struct st_attached *attached = NULL;
	int err;

	event->type = record->h.type == ST_REC_CALL ? SYSTRACE_EVENT_CALL : SYSTRACE_EVENT_ASYNC;
	fill_call(&event->call, record);
	event->at = event->call.end;
	event->call.data = data;
	if (event->type == SYSTRACE_EVENT_CALL)
		attached = find_attached(decoder, event->tid);
	if (attached)
		attach(attached, &event->call, data);

	err = st_timeline_emit(timeline, event);
	event->call.data = NULL;

	if (attached && !event->call.pending) {
		if (attached == decoder->latest)
			decoder->latest = NULL;
		else
			st_map_remove(&decoder->attached, event->tid);
		attached->filled = 0;
		attached->next_spare = decoder->spare;
		decoder->spare = attached;
	}
	return err;
}

static void free_attached(struct st_attached *attached)
{
	for (unsigned int slot = 0; attached && slot < SLOTS; slot++)
		free(attached->records[slot]);
	free(attached);
}

void st_attachments_free(struct st_decoder *decoder)
{
	st_map_for_each(entry, &decoder->attached)
		free_attached(entry->value);
	st_map_free(&decoder->attached);
	free_attached(decoder->latest);
	decoder->latest = NULL;
	while (decoder->spare) {
		struct st_attached *next = decoder->spare->next_spare;

		free_attached(decoder->spare);
		decoder->spare = next;
	}
}
