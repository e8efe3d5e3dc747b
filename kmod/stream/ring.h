/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_RING_H
#define ST_STREAM_RING_H

#include <linux/irqflags.h>

#include "model/watch.h"

/* How full a ring may get, in sixteenths, before a kind of record must wait or be dropped. */
enum st_room {
	ST_ROOM_BULK = 12,
	ST_ROOM_HURRIED = 14,	/* bulk, of a thread whose hold was cut short */
	ST_ROOM_STATE = 15,	/* these cannot wait, so the bulk leaves them room */
	ST_ROOM_URGENT = 16,
};

/* A ring's memory doubles at each step, from ST_RING_MIN at the least. */
#define ST_RING_STEPS (ilog2(ST_RING_MAX / ST_RING_MIN) + 1)

struct st_ring {
	char *data;
	u64 head;
	u64 limit;		/* writing up to here needs no look at the reader's tail */
	u64 last;		/* the time of the latest record */
	u32 mask;
	bool dropped;
	bool wants_growth;
	struct st_ring_page *shared;
	u64 backed;		/* there are pages for a head up to here; U64_MAX once for any */
	u64 dropped_since;
	u64 drops[ST_LOSSES];	/* not yet told to the reader */

	/* Under the watch's growth_lock. */
	struct page **pages;	/* the shared page, then the data twice */
	size_t page_count;	/* those of the first two parts that are allocated */
	void *mappings[ST_RING_STEPS];	/* a writer may still be using an older one */
	unsigned int steps;
};

/* Room for a record. Interrupts are off until it is committed. */
struct st_slot {
	struct st_ring *ring;
	unsigned long irq_flags;
};

bool st_ring_make_room(struct st_watch *watch, struct st_ring *ring, size_t size,
		       enum st_room room);

/* Whether a record is sure to fit, without a look at the reader's tail. */
static inline bool st_ring_fits(const struct st_ring *ring, size_t size)
{
	return likely(ring->head + size <= ring->limit);
}

static inline void *st_ring_head(const struct st_ring *ring)
{
	return READ_ONCE(ring->data) + (ring->head & ring->mask);
}

/* In any context but NMI. Returns NULL if the ring is too full. */
static __always_inline void *st_ring_reserve(struct st_watch *watch, struct st_slot *slot,
					     size_t size, enum st_room room)
{
	local_irq_save(slot->irq_flags);
	slot->ring = this_cpu_ptr(watch->rings);
	if (st_ring_fits(slot->ring, size) || st_ring_make_room(watch, slot->ring, size, room))
		return st_ring_head(slot->ring);
	local_irq_restore(slot->irq_flags);
	return NULL;
}

static inline void st_ring_publish(struct st_ring *ring, struct st_record *record,
					    size_t size, u64 time)
{
	/* An interrupt may have written a record since the time was taken. */
	ring->last = max(time, ring->last);
	record->time = ring->last;
	record->size = size;
	ring->head += size;
	/* The record before the head that shows it. */
	smp_store_release(&ring->shared->head, ring->head);
}

/* "size" is a multiple of 8, and at most what was reserved. */
static inline void st_ring_commit(struct st_slot *slot, struct st_record *record,
					   size_t size, u64 time)
{
	st_ring_publish(slot->ring, record, size, time);
	local_irq_restore(slot->irq_flags);
}

void st_ring_drop(struct st_watch *watch, enum st_loss cause);
bool st_ring_wants_reader(const struct st_ring *ring);
/* Whether a thread that waited for room may try again. */
bool st_ring_has_room(const struct st_ring *ring);
/* Changes whenever the reader has made progress. */
u64 st_rings_progress(const struct st_watch *watch);
void st_rings_close(struct st_watch *watch);

/* ring_pages.c */
int st_rings_alloc(struct st_watch *watch, u32 size);
void st_rings_retry_growth(struct st_watch *watch);
int st_rings_mmap(struct st_watch *watch, struct vm_area_struct *vma);
void st_rings_free(struct st_watch *watch);

#endif /* ST_STREAM_RING_H */
