// SPDX-License-Identifier: GPL-2.0
/*
 * Finds a thread's row for a file or a lock, and makes and names it if there is none.
 *
 * Context:  the thread's own probes, the scheduler's included.
 */
#include "name/lookup.h"
#include "name/name.h"
#include "peek/socket.h"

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
	struct st_row_key key = st_key_of_file(&place->id, place->fd);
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
		row = st_row_create(thread, &key, st_file_type(place->file), ctx);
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

static noinline struct st_row *prepare_fd(struct st_thread *thread, int fd)
{
	struct st_place place;

	if (!st_place_of_fd(current, fd, &place))
		return NULL;
	return st_row_of_place(thread, &place, ST_CTX_PROBE);
}

struct st_row *st_row_of_fd(struct st_thread *thread, int fd)
{
	struct st_row *row = st_row_find_fd(thread, fd);

	return likely(row && !row->naming) ? row : prepare_fd(thread, fd);
}

/* How a row that is not a file's is shown. */
struct label {
	enum st_type type;
	char name[32];
};

#define LABEL(label, as, ...) \
	((label)->type = ST_TYPE_##as, scnprintf((label)->name, sizeof((label)->name), __VA_ARGS__))

/* Returns the name's length. */
static size_t describe(const struct st_row_key *key, struct label *label)
{
	switch (key->kind) {
	case ST_ROW_FUTEX:
		return LABEL(label, LOCK, "futex:0x%llx", key->id);
	case ST_ROW_SEMAPHORE:
		return LABEL(label, LOCK, "semaphore:%llu", key->id);
	case ST_ROW_MUTEX:
		return LABEL(label, LOCK, "mutex:[%llx]", key->id);
	case ST_ROW_RWSEM:
		return LABEL(label, LOCK, "rwsem:[%llx]", key->id);
	case ST_ROW_OTHER_LOCK:
		return LABEL(label, LOCK, "lock:[%llx]", key->id);
	case ST_ROW_MMAP_LOCK:
		return LABEL(label, LOCK, "mmap_lock");
	case ST_ROW_INODE:
		return LABEL(label, DISK, "[inode:%llu]", key->id);
	case ST_ROW_METADATA:
		return LABEL(label, DISK, "[metadata]");
	case ST_ROW_OTHER_IO:
		return LABEL(label, DISK, "[other]");
	case ST_ROW_SPILL:
	case ST_ROW_FILE:
	case ST_ROW_STACK:
		/* Their keys do not give their names. */
		break;
	}
	label->type = ST_TYPE_NONE;
	return 0;
}

/* "row" is the one that was found, or NULL. */
static struct st_row *make_named(struct st_thread *thread, struct st_row *row,
				 const struct st_row_key *key, enum st_type type, const void *name,
				 size_t length)
{
	row = row ?: st_row_create(thread, key, type, ST_CTX_LOCKED);
	if (row && row->naming && st_name_set(thread->watch, row, name, length, ST_CTX_LOCKED))
		row->naming = ST_NAMING_DONE;
	return row;
}

struct st_row *st_row_of_id(struct st_thread *thread, enum st_row_kind kind, u64 id)
{
	struct st_row_key key = st_key_of(kind, id);
	struct st_row *row = st_row_find(thread->owner, key);
	struct label label;
	size_t length;

	if (row && !row->naming)
		return row;
	length = describe(&key, &label);
	return make_named(thread, row, &key, label.type, label.name, length);
}

/* The return addresses are kept in place of a name, and the reader looks them up. */
struct st_row *st_row_of_stack(struct st_thread *thread, u32 hash, const unsigned long *entries,
			       unsigned int count)
{
	struct st_row_key key = st_key_of(ST_ROW_STACK, hash);

	return make_named(thread, st_row_find(thread->owner, key), &key, ST_TYPE_STACK, entries,
			  count * sizeof(*entries));
}
