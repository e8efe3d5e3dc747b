// SPDX-License-Identifier: GPL-2.0
/* Who may use the module, and what it never shows. */
#include <fcntl.h>
#include <glob.h>
#include <linux/capability.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

#define NOBODY 65534
#define RING_SIZE (1U << 20)

/* The device and every table. */
static glob_t entrances(void)
{
	glob_t paths;

	if (glob(T_TABLES "*", 0, NULL, &paths) || glob(T_DEVICE, GLOB_APPEND, NULL, &paths))
		t_die("the device or the tables are missing");
	return paths;
}

static size_t count_refused(glob_t paths, int error)
{
	size_t refused = 0;

	for (size_t i = 0; i < paths.gl_pathc; i++)
		refused += open(paths.gl_pathv[i], O_RDONLY) < 0 && errno == error;
	return refused;
}

TEST(files_are_for_root_only)
{
	glob_t paths = entrances();
	struct stat status;

	EXPECT_EQ(0, count_refused(paths, EPERM));
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		ASSERT_EQ(0, stat(paths.gl_pathv[i], &status));
		EXPECT_EQ(0, status.st_mode & 077);
	}
	t_must(setuid(NOBODY));
	EXPECT_EQ(paths.gl_pathc, count_refused(paths, EACCES));
	EXPECT_EQ(-EACCES, t_write_file(T_PARAMETERS "watch", "none"));
}

TEST(root_without_cap_sys_admin)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
	glob_t paths = entrances();

	t_must(syscall(SYS_capget, &header, sets));
	sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	t_must(syscall(SYS_capset, &header, sets));
	EXPECT_EQ(paths.gl_pathc, count_refused(paths, EPERM));
}

/* This root owns the files, and has every capability, but only in its own namespace. */
TEST(root_of_a_user_namespace)
{
	glob_t paths = entrances();

	t_must(unshare(CLONE_NEWUSER));
	t_must(t_write_file("/proc/self/uid_map", "0 0 1"));
	EXPECT_EQ(paths.gl_pathc, count_refused(paths, EPERM));
}

TEST(the_check_for_kernel_addresses_finds_them)
{
	EXPECT_TRUE(t_has_kernel_address("mutex:ffff888003a1c040 x"));
	EXPECT_TRUE(t_has_kernel_address("1 18446744071578845184 1"));
	EXPECT_FALSE(t_has_kernel_address("futex:0x7ffff7a1c040 1844674407"));
}

/* The rest of such a record is copied from the traced program. */
static size_t kernel_part(const struct st_record *record)
{
	switch (record->type) {
	case ST_REC_CALL:
	case ST_REC_ASYNC:
	case ST_REC_DATA:
		return sizeof(*record);
	case ST_REC_STACK:
		return offsetof(struct st_rec_stack, regs);
	default:
		return record->size;
	}
}

/* A keyed hash can look like anything. A whole address would not fit there. */
static uint64_t without_tag(const struct st_record *record, size_t offset)
{
	const struct st_rec_name *name = (const void *)record;
	uint8_t bytes[sizeof(uint64_t)];
	uint64_t word;

	memcpy(bytes, (const char *)record + offset, sizeof(bytes));
	for (size_t i = 0; record->type == ST_REC_NAME && i < sizeof(bytes); i++)
		if (offset + i - (sizeof(*name) + name->length + offsetof(struct st_location, tag)) < sizeof(uint32_t))
			bytes[i] = 0;
	memcpy(&word, bytes, sizeof(word));
	return word;
}

static void check_ring(const struct st_ring_page *ring, unsigned int *types)
{
	const char *data = (const char *)ring + getpagesize();
	const struct st_record *record;

	for (size_t at = 0; at < ring->head; at += record->size) {
		record = (const void *)(data + at);
		*types |= 1U << record->type;
		for (size_t i = 8; i < kernel_part(record); i += 8)
			if (t_is_kernel_address(without_tag(record, i)))
				t_die("byte %zu of a record of type %d", i, record->type);
	}
}

/* Kernel threads, kernel stacks and every kind of event. t_snapshot() checks each snapshot. */
TEST(no_kernel_address_is_shown)
{
	int watch = t_watch((struct st_config){
		.scope = ST_SCOPE_ALL,
		.collect = ST_COLLECT_PAGES | ST_COLLECT_STACKS,
		.events = ST_EVENTS_PROCESS | ST_EVENTS_STATE | ST_EVENTS_CALLS | ST_EVENTS_SIGNALS |
			  ST_EVENTS_MAPS,
		.ring_size = RING_SIZE,
		.stack_size = 64,
	});
	unsigned int types = 0;
	struct st_info info;
	glob_t tables;

	syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0);
	ASSERT_EQ(0, t_run(t_workload("storm"), t_scratch(), "1").status);
	t_must(ioctl(watch, ST_IOC_STOP));
	t_must(ioctl(watch, ST_IOC_INFO, &info));
	for (unsigned int cpu = 0; cpu < info.rings; cpu++)
		check_ring(t_ring_map(watch, cpu, RING_SIZE), &types);
	EXPECT_TRUE(types & 1U << ST_REC_STATE);
	EXPECT_TRUE(types & 1U << ST_REC_STACK);
	EXPECT_LT(0, t_count(t_snapshot(watch, ST_SNAPSHOT_WATCH), ST_REC_FILE));
	EXPECT_LT(0, t_count(t_snapshot(watch, ST_SNAPSHOT_MACHINE), ST_REC_FILE));

	ASSERT_EQ(0, glob(T_TABLES "*", 0, NULL, &tables));
	for (size_t i = 0; i < tables.gl_pathc; i++) {
		EXPECT_FALSE(t_has_kernel_address(t_read_file(tables.gl_pathv[i], NULL)))
			TH_LOG("in %s", tables.gl_pathv[i]);
	}
}

T_MAIN("")
