// SPDX-License-Identifier: GPL-2.0
#include "util/mounts.h"

#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

struct mount {
	uint32_t id, parent, device;
	bool root_hidden;
	const char *root, *point;	/* without a slash at the end, so "/" is empty */
	struct mount *same_device;
};

/* mountinfo has a backslash and three octal digits for each blank or backslash. */
static size_t unescape(char *text)
{
	char *to = text;

	for (const char *at = text; *at; to++) {
		if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
			*to = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
			at += 4;
		} else {
			*to = *at++;
		}
	}
	*to = '\0';
	return to - text + 1;
}

static int describe_line(struct st_mount_records *records, char *line, uint64_t time)
{
	struct st_rec_mount record = { .h = { .type = ST_REC_MOUNT, .time = time } };
	const char *type = strstr(line, " - ");
	size_t root_size, point_size, size;
	char *root, *point, *to;
	unsigned int major;

	record.h.flags = type && !strncmp(type, " - nfs", 6) ? ST_MOUNT_ROOT_HIDDEN : 0;
	record.id = strtoul(line, &line, 10);
	record.parent = strtoul(line, &line, 10);
	major = strtoul(line, &line, 10);
	record.device = makedev(major, strtoul(line + (*line == ':'), &line, 10));
	strsep(&line, " ");
	root = strsep(&line, " ");
	point = strsep(&line, " ");
	if (!point)
		return 0;
	root_size = unescape(root);
	point_size = unescape(point);
	if (root_size > PATH_MAX || point_size > PATH_MAX)
		return 0;
	size = (sizeof(record) + root_size + point_size + 7) & ~7UL;
	record.h.size = size;
	to = st_array_extend(records, size);
	if (!to)
		return -ENOMEM;
	memcpy(mempcpy(mempcpy(to, &record, sizeof(record)), root, root_size), point, point_size);
	return 0;
}

static int describe(struct st_mount_records *records, const char *mountinfo, uint64_t time)
{
	FILE *file = fopen(mountinfo, "re");
	char *line = NULL;
	size_t room = 0;
	int err = 0;

	if (!file)
		return 0;
	while (!err && getline(&line, &room, file) > 0)
		err = describe_line(records, line, time);
	free(line);
	fclose(file);
	return err;
}

int st_mounts_describe(struct st_mount_records *records, uint64_t time)
{
	return describe(records, ST_OWN_MOUNTINFO, time);
}

static const char *keep_folder(struct st_mounts *mounts, const char *path)
{
	return st_arena_copy(&mounts->all.arena, path, strcmp(path, "/") ? strlen(path) : 0);
}

int st_mounts_add(struct st_mounts *mounts, const void *record, size_t size)
{
	const char *root = (const char *)record + sizeof(struct st_rec_mount), *point;
	const char *end = (const char *)record + size;
	struct st_rec_mount from;
	struct mount *mount;

	point = size > sizeof(from) ? memchr(root, 0, end - root) : NULL;
	if (!point)
		return -EBADMSG;
	point++;
	if (!memchr(point, 0, end - point) || point - root > PATH_MAX || strlen(point) >= PATH_MAX)
		return -EBADMSG;
	memcpy(&from, record, sizeof(from));
	root = keep_folder(mounts, root);
	point = keep_folder(mounts, point);
	mount = root && point ? st_dict_value(&mounts->all, &from.id, sizeof(from.id), sizeof(*mount)) : NULL;
	if (!mount)
		return -ENOMEM;
	*mount = (struct mount){
		from.id, from.parent, from.device, from.h.flags & ST_MOUNT_ROOT_HIDDEN, root, point,
	};
	st_dict_free(&mounts->by_point);
	st_map_free(&mounts->by_device);
	return 0;
}

int st_mounts_read(struct st_mounts *mounts, const char *mountinfo)
{
	struct st_mount_records records = {};
	int err = describe(&records, mountinfo, 0);

	for (size_t at = 0, size; !err && at < records.count; at += size) {
		size = ((const struct st_record *)(records.items + at))->size;
		err = st_mounts_add(mounts, records.items + at, size);
	}
	st_array_free(&records);
	return err;
}

void st_mounts_free(struct st_mounts *mounts)
{
	st_dict_free(&mounts->all);
	st_dict_free(&mounts->by_point);
	st_map_free(&mounts->by_device);
}

struct point_key {
	uint32_t parent;
	char point[PATH_MAX];
};

#define KEY_SIZE(length) (offsetof(struct point_key, point) + (length))

/* A mount whose parent is outside the tool's root counts as having the parent 0. */
static int index_mounts(struct st_mounts *mounts)
{
	st_dict_for_each(entry, &mounts->all) {
		struct mount *mount = entry->value;
		bool inside = mount->parent != mount->id &&
			      st_dict_get(&mounts->all, &mount->parent, sizeof(mount->parent));
		void **first = st_map_slot(&mounts->by_device, mount->device);
		size_t length = strlen(mount->point);
		struct st_dict_entry *place;
		struct point_key key;

		key.parent = inside ? mount->parent + 1 : 0;
		memcpy(key.point, mount->point, length);
		place = st_dict_add(&mounts->by_point, &key, KEY_SIZE(length));
		if (!first || !place)
			return -ENOMEM;
		place->value = mount;
		mount->same_device = *first;
		*first = mount;
	}
	return 0;
}

/* The mount that a lookup of this path ends in, as later ones may hide earlier ones. */
static const struct mount *mount_of(const struct st_mounts *mounts, const char *path)
{
	size_t length = strnlen(path, PATH_MAX - 1), steps = mounts->all.count;
	const struct mount *mount = NULL, *next;
	struct point_key key;

	key.parent = 0;
	memcpy(key.point, path, length);
	for (size_t at = 0; at <= length; at++) {
		if (path[at] && path[at] != '/')
			continue;
		for (; steps && (next = st_dict_get(&mounts->by_point, &key, KEY_SIZE(at))); steps--) {
			mount = next;
			key.parent = mount->id + 1;
		}
	}
	return mount;
}

/* The rest of @path, from its slash on; NULL if it is not in that folder. */
static const char *below(const char *folder, const char *path)
{
	size_t length = strlen(folder);

	if (!strcmp(path, "/"))
		path++;
	return !strncmp(folder, path, length) && (!path[length] || path[length] == '/') ? path + length : NULL;
}

static void join(char *to, const char *folder, const char *rest)
{
	stpcpy(stpcpy(to, folder), *folder || *rest ? rest : "/");
}

/* Whether the name that the program used leads to the same place for the tool. */
static bool holds_here(const struct st_mounts *mounts, struct st_place *place)
{
	const struct mount *mount = mount_of(mounts, place->host);
	const char *rest = mount ? below(mount->point, place->host) : NULL, *inner;
	size_t length = strlen(place->inner);

	if (!rest || mount->device != place->location.device)
		return false;
	if (mount->root_hidden)
		inner = strlen(rest) <= length ? place->inner + length - strlen(rest) : NULL;
	else
		inner = below(mount->root, place->inner);
	return inner && !strcmp(inner, rest);
}

/* A path argument may lead on into another mount, which only the same namespace can tell. */
static void follow_given(const struct st_mounts *mounts, struct st_place *place)
{
	const struct mount *mount = st_map_get(&mounts->by_device, place->location.device);
	const char *rest = NULL, *inner;

	for (; mount && !place->location.tag && !rest; mount = mount->same_device) {
		inner = below(mount->root, place->inner);
		rest = below(mount->point, place->host);
		if (!rest || (!mount->root_hidden && (!inner || strcmp(inner, rest))))
			rest = NULL;
	}
	if (!rest)
		place->host[0] = '\0';
}

/* Of the mounts that show the place, the oldest. */
static void find_elsewhere(const struct st_mounts *mounts, struct st_place *place)
{
	const struct mount *mount = st_map_get(&mounts->by_device, place->location.device), *best = NULL;
	const char *best_rest = NULL;

	for (; mount; mount = mount->same_device) {
		const char *rest = mount->root_hidden ? NULL : below(mount->root, place->inner);

		if (!rest)
			continue;
		join(place->host, mount->point, rest);
		if (mount_of(mounts, place->host) == mount) {
			best = mount;
			best_rest = rest;
		}
	}
	if (best)
		join(place->host, best->point, best_rest);
	else
		place->host[0] = '\0';
}

int st_mounts_locate(struct st_mounts *mounts, const char *name, size_t length, const void *tail,
		     size_t size, struct st_place *place)
{
	struct st_location *location = &place->location;

	if (size < sizeof(*location))
		return 0;
	memcpy(location, tail, sizeof(*location));
	if (location->length > size - sizeof(*location) || location->shared > length ||
	    location->length + location->shared >= sizeof(place->inner) || length >= sizeof(place->inner))
		return 0;
	if (!mounts->by_point.count && index_mounts(mounts))
		return -ENOMEM;
	*(char *)mempcpy(mempcpy(place->inner, (const char *)tail + sizeof(*location), location->length),
			 name + length - location->shared, location->shared) = '\0';
	*(char *)mempcpy(place->host, name, length) = '\0';

	if (location->flags & ST_LOCATION_NO_PATH)
		place->host[0] = '\0';
	else if (location->flags & ST_LOCATION_AS_GIVEN)
		follow_given(mounts, place);
	else if (!holds_here(mounts, place))
		find_elsewhere(mounts, place);
	return 1;
}

bool st_mounts_place(struct st_mounts *mounts, const char *path, struct st_place *place)
{
	const struct mount *mount;
	const char *rest;

	if (strlen(path) >= PATH_MAX || (!mounts->by_point.count && index_mounts(mounts)))
		return false;
	mount = mount_of(mounts, path);
	rest = mount && !mount->root_hidden ? below(mount->point, path) : NULL;
	if (!rest)
		return false;
	join(place->inner, mount->root, rest);
	place->location = (struct st_location){ .device = mount->device, .length = strlen(place->inner) };
	return true;
}
