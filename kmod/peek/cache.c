// SPDX-License-Identifier: GPL-2.0
/*
 * What the page cache knows of a page. No tracepoint tells that a page has become clean,
 * and on some file systems no bio does, so its tag is looked at instead.
 *
 * Context:  any. It takes no lock or reference, and descends the tree once.
 */
#include <linux/magic.h>
#include <linux/pagemap.h>

#include "base/compat.h"
#include "peek/cache.h"
#include "peek/peek.h"

#define MOST_LEVELS DIV_ROUND_UP(BITS_PER_LONG, XA_CHUNK_SHIFT)

static unsigned long flags_of(const struct folio *folio)
{
	return st_peek(*(const unsigned long *)&folio->flags);
}

/* Returns the entry for an index. */
static void *descend(const struct xarray *tree, pgoff_t index, bool *tagged)
{
	const unsigned int mark = (__force unsigned int)PAGECACHE_TAG_DIRTY;
	void *entry = (__force void *)st_peek(tree->xa_head);
	const struct xa_node *node;
	unsigned long slot;
	unsigned int level;

	*tagged = st_peek(tree->xa_flags) & XA_FLAGS_MARK(PAGECACHE_TAG_DIRTY);
	if (!xa_is_node(entry))
		return index ? NULL : entry;
	for (level = 0; level < MOST_LEVELS && xa_is_node(entry); level++) {
		node = xa_to_node(entry);
		slot = index >> st_peek(node->shift) % BITS_PER_LONG;
		if (!level && slot > XA_CHUNK_MASK)
			return NULL;
		slot &= XA_CHUNK_MASK;
		entry = (__force void *)st_peek(node->slots[slot]);
		if (xa_is_sibling(entry)) {
			slot = xa_to_sibling(entry);
			entry = (__force void *)st_peek(node->slots[slot]);
		}
		*tagged = st_peek(node->marks[mark][BIT_WORD(slot)]) & BIT_MASK(slot);
	}
	return entry;
}

unsigned int st_cache_peek(const struct address_space *mapping, pgoff_t index)
{
	unsigned long flags;
	bool tagged;
	void *entry;

	entry = descend(&mapping->i_pages, index, &tagged);
	if (!entry || xa_is_value(entry))
		return 0;
	/* The tree is changing just here. */
	if (xa_is_internal(entry))
		return ST_CACHE_DIRTY | ST_CACHE_BUSY;
	/* Writeback sets the folio's flag before it clears the tag. */
	smp_rmb();
	flags = flags_of(entry);
	return (tagged ? ST_CACHE_TAGGED : 0) | (tagged || flags & BIT(PG_dirty) ? ST_CACHE_DIRTY : 0) |
	       (flags & (BIT(PG_writeback) | BIT(PG_locked)) ? ST_CACHE_BUSY : 0);
}

struct address_space *st_cache_filling(const struct folio *folio)
{
	struct address_space *mapping = st_peek(folio->mapping);
	const struct inode *inode = st_peek(mapping->host);

	if ((flags_of(folio) & (BIT(PG_locked) | BIT(PG_uptodate))) != BIT(PG_locked))
		return NULL;
	return st_peek(inode->i_mapping) == mapping ? mapping : NULL;
}

const struct file *st_cache_file(const struct file *file)
{
	const struct inode *inode = st_peek(file->f_inode);
	const struct super_block *sb = st_peek(inode->i_sb);
	const struct file *const *behind = st_peek(file->private_data), *first;

	if (st_peek(sb->s_magic) != OVERLAYFS_SUPER_MAGIC || !S_ISREG(st_peek(inode->i_mode)))
		return file;
	/* Its private data is that file, or from Linux 6.13 begins with a pointer to it. No header tells which. */
	first = st_peek(*behind);
	inode = st_peek(first->f_inode);
	return inode && inode == st_peek(st_peek(first->f_path.dentry)->d_inode) ? first : (const void *)behind;
}
