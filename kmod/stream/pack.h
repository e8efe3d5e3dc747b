/* SPDX-License-Identifier: GPL-2.0 */
/* A CALL's fields, and the short way by which a plain call gets into the ring. */
#ifndef ST_PACK_H
#define ST_PACK_H

#include "arch.h"
#include "io/calls.h"
#include "io/pages.h"
#include "io/row.h"
#include "stream/stream.h"

#define ST_LONGEST_CALL ALIGN(offsetof(struct st_rec_call, fields) + (ST_FIELDS + 1) * 8, 8)

struct st_packer {
	u8 *at;
	u32 widths;
};

/* Stores eight bytes, and keeps as many of them as the value needs. */
static __always_inline void st_pack(struct st_packer *packer, enum st_call_field field, u64 value)
{
	__builtin_memcpy(packer->at, &value, sizeof(value));
	if (likely(value - 1 < U16_MAX)) {
		packer->at += 2;
		packer->widths |= 1U << 2 * field;
	} else if (value >> 32) {
		packer->at += 8;
		packer->widths |= 3U << 2 * field;
	} else if (value) {
		packer->at += 4;
		packer->widths |= 2U << 2 * field;
	}
}

static __always_inline struct st_packer st_pack_start(struct st_rec_call *record, u32 nr, u64 ns,
						      s64 ret)
{
	struct st_packer packer = { .at = (u8 *)record + offsetof(struct st_rec_call, fields) };

	st_pack(&packer, ST_FIELD_NR, nr);
	st_pack(&packer, ST_FIELD_DURATION, ns);
	st_pack(&packer, ST_FIELD_RET, (u64)ret << 1 ^ ret >> 63);
	return packer;
}

/* Returns the record's size. */
static __always_inline size_t st_pack_end(struct st_rec_call *record,
					  const struct st_packer *packer)
{
	__builtin_memset(packer->at, 0, 8);
	record->widths = packer->widths;
	return ALIGN(packer->at - (u8 *)record, 8);
}

static inline size_t st_pack_plain(struct st_rec_call *record, const struct st_thread *thread,
				   const struct st_call *call, const struct pt_regs *regs, long ret,
				   u64 ns, const struct st_row *row)
{
	struct st_packer packer = st_pack_start(record, call->key, ns, ret);
	unsigned int i;

	for (i = 0; i < call->detail->args; i++)
		st_pack(&packer, ST_FIELD_ARG0 + i, st_arch_arg(regs, false, i));
	st_pack(&packer, ST_FIELD_FILE0, row ? row->id : 0);
	st_pack(&packer, ST_FIELD_OFF_CPU, min(thread->call_off_cpu, ns));
	return st_pack_end(record, &packer);
}

/*
 * Mostly all numbers are small, and then one test chooses one layout: two bytes for
 * each, and eight for the buffer of a read or write.
 */
static __always_inline bool st_call_is_small(const struct st_thread *thread,
					     const struct st_call *call, const struct pt_regs *regs,
					     u64 ret, u64 ns, const struct st_row *row, enum st_op op)
{
	u64 all = ns | ret << 1;

	if (op)
		all |= st_arch_arg(regs, false, 0) | st_arch_arg(regs, false, 2) | row->id;
	return all < call->detail->small_limit && !thread->call_off_cpu;
}

#define ST_WIDTH(field, code) ((code) << 2 * (field))
#define ST_SMALL_CALL \
	(ST_WIDTH(ST_FIELD_NR, 1) | ST_WIDTH(ST_FIELD_DURATION, 1) | ST_WIDTH(ST_FIELD_RET, 1))
#define ST_SMALL_TRANSFER								\
	(ST_SMALL_CALL | ST_WIDTH(ST_FIELD_ARG0, 1) | ST_WIDTH(ST_FIELD_ARG0 + 1, 3) |	\
	 ST_WIDTH(ST_FIELD_ARG0 + 2, 1) | ST_WIDTH(ST_FIELD_FILE0, 1))

static __always_inline size_t st_pack_small(struct st_rec_call *record, const struct st_call *call,
					    const struct pt_regs *regs, u64 ret, u64 ns,
					    const struct st_row *row, enum st_op op)
{
	u16 *fields = (void *)record + offsetof(struct st_rec_call, fields);
	u64 buffer = st_arch_arg(regs, false, 1);

	fields[0] = call->key;
	fields[1] = ns;
	if (!op) {
		*(u64 *)&fields[2] = ret << 1;
		record->widths = ST_SMALL_CALL;
		return 32;
	}
	fields[2] = ret << 1;
	fields[3] = st_arch_arg(regs, false, 0);
	__builtin_memcpy(&fields[4], &buffer, sizeof(buffer));
	fields[8] = st_arch_arg(regs, false, 2);
	fields[9] = row->id;
	record->widths = ST_SMALL_TRANSFER;
	return 40;
}

/*
 * In the exit probe, for ST_PATH_STREAM. "row" is the file of a read or write.
 * Returns false, having done nothing, if there is more to it than one record.
 */
static __always_inline bool st_put_plain_call(struct st_thread *thread, const struct st_call *call,
					      const struct pt_regs *regs, long ret, u64 ns,
					      enum st_op op, const struct st_row *row, bool small)
{
	const struct st_stream *stream = thread->stream;
	struct st_rec_call *record;
	struct st_ring *ring;
	size_t size;

	if (unlikely(stream->call.paged))
		return false;
	if (op && unlikely(!row->announced ||
			   stream->call.written_back != atomic_read(&st_pages_written_back)))
		return false;
	ring = this_cpu_ptr(thread->watch->rings);
	local_irq_disable();
	if (!st_ring_fits(ring, ST_LONGEST_CALL)) {
		local_irq_enable();
		return false;
	}
	record = st_ring_head(ring);
	record->h.type = ST_REC_CALL;
	record->h.flags = op;
	record->h.tid = thread->tid;
	size = small ? st_pack_small(record, call, regs, ret, ns, row, op) :
		       st_pack_plain(record, thread, call, regs, ret, ns, row);
	st_ring_publish(ring, &record->h, size, thread->call_begin + ns);
	local_irq_enable();
	return true;
}

#endif /* ST_PACK_H */
