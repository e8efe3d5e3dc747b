/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_NOTE_H
#define ST_NOTE_H

#include "io/row.h"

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
	u64 key;		/* stands for a folio or a request */
	struct st_watch *watch;
	enum st_note_kind kind;
	union {
		struct {
			struct st_row *row;
			unsigned int pages;
		} dirty;
		struct st_request request;
	};
};

/* Returns true if there was a note with the same key, kind and watch, and gives it in "old". */
bool st_note_put(const struct st_note *note, struct st_note *old, enum st_ctx ctx);

/* Removes a note and copies it out. With a NULL watch, that of any. */
bool st_note_take(u64 key, enum st_note_kind kind, const struct st_watch *watch,
		  struct st_note *note);

void st_notes_sweep(struct st_watch *watch, u64 before);

int st_notes_init(void);
void st_notes_exit(void);

#endif /* ST_NOTE_H */
