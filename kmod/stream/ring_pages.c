// SPDX-License-Identifier: GPL-2.0
/*
 * The rings' memory. A ring begins with pages for its first part only. Each time that a
 * quarter of what it has is written, a worker gives it twice as much, so a short run
 * or an idle CPU costs little. The reader's mapping gets its pages by faults.
 *
 * max_memory_mb is charged with the whole size at the start, so it never refuses growth.
 *
 * Locking:  the watch's growth_lock, inside the reader's mmap_lock.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "base/compat.h"
#include "base/limits.h"
#include "stream/ring.h"

/* What the online CPUs begin with: it must last until the worker has run. */
#define FIRST_ALL	SZ_4M
#define FIRST_LEAST	SZ_256K
#define FAULT_AROUND	16UL

static atomic_long_t bytes_promised;

static size_t bytes_of(const struct st_watch *watch)
{
	return (size_t)num_possible_cpus() * (watch->ring_size + PAGE_SIZE);
}

static bool over_limit(void)
{
	return atomic_long_read(&bytes_promised) >> 20 >= READ_ONCE(st_limits.memory_mb);
}

static size_t data_pages(const struct st_watch *watch)
{
	return watch->ring_size >> PAGE_SHIFT;
}

static size_t pages_mapped(const struct st_watch *watch)
{
	return 1 + 2 * data_pages(watch);
}

/* Sees to it that a ring has its first "count" pages. */
static int alloc_pages_to(struct st_watch *watch, unsigned int cpu, size_t count)
{
	const gfp_t gfp = GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL | __GFP_ZERO;
	struct st_ring *ring = per_cpu_ptr(watch->rings, cpu);
	struct page *page;

	for (; ring->page_count < count; ring->page_count++) {
		page = alloc_pages_node(cpu_to_node(cpu), gfp, 0);
		if (!page)
			return -ENOMEM;
		st_pool_count_fixed(PAGE_SIZE);
		ring->pages[ring->page_count] = page;
		if (ring->page_count)
			ring->pages[data_pages(watch) + ring->page_count] = page;
		cond_resched();
	}
	return 0;
}

static int grow(struct st_watch *watch, unsigned int cpu, size_t size)
{
	struct st_ring *ring = per_cpu_ptr(watch->rings, cpu);
	bool whole = size >= watch->ring_size;
	size_t count = 1 + (whole ? data_pages(watch) : size >> PAGE_SHIFT);
	char *mapping;

	if (alloc_pages_to(watch, cpu, count))
		return -ENOMEM;
	mapping = vmap(ring->pages, whole ? pages_mapped(watch) : count, VM_MAP, PAGE_KERNEL);
	if (!mapping)
		return -ENOMEM;
	ring->mappings[ring->steps++] = mapping;
	WRITE_ONCE(ring->data, mapping + PAGE_SIZE);
	/* Pairs with st_ring_make_room(). */
	smp_store_release(&ring->backed, whole ? U64_MAX : size);
	return 0;
}

static void grow_rings(struct work_struct *work)
{
	struct st_watch *watch = container_of(work, struct st_watch, grow_rings.work);
	struct st_ring *ring;
	unsigned int cpu;
	bool any = false;

	mutex_lock(&watch->growth_lock);
	for_each_possible_cpu(cpu) {
		ring = per_cpu_ptr(watch->rings, cpu);
		if (READ_ONCE(ring->wants_growth) &&
		    (ring->backed == U64_MAX || !grow(watch, cpu, 2 * ring->backed))) {
			WRITE_ONCE(ring->wants_growth, false);
			any = true;
		}
	}
	mutex_unlock(&watch->growth_lock);
	if (any)
		wake_up_all(&watch->writers);
}

/* In any context, now and then: there may have been no memory the last time. */
void st_rings_retry_growth(struct st_watch *watch)
{
	unsigned int cpu;

	if (watch->rings)
		for_each_possible_cpu(cpu)
			if (READ_ONCE(per_cpu_ptr(watch->rings, cpu)->wants_growth))
				st_kick(&watch->grow_rings);
}

/* For every CPU that could come online. st_rings_free() also undoes a failure. */
int st_rings_alloc(struct st_watch *watch, u32 size)
{
	size_t first = rounddown_pow_of_two(max(FIRST_ALL / num_online_cpus(), 0U + FIRST_LEAST));
	struct st_ring *ring;
	unsigned int cpu;

	watch->rings = alloc_percpu(struct st_ring);
	if (!watch->rings)
		return -ENOMEM;
	watch->ring_size = size;
	mutex_init(&watch->growth_lock);
	st_kick_init(&watch->grow_rings, grow_rings);
	atomic_long_add(bytes_of(watch), &bytes_promised);
	/* A watch that has just been closed may be about to be freed. */
	if (over_limit())
		flush_workqueue(st_workqueue);
	if (over_limit())
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		ring = per_cpu_ptr(watch->rings, cpu);
		ring->mask = size - 1;
		ring->pages = kvcalloc(pages_mapped(watch), sizeof(*ring->pages),
				       GFP_KERNEL | __GFP_NOWARN);
		if (!ring->pages || grow(watch, cpu, cpu_online(cpu) ? first : ST_RING_MIN))
			return -ENOMEM;
		ring->shared = ring->mappings[0];
	}
	return 0;
}

void st_rings_free(struct st_watch *watch)
{
	struct st_ring *ring;
	unsigned int cpu;

	if (!watch->rings)
		return;
	st_kick_flush(&watch->grow_rings);
	for_each_possible_cpu(cpu) {
		ring = per_cpu_ptr(watch->rings, cpu);
		while (ring->steps)
			vunmap(ring->mappings[--ring->steps]);
		st_pool_count_fixed(-ring->page_count * PAGE_SIZE);
		while (ring->page_count)
			__free_page(ring->pages[--ring->page_count]);
		kvfree(ring->pages);
		cond_resched();
	}
	free_percpu(watch->rings);
	mutex_destroy(&watch->growth_lock);
	atomic_long_sub(bytes_of(watch), &bytes_promised);
}

static vm_fault_t fault(struct vm_fault *vmf)
{
	struct st_watch *watch = vmf->vma->vm_private_data;
	unsigned int cpu = vmf->pgoff / pages_mapped(watch);
	unsigned long count = (vmf->vma->vm_end - (vmf->address & PAGE_MASK)) >> PAGE_SHIFT;
	struct st_ring *ring = per_cpu_ptr(watch->rings, cpu);
	size_t index = vmf->pgoff % pages_mapped(watch);
	int err;

	if (index > data_pages(watch))
		index -= data_pages(watch);
	if (mutex_lock_killable(&watch->growth_lock))
		return VM_FAULT_NOPAGE;
	err = alloc_pages_to(watch, cpu, index + 1);
	count = min3(count, ring->page_count - index, FAULT_AROUND);
	mutex_unlock(&watch->growth_lock);
	if (err)
		return VM_FAULT_OOM;
	/* With those after it that there are. If it fails, the access faults again. */
	err = vm_insert_pages(vmf->vma, vmf->address & PAGE_MASK, &ring->pages[index], &count);
	return err == -ENOMEM ? VM_FAULT_OOM : VM_FAULT_NOPAGE;
}

static const struct vm_operations_struct ring_vm_ops = { .fault = fault };

int st_rings_mmap(struct st_watch *watch, struct vm_area_struct *vma)
{
	unsigned long count = pages_mapped(watch), cpu = vma->vm_pgoff / count;

	if (!watch->rings || !(vma->vm_flags & VM_SHARED) || vma_pages(vma) != count ||
	    vma->vm_pgoff % count || cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return -EINVAL;
	vm_flags_set(vma, VM_MIXEDMAP | VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_private_data = watch;
	vma->vm_ops = &ring_vm_ops;
	return 0;
}
