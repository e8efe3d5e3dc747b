// SPDX-License-Identifier: GPL-2.0
/* Framing the records that the device reads out, and the two that begin and end a reading. */
#include "probe/hooks.h"
#include "read/record.h"

size_t st_record_open(struct st_cursor *cursor, struct st_record *record, size_t size, u8 type)
{
	size_t start = cursor->out->count;

	record->type = type;
	record->time = cursor->now;
	seq_write(cursor->out, record, size);
	return start;
}

void *st_record_close(struct st_cursor *cursor, size_t start)
{
	struct seq_file *out = cursor->out;
	struct st_record *record;
	const u64 zero = 0;

	seq_write(out, &zero, (start - out->count) % sizeof(zero));
	if (seq_has_overflowed(out))
		return NULL;
	record = (struct st_record *)(out->buf + start);
	record->size = out->count - start;
	return record;
}

void st_record_add(struct st_cursor *cursor, struct st_record *record, size_t size, u8 type)
{
	st_record_close(cursor, st_record_open(cursor, record, size, type));
}

void st_record_summary(struct st_cursor *cursor)
{
	struct st_watch *watch = cursor->watch;
	struct st_rec_summary record = {
		.h.flags = st_watch_closed(watch) ? ST_SUMMARY_STOPPED : 0,
		.begin = READ_ONCE(watch->begin),
		.end = min(cursor->now, READ_ONCE(watch->end)),
		.scope = watch->scope,
		.collect = watch->collect,
		.events = watch->events,
		.page_size = PAGE_SIZE,
		.held_ns = atomic64_read(&watch->holds.ns),
		.holds = atomic64_read(&watch->holds.count),
		.holds_cut = atomic64_read(&watch->holds.cut),
		.blind = st_hooks_blind(),
	};
	u64 later = record.begin ? record.begin - watch->clocks_taken : 0;
	unsigned int i;

	record.begin_realtime = watch->begin_realtime + later;
	record.begin_monotonic = watch->begin_monotonic + later;
	record.end = max(record.end, record.begin);
	for (i = 0; i < ST_LOSSES; i++)
		record.lost[i] = st_watch_lost(watch, i);
	st_record_add(cursor, &record.h, sizeof(record), ST_REC_SUMMARY);
}

void st_record_end(struct st_cursor *cursor)
{
	struct st_record end = {};

	st_record_add(cursor, &end, sizeof(end), ST_REC_END);
}
