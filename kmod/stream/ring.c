// SPDX-License-Identifier: GPL-2.0
/*
 * The per-CPU rings. Their data is mapped twice in a row, here and in the reader,
 * so a record never wraps. The kernel's own ring_buffer costs eight times as many
 * instructions a record, and caps a record at a page.
 *
 * The reader can write to all that it maps. So nothing is ever read back but the
 * tail, and that only to judge how full the ring is, never as an index.
 *
 * Context:  a ring is written only by its CPU, with interrupts off. The reader is
 *           woken through irq_work, since a run queue's lock may be held.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "base/clock.h"
#include "base/limits.h"
#include "base/pool.h"
#include "compat.h"
#include "stream/ring.h"

/* Always left free, so that drops can be told of. */
#define LOST_ROOM (ST_LOSSES * sizeof(struct st_rec_lost))

static atomic_long_t bytes_in_rings;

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

	/*
	 * Once for each poll. On PREEMPT_RT a thread does the waking, and its own
	 * switches are records, which would wake it again without end.
	 */
	if (fill + size >= 4 * part && READ_ONCE(watch->polled) && xchg(&watch->polled, false))
		irq_work_queue(&watch->wake_readers);
	if (fill + size + 2 * LOST_ROOM > room * part) {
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
	return true;
}

void st_ring_drop(struct st_watch *watch, enum st_loss cause)
{
	struct st_ring *ring;
	unsigned long flags;

	local_irq_save(flags);
	ring = this_cpu_ptr(watch->rings);
	if (!st_watch_stopped(watch)) {
		if (!ring->dropped)
			ring->dropped_since = st_now();
		ring->dropped = true;
		ring->drops[cause]++;
		ring->limit = 0;
	}
	local_irq_restore(flags);
	st_watch_lose(watch, cause, 1);
}

/* Once nothing else writes to them. */
void st_rings_close(struct st_watch *watch)
{
	unsigned int cpu;

	if (watch->rings)
		for_each_possible_cpu(cpu)
			tell_drops(per_cpu_ptr(watch->rings, cpu));
}

static size_t bytes_of(const struct st_watch *watch)
{
	return (size_t)num_possible_cpus() * (watch->ring_size + PAGE_SIZE);
}

static size_t pages_mapped(const struct st_watch *watch)
{
	return 1 + 2 * (watch->ring_size >> PAGE_SHIFT);
}

static int alloc_ring(struct st_watch *watch, unsigned int cpu)
{
	const gfp_t gfp = GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL;
	struct st_ring *ring = per_cpu_ptr(watch->rings, cpu);
	size_t i, count = watch->ring_size >> PAGE_SHIFT;

	ring->pages = kvcalloc(pages_mapped(watch), sizeof(*ring->pages), GFP_KERNEL | __GFP_NOWARN);
	if (!ring->pages)
		return -ENOMEM;
	for (i = 0; i <= count; i++) {
		ring->pages[i] = alloc_pages_node(cpu_to_node(cpu), gfp | __GFP_ZERO, 0);
		if (!ring->pages[i])
			return -ENOMEM;
		if (i)
			ring->pages[count + i] = ring->pages[i];
		cond_resched();
	}
	ring->shared = vmap(ring->pages, pages_mapped(watch), VM_MAP, PAGE_KERNEL);
	if (!ring->shared)
		return -ENOMEM;
	ring->data = (char *)ring->shared + PAGE_SIZE;
	ring->mask = watch->ring_size - 1;
	return 0;
}

/* For every CPU that could come online. st_rings_free() also undoes a failure. */
int st_rings_alloc(struct st_watch *watch, u32 size)
{
	unsigned int cpu;
	int err;

	watch->rings = alloc_percpu(struct st_ring);
	if (!watch->rings)
		return -ENOMEM;
	watch->ring_size = size;
	st_pool_count_fixed(bytes_of(watch));
	if (atomic_long_add_return(bytes_of(watch), &bytes_in_rings) >> 20 >=
	    READ_ONCE(st_limits.memory_mb))
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		err = alloc_ring(watch, cpu);
		if (err)
			return err;
	}
	return 0;
}

void st_rings_free(struct st_watch *watch)
{
	struct st_ring *ring;
	unsigned int cpu;
	size_t i;

	if (!watch->rings)
		return;
	for_each_possible_cpu(cpu) {
		ring = per_cpu_ptr(watch->rings, cpu);
		if (ring->shared)
			vunmap(ring->shared);
		for (i = 0; ring->pages && i <= watch->ring_size >> PAGE_SHIFT; i++)
			if (ring->pages[i])
				__free_page(ring->pages[i]);
		kvfree(ring->pages);
	}
	free_percpu(watch->rings);
	st_pool_count_fixed(-bytes_of(watch));
	atomic_long_sub(bytes_of(watch), &bytes_in_rings);
}

int st_rings_mmap(struct st_watch *watch, struct vm_area_struct *vma)
{
	unsigned long count = pages_mapped(watch), cpu = vma->vm_pgoff / count;

	if (!watch->rings || !(vma->vm_flags & VM_SHARED) || vma_pages(vma) != count ||
	    vma->vm_pgoff % count || cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return -EINVAL;
	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	return vm_insert_pages(vma, vma->vm_start, per_cpu_ptr(watch->rings, cpu)->pages, &count);
}
