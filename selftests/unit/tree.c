// SPDX-License-Identifier: GPL-2.0
/* `systrace tree` on made-up recordings. */
#include <signal.h>

#include "kselftest_harness.h"
#include "made_up_run.h"

#define EXITED(status) .flags = ST_PROCESS_EXECED | ST_PROCESS_EXITED, .how = (status) << 8
#define ARGV(text) .argv = (text), .argv_size = sizeof(text)
#define ENV(text) .env = (text), .env_size = sizeof(text)
#define tree(...) t_run("/proc/self/exe", "tree", "-i", recording, ##__VA_ARGS__)

/* Process n begins at n ms, ends at 10n ms, and has 100n minor faults. */
struct row {
	uint32_t parent, pid, flags, how;
	const char *exe, *argv, *env;
	size_t argv_size, env_size;
};

static void add_row(uint64_t id, const struct row *row)
{
	struct st_rec_process *process;

	totals.tid = row->pid;
	process = st_records_add(&totals, ST_REC_PROCESS, sizeof(*process));
	*process = (struct st_rec_process){
		.h = process->h, .id = id, .parent = row->parent, .status = row->how, .comm = "comm",
		.begin = RUN_BEGIN + id * T_MS,
		.end = row->flags & (ST_PROCESS_EXITED | ST_PROCESS_REPLACED) ?
		       RUN_BEGIN + 10 * id * T_MS : 0,
		.carried.min_flt = 100 * (int64_t)id,
		.carried_ns = { [ST_BUCKET_ONCPU] = T_MS, [ST_BUCKET_DISK] = 3 * T_MS },
	};
	process->h.flags = row->flags;

	events.tid = row->pid;
	events.time = process->begin;
	st_records_begin(&events, id, row->pid, row->parent, 1, "comm");
	if (!row->argv)
		return;
	st_records_exec(&events, id, row->parent, 1, "comm");
	st_records_text(&events, id, ST_TEXT_EXE, row->exe ?: "/bin/x", strlen(row->exe ?: "/bin/x"));
	st_records_text(&events, id, ST_TEXT_CWD, "/my src", strlen("/my src"));
	st_records_text(&events, id, ST_TEXT_ARGV, row->argv, row->argv_size);
	st_records_text(&events, id, ST_TEXT_ENV, row->env ?: "", row->env_size);
}

static void record(const struct row *rows, size_t count)
{
	run_begin(ST_COLLECT_TIME);
	run_summary()->events |= ST_EVENTS_ENV;
	for (size_t i = 0; i < count; i++)
		add_row(i + 1, &rows[i]);
	run_save();
}

static void record_build(void)
{
	static const struct row rows[] = {
		{ 0, 10, EXITED(2), "/bin/make", ARGV("make\0-j2"), ENV("A=1\0B=2") },
		{ 1, 11, ST_PROCESS_EXECED | ST_PROCESS_REPLACED, ARGV("sh\0-c\0cc 'a.c'"),
		  ENV("A=1\0C=3 4") },
		{ 1, 12, EXITED(0), ARGV("echo\0\033[2J\n") },
		{ 2, 11, EXITED(0), ARGV("cc\0a.c") },
		{ 4, 13, ST_PROCESS_EXITED, SIGSEGV },
		{ 3, 14, ST_PROCESS_EXECED },
	};

	record(rows, ARRAY_SIZE(rows));
}

/* The text's last column. */
static char *drawing(struct t_run run)
{
	size_t column = strstr(run.out, "COMMAND") - run.out;
	char *text = "", *line;

	strsep(&run.out, "\n");
	while ((line = strsep(&run.out, "\n")) && strlen(line) > column && line[0] == ' ')
		text = t_format("%s%s\n", text, line + column);
	return text;
}

TEST(text_is_a_tree_with_a_line_for_each_process)
{
	record_build();
	EXPECT_STREQ("make -j2\n"
		     "|- sh -c 'cc '\"'\"'a.c'\"'\"''\n"
		     "|  `- cc a.c\n"
		     "|     `- (fork) cc a.c\n"
		     "`- echo $'\\x1b[2J\\x0a'\n"
		     "   `- [comm]\n", drawing(tree()));
	EXPECT_NE(NULL, strstr(tree().out, "disk    75%  SIGSEGV"));
}

TEST(json_tells_how_each_one_ended)
{
	record_build();
	EXPECT_STREQ("null,2,null,10000000 1,null,null,20000000 1,0,null,30000000 "
		     "2,0,null,40000000 4,null,11,50000000 3,null,null,null",
		     run_columns(t_json_of(tree("--json")), "processes",
				 "parent,exit_status,signal,end_ns"));
	EXPECT_STREQ("1 2", run_columns(t_json_of(tree("--json", "--limit=2")), "processes", "id"));
	EXPECT_NE(NULL, strstr(tree("--csv").out, "\n1,,10,0,comm,/bin/make,/my src,make -j2,"));
}

TEST(failed_keeps_the_way_to_each_failure)
{
	record_build();
	EXPECT_STREQ("1 2 4 5", run_columns(t_json_of(tree("--json", "--failed")), "processes", "id"));
	EXPECT_NE(NULL, strstr(drawing(tree("--failed")), "\n`- sh -c"));
}

TEST(stats_summarize_the_rows)
{
	record_build();
	EXPECT_NE(NULL, strstr(run_columns(t_json_of(tree("--json", "--stats")), "stats",
					   "name,count,min,max,sum"), " min_flt,6,100,600,2100 "));
	EXPECT_NE(NULL, strstr(tree("--stats").out, " 350.0 "));
}

TEST(a_rerun_keeps_argv0_and_the_environment)
{
	record_build();
	EXPECT_NE(NULL, strstr(tree("--show=1").out, "\n  (cd '/my src' && /bin/make -j2)\n"));
	EXPECT_NE(NULL, strstr(tree("--show=4").out, "(cd '/my src' && exec -a cc /bin/x a.c)\n"));
	EXPECT_NE(NULL, strstr(tree("--show=1", "--env").out, "&& env -i -- A=1 B=2 /bin/make -j2)"));
	EXPECT_STREQ("null", run_columns(t_json_of(tree("--json", "--show=5")), "processes", "rerun"));
	EXPECT_EQ(125, tree("--show=7").status);
}

TEST(environments_are_shown_as_changes)
{
	record_build();
	EXPECT_NE(NULL, strstr(tree("--env").out, " 1  + B=2\n     2  + C='3 4'\n     2  - B\n"));
	EXPECT_EQ(NULL, strstr(tree("--json").out, "A=1"));
}

TEST(a_long_chain_is_not_indented_for_ever)
{
	static struct row rows[5000];
	struct t_run run;

	for (uint32_t i = 0; i < ARRAY_SIZE(rows); i++)
		rows[i] = (struct row){ i, 100 + i, EXITED(0), ARGV("x") };
	record(rows, ARRAY_SIZE(rows));
	run = tree();
	EXPECT_NE(NULL, strstr(run.out, "`- (level 4999) x\n"));
	EXPECT_LT(strlen(run.out), 200 * ARRAY_SIZE(rows));
}

int main(int argc, char **argv)
{
	run_command_if_asked(&tree_command, argc, argv);
	setenv("LC_ALL", "C", 1);
	return test_harness_run(argc, argv);
}
