// SPDX-License-Identifier: GPL-2.0
/* trace -i: its layout, filters and summaries, on a recording that was made on arm64. */
#include <elf.h>
#include <fcntl.h>

#include "kselftest_harness.h"
#include "story_records.h"
#include "systrace.h"
#include "testlib.h"

#define BEGIN (5 * T_SECOND)
#define STRING(index, how, text, ...) .data_count = 1, .data = &(struct systrace_data){		\
	.arg = (index), .kind = ST_CAPTURE_##how, .bytes = (const uint8_t *)(text),		\
	.length = sizeof(text) - 1, __VA_ARGS__ }

#define OPENAT "  1502.407 ( 0.002 ms): server/812 openat(dfd: CWD, filename: \"/etc/x\", flags: RDONLY|CLOEXEC) = -1 ENOENT No such file or directory\n"
#define WRITE(buf) "  1600.000 ( 0.010 ms): server/812 write(fd: 4</var/log/app.log>, buf: " buf ", count: 6) = 6\n"
#define READ "read(fd: 4</var/log/app.log>, buf: 0x10, count: 1)"
#define PENDING "  1700.000 (         ): server/812 " READ " ...\n"
#define CONTINUED "  1700.000 (900.000 ms): server/812 ... [continued]: read()) = 0\n"
#define WHOLE "  1700.000 (900.000 ms): server/812 " READ " = 0\n"
#define ENDING "  2700.000 (         ): server/812 --- SIGTERM {code: SI_USER, pid: 1} ---\n" \
	       "  2700.000 (         ): server/812 +++ killed by SIGTERM +++\n"

enum { ARM64_OPENAT = 56, ARM64_READ = 63, ARM64_WRITE = 64 };

static void add_call(struct st_records *records, uint64_t begin_us, uint64_t us, struct systrace_call call)
{
	call.begin = BEGIN + begin_us * 1000;
	call.end = call.begin + us * 1000;
	records->time = call.end;
	st_records_call(records, ST_REC_CALL, &call);
}

static void add_events(struct st_records *records, bool lossy)
{
	struct systrace_call reading = { .nr = ARM64_READ, .args = { 4, 16, 1 }, .files[0].id = 7 };
	struct st_rec_signal *signal;
	struct st_rec_lost *lost;

	st_records_exec(records, 1, 0, 1, "server");
	st_records_name(records, 7, 4, ST_TYPE_DISK, "/var/log/app.log");
	add_call(records, 1502407, 2, (struct systrace_call){
		.nr = ARM64_OPENAT, .args = { -100, 16, O_CLOEXEC }, .ret = -ENOENT,
		STRING(1, STRING, "/etc/x", .flags = ST_CAPTURE_PATH) });
	add_call(records, 1600000, 10, (struct systrace_call){
		.nr = ARM64_WRITE, .args = { 4, 16, 6 }, .ret = 6, .files[0].id = 7,
		STRING(1, ARRAY, "hello\n") });
	if (lossy) {
		lost = st_records_add(records, ST_REC_LOST, sizeof(*lost));
		lost->since = records->time - 1000;
		lost->count = 41;
		lost->cause = ST_LOSS_CALL_EVENTS;
	}
	reading.pending = true;
	add_call(records, 1700000, 300000, reading);
	reading.pending = false;
	add_call(records, 1700000, 900000, reading);
	records->time = BEGIN + 2700 * T_MS;
	signal = st_records_add(records, ST_REC_SIGNAL, sizeof(*signal));
	signal->signo = SIGTERM;
	signal->sender_pid = 1;
	st_records_exit(records, 1, SIGTERM);
}

static char *make_recording(bool lossy)
{
	struct systrace_info info = {
		.size = sizeof(info), .machine = EM_AARCH64, .begin = BEGIN, .strings = 32, .cpus = 1,
		.begin_realtime = 1700000000 * T_SECOND, .collect = ST_COLLECT_TIME | ST_COLLECT_CALLS,
		.events = ST_EVENTS_PROCESS | ST_EVENTS_CALLS | ST_EVENTS_SIGNALS,
	};
	struct st_records records = { .time = BEGIN, .tid = 812 };
	int fd = (int)t_must(memfd_create("recording", 0));
	struct st_rec_summary *summary;
	struct st_file_writer *writer;

	t_must(st_writer_open(&writer, fd, &info, false));
	add_events(&records, lossy);
	t_must(st_writer_flush(writer, 0, &records));
	summary = st_records_add(&records, ST_REC_SUMMARY, sizeof(*summary));
	*summary = (struct st_rec_summary){
		summary->h, BEGIN, records.time, info.begin_realtime, .collect = info.collect,
		.events = info.events, .page_size = 4096, .lost[ST_LOSS_CALL_EVENTS] = lossy ? 41 : 0,
	};
	st_records_add(&records, ST_REC_END, sizeof(struct st_record));
	t_must(st_writer_snapshot(writer, records.bytes, records.size, true));
	t_must(st_writer_close(writer));
	st_records_free(&records);
	return t_format("/proc/self/fd/%d", fd);
}

#define TRACE(lossy, ...) t_run("systrace", "trace", "-i", make_recording(lossy), ##__VA_ARGS__)
#define EXPECT_TRACE(expected, ...) EXPECT_STREQ(expected, TRACE(false, ##__VA_ARGS__).out)

TEST(layout)
{
	EXPECT_TRACE(OPENAT WRITE("\"hello\\n\"") PENDING CONTINUED ENDING);
	EXPECT_TRACE(WRITE("\"he\"...") WHOLE, "-qw", "--strings", "2", "-e", "!openat");
	EXPECT_TRACE(WRITE("0x10"), "-q", "--strings", "0", "-e", "write");
	EXPECT_EQ(0, strncmp("1700000001502.407 ( 0.002 ms): server/812 ", TRACE(false, "-T").out, 42));
}

TEST(filters)
{
	EXPECT_TRACE(OPENAT ENDING, "-e", "%file");
	EXPECT_TRACE(OPENAT, "-q", "--failure");
	EXPECT_TRACE(PENDING CONTINUED, "-q", "--duration", "0.011");
	EXPECT_TRACE(WHOLE, "-q", "--duration", "500");
	EXPECT_TRACE(OPENAT, "-q", "-P", "/etc/x");
	EXPECT_TRACE(PENDING CONTINUED, "-q", "-P", "/var/log/", "-e", "read,openat");
	EXPECT_TRACE(ENDING, "-P", "/var/lo", "-P", "/etc/x/y");
}

TEST(json)
{
	json_object *lines = t_json_lines(TRACE(false, "--json").out);
	json_object *opening = t_json_find(lines, "time_ns", "1502407000");
	json_object *writing = t_json_find(lines, "time_ns", "1600000000");

	EXPECT_EQ(6, json_object_array_length(lines));
	EXPECT_STREQ("openat", t_json_string(opening, "name"));
	EXPECT_EQ(2000, t_json_int(opening, "duration_ns"));
	EXPECT_EQ(-ENOENT, t_json_int(opening, "ret"));
	EXPECT_EQ(812, t_json_int(opening, "pid"));
	EXPECT_STREQ("ENOENT", t_json_string(opening, "errno"));
	EXPECT_STREQ("/etc/x", t_json_string(t_json_get(opening, "args"), "filename"));
	EXPECT_STREQ("hello\n", t_json_string(t_json_get(writing, "args"), "buf"));
	EXPECT_EQ(6, t_json_int(t_json_get(writing, "args"), "count"));
	EXPECT_STREQ("/var/log/app.log", t_json_string(t_json_get(writing, "files"), "fd"));
	EXPECT_EQ(NULL, t_json_get(t_json_find(lines, "type", "pending"), "ret"));
	EXPECT_EQ(SIGTERM, t_json_int(t_json_find(lines, "type", "exit"), "signal"));
}

TEST(a_summary_counts_what_the_filters_pass)
{
	json_object *lines = t_json_lines(TRACE(false, "--json", "-s", "-P", "/var/log").out);
	json_object *rows = t_json_get(json_object_array_get_idx(lines, 0), "syscalls");
	json_object *reading = t_json_find(rows, "name", "read");

	EXPECT_EQ(1, json_object_array_length(lines));
	EXPECT_EQ(2, t_json_sum(rows, "calls", NULL, NULL));
	EXPECT_EQ(900 * T_MS, t_json_int(reading, "total_ns"));
	EXPECT_GE(900 * T_MS / 8, labs(900 * T_MS - t_json_int(reading, "p99_ns")));
	EXPECT_NE(NULL, strstr(TRACE(false, "-S", "--failure").out, "of which 1 failed"));
}

TEST(losses_are_marked_and_summed)
{
	json_object *lines = t_json_lines(TRACE(true, "--json").out);
	struct t_run run = TRACE(true);

	EXPECT_NE(NULL, strstr(run.out, "= 6\n  1600.010 (         ): !!! LOST 41 syscall records"));
	EXPECT_NE(NULL, strstr(run.err, "41 syscall records"));
	EXPECT_EQ(41, t_json_int(t_json_find(lines, "type", "lost"), "count"));
	EXPECT_EQ(41, t_json_int(t_json_find(lines, "type", "summary"), "lost"));
}

TEST(bad_flags)
{
	struct t_run run = TRACE(false, "-e", "read,opne");

	EXPECT_EQ(125, run.status);
	EXPECT_NE(NULL, strstr(run.err, "'opne'"));
	EXPECT_EQ(125, TRACE(false, "--strings", "5000").status);
	EXPECT_EQ(125, TRACE(false, "-P", "").status);
	EXPECT_NE(NULL, strstr(TRACE(false, "--max-stack", "3").err, "holds no stacks"));
}

TEST_HARNESS_MAIN
