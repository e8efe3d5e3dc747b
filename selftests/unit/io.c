// SPDX-License-Identifier: GPL-2.0
/* Each view and filter of "systrace io", on a recording whose every request is below. */
#include <sys/socket.h>

#include "kselftest_harness.h"
#include "made_up_run.h"

#define HOSTILE "=cmd\n\033[2J\xff"
#define PEER "tcp:10.0.0.1:5->10.0.0.2:80"
#define EXPECT_ROWS(expected, table, keys, ...) \
	EXPECT_STREQ(expected, run_columns(run_json("io", __VA_ARGS__), table, keys))

enum { NO_FILE, DB, LOG, SOCKET, DB_OF_WORKER, DB_OF_BACKUP, ODD, PIPE, FILES };
enum { NR_READ, NR_WRITE, NR_CLOSE = 3, NR_SENDFILE = 40, NR_FSYNC = 74, NR_OPENAT = 257 };

static const struct {
	uint32_t pid, tid;
	int fd;
	enum st_type type;
	const char *name;
	struct st_io io;
	struct st_file_pages pages;
} files[FILES] = {
	[DB] = { 10, 10, 3, ST_TYPE_DISK, "/var/db/main", { 2, 1, 0, 0, 2, 5000, 1, 0, 90 },
		 { 9, 4, 2, 0, 16384 } },
	[LOG] = { 10, 10, 3, ST_TYPE_DISK, "/var/log/x", { 1, 1, 0, 0, 1, 30 } },
	[SOCKET] = { 10, 11, 5, ST_TYPE_NET, PEER, { 0, 0, 0, 0, 1, 700, 0, 1 } },
	[DB_OF_WORKER] = { 10, 11, 3, ST_TYPE_DISK, "/var/db/main", { 0, 0, 1, 700 } },
	[DB_OF_BACKUP] = { 20, 20, 4, ST_TYPE_DISK, "/var/db/main", { 0, 0, 1, 9000 } },
	[ODD] = { 20, 20, 6, ST_TYPE_MEMORY, HOSTILE, { 0, 0, 0, 0, 1, 1 } },
	[PIPE] = { 20, 20, 0, ST_TYPE_PIPE, "pipe:[7]" },
};

static void add_files(uint32_t tid)
{
	for (int id = DB; id < FILES; id++) {
		size_t length = strlen(files[id].name), errnos = files[id].io.errors;
		struct st_rec_file *file;

		if (files[id].tid != tid)
			continue;
		file = st_records_add(&totals, ST_REC_FILE,
				      sizeof(*file) + errnos * sizeof(struct st_count) + length);
		file->h.flags = id == SOCKET ? ST_FILE_CLOEXEC : 0;
		file->process = files[id].pid;
		file->id = id;
		file->fd = files[id].fd;
		file->type = files[id].type;
		file->io = files[id].io;
		file->pages = files[id].pages;
		file->count_count = errnos;
		file->name_length = length;
		if (errnos)
			file->counts[0] = (struct st_count){ .key = EAGAIN, .count = 1 };
		memcpy(file->counts + errnos, files[id].name, length);
		st_records_name(&events, id, files[id].fd, files[id].type, files[id].name)->family =
			id == SOCKET ? AF_INET : 0;
	}
}

/* A call that ends at "end_ms" and took "us". */
static void add_call(uint32_t tid, int end_ms, int us, struct systrace_call call)
{
	events.tid = tid;
	events.time = RUN_BEGIN + end_ms * T_MS;
	call.end = events.time;
	call.begin = call.end - us * 1000LL;
	call.bytes = call.op >= ST_OP_READ && call.ret > 0 ? call.ret : 0;
	st_records_call(&events, ST_REC_CALL, &call);
}

#define CALL(call, kind, result, ...) \
	((struct systrace_call){ .nr = NR_##call, .op = ST_OP_##kind, .ret = (result), __VA_ARGS__ })
#define ON(file) .files[0].id = (file)

static void make_recording(void)
{
	static const struct st_call_pages pages = { 1, 2, 3, 4, 5, 6, 7, 8 };
	static const struct systrace_data path = { (const uint8_t *)"missing", 7, 0,
						   ST_CAPTURE_STRING, 1, ST_CAPTURE_PATH };

	run_begin(ST_COLLECT_TIME | ST_COLLECT_CALLS | ST_COLLECT_DETAIL | ST_COLLECT_PAGES);
	run_thread(10, 10, "db");
	add_files(10);
	run_thread(10, 11, "worker");
	add_files(11);
	run_thread(20, 20, "backup");
	add_files(20);
	add_call(10, 100, 10, CALL(OPENAT, OPEN, 3, .returned.id = DB, .args[2] = O_CLOEXEC));
	add_call(10, 200, 100, CALL(WRITE, WRITE, 4096, ON(DB)));
	add_call(10, 1000, 600000, CALL(FSYNC, SYNC, 0, ON(DB), .pending = true));
	add_call(10, 1100, 700000, CALL(FSYNC, SYNC, 0, ON(DB), .pages = &pages));
	add_call(10, 1200, 1, CALL(CLOSE, CLOSE, 0, ON(DB)));
	add_call(10, 1300, 20, CALL(OPENAT, OPEN, 3, .returned.id = LOG));
	add_call(11, 1400, 250000, CALL(SENDFILE, COPY, 700, ON(SOCKET), .files[1].id = DB_OF_WORKER,
					.reversed = true));
	add_call(10, 2000, 300, CALL(WRITE, WRITE, 30, ON(LOG)));
	add_call(10, 2100, 1, CALL(CLOSE, CLOSE, 0, ON(LOG)));
	add_call(10, 2200, 30, CALL(OPENAT, OPEN, 3, .returned.id = DB));
	add_call(10, 2300, 200, CALL(WRITE, WRITE, 904, ON(DB)));
	add_call(11, 3000, 5, CALL(WRITE, WRITE, -EAGAIN, ON(SOCKET)));
	add_call(20, 4000, 40, CALL(OPENAT, OPEN, -ENOENT, ON(DB_OF_BACKUP), .data = &path,
				    .data_count = 1));
	add_call(20, 5000, 50, CALL(READ, READ, 9000, ON(DB_OF_BACKUP)));
	add_call(20, 6000, 400, CALL(WRITE, WRITE, 1, ON(ODD)));
	add_call(20, 7300, 300000, CALL(READ, READ, 0, ON(PIPE), .pending = true));
	run_save();
}

TEST(usage_sums_threads_and_splits_by_type)
{
	json_object *report = run_json("io", "--usage");

	EXPECT_STREQ("20,9000,0 10,700,5000 10,0,700 10,0,30 20,0,1",
		     run_columns(report, "files", "pid,read_bytes,write_bytes"));
	EXPECT_STREQ("backup,9000,0,0,1 db,700,5030,700,0",
		     run_columns(report, "processes",
				 "comm,disk_read_bytes,disk_write_bytes,net_write_bytes,other_write_bytes"));
	EXPECT_STREQ("disk,3,2,9 net,0,0,0 memory,0,0,0",
		     run_columns(report, "types", "type,opens,closes,pages_dirtied"));
	EXPECT_EQ(1, t_json_int(t_json_get(t_json_find(t_json_get(report, "files"), "name", PEER),
					   "errnos"), "EAGAIN"));
}

TEST(totals_can_be_grouped_sorted_and_cut)
{
	EXPECT_ROWS("null,null,9700", "files", "pid,comm,read_bytes", "--by=file", "--limit=1");
	EXPECT_ROWS("db,/var/db/main", "files", "comm,name", "--sort=syncs", "--limit=1");
	EXPECT_ROWS(PEER, "files", "name", "--sort=errors", "--by=command", "--limit=1");
}

TEST(who_and_path_narrow_the_counters)
{
	EXPECT_ROWS("700,700", "processes", "read_bytes,write_bytes", "--tid=11");
	EXPECT_ROWS("700,700", "processes", "read_bytes,write_bytes", "--procname=x,work*");
	EXPECT_ROWS("700,5730", "processes", "read_bytes,write_bytes", "--procname=db");
	EXPECT_ROWS("9000,0 700,5000", "files", "read_bytes,write_bytes", "--path=/var/db/");
	EXPECT_ROWS(PEER " /var/log/x", "files", "name", "--path=tcp:*:80", "--path=log/x");
	EXPECT_ROWS("", "files", "name", "--path=/var/d");
}

TEST(requests_give_the_same_totals_as_counters)
{
	const char *keys = "pid,name,opens,closes,reads,read_bytes,writes,write_bytes,syncs,errnos";

	EXPECT_ROWS(run_columns(run_json("io", "--usage"), "files", keys), "files", keys, "--min=0");
}

TEST(request_filters_have_their_edges)
{
	EXPECT_ROWS("4096 30 904", "log", "bytes", "--log", "--min=100", "--max=0.3ms");
	EXPECT_ROWS("700 700 904", "log", "bytes", "--log", "--minsize=700", "--maxsize=904");
	EXPECT_ROWS("write close open", "log", "kind", "--log", "--begin=2", "--end=2300ms");
	EXPECT_ROWS("sync close close", "log", "kind", "--log", "--kind=close,sync");
	EXPECT_ROWS("11 11 11", "log", "tid", "--log", "--procname=worker");
	EXPECT_ROWS("10 11 11", "log", "tid", "--log", "--procname=db", "--min=1ms");
	EXPECT_ROWS("9000,0 0,4096", "files", "read_bytes,write_bytes", "--minsize=4k");
}

TEST(a_copy_is_a_read_and_a_write)
{
	EXPECT_ROWS("read,sendfile,3,/var/db/main,1150000000 write,sendfile,5," PEER ",1150000000",
		    "log", "kind,call,fd,name,begin_ns", "--log", "--tid=11", "--limit=2");
}

TEST(top_has_failed_and_unfinished_requests)
{
	EXPECT_ROWS("missing,ENOENT,true,40000 pipe:[7],null,false,3000000000 "
		    PEER ",null,true,250000000 /var/db/main,null,true,700000000",
		    "top", "name,error,finished,duration_ns", "--top", "--limit=1");
	EXPECT_ROWS("700 1 30", "top", "bytes", "--top", "--kind=write", "--limit=3");
}

TEST(a_request_keeps_its_own_pages_apart)
{
	EXPECT_ROWS("1,2,3,4,5,6,7,8", "top", "pages_allocated,pages_freed,pages_dirtied,"
		    "pages_cleaned,pages_reclaimed,woke_kswapd,machine_kswapd_freed,"
		    "machine_written_back", "--top", "--kind=sync");
	EXPECT_NE(NULL, strstr(run_report("io", "--top").out,
			       "woke kswapd 6; machine: kswapd freed 7, written back 8"));
}

TEST(stats_and_histograms_leave_out_errors)
{
	json_object *report = run_json("io", "--stats", "--freq", "--kind=open");

	EXPECT_STREQ("3,1,10000,20000,30000,10000,30000",
		     run_columns(report, "stats", "count,errors,min_ns,mean_ns,max_ns,deviation_ns,p99_ns"));
	EXPECT_STREQ("8192,16384,1 16384,32768,2",
		     run_columns(report, "freq", "from_ns,below_ns,count"));
}

TEST(pages_tell_what_is_still_dirty)
{
	EXPECT_ROWS("9,3,4,2,5000,16384", "file_pages", "pages_dirtied,pages_still_dirty,"
		    "pages_written_back,pages_discarded,write_bytes,device_write_bytes", "--pages",
		    "--limit=1");
	EXPECT_ROWS("db,21 backup,20", "process_pages", "comm,pages_allocated", "--pages");
	EXPECT_ROWS("db,11", "process_pages", "comm,pages_allocated", "--pages", "--tid=11");
	EXPECT_ROWS("db,10", "process_pages", "comm,pages_allocated", "--pages", "--tid=10");
	EXPECT_ROWS("db,21", "process_pages", "comm,pages_allocated", "--pages", "--path=/var/log");
}

/* The copy began on the first file, and ended when its number was already the second's. */
TEST(a_number_has_its_files_in_turn)
{
	EXPECT_ROWS("3,/var/db/main,700,4096,true,true,true,null 3,/var/log/x,0,30,true,true,false,null "
		    "3,/var/db/main,0,904,true,false,false,null 5," PEER ",0,700,false,false,true,inet",
		    "fds", "fd,name,read_bytes,write_bytes,opened,closed,cloexec,family", "--fds",
		    "--procname=db");
	EXPECT_ROWS("4096,true", "fds", "write_bytes,closed", "--fds", "--minsize=4k",
		    "--limit=1");
}

TEST(every_view_escapes_names_in_every_format)
{
	static const char *const views[] = { "--usage", "--fds", "--top", "--log" };

	for (int i = 0; i < ARRAY_SIZE(views); i++) {
		char *text = run_report("io", views[i]).out;
		char *csv = run_report("io", views[i], "--csv").out;

		EXPECT_NE(NULL, strstr(text, "=cmd"));
		EXPECT_EQ(NULL, strpbrk(text, "\033\xff"));
		EXPECT_NE(NULL, strstr(csv, "'=cmd"));
		EXPECT_NE(NULL, t_json_find(t_json_get(run_json("io", views[i]), i ? views[i] + 2 :
						       "files"), "name", "=cmd\n\033[2J\\xff"));
	}
}

TEST(csv_is_one_table)
{
	static const char *const views[] = { "--processes", "--pages", "--stats", "--freq" };
	static const char *const starts[] = { "process,", "process,", "kind,count,", "kind,from_ns," };

	for (int i = 0; i < ARRAY_SIZE(views); i++) {
		char *csv = run_report("io", views[i], "--csv").out;

		EXPECT_EQ(csv, strstr(csv, starts[i]));
		EXPECT_EQ(NULL, strstr(csv + 1, starts[i]));
	}
}

TEST(mistakes_are_named)
{
	static const char *const mistakes[][3] = {
		{ "--min=2ms", "--max=5", "above --max" },
		{ "--minsize=2k", "--maxsize=5", "above --maxsize" },
		{ "--begin=2", "--end=2", "not before --end" },
		{ "--log", "--kind=read,seek", "seek" },
		{ "--log", "--tid=3,x", "not a thread id" },
		{ "--log", "--procname=", "empty name" },
		{ "--log", "--path=", "--path is empty" },
		{ "--log", "--sort=time", "arrange totals" },
		{ "--pages", "--minsize=1", "cannot take --minsize" },
	};

	for (int i = 0; i < ARRAY_SIZE(mistakes); i++) {
		struct t_run run = run_report("io", mistakes[i][0], mistakes[i][1]);

		EXPECT_EQ(125, run.status);
		EXPECT_NE(NULL, strstr(run.err, mistakes[i][2]))
			TH_LOG("%s", run.err);
	}
	EXPECT_NE(NULL, strstr(run_report("io", "--csv", "--top", "--log").err, "one table"));
}

int main(int argc, char **argv)
{
	run_command_if_asked(&io_command, argc, argv);
	make_recording();
	return test_harness_run(argc, argv);
}
