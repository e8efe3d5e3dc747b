/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_ROW_H
#define ST_MODEL_ROW_H

#include "base/tally.h"
#include "model/thread.h"
#include "peek/file.h"
#include "peek/path.h"

#define ST_ROW_HASH_BITS 17

struct st_name {
	struct st_name *older;	/* a reader may still hold it, so it stays with the row */
	u32 sum;		/* of a socket's addresses, or a file's st_dentry_lineage() */
	u16 length;
	u16 location_size;	/* of the struct st_location after the text; 0 if there is none */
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
	ST_ROW_PATH,		/* id: a hash of a call's path argument and its folder */
	ST_ROW_FUTEX,		/* id: its address */
	ST_ROW_SEMAPHORE,	/* id: the set's */
	ST_ROW_MUTEX,		/* id of these three: a keyed hash of the lock's address */
	ST_ROW_RWSEM,
	ST_ROW_OTHER_LOCK,
	ST_ROW_MMAP_LOCK,
	ST_ROW_STACK,		/* id: a keyed hash of the kernel stack */
	ST_ROW_INODE,		/* id: its number. I/O to a file that no call names */
	ST_ROW_METADATA,	/* I/O to a file system's own blocks */
	ST_ROW_SWAP,
	ST_ROW_OTHER_IO,
	ST_ROW_IMAGE,		/* a file whose data holds a futex: it is kept only for its name */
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

/* The last files that a thread waited on, each in the slot that its number gives. */
struct st_recent_files {
	struct st_recent_file {
		const struct file *file;	/* only to be peeked at */
		int fd;
		u32 sum;			/* of its st_file_id */
		struct st_row_key row;
	} slots[5];
};

/*
 * What one thread did with one file under one number, or how it waited on a lock. A read or
 * a write touches two of its cache lines: the first, and the third, which is inside "io".
 */
struct st_row {
	u64 owner;
	struct st_row_key key;
	u64 last;
	u32 renames;		/* st_renames() when its name was last known to hold */
	u8 naming;		/* enum st_naming */
	bool announced;		/* its name is in the stream */
	u8 type : 4;		/* enum st_type */
	u8 medium : 4;		/* enum st_medium */
	u8 reason;		/* of its first wait, and of all that are not in "counts" */
	struct hlist_node hash;

	u32 id;
	u8 family;		/* these two are a socket's */
	u8 stage : 2;
	u8 flags : 6;		/* enum st_file_flags, but for ST_FILE_OPEN */
	bool unhashed;		/* by the reaper, which will fold it */
	bool lost;		/* its name is counted as lost */
	struct st_name *name;
	u64 process;
	u64 first;
	struct st_tally *counts;	/* errnos, and from ST_COUNT_BIN up waits by reason */
	struct st_io io;
	union st_link link;

	/* st_row_has_pages() says which. */
	union {
		struct {	/* as struct st_file_pages; writeback adds to these from any CPU */
			atomic64_t dirtied;
			atomic64_t written;
			atomic64_t discarded;
		};
		struct {	/* as struct st_rec_file_more */
			u64 idle_ns;
			u64 image_offset;
			u32 image;
			bool image_sought;
		};
	};
	atomic64_t device_read;
	atomic64_t device_write;
};

static_assert(sizeof(struct st_row) <= 256 && ST_TYPES <= 16 && ST_MEDIA <= 16);
static_assert(offsetofend(struct st_row, hash.next) == 64 && offsetof(struct st_row, io.reads) == 128);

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

/* Under RCU: the current task's row for a descriptor and its st_file_of_fd(), if there is one yet. */
static __always_inline struct st_row *st_row_find_open(const struct st_thread *thread, int fd, const struct file *file)
{
	struct st_file_id id;

	if (unlikely(!file || !st_file_identify(file, true, &id)))
		return NULL;
	return st_row_find(thread->owner, st_key_of_file(&id, fd));
}

static __always_inline struct st_row *st_row_find_fd(const struct st_thread *thread, int fd)
{
	return st_row_find_open(thread, fd, st_file_of_fd(fd));
}

/* Whether a use can be counted on it with no more ado. */
static inline bool st_row_ready(const struct st_row *row)
{
	return likely(row && !row->naming && row->renames == st_renames());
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

bool st_row_tally_waits(struct st_row *row, const struct st_reason_waits *waits, enum st_ctx ctx);

/* What has no page cache can be waited on for work instead. */
static inline bool st_row_has_pages(const struct st_row *row)
{
	return !st_media[row->medium].stream && row->type != ST_TYPE_ANON && row->type != ST_TYPE_LOCK;
}

/* For a wait that has ended. Returns false if there was no memory to keep its reason. */
static inline bool st_row_add_wait(struct st_row *row, enum st_reason reason, bool idle, u64 ns)
{
	if (idle && !st_row_has_pages(row))
		row->idle_ns += ns;
	row->io.waits++;
	row->io.wait_ns += ns;
	return likely(row->reason == reason) ||
	       st_row_tally_waits(row, &(struct st_reason_waits){ .reason = reason, .waits = 1, .wait_ns = ns },
				  ST_CTX_LOCKED);
}

/* Fills in one element for each reason. */
void st_row_waits(const struct st_row *row, struct st_reason_waits waits[ST_REASONS]);

/* Whether a socket's row holds what was done under its address, and so must keep that. */
static inline bool st_row_keeps_address(const struct st_row *row)
{
	return row->io.reads || row->io.writes ||
	       (row->medium == ST_ON_UDP && (row->io.waits || row->io.errors));
}

/* As enum st_file_flags, but for ST_FILE_OPEN. */
static inline u8 st_row_flags(const struct st_row *row)
{
	return row->flags & ~(st_row_keeps_address(row) ? ST_FILE_UNCONNECTED : 0);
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

/* Zeros if it has none. */
struct st_location st_name_location(const struct st_name *name);
/* Whether two names have one text, and are not known to lead to different places. */
bool st_names_agree(const struct st_name *a, const struct st_name *b);

/* What to show for a row that has this name, which may be NULL. */
const char *st_name_text(const struct st_row *row, const struct st_name *name, size_t *length);

static inline const char *st_row_text(const struct st_row *row, size_t *length)
{
	return st_name_text(row, st_row_name(row), length);
}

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
