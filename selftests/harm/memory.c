// SPDX-License-Identifier: GPL-2.0
/* Memory follows use: that of the rings, of the tool, and of the notes on dirty pages. */
#include <fcntl.h>
#include <sys/resource.h>

#include "kselftest_harness.h"
#include "device.h"
#include "flood.h"
#include "setups.h"

#define MIB (1L << 20)
#define LARGE_RING (64 * MIB)
#define WRITEBACK_PERIOD "/proc/sys/vm/dirty_writeback_centisecs"

static int64_t free_bytes(void)
{
	t_write_file("/proc/sys/vm/stat_refresh", "1");
	return t_keyed_number("/proc/vmstat", "nr_free_pages") * getpagesize();
}

/* The rings begin with 4 MiB in all, or 256 KiB each. One grows fourfold when a quarter is written. */
TEST(a_ring_grows_as_it_is_written)
{
	struct flood *flood = t_flood_start();
	int64_t was_free = free_bytes(), start = t_stat("memory_bytes"), written;
	pid_t pid = flood->pid;
	int watch = t_watch((struct st_config){
		.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&pid, .pid_count = 1,
		.collect = T_CALLS, .events = ST_EVENTS_CALLS, .ring_size = LARGE_RING,
	});
	struct st_ring_page *ring = t_ring_map(watch, 0, LARGE_RING);
	int64_t idle = t_stat("memory_bytes"), cpus = sysconf(_SC_NPROCESSORS_CONF);

	EXPECT_GT(5 * MIB + cpus * MIB / 4, idle - start);
	EXPECT_GT(cpus * LARGE_RING / 2, was_free - free_bytes());

	while (ring->head < 5 * MIB / 2) {
		t_flood_order(flood, T_FLOOD_CALLS);
		t_flood_await(flood);
	}
	written = (int64_t)ring->head;
	EXPECT_LT(idle, t_stat("memory_bytes"));
	EXPECT_GE(16 * written, t_stat("memory_bytes") - idle);
	EXPECT_EQ(0, t_lost(t_watch_end(watch)));
	t_must(munmap(ring, getpagesize() + 2 * LARGE_RING));
	t_wait_until(t_stat("memory_bytes") <= start);
}

TEST(the_tool_touches_only_what_was_written)
{
	struct rusage usage;

	t_must(chdir(t_scratch()));
	ASSERT_EQ(0, t_run("systrace", "why", "--ring-size=64M", "true").status);
	ASSERT_EQ(0, t_run("systrace", "record", "--ring-size=64M", "true").status);
	t_must(getrusage(RUSAGE_CHILDREN, &usage));
	EXPECT_GT(LARGE_RING / 2, usage.ru_maxrss << 10);
}

/* Periodic writeback is off, so that pages stay dirty. */
FIXTURE(dirty) { char period[32]; };

FIXTURE_SETUP(dirty)
{
	snprintf(self->period, sizeof(self->period), "%s", t_read_file(WRITEBACK_PERIOD, NULL));
	t_must(t_write_file(WRITEBACK_PERIOD, "0"));
	t_must(chdir(t_scratch()));
}

FIXTURE_TEARDOWN_PARENT(dirty)
{
	t_write_file(WRITEBACK_PERIOD, "%s", self->period);
}

static void append(int fd, long mebibytes)
{
	static const char block[MIB];

	while (mebibytes--)
		t_must(write(fd, block, sizeof(block)));
}

/* Fails if writeback took some, as it may once more after its timer has been turned off. */
static bool stay_dirty(long pages, int64_t *grown)
{
	int fd = t_must(creat("file", 0600));

	append(fd, 1);
	*grown = -t_stat("memory_bytes");
	append(fd, pages * getpagesize() / MIB);
	*grown += t_stat("memory_bytes");
	close(fd);
	return t_keyed_number("/proc/vmstat", "nr_dirty") >= pages;
}

/* A note for each page would take at least its key and a link: 24 bytes. */
TEST_F(dirty, pages_in_a_row_share_a_note)
{
	const long pages = 32 * MIB / getpagesize();
	int watch = t_watch_pid(getpid(), ST_COLLECT_PAGES);
	int64_t grown;

	t_wait_until(stay_dirty(pages, &grown) || t_must(unlink("file")));
	TH_LOG("%ld bytes for %ld pages", grown, pages);
	EXPECT_GT(8 * pages, grown);
	EXPECT_EQ(0, t_lost(t_watch_end(watch)));
	t_must(unlink("file"));
}

TEST_F(dirty, a_large_write_is_exact)
{
	const long pages = 64 * MIB / getpagesize();
	json_object *report = t_tool_json("io", "--pages", "dd", "if=/dev/zero", "of=file", "bs=1M",
					  "count=64", "conv=fsync", "status=none");
	json_object *rows = t_json_get(report, "file_pages");
	char *path = realpath("file", NULL);

	EXPECT_EQ(0, t_json_int(report, "lost"))
		TH_LOG("%s", json_object_to_json_string(t_json_get(report, "losses")));
	EXPECT_EQ(pages, t_json_sum(rows, "pages_dirtied", "name", path));
	EXPECT_EQ(pages, t_json_sum(rows, "pages_written_back", "name", path));
	EXPECT_EQ(64 * MIB, t_json_sum(rows, "device_write_bytes", "name", path));
	t_must(unlink(path));
}

T_MAIN("watch=none")
