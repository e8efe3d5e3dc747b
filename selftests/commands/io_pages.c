// SPDX-License-Identifier: GPL-2.0
/* Pages and writeback, against what workloads/io_pages.c did and what the kernel says it did. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "testlib.h"
#include "workloads/sleeps.h"

#define PAGE 4096L
#define VM "/proc/sys/vm/"
#define CGROUP "/sys/fs/cgroup/io_pages"

/* Of one run, which the first cases share. */
static json_object *report;
static int64_t machine_dirtied, machine_written, machine_freed;

static int64_t vm_counter(const char *key)
{
	t_write_file(VM "stat_refresh", "1");
	return t_keyed_number("/proc/vmstat", key);
}

static int64_t proc_io(const char *comm, const char *key)
{
	return t_keyed_number("proc_io", t_format("%s.%s", comm, key));
}

static json_object *row_of(const char *table, const char *comm, const char *leaf)
{
	json_object *rows = t_json_get(report, table);

	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		json_object *row = json_object_array_get_idx(rows, i);

		if (!strcmp(t_json_string(row, "comm"), comm) &&
		    (!leaf || !strcmp(basename(t_json_string(row, "name")), leaf)))
			return row;
	}
	t_die("%s has no row for %s and %s", table, comm, leaf ?: "any file");
}

/* A fast disk can answer before its caller sleeps. On PREEMPT_RT a few sleeps may be for locks. */
static bool waited_if_it_slept(json_object *row)
{
	int64_t sleeps = proc_io(t_json_string(row, "comm"), "sleeps");

	if (t_json_int(row, "wait_ns"))
		return sleeps > 0;
	return sleeps < (t_is_rt() ? ENOUGH_SLEEPS : 1);
}

#define EXPECT_PAGES(row, dirtied, still, written, discarded)		\
	do {								\
		EXPECT_EQ(dirtied, t_json_int(row, "pages_dirtied"));	\
		EXPECT_EQ(still, t_json_int(row, "pages_still_dirty"));	\
		EXPECT_EQ(written, t_json_int(row, "pages_written_back")); \
		EXPECT_EQ(discarded, t_json_int(row, "pages_discarded")); \
	} while (0)

static void make_cold_file(void)
{
	int fd = (int)t_must(creat("cold", 0600));

	t_must(write(fd, calloc(128, PAGE), 128 * PAGE));
	t_must(syncfs(fd));
	t_must(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
	close(fd);
}

/* Periodic writeback is off meanwhile, so that only the workload cleans its pages. */
static void run_workload(void)
{
	char *period = t_read_file(VM "dirty_writeback_centisecs", NULL);
	struct t_run run;

	t_must(chdir(t_scratch()));
	t_write_file(VM "dirty_writeback_centisecs", "0");
	make_cold_file();
	machine_dirtied = -vm_counter("nr_dirtied");
	machine_written = -vm_counter("nr_written");
	machine_freed = -vm_counter("pgfree");
	run = t_run("systrace", "io", "--json", "--usage", "--pages", "--log",
		    t_workload("io_pages"));
	machine_dirtied += vm_counter("nr_dirtied");
	machine_written += vm_counter("nr_written");
	machine_freed += vm_counter("pgfree");
	t_write_file(VM "dirty_writeback_centisecs", "%s", period);
	report = t_json_of(run);
	t_write_file("proc_io", "%s", run.err);
}

TEST(the_writer_dirtied_and_the_syncer_waited)
{
	json_object *writer = row_of("file_pages", "writer", "shared");
	json_object *syncer = row_of("files", "syncer", "shared");

	EXPECT_EQ(t_stat("blind_io_uring"), t_json_int(report, "lost"));
	EXPECT_PAGES(writer, 300, 0, 300, 0);
	EXPECT_EQ(300 * PAGE, t_json_int(writer, "device_write_bytes"));
	EXPECT_EQ(300, t_json_int(row_of("files", "writer", "shared"), "pages_dirtied"));
	EXPECT_EQ(0, t_json_int(syncer, "pages_dirtied"));
	EXPECT_EQ(1, t_json_int(syncer, "syncs"));
	EXPECT_TRUE(waited_if_it_slept(syncer));
}

TEST(each_request_has_its_own_pages)
{
	json_object *log = t_json_get(report, "log");
	json_object *sync = t_json_find(log, "call", "fsync");
	char *shared = t_format("%s/shared", get_current_dir_name());

	ASSERT_NE(NULL, sync);
	EXPECT_EQ(300, t_json_int(sync, "pages_cleaned"));
	EXPECT_LE(300, t_json_int(sync, "machine_written_back"));
	EXPECT_GE(machine_written, t_json_int(sync, "machine_written_back"));
	EXPECT_EQ(300, t_json_sum(log, "pages_dirtied", "name", shared));
	EXPECT_LE(300, t_json_sum(log, "pages_allocated", "name", shared));
}

TEST(a_page_is_dirtied_once_until_it_is_cleaned)
{
	json_object *row = row_of("file_pages", "rewriter", "rewritten");

	EXPECT_PAGES(row, 2, 1, 1, 0);
	EXPECT_EQ(5100, t_json_int(row, "write_bytes"));
	EXPECT_EQ(PAGE, t_json_int(row, "device_write_bytes"));
}

TEST(a_deleted_file_never_reaches_the_device)
{
	json_object *row = row_of("file_pages", "deleter", "deleted");

	EXPECT_PAGES(row, 70, 0, 0, 70);
	EXPECT_EQ(0, t_json_int(row, "device_write_bytes"));
	EXPECT_EQ(70 * PAGE, proc_io("deleter", "cancelled_write_bytes"));
}

TEST(a_mapping_dirties_pages_without_bytes)
{
	json_object *row = row_of("file_pages", "mapper", "mapped");

	EXPECT_PAGES(row, 9, 9, 0, 0);
	EXPECT_EQ(0, t_json_int(row, "write_bytes"));
}

TEST(direct_io_moves_bytes_without_pages)
{
	json_object *row = row_of("file_pages", "direct", "direct");

	EXPECT_PAGES(row, 0, 0, 0, 0);
	EXPECT_EQ(11 * PAGE, t_json_int(row, "device_write_bytes"));
	EXPECT_EQ(3 * PAGE, t_json_int(row, "device_read_bytes"));
}

/* A worker thread does the writing, outside any call that has a descriptor. */
TEST(io_uring_dirties_the_file_that_it_writes)
{
	json_object *row = row_of("file_pages", "uring", "uring");

	EXPECT_PAGES(row, 13, 13, 0, 0);
	if (t_stat("blind_io_uring"))
		SKIP(return, "the kernel's tracepoints do not name io_uring's requests");
	EXPECT_EQ(13 * PAGE, t_json_int(row, "write_bytes"));
}

TEST(only_the_cold_read_meets_the_disk)
{
	json_object *cold = row_of("files", "cold", "cold"), *warm = row_of("files", "warm", "cold");

	EXPECT_EQ(128 * PAGE, t_json_int(cold, "read_bytes"));
	EXPECT_EQ(128 * PAGE, t_json_int(warm, "read_bytes"));
	EXPECT_TRUE(waited_if_it_slept(cold));
	EXPECT_EQ(0, t_json_int(warm, "wait_ns"));
	EXPECT_EQ(128 * PAGE, t_json_int(row_of("file_pages", "cold", "cold"), "device_read_bytes"));
	EXPECT_EQ(0, t_json_int(row_of("file_pages", "warm", "cold"), "device_read_bytes"));
}

TEST(processes_agree_with_proc_io)
{
	static const char *const dirtiers[] = { "writer", "rewriter", "deleter", "mapper" };

	for (int i = 0; i < ARRAY_SIZE(dirtiers); i++) {
		EXPECT_EQ(proc_io(dirtiers[i], "write_bytes"),
			  PAGE * t_json_int(row_of("process_pages", dirtiers[i], NULL), "pages_dirtied"))
			TH_LOG("for %s", dirtiers[i]);
	}
	EXPECT_EQ(proc_io("cold", "read_bytes"),
		  t_json_int(row_of("process_pages", "cold", NULL), "device_read_bytes"));
}

TEST(totals_lie_within_vmstat)
{
	json_object *all = t_json_get(report, "process_pages");
	json_object *allocator = row_of("process_pages", "allocator", NULL);

	EXPECT_EQ(300 + 2 + 70 + 9 + 13, t_json_sum(all, "pages_dirtied", NULL, NULL));
	EXPECT_GE(machine_dirtied, t_json_sum(all, "pages_dirtied", NULL, NULL));
	EXPECT_GE(machine_written, t_json_sum(all, "pages_written_back", NULL, NULL));
	EXPECT_GE(machine_freed, t_json_sum(all, "pages_freed", NULL, NULL));
	/* The upper bounds catch a page that is counted twice. */
	EXPECT_LE(2000, t_json_int(allocator, "pages_allocated"));
	EXPECT_GT(3000, t_json_int(allocator, "pages_allocated"));
	EXPECT_LE(2000, t_json_int(allocator, "pages_freed"));
	EXPECT_GT(3000, t_json_int(allocator, "pages_freed"));
}

/* Each changes blocks that the journal is committing for another, which then writes copies of them. */
TEST(writers_that_sync_side_by_side_leave_nothing_unattributed)
{
	json_object *all = t_tool_json("io", "--pages", "sh", "-c", t_format(
		"cd %s; for i in 1 2 3 4; do dd if=/dev/zero of=$i bs=4k count=25 oflag=dsync status=none & done; wait",
		t_scratch()));

	EXPECT_EQ(4 * 25, t_json_sum(t_json_get(all, "file_pages"), "pages_written_back", "comm", "dd"));
	EXPECT_EQ(0, t_json_int(all, "lost")) TH_LOG("%s", json_object_to_json_string(t_json_get(all, "losses")));
}

/* The one read of a new sparse file, which fills the page cache. "before" is shell text. */
static json_object *big_read(const char *before, int mib)
{
	char *path = t_format("%s/sparse", t_scratch());
	json_object *log;

	t_must(ftruncate((int)t_must(creat(path, 0600)), (off_t)mib << 20));
	log = t_json_get(t_tool_json("io", "--log", "--kind=read", "--path", path, "sh", "-c",
				     t_format("%s && exec %s %s %d", before, t_workload("io_pages"),
					      path, mib)), "log");
	if (json_object_array_length(log) != 1)
		t_die("expected one read: %s", json_object_to_json_string(log));
	return json_object_array_get_idx(log, 0);
}

/* Reads 20 MiB in a cgroup of 8, which the caller removes. */
static json_object *read_past_a_limit(void)
{
	t_must(t_write_file("/sys/fs/cgroup/cgroup.subtree_control", "+memory"));
	t_must(mkdir(CGROUP, 0700));
	t_must(t_write_file(CGROUP "/memory.max", "8M"));
	return big_read("echo $$ >" CGROUP "/cgroup.procs", 20);
}

TEST(a_read_at_a_cgroups_limit_reclaims)
{
	json_object *read = read_past_a_limit();
	int64_t stolen;

	/* The cgroup's own counters are folded in every few seconds. */
	t_wait_until((stolen = t_keyed_number(CGROUP "/memory.stat", "pgsteal")) >=
		     t_json_int(read, "pages_reclaimed"));
	t_wait_until(rmdir(CGROUP) == 0);

	EXPECT_LE(20 * 256, t_json_int(read, "pages_allocated"));
	EXPECT_LE(12 * 256, t_json_int(read, "pages_reclaimed"));
	EXPECT_LE(12 * 256, t_json_int(read, "pages_freed"));
	EXPECT_LE(stolen * 9 / 10, t_json_int(read, "pages_reclaimed"));
	EXPECT_EQ(0, t_json_int(read, "woke_kswapd"));
	EXPECT_EQ(0, t_json_int(read, "machine_kswapd_freed"));
}

FIXTURE(watermark) {
	char *min_free;
};

FIXTURE_SETUP(watermark) {
	self->min_free = t_read_file(VM "min_free_kbytes", NULL);
}

FIXTURE_TEARDOWN(watermark) {
	t_write_file(VM "min_free_kbytes", "%s", self->min_free);
}

/*
 * Shell text that raises kswapd's watermark, 5/4 of the minimum, to so many MiB under what is free. Zones
 * share the minimum by their size, and kswapd is woken when all are low: so the emptiest large one decides.
 */
static char *leave_free(int mib)
{
	return t_format("awk '$1 == \"pages\" { spare = $3 - %d } $1 == \"managed\" { all += $2 } "
			"$1 == \"managed\" && $2 > 16384 && spare / $2 > most { most = spare / $2 } "
			"END { print int(most * all * 4 * 4 / 5) }' /proc/zoneinfo >" VM "min_free_kbytes", mib * 256);
}

/* Filling an emulated machine is slow, so the watermark is raised. */
TEST_F(watermark, a_read_under_pressure_wakes_kswapd)
{
	/* Free, but of no use to the kernel's own allocations. */
	int reserved = (int)(vm_counter("nr_free_cma") / 256);
	json_object *read = NULL;
	int64_t slabs = 0, stolen = 0;

	if (!getenv("SYSTRACE_GUEST"))
		SKIP(return, "it would empty this machine's page cache");
	/* With too small a margin something before the read wakes kswapd, which then runs on. */
	for (int margin = 8; margin <= 128 && !(read && t_json_int(read, "woke_kswapd")); margin *= 2) {
		t_write_file(VM "min_free_kbytes", "%s", self->min_free);
		/* Once it has run out of pages, kswapd is not woken until somebody else has reclaimed some. */
		read_past_a_limit();
		t_wait_until(rmdir(CGROUP) == 0);
		/* kswapd frees slabs too, which the kernel does not count as stolen. */
		slabs = vm_counter("nr_slab_reclaimable") + vm_counter("nr_slab_unreclaimable");
		stolen = vm_counter("pgsteal_kswapd");
		read = big_read(leave_free(reserved + margin), reserved + margin + 56);
		stolen = vm_counter("pgsteal_kswapd") - stolen;
	}

	EXPECT_LT(0, t_json_int(read, "woke_kswapd"));
	EXPECT_LT(0, t_json_int(read, "machine_kswapd_freed"));
	EXPECT_GE(stolen + slabs, t_json_int(read, "machine_kswapd_freed"));
	/* What kswapd freed is not this task's doing. */
	EXPECT_GT(t_json_int(read, "machine_kswapd_freed"), t_json_int(read, "pages_freed"));
}

int main(int argc, char **argv)
{
	t_module_for_program("watch=none");
	if (sysconf(_SC_PAGESIZE) != PAGE)
		ksft_exit_skip("the workload counts in pages of 4 KiB\n");
	run_workload();
	return test_harness_run(argc, argv);
}
