/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_EXTENT_H
#define ST_MODEL_EXTENT_H

#include "model/note.h"
#include "peek/bio.h"

/* In one watch, makes a row the owner of a folio that it has dirtied. */
void st_extents_dirty(struct st_watch *watch, struct st_row *row, const struct address_space *mapping,
		      struct folio *folio);
/* Likewise of those of these pages that have no owner. */
void st_extents_claim(struct st_watch *watch, struct st_row *row, const struct address_space *mapping,
		      pgoff_t first, unsigned long count);

/*
 * In every watch, forgets a folio that is being dirtied anew. Returns false, and keeps it, if
 * writeback has only put it back unwritten.
 */
bool st_extents_redirty(const struct address_space *mapping, struct folio *folio);
/* The same for one that is leaving the cache. */
void st_extents_uncache(struct folio *folio);

/* Gives a bio's bytes to their owners in one watch. Returns how many have none. */
unsigned int st_extents_carry(struct st_watch *watch, const struct bio *bio, const struct st_bio_part *part);

/* Counts the pages that were written back unseen, and forgets those that no bio can follow for. May sleep. */
void st_extents_settle(struct st_watch *watch);
/* Only if the notes have grown enough since then. Needs the watch's mutex. */
void st_extents_settle_if_many(struct st_watch *watch);

#endif /* ST_MODEL_EXTENT_H */
