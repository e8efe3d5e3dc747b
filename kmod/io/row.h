/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_ROW_H
#define ST_ROW_H

#include "base/tally.h"
#include "io/file.h"
#include "watch/thread.h"

#define ST_ROW_HASH_BITS 17

struct st_name {
	struct st_name *older;	/* a reader may still hold it, so it stays with the row */
	u16 length;
	char text[];
};

enum st_naming {
	ST_NAMING_DONE,
	ST_NAMING_WANTED,
	ST_NAMING_ASKED,	/* deferred work will see to it */
	ST_NAMING_FAILED,	/* counted as lost; the next use tries again */
	ST_NAMING_SOCKET,	/* named, but its addresses may change */
};

/* What one thread did with one file under one number, or how it waited on a lock. */
struct st_row {
	struct hlist_node hash;
	u64 owner;
	struct st_file_id file;
	int fd;
	u8 naming;		/* enum st_naming */
	u8 type;		/* enum st_type; NONE for a thread's spill row */
	u8 reason;
	bool announced;		/* its name is in the stream */
	struct st_io io;
	u64 last;

	u32 id;
	u32 address_sum;	/* these three are a socket's */
	u8 family;
	u8 stage;
	u8 medium;		/* enum st_medium */
	u8 flags;		/* enum st_file_flags, but for ST_FILE_OPEN */
	bool condemned;		/* unhashed by the reaper */
	bool lost;		/* its name is counted as lost */
	struct st_name *name;
	u64 process;
	u64 first;
	struct st_tally *errnos;
	union st_link link;

	/* As struct st_file_pages. Writeback adds to these from any CPU. */
	atomic64_t dirtied;
	atomic64_t written;
	atomic64_t discarded;
	atomic64_t device_read;
	atomic64_t device_write;
};

extern struct st_hash st_rows;

static __always_inline u32 st_row_bucket(u64 owner, const struct st_file_id *id, int fd)
{
	return hash_64(owner + id->inode + id->tag + (u32)fd * 8, ST_ROW_HASH_BITS);
}

/* Under RCU. */
static __always_inline struct st_row *st_row_find(u64 owner, const struct st_file_id *id, int fd)
{
	struct st_row *row;

	st_hash_for_each(row, &st_rows, st_row_bucket(owner, id, fd), hash)
		if (likely(row->owner == owner && row->fd == fd && st_file_id_equal(&row->file, id)))
			return row;
	return NULL;
}

/*
 * These find or make a thread's row, and are for the thread's own probes. Past
 * max_files they give its spill row, and without memory NULL.
 */
struct st_row *st_row_prepare(struct st_thread *thread, struct st_row *row,
			      const struct st_place *place, enum st_ctx ctx);
struct st_row *st_row_of_stack(struct st_thread *thread, u32 hash, const unsigned long *entries,
			       unsigned int count, enum st_ctx ctx);
struct st_row *st_row_of_label(struct st_thread *thread, enum st_type type, const char *format,
			       u64 id, enum st_ctx ctx);
struct st_row *st_row_of_fd_slowly(struct st_thread *thread, int fd);

static __always_inline struct st_row *st_row_of_place(struct st_thread *thread,
						      const struct st_place *place,
						      enum st_ctx ctx)
{
	struct st_row *row = st_row_find(thread->owner, &place->id, place->fd);

	return likely(row && !row->naming) ? row : st_row_prepare(thread, row, place, ctx);
}

/* Under RCU: the current task's row for a descriptor, if there is one yet. */
static __always_inline struct st_row *st_row_find_fd(const struct st_thread *thread, int fd)
{
	struct file *file = st_file_of_fd(fd);
	struct st_file_id id;

	if (unlikely(!file || !st_file_identify(file, &id)))
		return NULL;
	return st_row_find(thread->owner, &id, fd);
}

/* In a syscall probe. NULL too if the descriptor is not open. */
static __always_inline struct st_row *st_row_of_fd(struct st_thread *thread, int fd)
{
	struct st_row *row = st_row_find_fd(thread, fd);

	return likely(row && !row->naming) ? row : st_row_of_fd_slowly(thread, fd);
}

/* For a read or a write that succeeded. */
static __always_inline void st_row_add_bytes(struct st_row *row, enum st_op op, u64 bytes,
					     u64 begin, u64 ns)
{
	if (op == ST_OP_READ) {
		row->io.reads++;
		row->io.read_bytes += bytes;
	} else {
		row->io.writes++;
		row->io.write_bytes += bytes;
	}
	row->io.io_ns += ns;
	row->last = begin + ns;
}

static inline const struct st_name *st_row_name(const struct st_row *row)
{
	/* Pairs with the cmpxchg() that sets it. */
	return smp_load_acquire(&row->name);
}

static inline bool st_row_is_file(const struct st_row *row)
{
	return row->type != ST_TYPE_NONE && row->type < ST_TYPE_LOCK;
}

struct st_file_pages st_row_pages(const struct st_row *row);

/* Whether the row's number still refers to its file in this task, which may be NULL. */
bool st_row_open(const struct st_row *row, struct task_struct *task);

/* Needs the watch's mutex. */
bool st_row_bequeath(struct st_watch *watch, struct st_row *row, struct st_group *group);

void st_row_unhash(struct st_row *row);
void st_rows_unhash(struct list_head *rows);
void st_rows_free(struct list_head *rows);

int st_rows_init(void);
void st_rows_exit(void);

#endif /* ST_ROW_H */
