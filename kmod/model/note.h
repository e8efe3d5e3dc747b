/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_NOTE_H
#define ST_MODEL_NOTE_H

#include "model/row.h"

enum st_note_kind { ST_NOTE_PAGES, ST_NOTE_DIRECT, ST_NOTE_URING, ST_NOTE_AIO };

/* What a request asked for. */
struct st_request_extent {
	u64 offset;
	u32 length;
	bool known;
};

/* An io_uring or AIO request, as it was submitted. */
struct st_request {
	u64 begin;
	struct st_file_id file;
	struct st_request_extent extent;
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
			pgoff_t first;
			u32 owned;	/* a bit for each page whose bios are the row's */
			u32 dirty;	/* those of them that it has dirtied, until they are counted as clean */
		} pages;
		struct {
			struct st_row *row;
			const void *cgroup;	/* only to be compared */
			u64 inode;
		} direct;
		struct st_request request;
	};
};

/* Returns true if the watch had a note on the same request, and gives it in "old". */
bool st_note_put(const struct st_note *note, struct st_note *old);

/* Removes a note on a request, and copies it out. */
bool st_note_take(u64 key, enum st_note_kind kind, const struct st_watch *watch,
		  struct st_note *copy);

/* Keeps a copy, or counts a loss. */
void st_note_add(const struct st_note *note);

/* Runs under a bucket's lock, on notes of any key and kind. Returns true to have the note freed. */
typedef bool st_note_visitor(struct st_note *note, void *data);

/* The notes that may have this key; and, in a context that may sleep, all. */
void st_notes_visit(u64 key, st_note_visitor *visit, void *data);
void st_notes_visit_all(st_note_visitor *visit, void *data);

/* The bytes that one watch's notes may take. */
unsigned long st_notes_share(void);

void st_notes_sweep(struct st_watch *watch, u64 before);

int st_notes_init(void);
void st_notes_exit(void);

#endif /* ST_MODEL_NOTE_H */
