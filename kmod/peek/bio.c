// SPDX-License-Identifier: GPL-2.0
/*
 * What a bio carries, and where it comes from. Neither its sender nor BIO_CLONED says: workers
 * send what io.max held back and what btrfs checksums, and clones are also made by btrfs and
 * for io_uring's registered buffers.
 *
 * Context:  the block layer's tracepoints, under RCU. The bio keeps its pages and its device alive.
 */
#include <linux/blk-cgroup.h>
#include <linux/blkdev.h>
#include <linux/buffer_head.h>
#include <linux/cgroup.h>
#include <linux/kernfs.h>
#include <linux/pagemap.h>

#include "peek/bio.h"
#include "peek/peek.h"

bool st_bio_moves_data(const struct bio *bio)
{
	switch (bio_op(bio)) {
	case REQ_OP_READ:
	case REQ_OP_WRITE:
	case REQ_OP_WRITE_ZEROES:
	case REQ_OP_ZONE_APPEND:
		return bio->bi_iter.bi_size;
	default:
		return false;
	}
}

/* For an inode that is only to be peeked at. */
static bool is_node_of(const struct inode *inode, const struct bio *bio)
{
	return S_ISBLK(st_peek(inode->i_mode)) && st_peek_is_node_of(inode, bio);
}

/* If this is the kiocb of direct I/O to the bio's device, its file. */
static const struct file *file_of(const struct kiocb *iocb, const struct bio *bio)
{
	const struct file *file = st_peek(iocb->ki_filp);
	const struct inode *inode = st_peek(file->f_inode);
	const struct super_block *sb = st_peek(inode->i_sb);

	if (!sb || !(st_peek(iocb->ki_flags) & IOCB_DIRECT))
		return NULL;
	return st_peek_device(st_peek(sb->s_bdev)) == st_bio_device(bio) || is_node_of(inode, bio) ? file : NULL;
}

/*
 * iomap and block devices keep the state of direct I/O in private structures, which a bio points
 * to or lies in. Each begins with the kiocb or the waiting task. That word is believed only if it
 * leads back to the bio's device, or is compared with the stack of a task that waits for such I/O.
 */
struct st_bio_origin st_bio_origin(const struct bio *bio)
{
	const void *const *state = bio->bi_private;
	const struct task_struct *waiter;
	const struct file *file;

	if (bio->bi_opf & (REQ_META | REQ_SWAP))
		return (struct st_bio_origin){};
	if (!bio->bi_pool)
		return (struct st_bio_origin){ .stack = st_stack_of(bio) };
	state = state ?: (const void *)bio - bio->bi_pool->front_pad;
	waiter = st_peek(*state);
	file = file_of((const struct kiocb *)waiter, bio);
	return (struct st_bio_origin){ file, st_stack_of(file ? waiter : st_peek(waiter->stack)) };
}

/* Whether /sys/block lists any holders for its device, as it does for the parts of dm, md and bcache devices. */
static bool is_held(const struct bio *bio)
{
	const struct kobject *holders = st_bio_holders_folder(bio);
	const struct kernfs_node *folder = st_peek(holders->sd);

	return st_peek(folder->dir.children.rb_node);
}

/* Such a device's own workers send much of that, but programs can also use its parts directly. */
bool st_bio_passed_on(struct bio *bio, const struct st_bio_origin *origin)
{
	struct bvec_iter iter = bio->bi_iter;
	struct st_bio_part part;

	if (!is_held(bio) || origin->file)
		return false;
	if (!(current->flags & PF_KTHREAD) && origin->stack == st_stack_of(current->stack))
		return false;
	part = st_bio_next(bio, &iter);
	return !part.mapping || !is_node_of(part.mapping->host, bio);
}

/* fscrypt writes a copy, whose "private" is the cached folio. That is under writeback, and so stays. */
static struct folio *original_of(struct folio *copy)
{
	struct folio *folio = copy->private;
	const struct address_space *mapping = st_peek(folio->mapping);
	const struct inode *inode = st_peek(mapping->host);

	return st_peek(inode->i_flags) & S_ENCRYPTED && st_peek(inode->i_mapping) == mapping ? folio : NULL;
}

/* Otherwise a cached folio is only the buffer of some direct I/O. */
static bool stands_for_itself(const struct bio *bio, struct folio *folio)
{
	const struct buffer_head *buffer = bio->bi_private;

	if (op_is_write(bio_op(bio)) ? folio_test_writeback(folio) : !folio_test_uptodate(folio))
		return true;
	return folio_test_private(folio) && st_peek(buffer->b_page) == &folio->page;
}

/* ext4's journal writes a copy of a block that is changed during its commit, and older ones do not mark it. */
static bool is_journals_copy(const struct bio *bio, struct folio *folio)
{
	const struct buffer_head *buffer = bio->bi_private;

	return current->flags & PF_KTHREAD && !folio_mapping(folio) && st_peek(buffer->b_page) == &folio->page;
}

static void find_cargo(const struct bio *bio, struct st_bio_part *part)
{
	bool write = op_is_write(bio_op(bio)), metadata = bio->bi_opf & REQ_META;
	struct folio *folio = part->folio;
	struct address_space *mapping;

	if (!ST_HAVE_JOURNAL_META && write && is_journals_copy(bio, folio))
		metadata = true;
	part->cargo = metadata ? ST_CARGO_METADATA : ST_CARGO_BUFFER;
	/* A loop device does direct I/O with the pages that it was given. */
	if (folio_test_slab(folio) || (bio->bi_flags & BIT(BIO_CLONED) && st_is_loop_worker()))
		return;
	if (folio_test_swapbacked(folio)) {
		if (bio->bi_opf & REQ_SWAP || (!write && !folio_test_uptodate(folio)))
			part->cargo = ST_CARGO_SWAP;
		return;
	}
	if (is_zero_pfn(folio_pfn(folio)))
		part->cargo = ST_CARGO_ZEROS;
	if (write && !folio->mapping && folio_test_private(folio))
		folio = original_of(folio) ?: folio;
	mapping = folio_mapping(folio);
	if (!mapping || !mapping->host || !stands_for_itself(bio, folio))
		return;
	if (metadata && S_ISREG(mapping->host->i_mode)) {
		part->cargo = ST_CARGO_JOURNALLED;
		return;
	}
	part->mapping = mapping;
	part->folio = folio;
	if (!metadata)
		part->cargo = ST_CARGO_CACHE;
}

struct st_bio_part st_bio_next(const struct bio *bio, struct bvec_iter *iter)
{
	struct st_bio_part part = { .cargo = ST_CARGO_ZEROS, .bytes = iter->bi_size };
	struct page *page;

	if (bio_op(bio) == REQ_OP_WRITE_ZEROES) {
		iter->bi_size = 0;
		return part;
	}
	page = bio_iter_page(bio, *iter);
	part.folio = page_folio(page);
	part.offset = folio_page_idx(part.folio, page) * PAGE_SIZE + bio_iter_offset(bio, *iter);
	part.bytes = min_t(size_t, mp_bvec_iter_len(bio->bi_io_vec, *iter),
			   folio_size(part.folio) - part.offset);
	bvec_iter_advance(bio->bi_io_vec, iter, part.bytes);
	find_cargo(bio, &part);
	return part;
}

#ifdef CONFIG_BLK_CGROUP
static const void *unless_root(const struct cgroup_subsys_state *css)
{
	return css == blkcg_root_css ? NULL : css;
}

const void *st_io_cgroup(void)
{
	return unless_root(rcu_dereference_raw(current->cgroups)->subsys[io_cgrp_id]);
}

const void *st_bio_cgroup(struct bio *bio)
{
	return unless_root(bio_blkcg_css(bio));
}
#else
const void *st_io_cgroup(void)
{
	return NULL;
}

const void *st_bio_cgroup(struct bio *bio)
{
	return NULL;
}
#endif
