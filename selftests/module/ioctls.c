// SPDX-License-Identifier: GPL-2.0
/*
 * Bad requests to /dev/systrace: chosen ones, and seeded random ones.
 * IOCTLS_SEED and IOCTLS_ROUNDS choose another or a longer run.
 */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

#define UNMAPPED 8
#define STREAMING .events = ST_EVENTS_CALLS, .ring_size = ST_RING_MIN
#define RULES(...) STREAMING, .rules = (uintptr_t)&(struct st_rule){ __VA_ARGS__ }, .rule_count = 1
#define LEADS(...) STREAMING, .leads = (uintptr_t)&(struct st_lead){ __VA_ARGS__ }, .lead_count = 1
#define RANDOM_LEADS 64

static int error_of(long result)
{
	return result < 0 ? errno : 0;
}

TEST(bad_configurations_are_refused)
{
	const struct st_config bad[] = {
		{ .scope = 99 },
		{ .collect = 1U << 31 },
		{ .flags = 1U << 31 },
		{ .events = 1U << 31, .ring_size = ST_RING_MIN },
		{ .scope = ST_SCOPE_PIDS },
		{ .scope = ST_SCOPE_PIDS, .pids = UNMAPPED, .pid_count = 1 },
		{ .scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&(pid_t){ -1 }, .pid_count = 1 },
		{ .scope = ST_SCOPE_PIDS, .pids = (uintptr_t)bad, .pid_count = ST_PIDS_MAX + 1 },
		{ .scope = ST_SCOPE_CGROUP, .cgroup_fd = -1 },
		{ .scope = ST_SCOPE_CGROUP, .cgroup_fd = STDOUT_FILENO },
		{ .collect = ST_COLLECT_PAGES, .flags = ST_WATCH_RECENT },
		{ .collect = ST_COLLECT_PAGES, .flags = ST_WATCH_AGES },
		{ .flags = ST_WATCH_RECENT | ST_WATCH_AGES },
		{ STREAMING, .stall_ns = 1 },
		{ .events = ST_EVENTS_CALLS },
		{ .events = ST_EVENTS_CALLS, .ring_size = ST_RING_MIN + 4096 },
		{ .events = ST_EVENTS_CALLS, .ring_size = ST_RING_MAX * 2 },
		{ STREAMING, .stack_size = ST_RING_MIN / 2 },
		{ STREAMING, .muted = (uintptr_t)bad, .muted_count = ST_MUTED_MAX + 1 },
		{ STREAMING, .paths = UNMAPPED, .paths_size = 3 },
		{ STREAMING, .rules = UNMAPPED, .rule_count = UINT32_MAX },
		{ RULES(.nr = ST_RULE_NR_MAX) },
		{ RULES(.args = 7) },
		{ RULES(.captures = { { .kind = ST_CAPTURE_KINDS } }) },
		{ RULES(.captures = { { .kind = ST_CAPTURE_STRING, .arg = 7, .max = 1 } }) },
		{ RULES(.captures = { { .kind = ST_CAPTURE_FIXED, .max = ST_CAPTURE_MAX + 1 } }) },
		{ RULES(.captures = { { .kind = ST_CAPTURE_PIECES, .max = 64 } }) },
		{ LEADS(.kind = ST_LEAD_KINDS) },
		{ LEADS(.kind = ST_LEAD_CHOICE, .count = 1) },
		{ LEADS(.kind = ST_LEAD_CHOICE, .first = 1, .count = 1) },
		{ LEADS(.kind = ST_LEAD_BYTES) },
		{ LEADS(.kind = ST_LEAD_STRING, .pointer = { ST_FROM_ARG, 8, ST_ARG_RET + 1 }) },
		{ LEADS(.kind = ST_LEAD_STRING, .pointer = { ST_FROM_ELEMENT, 9 }) },
		{ LEADS(.kind = ST_LEAD_CHAIN, .scale = 1, .unit = ST_LEAD_UNIT + 1) },
		{ LEADS(.kind = ST_LEAD_CHAIN, .scale = 1, .unit = 4, .pitch = { ST_FROM_ELEMENT, 4, 1 }) },
	};
	int64_t watches = t_stat("watches");

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_GT(0, t_watch_try(bad[i]))
			TH_LOG("configuration %zu was accepted", i);
	}
	EXPECT_EQ(watches, t_stat("watches"));
}

TEST(requests_out_of_order_are_refused)
{
	struct st_config config = { .size = sizeof(config) };
	int device = t_must(open(T_DEVICE, O_RDWR));

	EXPECT_EQ(ENOTTY, error_of(ioctl(device, _IO(ST_IOC_TYPE, 0x7f))));
	EXPECT_EQ(EFAULT, error_of(ioctl(device, ST_IOC_INFO, UNMAPPED)));
	EXPECT_EQ(EFAULT, error_of(ioctl(device, ST_IOC_START, UNMAPPED)));
	EXPECT_NE(0, error_of(ioctl(device, ST_IOC_START, &(struct st_config){ .size = 4 })));
	EXPECT_NE(0, error_of(ioctl(device, ST_IOC_SNAPSHOT, ST_SNAPSHOT_WATCH)));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 4096, PROT_READ, MAP_SHARED, device, 0));

	ASSERT_EQ(0, ioctl(device, ST_IOC_START, &config));
	EXPECT_NE(0, error_of(ioctl(device, ST_IOC_START, &config)));
	EXPECT_EQ(EINVAL, error_of(ioctl(device, ST_IOC_SNAPSHOT, 99)));
	EXPECT_EQ(EINVAL, error_of(ioctl(device, ST_IOC_FORGET, &(uint64_t){ 0 })));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 4096, PROT_READ, MAP_SHARED, device, 0));
}

/* Mostly below "limit", so that requests get past the first check; sometimes anything. */
static uint32_t mostly_below(uint32_t limit)
{
	return random() % 60 ? random() % limit : (uint32_t)mrand48() >> random() % 32;
}

static void randomize_rule(struct st_rule *rule)
{
	static const uint16_t calls[] = { SYS_read, SYS_write, SYS_openat, SYS_ioctl, SYS_mmap };

	*rule = (struct st_rule){
		.nr = calls[random() % ARRAY_SIZE(calls)],
		.args = mostly_below(7),
		.fd_args = mostly_below(4),
	};
	for (long i = random() % 3; i >= 0; i--)
		rule->captures[i] = (struct st_capture){
			.kind = mostly_below(ST_CAPTURE_KINDS),
			.flags = mostly_below(4) * 2,
			.arg = mostly_below(6),
			.len_arg = mostly_below(6),
			.unit = mostly_below(64),
			.max = mostly_below(ST_CAPTURE_MAX),
		};
}

static struct st_operand random_operand(void)
{
	return (struct st_operand){ random() % ST_SOURCES, 1 << random() % 4, random() % (ST_ARG_RET + 1) };
}

/* Valid, and senseless. */
static void randomize_leads(struct st_lead *leads)
{
	for (long i = 0; i < RANDOM_LEADS; i++)
		leads[i] = (struct st_lead){
			.kind = random() % ST_LEAD_KINDS, .max = random(), .first = i + 1, .count = random() % (RANDOM_LEADS - i),
			.pointer = random_operand(), .amount = random_operand(), .pitch = random_operand(),
			.scale = 1 << random() % 16, .unit = 16 + random() % 64, .skip = random() % 4,
		};
}

/* Always lossy: this process is its own reader, and could not wait for itself. */
static struct st_config random_config(void)
{
	static struct st_lead leads[RANDOM_LEADS];
	static struct st_rule rule;
	static pid_t pid;
	struct st_config config = {
		.size = random() % 30 ? sizeof(config) : mostly_below(8192),
		.scope = random() % 4 ? ST_SCOPE_PIDS : mostly_below(4),
		.collect = mostly_below(64),
		.flags = mostly_below(2 * ST_WATCH_AGES) | ST_WATCH_LOSSY,
	};

	pid = random() % 30 ? getpid() : (pid_t)mrand48();
	randomize_rule(&rule);
	if (config.scope == ST_SCOPE_PIDS || config.scope == ST_SCOPE_COMMAND) {
		config.pids = (uintptr_t)&pid;
		config.pid_count = 1;
	}
	if (random() % 4) {
		config.events = mostly_below(128) | ST_EVENTS_CALLS;
		config.wait_stack_size = mostly_below(4) * 512;
		config.wait_period_ns = ST_WAIT_PERIOD_MIN;
		config.stall_ns = config.events & ST_EVENTS_STATE ? mostly_below(1000) : 0;
		config.ring_size = ST_RING_MIN + (random() % 30 ? 0 : mostly_below(2) | 1);
		config.stack_size = mostly_below(4) * 512;
		config.rules = (uintptr_t)&rule;
		config.rule_count = mostly_below(2);
		randomize_leads(leads);
		config.leads = (uintptr_t)leads;
		config.lead_count = RANDOM_LEADS;
	}
	return config;
}

static void scribble_on_a_ring(int device)
{
	size_t length = getpagesize() + 2 * ST_RING_MIN;
	off_t offset = mostly_below(3) * (off_t)length;
	struct st_ring_page *ring;

	if (random() % 4 == 0)
		length = mostly_below(length);
	ring = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, device, offset);
	if (ring == MAP_FAILED)
		return;
	ring->tail = (uint64_t)mrand48() << random() % 40;
	ring->head = mrand48();
	munmap(ring, length);
}

static void random_request(int device)
{
	static char buffer[1 << 14];

	switch (random() % 9) {
	case 0:
		ioctl(device, ST_IOC_SNAPSHOT, mostly_below(3));
		break;
	case 1:
		if (read(device, random() % 8 ? buffer : NULL, random() % sizeof(buffer)) < 0)
			lseek(device, mrand48(), SEEK_SET);
		break;
	case 2:
		ioctl(device, ST_IOC_SYNC, &(struct st_sync){ .flags = mostly_below(4) });
		break;
	case 3:
		scribble_on_a_ring(device);
		break;
	case 4:
		poll(&(struct pollfd){ .fd = device, .events = POLLIN }, 1, 0);
		break;
	case 5:
		close(open("/dev/null", O_RDONLY));
		break;
	case 6:
		ioctl(device, ST_IOC_FORGET, &(uint64_t){ UINT64_MAX >> random() % 64 });
		break;
	default:
		ioctl(device, _IOC(random() % 4, ST_IOC_TYPE, 0x70 + random() % 8, mostly_below(64)),
		      random() % 2 ? buffer : NULL);
	}
}

/* Each pointer leads to the same array of pointers, so only the bounds end the walk. */
TEST(leads_through_endless_memory_are_cut)
{
	static const void *ring_of_pointers[64];
	struct st_rule rule = { .nr = SYS_getpgid, .args = 1, .captures = { { .kind = ST_CAPTURE_PIECES, .max = ST_PIECES_MAX } } };
	struct st_lead leads[2 * ST_LEAD_DEPTH];
	int watch;

	for (size_t i = 0; i < ARRAY_SIZE(ring_of_pointers); i++)
		ring_of_pointers[i] = ring_of_pointers;
	for (size_t i = 0; i < ARRAY_SIZE(leads); i++)
		leads[i] = (struct st_lead){
			.kind = ST_LEAD_BYTES, .max = sizeof(ring_of_pointers), .first = i + 1, .count = i + 1 < ARRAY_SIZE(leads),
			.pointer = { i ? ST_FROM_ELEMENT : ST_FROM_ARG, 8 }, .amount = { .at = 64 }, .scale = 8, .unit = 8,
		};
	watch = t_watch((struct st_config){
		.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&(pid_t){ getpid() }, .pid_count = 1, STREAMING, .flags = ST_WATCH_LOSSY,
		.rules = (uintptr_t)&rule, .rule_count = 1, .leads = (uintptr_t)leads, .lead_count = ARRAY_SIZE(leads),
	});
	syscall(SYS_getpgid, ring_of_pointers);
	EXPECT_EQ(1, t_calls(t_watch_end(watch), getpid(), SYS_getpgid));
}

TEST(random_requests)
{
	long seed = strtol(getenv("IOCTLS_SEED") ?: "1", NULL, 10);
	long rounds = strtol(getenv("IOCTLS_ROUNDS") ?: "40", NULL, 10), started = 0;
	/* This watch keeps the probes attached, and must stay exact whatever the other watches are asked. */
	int bystander = t_watch((struct st_config){
		.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&(pid_t){ getpid() }, .pid_count = 1,
		.collect = ST_COLLECT_PAGES, .flags = ST_WATCH_LOSSY, .ring_size = ST_RING_MIN,
		.events = ST_EVENTS_PROCESS | ST_EVENTS_STATE | ST_EVENTS_SIGNALS | ST_EVENTS_MAPS,
	});
	int64_t watches = t_stat("watches");

	srandom(seed);
	srand48(seed);
	for (long round = 0; round < rounds; round++) {
		int device = t_must(open(T_DEVICE, O_RDWR));
		struct st_config config = random_config();

		started += !ioctl(device, ST_IOC_START, &config);
		for (int i = 0; i < 40; i++)
			random_request(device);
		t_call_getpgid(1);
		close(device);
	}
	TH_LOG("seed %ld: %ld of %ld watches started", seed, started, rounds);
	EXPECT_LT(rounds / 10, started);
	EXPECT_EQ(watches, t_stat("watches"));
	EXPECT_EQ(rounds, t_calls(t_watch_end(bystander), getpid(), SYS_getpgid));
}

T_MAIN("")
