// SPDX-License-Identifier: GPL-2.0
/*
 * The two paths through the syscall probes agree. A child makes the same random calls twice:
 * where the fast path takes most of them, and where the general path takes all. Only times
 * and ids may differ. Then the same in two watches at once, which is another way into both.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "kselftest_harness.h"
#include "device.h"

#define CALLS		4000
#define RING_SIZE	(4U << 20)
#define FIRST_FD	100

enum { FILE_A, FILE_B, PIPE_IN, PIPE_OUT, SOCKET_A, SOCKET_B, ZERO, NOT_OPEN, FDS };

static char buffer[70000];

/* Around each width that a field can have. */
static long random_value(void)
{
	static const long edges[] = { 0, 0x8000, 0x10000, 1L << 32, -4 };

	return edges[random() % 5] + random() % 5 - 2;
}

/* Every argument is given, since a record without a rule has all six. */
static long call(long nr, long a, long b, long c, long d)
{
	return syscall(nr, a, b, c, d, random_value(), random_value());
}

/* Returns the bytes that it read or wrote. */
static long random_call(const char *path)
{
	long fd = FIRST_FD + random() % FDS, size = random() % 8 ? random() % 99 : random() % 70000;
	static const long receive_flags[] = { 0, MSG_DONTWAIT, MSG_PEEK, MSG_TRUNC };
	static struct iovec part = { buffer, 7 };
	long flags, got;

	switch (random() % 13) {
	case 0 ... 2:
		return call(SYS_read, fd, (long)buffer, size, random_value());
	case 3 ... 5:
		return call(SYS_write, fd, (long)buffer, size, random_value());
	case 6:
		return call(random() % 2 ? SYS_pread64 : SYS_pwrite64, fd, (long)buffer, size, size);
	case 7:
		return call(random() % 2 ? SYS_readv : SYS_writev, fd, (long)&part, 1, 0);
	case 8:
		call(SYS_lseek, fd, random() % 3 ? 0 : size, SEEK_SET, 0);
		break;
	case 9:
		call(SYS_umask, random_value(), random_value(), 0, 0);
		break;
	case 11:
		flags = receive_flags[random() % 4];
		got = syscall(SYS_recvfrom, fd, buffer, size, flags, 0L, 0L);
		return flags & MSG_PEEK ? 0 : got < size ? got : size;
	case 10:
		/* A number that no call has. */
		call(random() % 2 ? 1000 : 70000, random_value(), 0, 0, 0);
		break;
	default:
		/* Another file under a known number. */
		fd = call(SYS_openat, AT_FDCWD, (long)(size % 2 ? path : "/dev/null"), O_RDWR, 0);
		call(SYS_dup3, fd, FIRST_FD + FILE_B, 0, 0);
		call(SYS_close, fd, 0, 0, 0);
	}
	return 0;
}

static void open_files(const char *path)
{
	int fds[NOT_OPEN];

	fds[FILE_A] = t_must(open(path, O_RDWR | O_CREAT | O_TRUNC, 0600));
	fds[FILE_B] = t_must(open(path, O_RDWR));
	fds[ZERO] = t_must(open("/dev/zero", O_RDWR));
	t_must(pipe2(&fds[PIPE_IN], O_NONBLOCK));
	t_must(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, &fds[SOCKET_A]));
	for (int i = 0; i < NOT_OPEN; i++)
		t_must(dup2(fds[i], FIRST_FD + i));
}

/* One line for each call: all its fields but the times, and each file as its order of first use. */
static void print_record(FILE *out, const struct st_rec_call *record, uint64_t *files)
{
	static const size_t widths[] = { 0, 2, 4, 8 };
	const uint8_t *at = record->fields;

	fprintf(out, "flags=%d", record->h.flags);
	for (int field = 0; field < ST_FIELDS; field++) {
		size_t width = widths[record->widths >> 2 * field & 3], known = 0;
		uint64_t value = 0;

		memcpy(&value, at, width);
		at += width;
		if (value && field >= ST_FIELD_FILE0 && field <= ST_FIELD_FILE_RET) {
			while (files[known] && files[known] != value)
				known++;
			files[known] = value;
			value = known + 1;
		}
		if (field != ST_FIELD_DURATION && field != ST_FIELD_OFF_CPU && field != ST_FIELD_DELAY)
			fprintf(out, " %jx", (uintmax_t)value);
	}
	fputc('\n', out);
}

struct outcome {
	char *text;
	long truth, bytes, records;
	long prompt;		/* records without a delay, which only the fast path writes */
};

/* The calls between the child's two getpgids. */
static void print_records(FILE *out, const struct st_ring_page *ring, struct outcome *outcome)
{
	const uint8_t *data = (const uint8_t *)ring + getpagesize();
	const struct st_rec_call *record;
	uint64_t files[100] = {};
	bool inside = false;

	for (uint64_t at = 0; at < ring->head; at += record->h.size) {
		record = (const void *)(data + at);
		if (record->h.type != ST_REC_CALL)
			continue;
		if (record->widths & 3 && *(const uint16_t *)record->fields == SYS_getpgid) {
			inside = !inside;
		} else if (inside) {
			print_record(out, record, files);
			outcome->records++;
			outcome->prompt += !(record->widths >> 2 * ST_FIELD_DELAY & 3);
		}
	}
}

/* The errnos, and how many durations the bins hold. */
static void print_counts(FILE *out, const struct st_count *counts, size_t count)
{
	uint64_t timed = 0;

	for (size_t i = 0; i < count; i++) {
		if (counts[i].key < ST_COUNT_BIN)
			fprintf(out, " errno%u=%llu", counts[i].key, counts[i].count);
		else
			timed += counts[i].count;
	}
	fprintf(out, " timed=%ju\n", (uintmax_t)timed);
}

static void print_totals(FILE *out, struct t_totals totals, struct outcome *outcome)
{
	t_for_each(call_total, CALL_TOTAL, row, totals) {
		fprintf(out, "nr=%u calls=%llu errors=%llu", row->nr, row->calls, row->errors);
		print_counts(out, row->counts, row->count_count);
	}
	t_for_each(file, FILE, row, totals) {
		const struct st_io *io = &row->io;

		/* A wait that happened to occur makes a row too. */
		if (!(io->opens | io->closes | io->reads | io->writes | io->errors))
			continue;
		fprintf(out, "fd=%d type=%d %llu %llu %llu %llu %llu %llu %llu", row->fd, row->type,
			io->opens, io->closes, io->reads, io->read_bytes, io->writes, io->write_bytes,
			io->errors);
		print_counts(out, row->counts, row->count_count);
		outcome->bytes += io->read_bytes + io->write_bytes;
	}
}

static struct outcome run(struct st_config config, const char *path, unsigned int seed, bool overlap)
{
	struct outcome outcome = {};
	long *truth = t_shared(sizeof(*truth));
	pid_t child = t_fork();
	struct st_ring_page *ring;
	struct t_totals totals;
	int watch, other;
	size_t size;
	FILE *out;

	if (!child) {
		t_pin(0, 0);
		open_files(path);
		srandom(seed);
		raise(SIGSTOP);
		getpgid(0);
		for (int i = 0; i < CALLS; i++) {
			long bytes = random_call(path);

			*truth += bytes > 0 ? bytes : 0;
		}
		getpgid(0);
		_exit(0);
	}
	t_wait_state(child, 'T');
	config.scope = ST_SCOPE_PIDS;
	config.pids = (uintptr_t)&child;
	config.pid_count = 1;
	watch = t_watch(config);
	other = overlap ? t_watch_pid(child, T_CALLS) : -1;
	ring = config.events ? t_ring_map(watch, 0, RING_SIZE) : NULL;
	kill(child, SIGCONT);
	if (t_reap(child))
		t_die("the child failed");
	totals = t_watch_end(watch);
	close(other);
	if (t_lost(totals))
		t_die("%ju were lost", (uintmax_t)t_lost(totals));

	out = open_memstream(&outcome.text, &size);
	if (ring)
		print_records(out, ring, &outcome);
	print_totals(out, totals, &outcome);
	fclose(out);
	outcome.truth = *truth;
	return outcome;
}

static const struct st_rule rules[] = {
	{ .nr = SYS_read, .args = 3, .fd_args = 1 },
	{ .nr = SYS_write, .args = 3, .fd_args = 1 },
	{ .nr = SYS_pread64, .args = 4, .fd_args = 1 },
	{ .nr = SYS_readv, .args = 1, .fd_args = 1 },
	{ .nr = SYS_writev, .skip = 1 },
	{ .nr = SYS_umask, .args = 1 },
};

FIXTURE(both_paths) {};
FIXTURE_VARIANT(both_paths) { unsigned int collect, events, rule_count; bool overlap; };
FIXTURE_VARIANT_ADD(both_paths, counters) { T_CALLS };
FIXTURE_VARIANT_ADD(both_paths, details) { ST_COLLECT_DETAIL };
FIXTURE_VARIANT_ADD(both_paths, records) { T_CALLS, ST_EVENTS_CALLS };
FIXTURE_VARIANT_ADD(both_paths, records_by_rules) { T_CALLS, ST_EVENTS_CALLS, ARRAY_SIZE(rules) };
FIXTURE_VARIANT_ADD(both_paths, beside_another_watch) { T_CALLS, ST_EVENTS_CALLS, 0, true };
FIXTURE_SETUP(both_paths) {}
FIXTURE_TEARDOWN(both_paths) {}

TEST_F(both_paths, give_the_same_rows_and_records)
{
	struct st_config config = {
		.collect = variant->collect, .events = variant->events, .ring_size = RING_SIZE,
		.rules = (uintptr_t)rules, .rule_count = variant->rule_count,
	};
	const char *path = t_format("%s/data", t_scratch());
	unsigned int seed = (unsigned int)t_now();
	struct outcome fast = run(config, path, seed, variant->overlap), general;
	char *one, *two;

	config.flags = ST_WATCH_GENERAL;
	general = run(config, path, seed, variant->overlap);
	TH_LOG("seed %u; %ld of %ld records were written fast", seed, fast.prompt, fast.records);
	EXPECT_LT(CALLS, fast.truth);
	EXPECT_EQ(fast.truth, fast.bytes);
	EXPECT_EQ(general.truth, general.bytes);
	if (variant->events)
		EXPECT_LT(general.prompt + CALLS / 4, fast.prompt);
	do {
		one = strsep(&fast.text, "\n");
		two = strsep(&general.text, "\n");
		ASSERT_STREQ(two ?: "", one ?: "");
	} while (one);
}

T_MAIN("watch=none")
