/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The encoder of CALL and ASYNC records: st_pack_start(), the other fields in order, and
 * st_pack_end(). Then the fast path's use of it.
 */
#ifndef ST_STREAM_PACK_H
#define ST_STREAM_PACK_H

#include "model/call.h"
#include "model/row.h"
#include "stream/stream.h"

#define ST_LONGEST_CALL ALIGN(offsetof(struct st_rec_call, fields) + (ST_FIELDS + 1) * 8, 8)

/*
 * Most values are small, so a field counts as two bytes and what it takes beyond that is kept
 * apart. The compiler can then add up the first part.
 */
struct st_packer {
	size_t at;
	u32 widths;
	u8 *base;		/* the first field, and the extra bytes so far */
	u32 wider;
};

/* Stores eight bytes, and keeps as many of them as the value needs, but at least two. */
static inline void st_pack(struct st_packer *packer, enum st_call_field field, u64 value)
{
	__builtin_memcpy(packer->base + packer->at, &value, sizeof(value));
	packer->at += 2;
	packer->widths += 1U << 2 * field;
	if (unlikely(value > U16_MAX)) {
		packer->base += value >> 32 ? 6 : 2;
		packer->wider += (value >> 32 ? 2U : 1U) << 2 * field;
	}
}

/* For a value that is seldom small. */
static inline void st_pack_wide(struct st_packer *packer, enum st_call_field field, u64 value)
{
	__builtin_memcpy(packer->base + packer->at, &value, sizeof(value));
	packer->at += 8;
	packer->widths += 3U << 2 * field;
}

/* Zero is left out. */
static inline void st_pack_optional(struct st_packer *packer, enum st_call_field field, u64 value)
{
	if (value)
		st_pack(packer, field, value);
}

static inline struct st_packer st_pack_start(struct st_rec_call *record, u32 nr, u64 ns, s64 ret)
{
	struct st_packer packer = { .base = (u8 *)record + offsetof(struct st_rec_call, fields) };

	st_pack(&packer, ST_FIELD_NR, nr);
	st_pack(&packer, ST_FIELD_DURATION, ns);
	st_pack(&packer, ST_FIELD_RET, (u64)ret << 1 ^ ret >> 63);
	return packer;
}

/* Returns the record's size. */
static inline size_t st_pack_end(struct st_rec_call *record, const struct st_packer *packer)
{
	u8 *end = packer->base + packer->at;

	__builtin_memset(end, 0, 8);
	record->widths = packer->widths + packer->wider;
	return ALIGN(end - (u8 *)record, 8);
}

/*
 * For ST_STEP_RECORD. Returns this CPU's ring, with interrupts off until the record is written;
 * or NULL, if the call has a name, pages, facts or a long wait to tell of, or if there may be no room.
 */
static __always_inline struct st_ring *st_reserve_call_fast(const struct st_thread *thread,
							    const struct st_row *row)
{
	const struct st_call_event *event = &thread->stream->call;
	struct st_ring *ring;

	if (unlikely(event->paged) ||
	    (row && unlikely(!row->announced || event->facts || thread->call_off_cpu >= ST_WAITED_MIN_NS ||
			     event->written_back != atomic_read(&st_pages_written_back))))
		return NULL;
	ring = this_cpu_ptr(thread->watch->rings);
	local_irq_disable();
	if (st_ring_fits(ring, ST_LONGEST_CALL))
		return ring;
	local_irq_enable();
	return NULL;
}

static __always_inline void st_write_call_fast(struct st_ring *ring, const struct st_thread *thread,
					       const struct st_call *call, const struct pt_regs *regs,
					       long ret, u64 ns, enum st_op op)
{
	struct st_rec_call *record = st_ring_head(ring);
	struct st_packer packer = st_pack_start(record, (u16)call->key, ns, ret);
	unsigned int i;

	record->h.type = ST_REC_CALL;
	record->h.flags = op;
	record->h.tid = thread->tid;
	/* A read or write has a descriptor, a buffer and a size. */
	if (op) {
		st_pack(&packer, ST_FIELD_ARG0, st_arch_arg(regs, false, 0));
		st_pack_wide(&packer, ST_FIELD_ARG0 + 1, st_arch_arg(regs, false, 1));
		st_pack(&packer, ST_FIELD_ARG0 + 2, st_arch_arg(regs, false, 2));
	}
#pragma GCC unroll 6
	for (i = op ? ST_TRANSFER_ARGS : 0; i < 6; i++) {
		if (likely(i == call->detail->args))
			break;
		st_pack(&packer, ST_FIELD_ARG0 + i, st_arch_arg(regs, false, i));
	}
	if (op)
		st_pack(&packer, ST_FIELD_FILE0, thread->uses[ST_USE_FD0]->id);
	if (op && unlikely(thread->call_off_cpu))
		st_pack(&packer, ST_FIELD_OFF_CPU, min(thread->call_off_cpu, ns));
	st_ring_publish(ring, &record->h, st_pack_end(record, &packer), thread->call_begin + ns);
	local_irq_enable();
}

#endif /* ST_STREAM_PACK_H */
