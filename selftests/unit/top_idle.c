// SPDX-License-Identifier: GPL-2.0
/* "systrace top" on a server: idle waits, names at 80 columns, ages and symbols. */
#include <link.h>
#include <sys/stat.h>

#include "commands/top/screen.h"
#include "kselftest_harness.h"
#include "made_up_run.h"
#include "print/width.h"

enum { SERVER = 10, POOL = 20, FLOCK_A = 4000030, FLOCK_B, KERNEL = 100, KERNEL_IDLE = 40, FLUSHER = 200 };

#define FUTEX "futex:0x5555000010"

static int cache_lock[4] = { 1 };

/* It was found in this wait, and is still in it. */
static struct st_rec_thread *waiter(uint32_t pid, uint32_t tid, const char *comm, enum st_reason reason, bool idle)
{
	struct st_rec_thread *thread;

	run_thread(pid, tid, comm);
	thread = (void *)(totals.bytes + totals.size - sizeof(*thread));
	if (pid == tid)
		((struct st_rec_process *)thread)[-1].h.flags =
			ST_PROCESS_EARLIER | (pid >= KERNEL && pid <= FLUSHER ? ST_PROCESS_KERNEL : 0);
	thread->h.flags = idle ? ST_THREAD_IDLE : 0;
	thread->reason = reason;
	thread->begin = RUN_BEGIN;
	thread->since = RUN_BEGIN;
	thread->lifetime_ns = RUN_LENGTH;
	thread->reason_ns[reason] = RUN_LENGTH;
	thread->idle_ns[reason] = idle ? RUN_LENGTH : 0;
	return thread;
}

static struct st_rec_file *add_file(uint32_t pid, uint32_t id, enum st_type type, const char *name)
{
	struct st_rec_file *file = st_records_add(&totals, ST_REC_FILE, sizeof(*file) + strlen(name));

	file->process = pid;
	file->id = id;
	file->type = type;
	file->name_length = strlen(name);
	memcpy(file->counts, name, file->name_length);
	return file;
}

static int find_offset(struct dl_phdr_info *program, size_t size, void *offset)
{
	uintptr_t address = (uintptr_t)cache_lock - program->dlpi_addr;
	const Elf64_Phdr *segment = program->dlpi_phdr;

	for (int i = 0; i < program->dlpi_phnum; i++, segment++)
		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
			*(__u64 *)offset = address - segment->p_vaddr + segment->p_offset;
	return 1;
}

/* The lock is in this very program. */
static void add_futex(void)
{
	char *program = realpath("/proc/self/exe", NULL);
	struct st_rec_file_more *more;
	struct stat status;

	t_must(stat(program, &status));
	run_summary()->begin_realtime = (status.st_mtime + 1) * T_SECOND;
	add_file(SERVER, 1, ST_TYPE_LOCK, FUTEX);
	more = st_records_add(&totals, ST_REC_FILE_MORE, sizeof(*more));
	more->image = 2;
	dl_iterate_phdr(find_offset, &more->image_offset);
	add_file(SERVER, 2, ST_TYPE_DISK, program)->inode = status.st_ino;
	free(program);
}

static void make_recording(void)
{
	struct st_rec_thread *thread;

	run_begin(ST_COLLECT_TIME | ST_COLLECT_CALLS);
	run_summary()->scope = ST_SCOPE_ALL;
	waiter(SERVER, SERVER, "server", ST_REASON_TCP, true);
	thread = waiter(SERVER, SERVER + 1, "worker", ST_REASON_FUTEX, false);
	thread->file = 1;
	add_futex();
	for (int i = 0; i < 3; i++)
		waiter(POOL, POOL + i, "pool", ST_REASON_FUTEX, true);
	waiter(FLOCK_A, FLOCK_A, "a-long-name-15-", ST_REASON_FILELOCK, false)->file = 3;
	add_file(FLOCK_A, 3, ST_TYPE_DISK, "/mnt/disk/a.lock")->io.read_bytes = 123456;
	waiter(FLOCK_B, FLOCK_B, "flock", ST_REASON_FILELOCK, false)->file = 4;
	add_file(FLOCK_B, 4, ST_TYPE_DISK, "/mnt/disk/b.lock")->io.write_bytes = 123456;
	for (int i = 0; i < KERNEL_IDLE; i++)
		waiter(KERNEL + i, KERNEL + i, "kworker", ST_REASON_IDLE, true);
	thread = waiter(FLUSHER, FLUSHER, "flusher", ST_REASON_IDLE, false);
	thread->since = RUN_BEGIN + 2 * T_SECOND;
	thread->reason_ns[ST_REASON_IDLE] = 8 * T_SECOND;
	thread->reason_ns[ST_REASON_WRITE] = 2 * T_SECOND;
	run_save();
}

#define ROWS(keys, ...) \
	run_columns(json_object_array_get_idx(t_json_get(run_json("top", __VA_ARGS__), "snapshots"), 0), "rows", keys)
#define EXPECT_HAS(text, part) EXPECT_NE(NULL, strstr(text, part)) TH_LOG("%s", text)

static struct systrace_totals *read_totals(void)
{
	struct systrace_totals *result;

	t_must(systrace_totals_read(recording, NULL, &result));
	return result;
}

static struct systrace_thread *thread_of(const struct systrace_totals *run, uint32_t tid)
{
	st_array_for_each(thread, &run->threads)
		if (thread->tid == tid)
			return thread;
	t_die("no thread %u", tid);
}

TEST(a_process_is_shown_by_the_thread_that_is_held_up)
{
	EXPECT_STREQ("ulock.futex,false,10000000000,10000000000", ROWS("state,idle,idle_ns,net_ns", "--filter=server"));
	EXPECT_STREQ("net.tcp,true", ROWS("state,idle", "--filter=server", "--idle"));
	EXPECT_HAS(run_report("top", "--filter=server").out, "UUUUU_____  >10.0 s  ulock.futex");
	EXPECT_HAS(run_report("top", "--filter=pool").out, "__________  >10.0 s  idle ulock.futex");
}

TEST(orders_leave_idle_time_out_unless_asked)
{
	EXPECT_STREQ("10 4000030 4000031 20", ROWS("pid", "-s", "ulock", "--limit=4"));
	EXPECT_STREQ("20,30000000000", ROWS("pid,ulock_ns", "-s", "ulock", "--limit=1", "--idle"));
	EXPECT_STREQ("11 4000030 4000031", ROWS("tid", "-t", "-s", "blocked", "--limit=3"));
	EXPECT_STREQ("10 11 20", ROWS("tid", "-t", "-s", "blocked", "--limit=3", "--idle"));
	EXPECT_STREQ("200 10 4000030 4000031 20", ROWS("pid", "--limit=5"));
	EXPECT_STREQ("100,0", ROWS("pid,busy_ns", "--limit=1", "--idle", "--columns=pid,busy_ns"));
}

TEST(idle_kernel_threads_are_counted_and_not_listed)
{
	const char *text = run_report("top", "-b").out;

	EXPECT_EQ(NULL, strstr(text, "kworker"));
	EXPECT_HAS(text, "flusher");
	EXPECT_HAS(text, "and 40 idle kernel threads (--idle shows them)");
	EXPECT_HAS(run_report("top", "--idle").out, "kworker");
	EXPECT_HAS(run_report("top", "--filter=kwork").out, "kworker");
	EXPECT_HAS(ROWS("comm", "-b"), "kworker");
}

TEST(an_interval_has_no_more_idle_time_than_time)
{
	struct top top = { .by_thread = true, .filter = "4000030" };
	struct systrace_totals *later = read_totals();
	struct systrace_thread *thread = thread_of(later, FLOCK_A);

	later->end += T_SECOND;
	thread->bucket_ns[ST_BUCKET_ULOCK] += T_SECOND;
	thread->idle_reason_ns[ST_REASON_FILELOCK] = RUN_LENGTH + T_SECOND;
	top_advance(&top, read_totals());
	top_advance(&top, later);
	ASSERT_EQ(1, top.rows.count);
	EXPECT_EQ(T_SECOND, top_idle_ns(top.rows.items));
	top_free(&top);
}

TEST(a_futex_goes_by_its_symbol)
{
	struct systrace_totals *later = read_totals();
	struct top top = {};

	EXPECT_HAS(run_report("top", "--filter=server").out, "ulock.futex  cache_lock\n");
	EXPECT_STREQ(FUTEX ",cache_lock", ROWS("on,symbol", "--filter=server"));

	/* Live, a later frame has it without reading the program. */
	top_advance(&top, read_totals());
	top_name_futexes(&top);
	later->end += 60 * T_SECOND;
	top_advance(&top, later);
	top_name_futexes(&top);
	EXPECT_EQ(0, later->symbols.count);
	EXPECT_STREQ("cache_lock", top_object_name(&top, thread_of(later, SERVER + 1)));
	top_free(&top);
}

TEST(the_machine_wide_watch_knows_when_a_first_wait_began)
{
	static const struct {
		uint32_t tid;
		int begin, since, age;	/* in seconds; the first two from the run's beginning */
		bool older;
	} cases[] = {
		{ FLOCK_A, -100, -30, 40, false },
		{ FLOCK_B, -100, -100, 110, true },	/* it found the thread waiting, too */
		{ FLUSHER, -100, -30, 8, false },	/* that wait has ended since */
		{ POOL, -100, 1, 10, true },		/* it saw a later state */
		{ SERVER + 1, -100, -30, 10, true },	/* that tid is in another process */
	};
	struct systrace_totals *machine = read_totals();
	struct top top = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		thread_of(machine, cases[i].tid)->begin = RUN_BEGIN + cases[i].begin * T_SECOND;
		thread_of(machine, cases[i].tid)->since = RUN_BEGIN + cases[i].since * T_SECOND;
	}
	thread_of(machine, SERVER + 1)->pid = POOL;
	top_take_ages(&top, machine);
	systrace_totals_free(machine);
	top_advance(&top, read_totals());
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].age * T_SECOND, top_state_ns(&top, thread_of(top.now, cases[i].tid)));
		EXPECT_EQ(cases[i].older, top_state_is_older(&top, thread_of(top.now, cases[i].tid)));
	}
	top_free(&top);
}

TEST(a_path_keeps_its_last_component)
{
	static const struct {
		const char *text;
		size_t width;
		const char *cut;
	} cases[] = {
		{ "/mnt/disk/a.lock", 16, "/mnt/disk/a.lock" },
		{ "/mnt/disk/a.lock", 12, "/m.../a.lock" },
		{ "/mnt/disk/a.lock", 10, ".../a.lock" },
		{ "/mnt/disk/a.lock", 8, "a.lock" },
		{ "/mnt/disk/a.lock", 2, ".." },
		{ "/mnt/a-long-name.lock", 12, "a-l...e.lock" },
		{ "unix:/run/db/one.sock", 13, "u.../one.sock" },
		{ "kworker/u4:1-events", 12, "kwo...events" },
		{ "cc -c /src/a.c -o a.o", 12, "cc ...-o a.o" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *cut = text_cut(cases[i].text, cases[i].width, false);

		EXPECT_STREQ(cases[i].cut, cut);
		free(cut);
	}
}

TEST(a_plain_snapshot_fits_80_columns)
{
	struct output out = { .width = 80 };
	struct top top = { .narrow = true };
	char *text;
	size_t size;

	top_advance(&top, read_totals());
	out.file = open_memstream(&text, &size);
	top_print(&top, &out, &(struct options){}, 0);
	top.by_thread = true;
	top_build(&top);
	top_print(&top, &out, &(struct options){}, 0);
	fclose(out.file);
	EXPECT_HAS(text, "a.lock\n");
	EXPECT_HAS(text, "b.lock\n");
	for (const char *line = text; *line; line = strchr(line, '\n') + 1)
		EXPECT_GE(80, strcspn(line, "\n")) TH_LOG("%s", text);
	free(text);
	top_free(&top);
}

static char *screen_text(void)
{
	char *text = "", line[4 * 80];

	for (int row = 0; row < LINES; row++) {
		mvinnstr(row, 0, line, sizeof(line) - 1);
		text = t_format("%s%s\n", text, line);
	}
	return text;
}

TEST(the_screen_tells_the_locks_apart_at_80_columns)
{
	struct top top = {};
	struct screen screen = { .top = &top };

	t_must(setenv("TERM", "vt100", 1) | setenv("COLUMNS", "80", 1) | setenv("LINES", "24", 1));
	t_must(dup2((int)t_must(open("/dev/null", O_RDWR)), STDIN_FILENO));
	t_must(dup2(STDIN_FILENO, STDOUT_FILENO));
	top_advance(&top, read_totals());
	screen_open(&screen);
	screen_draw(&screen);
	EXPECT_HAS(screen_text(), "a.lock ");
	EXPECT_HAS(screen_text(), "b.lock ");
	EXPECT_HAS(screen_text(), "_ idle");
	EXPECT_HAS(screen_text(), "\nand 40 idle kernel threads (i shows them)");
	EXPECT_EQ(NULL, strstr(screen_text(), "kworker"));
	ungetch('i');
	screen_read_keys(&screen);
	EXPECT_HAS(screen_text(), "kworker");
	top_free(&top);
}

int main(int argc, char **argv)
{
	run_command_if_asked(&top_command, argc, argv);
	make_recording();
	return test_harness_run(argc, argv);
}
