/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_ROW_H
#define ST_MODEL_ROW_H

#include "base/tally.h"
#include "model/thread.h"
#include "peek/file.h"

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

enum st_row_kind {
	ST_ROW_SPILL,		/* all of a thread's uses for which there was no row */
	ST_ROW_FILE,
	ST_ROW_FUTEX,		/* id: its address */
	ST_ROW_SEMAPHORE,	/* id: the set's */
	ST_ROW_MUTEX,		/* id of these three: a keyed hash of the lock's address */
	ST_ROW_RWSEM,
	ST_ROW_OTHER_LOCK,
	ST_ROW_MMAP_LOCK,
	ST_ROW_STACK,		/* id: a keyed hash of the kernel stack */
	ST_ROW_INODE,		/* id: its number. I/O to a file that no call names */
	ST_ROW_METADATA,	/* I/O to a file system's own blocks */
	ST_ROW_OTHER_IO,
};

/* What a row is about. */
struct st_row_key {
	union {
		struct st_file_id file;
		u64 id;		/* the rest of "file" is then zero */
	};
	int fd;			/* -1 if it is not a descriptor */
	enum st_row_kind kind;
};

static inline struct st_row_key st_key_of_file(const struct st_file_id *file, int fd)
{
	return (struct st_row_key){ .file = *file, .fd = fd, .kind = ST_ROW_FILE };
}

static inline struct st_row_key st_key_of(enum st_row_kind kind, u64 id)
{
	return (struct st_row_key){ .file = { .inode = id }, .fd = -1, .kind = kind };
}

/* What one thread did with one file under one number, or how it waited on a lock. */
struct st_row {
	struct hlist_node hash;
	u64 owner;
	struct st_row_key key;
	struct st_io io;
	u64 last;

	u32 id;
	u32 address_sum;	/* these three are a socket's */
	u8 family;
	u8 stage : 2;
	u8 flags : 6;		/* enum st_file_flags, but for ST_FILE_OPEN */
	u8 type : 4;		/* enum st_type */
	u8 medium : 4;		/* enum st_medium */
	u8 naming;		/* enum st_naming */
	u8 reason;
	bool announced;		/* its name is in the stream */
	bool unhashed;		/* by the reaper, which will fold it */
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

static_assert(sizeof(struct st_row) <= 256 && ST_TYPES <= 16 && ST_MEDIA <= 16);

extern struct st_hash st_rows;

static inline u32 st_row_bucket(u64 owner, const struct st_row_key *key)
{
	return hash_64(owner + key->file.inode + key->file.tag + (u32)key->fd * 8, ST_ROW_HASH_BITS);
}

/* Under RCU. */
static inline struct st_row *st_row_find(u64 owner, struct st_row_key key)
{
	struct st_row *row;

	st_hash_for_each(row, &st_rows, st_row_bucket(owner, &key), hash)
		if (likely(row->owner == owner && row->key.fd == key.fd &&
			   st_file_id_equal(&row->key.file, &key.file) && row->key.kind == key.kind))
			return row;
	return NULL;
}

/* Under RCU: the current task's row for a descriptor, if there is one yet. */
static __always_inline struct st_row *st_row_find_fd(const struct st_thread *thread, int fd)
{
	struct file *file = st_file_of_fd(fd);
	struct st_file_id id;

	if (unlikely(!file || !st_file_identify(file, true, &id)))
		return NULL;
	return st_row_find(thread->owner, st_key_of_file(&id, fd));
}

/* For the thread's own probes. Past max_files it gives the spill row, and without memory NULL. */
struct st_row *st_row_create(struct st_thread *thread, const struct st_row_key *key,
			     enum st_type type, enum st_ctx ctx);

/* For a read or a write that succeeded. */
static inline void st_row_add_bytes(struct st_row *row, enum st_op op, u64 bytes,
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

static inline size_t st_name_size(size_t length)
{
	return offsetof(struct st_name, text) + length;
}

/* What to show for a row. */
const char *st_row_text(const struct st_row *row, size_t *length);
struct st_file_pages st_row_pages(const struct st_row *row);

/* Whether the row's number still refers to its file in this task, which may be NULL. */
bool st_row_open(const struct st_row *row, struct task_struct *task);

/* Needs the watch's mutex. */
bool st_row_pass_to_process(struct st_watch *watch, struct st_row *row, struct st_group *group);

void st_row_unhash(struct st_row *row);
void st_rows_unhash(struct list_head *rows);
void st_rows_free(struct list_head *rows);

int st_rows_init(void);
void st_rows_exit(void);

#endif /* ST_MODEL_ROW_H */
