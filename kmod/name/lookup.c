// SPDX-License-Identifier: GPL-2.0
/*
 * Finds a thread's row for a file or a lock, and makes and names it if there is none.
 *
 * Context:  the thread's own probes, the scheduler's included.
 */
#include "name/lookup.h"
#include "name/request.h"
#include "peek/vma.h"

/* Returns false if the socket now has other addresses, whose traffic needs another row. */
static bool follow_socket(struct st_thread *thread, struct st_row *row, const struct st_socket *socket,
			  enum st_ctx ctx)
{
	bool connected = row->stage == ST_SOCKET_CONNECTED;
	/* A stream that has lost its peer is still known by it. */
	bool changed = row->name && row->name->sum != socket->sum &&
		       !(connected && socket->stream && socket->stage != ST_SOCKET_CONNECTED);
	char text[ST_SOCKET_NAME_MAX];
	struct st_name *name;

	if (changed && (connected || st_row_keeps_address(row)))
		return false;
	if (!row->name || changed || socket->stage > row->stage) {
		name = st_name_of_text(text, st_socket_format(socket, row->key.file.inode, text), ctx);
		if (name)
			name->sum = socket->sum;
		if (!st_name_set(thread->watch, row, name))
			return true;
		row->family = socket->family;
		row->stage = socket->stage;
		if (socket->stage == ST_SOCKET_CONNECTED)
			row->flags &= ~ST_FILE_UNCONNECTED;
		else
			row->flags |= ST_FILE_UNCONNECTED;
	}
	/* It becomes a server's by listening, which changes no address. */
	if (socket->serves && !(row->flags & ST_FILE_SERVER)) {
		row->flags |= ST_FILE_SERVER;
		WRITE_ONCE(row->announced, false);
	}
	row->naming = socket->settled ? ST_NAMING_DONE : ST_NAMING_SOCKET;
	return true;
}

static bool is_socket(const struct st_row *row)
{
	return row->type == ST_TYPE_NET || row->type == ST_TYPE_UNIX;
}

static struct st_row *create(struct st_thread *thread, struct st_task *t, const struct st_place *place,
			     enum st_ctx ctx)
{
	struct st_row_key key = st_key_of_file(&place->id, place->fd);
	struct st_row *row = st_row_create(thread, &key, st_file_type(place->file), ctx);

	if (!row || row == thread->spill)
		return row;
	row->medium = row->type == ST_TYPE_DISK ? ST_ON_DISK :
		      row->type == ST_TYPE_MEMORY ? ST_ON_OTHER : st_file_medium(place->file);
	if (place->fd >= 0 && st_fd_cloexec(t->task, place->fd))
		row->flags |= ST_FILE_CLOEXEC;
	return row;
}

struct st_row *st_row_readdress(struct st_thread *thread, struct st_row *row, const struct st_place *place,
				const struct st_socket *socket, enum st_ctx ctx)
{
	struct st_task *t = READ_ONCE(thread->task);

	if (!t || !is_socket(row) || follow_socket(thread, row, socket, ctx))
		return row;
	st_row_unhash(row);
	row = create(thread, t, place, ctx);
	if (row && row != thread->spill)
		follow_socket(thread, row, socket, ctx);
	return row;
}

/* Some path on the machine has changed. Returns NULL if it was this row's. */
static struct st_row *check_path(struct st_thread *thread, struct st_row *row,
				 const struct st_place *place, enum st_ctx ctx)
{
	u32 renames = st_renames();

	if (st_name_outdated(row, place, ctx)) {
		st_row_unhash(row);
		return NULL;
	}
	/* A syscall probe can check more than the scheduler's. */
	if (ctx != ST_CTX_LOCKED || !(thread->collect & ST_COLLECT_CALLS) || is_socket(row))
		row->renames = renames;
	return row;
}

/* Makes the row if "row" is NULL, and does what can be done for its name. */
struct st_row *st_row_prepare(struct st_thread *thread, struct st_row *row,
			      const struct st_place *place, enum st_ctx ctx)
{
	struct st_task *t = READ_ONCE(thread->task);
	struct st_socket socket;

	if (!t)
		return NULL;
	if (row && !row->naming) {
		row = check_path(thread, row, place, ctx);
		if (row)
			return row;
	}
	row = row ?: create(thread, t, place, ctx);
	if (!row || row == thread->spill)
		return row;
	if (is_socket(row)) {
		st_socket_peek(place->file, &socket);
		return st_row_readdress(thread, row, place, &socket, ctx);
	}
	st_name_file(t, thread->watch, row, place, ctx);
	return row;
}

/* "row" is the one that was just found for that number, or NULL. */
static noinline struct st_row *prepare_fd(struct st_thread *thread, struct st_row *row, int fd)
{
	struct st_place place;

	if (!st_place_of_fd(current, fd, &place))
		return NULL;
	/* Another thread may have changed the number's file meanwhile. */
	if (row || atomic_read(&current->files->count) > 1)
		return st_row_of_place(thread, &place, ST_CTX_PROBE);
	return st_row_prepare(thread, NULL, &place, ST_CTX_PROBE);
}

struct st_row *st_row_of_fd(struct st_thread *thread, int fd)
{
	struct st_row *row = st_row_find_fd(thread, fd);

	return st_row_ready(row) ? row : prepare_fd(thread, row, fd);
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
	case ST_ROW_SWAP:
		return LABEL(label, DISK, "[swap]");
	case ST_ROW_OTHER_IO:
		return LABEL(label, DISK, "[other]");
	case ST_ROW_SPILL:
	case ST_ROW_FILE:
	case ST_ROW_PATH:
	case ST_ROW_STACK:
	case ST_ROW_IMAGE:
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
	if (row && row->naming &&
	    st_name_set(thread->watch, row, st_name_of_text(name, length, ST_CTX_LOCKED)))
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

void st_row_find_image(struct st_thread *thread, struct st_task *t, struct st_row *futex)
{
	struct st_row_key key;
	struct st_place place;
	struct st_row *image;

	futex->image_sought = true;
	if (!st_place_of_image(READ_ONCE(t->task->mm), futex->key.id, &place, &futex->image_offset) ||
	    st_file_is_pathless(place.file))
		return;
	key = st_key_of_file(&place.id, -1);
	key.kind = ST_ROW_IMAGE;
	image = st_row_find(thread->owner, key) ?:
		st_row_create(thread, &key, st_file_type(place.file), ST_CTX_LOCKED);
	if (!image || image == thread->spill)
		return;
	if (image->naming)
		st_name_file(t, thread->watch, image, &place, ST_CTX_LOCKED);
	futex->image = image->id;
}

/* Its name has the device, and its key the generation too, since a number alone recurs. */
struct st_row *st_row_of_inode(struct st_thread *thread, const struct inode *inode)
{
	const struct super_block *sb = st_peek(inode->i_sb);
	struct st_location location = { .device = new_encode_dev(st_peek(sb->s_dev)), .flags = ST_LOCATION_NO_PATH };
	struct st_row_key key = st_key_of(ST_ROW_INODE, st_peek(inode->i_ino));
	struct st_name *name;
	struct label label;
	struct st_row *row;
	size_t length;

	key.file.tag = (u64)st_peek(inode->i_generation) << 32 | location.device;
	row = st_row_find(thread->owner, key) ?: st_row_create(thread, &key, ST_TYPE_DISK, ST_CTX_LOCKED);
	if (!row || !row->naming)
		return row;
	row->flags |= ST_FILE_UNCONNECTED;
	length = describe(&key, &label);
	name = st_alloc(st_name_size(length + sizeof(location)), ST_CTX_LOCKED);
	if (name) {
		name->length = length;
		name->location_size = sizeof(location);
		memcpy(name->text, label.name, length);
		memcpy(name->text + length, &location, sizeof(location));
	}
	if (st_name_set(thread->watch, row, name))
		row->naming = ST_NAMING_DONE;
	return row;
}

/* The return addresses are kept in place of a name, and the reader looks them up. */
struct st_row *st_row_of_stack(struct st_thread *thread, u32 hash, const unsigned long *entries,
			       unsigned int count)
{
	struct st_row_key key = st_key_of(ST_ROW_STACK, hash);

	return make_named(thread, st_row_find(thread->owner, key), &key, ST_TYPE_STACK, entries,
			  count * sizeof(*entries));
}
