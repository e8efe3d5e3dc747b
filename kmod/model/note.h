/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_NOTE_H
#define ST_MODEL_NOTE_H

#include "model/row.h"

/* A note on dirty pages covers this many in a row, of one file. */
#define ST_EXTENT_PAGES 32

enum st_note_kind { ST_NOTE_DIRTY, ST_NOTE_URING, ST_NOTE_AIO };

/* An io_uring or AIO request, as it was submitted. */
struct st_request {
	u64 begin;
	struct st_file_id file;
	s32 fd;
	u32 most_bytes;		/* io_uring: a result above this moved only this much */
	u16 opcode;		/* AIO */
	bool in_slot;		/* io_uring: it opens or closes no descriptor */
};

/* What a watch must remember about something that ends later, and elsewhere. */
struct st_note {
	struct hlist_node hash;
	u64 key;		/* stands for an extent or a request */
	struct st_watch *watch;
	enum st_note_kind kind;
	union {
		struct {
			struct st_row *row;
			u32 pages;	/* a bit for each that the row has dirtied */
		} dirty;
		struct st_request request;
	};
};

/* Returns true if the watch had a note on the same request, and gives it in "old". */
bool st_note_put(const struct st_note *note, struct st_note *old);

/* Removes a note on a request, and copies it out. */
bool st_note_take(u64 key, enum st_note_kind kind, const struct st_watch *watch,
		  struct st_note *copy);

/* How pages ceased to be dirty. */
struct st_cleaning {
	bool discarded;
	unsigned int device_bytes;	/* for each page */
};

void st_notes_dirty(struct st_watch *watch, struct st_row *row, const struct address_space *mapping,
		    struct folio *folio);
/* Counts the folio's pages for the rows that dirtied them, in every watch, and forgets them. */
void st_notes_clean(const struct address_space *mapping, struct folio *folio,
		    struct st_cleaning how);

void st_notes_sweep(struct st_watch *watch, u64 before);

int st_notes_init(void);
void st_notes_exit(void);

#endif /* ST_MODEL_NOTE_H */
