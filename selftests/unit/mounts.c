// SPDX-License-Identifier: GPL-2.0
/* From a file's place in its file system to its path under the tool's mounts. */
#include <fcntl.h>
#include <sys/stat.h>

#include "util/mounts.h"

#include "kselftest_harness.h"
#include "testlib.h"

enum { ROOT_DISK = 1, DATA_DISK, HIDDEN_DISK, NFS, UNMOUNTED };

static void add(struct st_mounts *mounts, uint32_t id, uint32_t parent, uint32_t device, const char *root,
		const char *point)
{
	struct st_rec_mount *record = calloc(1, sizeof(*record) + 2UL * PATH_MAX);

	*record = (struct st_rec_mount){ { .flags = device == NFS ? ST_MOUNT_ROOT_HIDDEN : 0 }, id, parent, device };
	t_must(st_mounts_add(mounts, record, stpcpy(stpcpy(record->paths, root) + 1, point) + 1 - (char *)record));
	free(record);
}

static char *locate(struct st_mounts *mounts, const char *name, struct st_location location, const char *inner)
{
	static struct st_place place;
	char tail[sizeof(location) + PATH_MAX];

	location.length = strlen(inner);
	strcpy(mempcpy(tail, &location, sizeof(location)), inner);
	if (st_mounts_locate(mounts, name, strlen(name), tail, sizeof(location) + location.length, &place) != 1)
		t_die("%s has no location", name);
	return place.host;
}

#define ON(device_, ...) ((struct st_location){ .device = (device_), __VA_ARGS__ })

TEST(a_place_is_found_only_where_it_can_be_seen)
{
	struct st_mounts mounts = {};

	add(&mounts, 20, 1, ROOT_DISK, "/", "/");
	add(&mounts, 21, 20, HIDDEN_DISK, "/", "/srv/old");
	add(&mounts, 22, 20, DATA_DISK, "/@data", "/srv");
	add(&mounts, 23, 20, DATA_DISK, "/@data/logs", "/var/log");
	add(&mounts, 24, 20, NFS, "/", "/net");

	EXPECT_STREQ("/", locate(&mounts, "/", ON(ROOT_DISK), "/"));
	EXPECT_STREQ("/jail/a", locate(&mounts, "/a", ON(ROOT_DISK, .shared = 2), "/jail"));
	EXPECT_STREQ("/srv/logs/a", locate(&mounts, "/logs/a", ON(DATA_DISK), "/@data/logs/a"));
	EXPECT_STREQ("/var/log/a", locate(&mounts, "/var/log/a", ON(DATA_DISK), "/@data/logs/a"));
	EXPECT_STREQ("/srv", locate(&mounts, "/volume", ON(DATA_DISK), "/@data"));
	EXPECT_STREQ("/srv2", locate(&mounts, "/a", ON(ROOT_DISK), "/srv2"));
	EXPECT_STREQ("/net/a", locate(&mounts, "/net/a", ON(NFS), "/export/a"));
	EXPECT_STREQ("/srv/a", locate(&mounts, "/srv/a", ON(ROOT_DISK, .flags = ST_LOCATION_AS_GIVEN), "/srv/a"));

	EXPECT_STREQ("", locate(&mounts, "/srv/a", ON(ROOT_DISK), "/srv/a"));
	EXPECT_STREQ("", locate(&mounts, "/srv/old/a", ON(HIDDEN_DISK), "/a"));
	EXPECT_STREQ("", locate(&mounts, "/a", ON(DATA_DISK), "/@data2/a"));
	EXPECT_STREQ("", locate(&mounts, "/a", ON(NFS), "/export/a"));
	EXPECT_STREQ("", locate(&mounts, "/a", ON(UNMOUNTED), "/a"));
	EXPECT_STREQ("", locate(&mounts, "/a", ON(ROOT_DISK, .tag = 7, .flags = ST_LOCATION_AS_GIVEN), "/a"));
	st_mounts_free(&mounts);
}

TEST(the_mounts_of_this_machine_show_proc)
{
	struct st_mount_records records = {};
	struct st_mounts mounts = {};
	struct st_record header;
	struct stat proc;

	t_must(st_mounts_describe(&records, 0));
	for (size_t at = 0; at < records.count; at += header.size) {
		memcpy(&header, records.items + at, sizeof(header));
		ASSERT_EQ(0, st_mounts_add(&mounts, records.items + at, header.size));
	}
	t_must(stat("/proc", &proc));
	EXPECT_STREQ("/proc/uptime", locate(&mounts, "/elsewhere", ON(proc.st_dev), "/uptime"));
	EXPECT_EQ(-EBADMSG, st_mounts_add(&mounts, records.items, sizeof(struct st_rec_mount) + 1));
	st_mounts_free(&mounts);
	st_array_free(&records);
}

TEST_HARNESS_MAIN
