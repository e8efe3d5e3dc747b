// SPDX-License-Identifier: GPL-2.0
/*
 * The text of a path, as its task sees it, and its location, which is the same for every task.
 *
 * Context:  one that may lock, with a reference to each path.
 */
#include <linux/fs.h>
#include <linux/hash.h>

#include "base/compat.h"
#include "base/pool.h"
#include "base/secret.h"
#include "name/text.h"
#include "peek/socket.h"

#define SHORT_PATH	256
#define LONG_LOCATION	(ST_POOL_MAX - ST_PATH_ROOM - 64)

/* No whole path begins so. */
static const char cut_mark[] = "...";

const char *st_path_text(const struct path *path, char *buffer, size_t size, size_t *length)
{
	static const char deleted[] = " (deleted)";
	const size_t suffix = sizeof(deleted) - 1;
	const char *text;

	/* d_path() wants the caller's root, which an exiting task has let go of. */
	if (!current->fs)
		return NULL;
	text = d_path(path, buffer, size);
	if (IS_ERR(text))
		return NULL;
	*length = buffer + size - 1 - text;
	/* A root is unhashed too. */
	if (d_unhashed(path->dentry) && path->dentry != path->dentry->d_sb->s_root && *length > suffix &&
	    !strcmp(text + *length - suffix, deleted))
		*length -= suffix;
	return text;
}

const char *st_file_text(struct file *file, char *buffer, size_t size, size_t *length)
{
	enum st_type type = st_file_type(file);
	struct st_socket socket;

	if (type != ST_TYPE_NET && type != ST_TYPE_UNIX)
		return st_path_text(file_user_path(file), buffer, size, length);
	st_socket_peek(file, &socket);
	*length = st_socket_format(&socket, file_inode(file)->i_ino, buffer);
	return buffer;
}

struct st_name *st_name_of_text(const void *text, size_t length, enum st_ctx ctx)
{
	struct st_name *name = st_alloc(st_name_size(length), ctx);

	if (name) {
		name->length = length;
		memcpy(name->text, text, length);
	}
	return name;
}

void st_name_free(struct st_name *name, enum st_ctx ctx)
{
	if (name)
		st_free(name, st_name_size(name->length + name->location_size), ctx);
}

bool st_name_is_cut(const struct st_name *name)
{
	return name->location_size && name->text[0] == cut_mark[0];
}

/* Part of a buffer. */
struct span {
	char *text;
	size_t length;
};

/* A worker's paths start from its own root, which a chroot lies below. */
static void leave_out_root(struct span *name, const struct path *root, struct span spare)
{
	const char *text = st_path_text(root, spare.text, spare.length, &spare.length);

	if (!text || spare.length == 1 || spare.length > name->length ||
	    memcmp(text, name->text, spare.length))
		return;
	if (spare.length == name->length)
		*name = (struct span){ name->text, 1 };
	else if (name->text[spare.length] == '/')
		*name = (struct span){ name->text + spare.length, name->length - spare.length };
}

/* There is room for that, and a slash, after the folder. */
static void append(struct span *folder, const struct st_name *given)
{
	if (!given || !given->length)
		return;
	folder->length -= folder->length == 1;
	if (given->text[0] != '/')
		folder->text[folder->length++] = '/';
	memcpy(folder->text + folder->length, given->text, given->length);
	folder->length += given->length;
}

static struct st_name *join(struct span text, const char *head, const struct st_location *location,
			    enum st_ctx ctx)
{
	struct st_name *name = st_alloc(st_name_size(text.length + sizeof(*location) + location->length), ctx);

	if (!name)
		return NULL;
	name->length = text.length;
	name->location_size = sizeof(*location) + location->length;
	memcpy(name->text, text.text, text.length);
	memcpy(name->text + text.length, location, sizeof(*location));
	if (location->length)
		memcpy(name->text + text.length + sizeof(*location), head, location->length);
	return name;
}

static size_t common_end(struct span a, struct span b)
{
	size_t length = 0;

	while (length < min(a.length, b.length) && a.text[a.length - length - 1] == b.text[b.length - length - 1])
		length++;
	return length;
}

/* Under RCU. A rename can leave a name with another's length. Up to 7 bytes before "to" are spoilt. */
static void peek_component(char *to, const u8 *name, size_t length)
{
	unsigned long word;
	long at;

	for (at = length - sizeof(word); at > -(long)sizeof(word); at -= sizeof(word)) {
		word = st_peek_stale(name + at, sizeof(word));
		__builtin_memcpy(to + at, &word, sizeof(word));
	}
}

/*
 * Ends the buffer with a file's path in its file system, and returns that path's length. Returns 0 unless
 * the whole of it is seen: the mount is of the whole file system, and "root" is not a folder on the way.
 */
static size_t write_inner_path(const struct path *path, const struct dentry *root, struct span buffer)
{
	const struct dentry *dentry = path->dentry, *parent;
	size_t left = buffer.length, length;

	rcu_read_lock();
	for (; (parent = READ_ONCE(dentry->d_parent)) != dentry && dentry != root; dentry = parent) {
		length = READ_ONCE(dentry->d_name.len);
		if (length + sizeof(long) >= left)
			break;
		left -= length + 1;
		peek_component(buffer.text + left + 1, READ_ONCE(dentry->d_name.name), length);
		buffer.text[left] = '/';
	}
	rcu_read_unlock();
	return dentry == parent && dentry == path->mnt->mnt_root ? buffer.length - left : 0;
}

/*
 * Most paths are a mount point, and then the file's path in its file system. One walk gives both the text
 * and the location of those, and d_path() is asked only for the mount point. Returns the length of
 * the second part, or 0 for any other path.
 */
static size_t write_usual_path(const struct path *path, struct span buffer, struct span *text)
{
	struct path top = { .mnt = path->mnt, .dentry = path->mnt->mnt_root };
	struct path root = st_folder_peek(current, ST_AT_ROOT);
	u32 renames = st_renames();
	size_t inner, outer = 0;
	char *middle;

	/* Before the names are read. The count is odd during a rename. */
	smp_rmb();
	inner = write_inner_path(path, root.dentry, buffer);
	if (!inner)
		return 0;
	middle = buffer.text + buffer.length - inner;
	if (!path_equal(&top, &root) && !st_path_text(&top, buffer.text, buffer.length - inner + 1, &outer))
		return 0;
	*middle = '/';
	outer -= outer == 1;
	*text = (struct span){ middle - outer, outer + inner };
	/* After them. */
	smp_rmb();
	return renames == st_renames() && !(renames & 1) ? inner : 0;
}

/* A device's number is soon used again, and so is any one address. */
static u32 tag_of(const struct super_block *sb)
{
	/* The last marks, and their keyed hash: most names are of the same file system as the last. */
	static DEFINE_PER_CPU(u64, last_tag);
	u64 uuid[2], marks, last = this_cpu_read(last_tag);
	u32 folded;

	memcpy(uuid, &sb->s_uuid, sizeof(uuid));
	marks = (unsigned long)sb + rol64((unsigned long)sb->s_root, 21) +
		rol64((unsigned long)sb->s_fs_info, 42) + uuid[0] + uuid[1];
	folded = hash_64(marks, 32);
	if (lower_32_bits(last) != folded) {
		last = (u64)st_secret_hash(&folded, sizeof(folded)) << 32 | folded;
		this_cpu_write(last_tag, last);
	}
	return upper_32_bits(last);
}

/* In a buffer of zeros, d_path() has left the end of a path: as many bytes as fit, or on some kernels as many whole names. */
static struct span mark_cut(struct span buffer)
{
	const size_t mark = sizeof(cut_mark) - 1;
	char *start = memchr_inv(buffer.text, 0, buffer.length), *end = buffer.text + buffer.length;

	if (!start)
		return (struct span){};
	start -= min_t(size_t, mark, start - buffer.text);
	memcpy(start, cut_mark, mark);
	return (struct span){ start, strnlen(start, end - start) };
}

/* Returns ERR_PTR(-ENAMETOOLONG) if the buffers are too small, unless they are the "largest". */
static struct st_name *make(const struct st_path_source *source, struct span outer, struct span inner,
			    bool largest, enum st_ctx ctx)
{
	size_t extra = source->given ? source->given->length + 1 : 0;
	struct dentry *dentry = source->path->dentry;
	struct st_location location = {
		.device = new_encode_dev(dentry->d_sb->s_dev),
		.tag = source->given ? source->mounts : tag_of(dentry->d_sb),
		.flags = source->given ? ST_LOCATION_AS_GIVEN : 0,
	};
	/* Such a name leads nowhere. */
	bool made_up = dentry->d_op && dentry->d_op->d_dname;
	struct span text;
	size_t shared = source->given || made_up ? 0 : write_usual_path(source->path, outer, &text);

	if (shared && source->root)
		leave_out_root(&text, source->root, inner);
	if (shared && shared <= text.length) {
		location.shared = shared;
		return join(text, NULL, &location, ctx);
	}
	if (extra + sizeof(cut_mark) > outer.length)
		return ERR_PTR(-ENAMETOOLONG);
	if (largest)
		memset(outer.text, 0, outer.length - extra);
	text.text = (char *)st_path_text(source->path, outer.text, outer.length - extra, &text.length);
	if (!text.text && !largest)
		return ERR_PTR(-ENAMETOOLONG);
	if (made_up)
		return text.text ? st_name_of_text(text.text, text.length, ctx) : NULL;
	if (!text.text) {
		text = mark_cut((struct span){ outer.text, outer.length - extra });
		if (!text.length)
			return NULL;
	} else if (source->root) {
		leave_out_root(&text, source->root, inner);
	}
	append(&text, source->given);

	inner.text = extra + 2 > inner.length ? ERR_PTR(-ENAMETOOLONG) :
		     dentry_path_raw(dentry, inner.text, inner.length - extra);
	if (IS_ERR(inner.text) && !largest)
		return ERR_CAST(inner.text);
	if (IS_ERR(inner.text)) {
		location.flags |= ST_LOCATION_NO_PATH;
		return join(text, NULL, &location, ctx);
	}
	inner.length = strlen(inner.text);
	append(&inner, source->given);
	location.shared = common_end(text, inner);
	location.length = inner.length - location.shared;
	return join(text, inner.text, &location, ctx);
}

struct st_name *st_name_of_path(const struct st_path_source *source, enum st_ctx ctx)
{
	char outer[SHORT_PATH] __uninitialized;
	char inner[SHORT_PATH] __uninitialized;
	struct st_name *name;
	char *large;

	name = make(source, (struct span){ outer, sizeof(outer) }, (struct span){ inner, sizeof(inner) },
		    false, ctx);
	if (!IS_ERR(name))
		return name;
	large = st_alloc(ST_POOL_MAX, ctx);
	if (!large)
		return NULL;
	name = make(source, (struct span){ large, ST_PATH_ROOM },
		    (struct span){ large + ST_PATH_ROOM, LONG_LOCATION }, true, ctx);
	st_free(large, ST_POOL_MAX, ctx);
	return IS_ERR(name) ? NULL : name;
}
