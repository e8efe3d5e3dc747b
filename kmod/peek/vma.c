// SPDX-License-Identifier: GPL-2.0
/* From an address to its mapping and its file, in any context and without a lock. */
#include <linux/mm.h>

#include "peek/vma.h"

#if ST_HAVE_MAPLE_TREE
/* The entry of a maple node that covers an address. A pivot of 0 ends the node. */
static unsigned long peek_slot(const unsigned long *pivots, void __rcu *const *slots,
			       unsigned int count, unsigned long address)
{
	unsigned long pivot;
	unsigned int i;

	for (i = 0; i < count - 1; i++) {
		pivot = st_peek(pivots[i]);
		if (address <= pivot || (i && !pivot))
			break;
	}
	return (__force unsigned long)st_peek(slots[i]);
}

/* The kernel's own search starts again at a node that a writer has marked dead, without end if that writer is preempted. */
static struct vm_area_struct *descend(struct mm_struct *mm, unsigned long address)
{
	unsigned long entry = (__force unsigned long)st_peek(mm->mm_mt.ma_root);
	enum maple_type type = maple_range_64;
	const struct maple_node *node;
	unsigned int depth;

	for (depth = 0; type != maple_leaf_64; depth++) {
		node = (const struct maple_node *)(entry & ~MAPLE_NODE_MASK);
		type = entry >> MAPLE_NODE_TYPE_SHIFT & MAPLE_NODE_TYPE_MASK;
		if (!node || depth == MAPLE_HEIGHT_MAX)
			return NULL;
		if (type == maple_arange_64)
			entry = peek_slot(node->ma64.pivot, node->ma64.slot, MAPLE_ARANGE64_SLOTS, address);
		else
			entry = peek_slot(node->mr64.pivot, node->mr64.slot, MAPLE_RANGE64_SLOTS, address);
	}
	return (struct vm_area_struct *)entry;
}
#else
/* A red-black tree of as many mappings as an int can count is no deeper. */
#define RB_DEPTH_MAX 64

static struct vm_area_struct *descend(struct mm_struct *mm, unsigned long address)
{
	struct rb_node *node = st_peek(mm->mm_rb.rb_node);
	struct vm_area_struct *vma;
	unsigned int depth;

	for (depth = 0; node && depth < RB_DEPTH_MAX; depth++) {
		vma = rb_entry(node, struct vm_area_struct, vm_rb);
		if (address >= st_peek(vma->vm_end))
			node = st_peek(node->rb_right);
		else if (address < st_peek(vma->vm_start))
			node = st_peek(node->rb_left);
		else
			return vma;
	}
	return NULL;
}
#endif

/* The mapping at an address, to be peeked at; NULL if there is none, or if the tree is changing just there. */
struct vm_area_struct *st_vma_peek(struct mm_struct *mm, unsigned long address)
{
	struct vm_area_struct *vma = descend(mm, address);

	return st_peek(vma->vm_mm) == mm && st_peek(vma->vm_start) <= address &&
	       address < st_peek(vma->vm_end) ? vma : NULL;
}

bool st_place_of_address(unsigned long address, struct st_place *place)
{
	struct vm_area_struct *vma = st_vma_peek(current->mm, address);

	place->fd = -1;
	place->address = address;
	place->pinned = false;
	return st_place_of_file(st_peek(vma->vm_file), place);
}

bool st_place_of_image(struct mm_struct *mm, unsigned long address, struct st_place *place, u64 *offset)
{
	struct vm_area_struct *vma = st_vma_peek(mm, address);

	/* Data that begins as zeros goes on in an anonymous mapping, just after the file's. */
	if (vma && !st_peek(vma->vm_file))
		vma = st_vma_peek(mm, st_peek(vma->vm_start) - 1);
	if ((st_peek_any(&vma->vm_flags, sizeof(long)) & (VM_WRITE | VM_SHARED)) != VM_WRITE)
		return false;
	place->fd = -1;
	place->address = st_peek(vma->vm_start);
	place->pinned = false;
	*offset = address - place->address + (st_peek(vma->vm_pgoff) << PAGE_SHIFT);
	return st_place_of_file(st_peek(vma->vm_file), place);
}
