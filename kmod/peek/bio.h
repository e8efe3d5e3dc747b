/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PEEK_BIO_H
#define ST_PEEK_BIO_H

#include <linux/bio.h>

#include "base/compat.h"

/* What some bytes of a bio are. */
enum st_cargo {
	ST_CARGO_CACHE,		/* the page cache of a file, or of a block device */
	ST_CARGO_METADATA,
	ST_CARGO_JOURNALLED,	/* a file's blocks, on their way to the journal */
	ST_CARGO_SWAP,
	ST_CARGO_ZEROS,
	ST_CARGO_BUFFER,	/* other memory: direct I/O, or a compressed copy */
};

/* The bytes of a bio that lie in one folio. */
struct st_bio_part {
	enum st_cargo cargo;
	struct address_space *mapping;	/* NULL unless the folio is cached, and stands for its own place */
	struct folio *folio;
	size_t offset;
	unsigned int bytes;
};

/* The direct I/O that a bio is for, as far as that shows. All of it is only to be peeked at. */
struct st_bio_origin {
	const struct file *file;
	unsigned long stack;		/* st_stack_of() where it began, if the caller waits for it */
};

static inline unsigned long st_stack_of(const void *address)
{
	return (unsigned long)address & ~(THREAD_SIZE - 1);
}

/* Whether /sys/block counts its bytes as read or written. */
bool st_bio_moves_data(const struct bio *bio);
struct st_bio_origin st_bio_origin(const struct bio *bio);
/* Whether a stacked device made it, out of bios that it was given or for its own needs. */
bool st_bio_passed_on(struct bio *bio, const struct st_bio_origin *origin);
/* Takes the next part off "iter", which begins as the bio's own. */
struct st_bio_part st_bio_next(const struct bio *bio, struct bvec_iter *iter);

/* Whether the current task does a loop device's I/O on the file behind it. */
static inline bool st_is_loop_worker(void)
{
	return current->flags & PF_LOCAL_THROTTLE && current->flags & PF_KTHREAD &&
	       current->flags & (PF_WQ_WORKER | PF_MEMALLOC_NOIO);
}

/* The cgroup whose limits hold for the current task's I/O, or for a bio; NULL for the root. Only to be compared. */
const void *st_io_cgroup(void);
const void *st_bio_cgroup(struct bio *bio);

#endif /* ST_PEEK_BIO_H */
