/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PEEK_CACHE_H
#define ST_PEEK_CACHE_H

#include <linux/fs.h>

#include "base/compat.h"

enum st_cache_state {
	/* From just after its folio is dirtied until writeback begins, even if it is being truncated. */
	ST_CACHE_TAGGED	= 1 << 0,
	ST_CACHE_DIRTY	= 1 << 1,
	ST_CACHE_BUSY	= 1 << 2,	/* a bio may yet be sent for it */
};

/* The states of one page of a file; none if it is not cached. The mapping may be gone. */
unsigned int st_cache_peek(const struct address_space *mapping, pgoff_t index);

/* The file whose pages an open file uses: under overlayfs, another. Both are only peeked at. */
const struct file *st_cache_file(const struct file *file);

/* The mapping of a folio that is being read into, or NULL. The folio may be gone. */
struct address_space *st_cache_filling(const struct folio *folio);

#endif /* ST_PEEK_CACHE_H */
