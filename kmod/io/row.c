// SPDX-License-Identifier: GPL-2.0
/*
 * The rows of files and locks. Each belongs to one thread, so counting needs no
 * lock or atomic, and threads that share a descriptor share no cache line. Readers
 * add them up. One table finds them all, so a call costs the same however many
 * files are open.
 *
 * Context:  made by the thread's own probes, the scheduler's included.
 * Teardown: unhashed, then freed after a grace period, and never while the thread
 *           holds the row (enum st_held).
 */
#include "base/clock.h"
#include "base/limits.h"
#include "base/pool.h"
#include "io/name.h"
#include "io/row.h"
#include "io/socket.h"

struct st_hash st_rows __read_mostly;

static u32 bucket_of(const struct st_row *row)
{
	return st_row_bucket(row->owner, &row->file, row->fd);
}

static struct st_row *alloc_row(struct st_thread *thread, enum st_ctx ctx)
{
	struct st_row *row = st_alloc(sizeof(*row), ctx);

	BUILD_BUG_ON(sizeof(*row) > 256);
	if (!row) {
		st_watch_lose_memory(thread->watch);
		return NULL;
	}
	row->fd = -1;
	row->process = thread->process->id;
	row->first = st_now();
	row->last = row->first;
	return row;
}

static struct st_row *spill_row(struct st_thread *thread, enum st_loss cause, enum st_ctx ctx)
{
	if (!thread->overflow)
		st_watch_lose(thread->watch, cause, 1);
	if (!thread->spill) {
		thread->spill = alloc_row(thread, ctx);
		if (thread->spill)
			st_inbox_post(&thread->row_inbox, &thread->spill->link);
	}
	return thread->spill;
}

static struct st_row *create(struct st_thread *thread, enum st_type type,
			     const struct st_file_id *id, int fd, enum st_ctx ctx)
{
	unsigned int limit = READ_ONCE(st_limits.files);
	struct st_watch *watch = thread->watch;
	struct st_row *row;

	if (st_pool_nearly_spent())
		return spill_row(thread, ST_LOSS_MEMORY, ctx);
	if (thread->overflow || !st_gauge_take(&watch->rows, 1, limit))
		return spill_row(thread, ST_LOSS_FILES, ctx);
	row = alloc_row(thread, ctx);
	if (!row) {
		st_gauge_add(&watch->rows, -1, limit);
		return thread->spill;
	}
	row->owner = thread->owner;
	row->file = *id;
	row->fd = fd;
	row->type = type;
	row->naming = ST_NAMING_WANTED;
	row->id = this_cpu_inc_return(watch->cpu->rows) * nr_cpu_ids + smp_processor_id() ?: 1;
	if (!st_hash_add(&st_rows, bucket_of(row), &row->hash)) {
		st_gauge_add(&watch->rows, -1, limit);
		st_free(row, sizeof(*row), ctx);
		return spill_row(thread, ST_LOSS_NO_ROOM, ctx);
	}
	st_inbox_post(&thread->row_inbox, &row->link);
	return row;
}

/* Returns false if the socket now has another peer, whose traffic needs another row. */
static bool follow_socket(struct st_thread *thread, struct st_row *row,
			  const struct st_place *place, enum st_ctx ctx)
{
	char name[ST_SOCKET_NAME_MAX];
	struct st_socket socket;

	st_socket_peek(place->file, &socket);
	if (row->stage == ST_SOCKET_CONNECTED && socket.sum != row->address_sum &&
	    (socket.stage == ST_SOCKET_CONNECTED || !socket.stream))
		return false;
	if (!row->name || socket.stage > row->stage) {
		if (!st_name_set(thread->watch, row, name,
				 st_socket_format(&socket, place->id.inode, name), ctx))
			return true;
		row->family = socket.family;
		row->stage = socket.stage;
		row->address_sum = socket.sum;
		if (socket.stage == ST_SOCKET_CONNECTED)
			row->flags &= ~ST_FILE_UNCONNECTED;
		else
			row->flags |= ST_FILE_UNCONNECTED;
	}
	row->naming = socket.settled ? ST_NAMING_DONE : ST_NAMING_SOCKET;
	return true;
}

/* Makes the row if "row" is NULL, and does what can be done for its name. */
struct st_row *st_row_prepare(struct st_thread *thread, struct st_row *row,
			      const struct st_place *place, enum st_ctx ctx)
{
	struct st_task *t = READ_ONCE(thread->task);

	if (!t)
		return NULL;
	if (row && row->naming == ST_NAMING_SOCKET) {
		if (follow_socket(thread, row, place, ctx))
			return row;
		st_row_unhash(row);
		row = NULL;
	}
	if (!row) {
		row = create(thread, st_file_type(place->file), &place->id, place->fd, ctx);
		if (!row || row == thread->spill)
			return row;
		row->medium = st_file_medium(place->file);
		if (place->fd >= 0 && st_fd_cloexec(t->task, place->fd))
			row->flags |= ST_FILE_CLOEXEC;
	}
	if (row->type == ST_TYPE_NET || row->type == ST_TYPE_UNIX)
		follow_socket(thread, row, place, ctx);
	else
		st_name_file(t, thread->watch, row, place, ctx);
	return row;
}

struct st_row *st_row_of_fd_slowly(struct st_thread *thread, int fd)
{
	struct st_place place;

	if (!st_place_of_fd(current, fd, &place))
		return NULL;
	return st_row_of_place(thread, &place, ST_CTX_PROBE);
}

/* For what is no file: the key tells it from others. */
static struct st_row *find_or_create(struct st_thread *thread, enum st_type type,
				     const struct st_file_id *key, enum st_ctx ctx)
{
	return st_row_find(thread->owner, key, -1) ?: create(thread, type, key, -1, ctx);
}

static void give_name(struct st_thread *thread, struct st_row *row, const void *name,
		      size_t length, enum st_ctx ctx)
{
	if (st_name_set(thread->watch, row, name, length, ctx))
		row->naming = ST_NAMING_DONE;
}

/* A kernel stack's name is its return addresses. */
struct st_row *st_row_of_stack(struct st_thread *thread, u32 hash, const unsigned long *entries,
			       unsigned int count, enum st_ctx ctx)
{
	struct st_file_id key = { .inode = hash, .tag = ST_TYPE_STACK };
	struct st_row *row = find_or_create(thread, ST_TYPE_STACK, &key, ctx);

	if (row && row->naming)
		give_name(thread, row, entries, count * sizeof(*entries), ctx);
	return row;
}

/* The name is made from the id by a format, and only if it is needed. */
struct st_row *st_row_of_label(struct st_thread *thread, enum st_type type, const char *format,
			       u64 id, enum st_ctx ctx)
{
	struct st_file_id key = { .inode = id, .where = (unsigned long)format };
	struct st_row *row = find_or_create(thread, type, &key, ctx);
	char name[48];

	if (row && row->naming)
		give_name(thread, row, name, scnprintf(name, sizeof(name), format, id), ctx);
	return row;
}

struct st_file_pages st_row_pages(const struct st_row *row)
{
	return (struct st_file_pages){
		.written = atomic64_read(&row->written),
		.discarded = atomic64_read(&row->discarded),
		.dirtied = atomic64_read(&row->dirtied),
		.device_read_bytes = atomic64_read(&row->device_read),
		.device_write_bytes = atomic64_read(&row->device_write),
	};
}

bool st_row_open(const struct st_row *row, struct task_struct *task)
{
	struct st_place place;

	return task && row->fd >= 0 && !hlist_unhashed_lockless(&row->hash) &&
	       st_place_of_foreign_fd(task, row->fd, &place) &&
	       st_file_id_equal(&place.id, &row->file);
}

/*
 * Leaves a retired thread's row to its process. Returns true if it was added to
 * one that the process had, and is now to be dropped.
 */
bool st_row_bequeath(struct st_watch *watch, struct st_row *row, struct st_group *group)
{
	u64 owner = (unsigned long)group;
	struct st_row *heir;

	rcu_read_lock();
	heir = st_row_find(owner, &row->file, row->fd);
	rcu_read_unlock();
	if (heir && heir->address_sum == row->address_sum && heir->name) {
		st_io_add(&heir->io, &row->io);
		heir->last = max(heir->last, row->last);
		if (!st_tally_merge(&heir->errnos, row->errnos, ST_CTX_SLEEP))
			st_watch_lose_memory(watch);
		return true;
	}
	/* A search that is led astray by the move makes a twin row, which readers add up. */
	st_row_unhash(row);
	row->owner = owner;
	if (!row->condemned)
		st_hash_add(&st_rows, bucket_of(row), &row->hash);
	list_move_tail(&row->link.list, &group->rows);
	return false;
}

void st_row_unhash(struct st_row *row)
{
	st_hash_del(&st_rows, bucket_of(row), &row->hash);
}

void st_rows_unhash(struct list_head *rows)
{
	struct st_row *row;

	list_for_each_entry(row, rows, link.list) {
		st_row_unhash(row);
		cond_resched();
	}
}

void st_rows_free(struct list_head *rows)
{
	struct st_row *row, *next;

	list_for_each_entry_safe(row, next, rows, link.list) {
		st_names_free(row->name);
		st_tally_free(row->errnos);
		st_free(row, sizeof(*row), ST_CTX_SLEEP);
		cond_resched();
	}
}

int st_rows_init(void)
{
	static struct lock_class_key key;

	return st_hash_init(&st_rows, ST_ROW_HASH_BITS, &key);
}

void st_rows_exit(void)
{
	st_hash_destroy(&st_rows);
}
