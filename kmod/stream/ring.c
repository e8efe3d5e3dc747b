// SPDX-License-Identifier: GPL-2.0
/*
 * The per-CPU rings. Their data is mapped twice in a row, here and in the reader,
 * so a record never wraps. The kernel's own ring_buffer costs eight times as many
 * instructions a record, and caps a record at a page.
 *
 * The reader can write to all that it maps. So nothing that is read back is trusted:
 * the tail only tells how full the ring is, and is never an index.
 *
 * Context:  a ring is written only by its CPU, with interrupts off. The reader is
 *           woken through irq_work, since a run queue's lock may be held.
 */
#include "base/clock.h"
#include "stream/ring.h"

/* Always left free, so that drops can be told of. */
#define LOST_ROOM (ST_LOSSES * sizeof(struct st_rec_lost))

/* A call reserves room for the most that could be copied, and seldom uses more than this. */
#define USUAL_RECORD 256UL

static u64 fill_of(const struct st_ring *ring)
{
	/* Pairs with the reader's release: what it has passed may be overwritten. */
	u64 fill = READ_ONCE(ring->head) - smp_load_acquire(&ring->shared->tail);

	return min_t(u64, fill, ring->mask + 1ULL);
}

bool st_ring_wants_reader(const struct st_ring *ring)
{
	return fill_of(ring) > ring->mask / 4;
}

bool st_ring_has_room(const struct st_ring *ring)
{
	return !st_ring_wants_reader(ring) && !READ_ONCE(ring->wants_growth);
}

u64 st_rings_progress(const struct st_watch *watch)
{
	const struct st_ring_page *shared;
	unsigned int cpu;
	u64 sum = 0;

	for_each_possible_cpu(cpu) {
		shared = per_cpu_ptr(watch->rings, cpu)->shared;
		sum += READ_ONCE(shared->tail) + READ_ONCE(shared->progress);
	}
	return sum;
}

static void tell_drops(struct st_ring *ring)
{
	struct st_rec_lost *lost;
	unsigned int cause;

	for (cause = 0; ring->dropped && cause < ST_LOSSES; cause++) {
		if (!ring->drops[cause])
			continue;
		lost = st_ring_head(ring);
		*lost = (struct st_rec_lost){
			.h.type = ST_REC_LOST,
			.since = ring->dropped_since,
			.count = ring->drops[cause],
			.cause = cause,
		};
		st_ring_publish(ring, &lost->h, sizeof(*lost), st_now());
		ring->drops[cause] = 0;
	}
	ring->dropped = false;
}

bool st_ring_make_room(struct st_watch *watch, struct st_ring *ring, size_t size,
		       enum st_room room)
{
	u64 part = (ring->mask + 1ULL) / 16, fill = fill_of(ring);
	/* Pairs with grow(): the mapping that has those pages is in "data". */
	u64 backed = smp_load_acquire(&ring->backed);

	if (ring->head + size > backed / 4 && !xchg(&ring->wants_growth, true))
		st_kick(&watch->grow_rings);
	/*
	 * Once for each poll. On PREEMPT_RT a thread does the waking, and its own
	 * switches are records, which would wake it again without end.
	 */
	if (fill + min(size, USUAL_RECORD) >= 4 * part && READ_ONCE(watch->polled) &&
	    xchg(&watch->polled, false))
		st_watch_wake_readers(watch);
	if (fill + size + 2 * LOST_ROOM > room * part ||
	    ring->head + size + 2 * LOST_ROOM > backed) {
		ring->limit = 0;
		return false;
	}
	tell_drops(ring);
	/* Look again in time to wake the reader, and before any kind of record is refused. */
	fill = fill_of(ring);
	ring->limit = ring->head;
	if (fill < 4 * part)
		ring->limit += 4 * part - fill;
	else if (fill < (ST_ROOM_BULK - 2) * part)
		ring->limit += part;
	ring->limit = min(ring->limit, backed / 4);
	return true;
}

void st_ring_drop(struct st_watch *watch, enum st_loss cause)
{
	struct st_ring *ring;
	unsigned long flags;

	local_irq_save(flags);
	ring = this_cpu_ptr(watch->rings);
	if (!READ_ONCE(watch->sealed)) {
		if (!ring->dropped)
			ring->dropped_since = st_now();
		ring->dropped = true;
		ring->drops[cause]++;
		ring->limit = 0;
		st_watch_lose(watch, cause, 1);
	}
	local_irq_restore(flags);
}

/* Once nothing else writes to them. */
void st_rings_close(struct st_watch *watch)
{
	unsigned int cpu;

	if (watch->rings)
		for_each_possible_cpu(cpu)
			tell_drops(per_cpu_ptr(watch->rings, cpu));
}
