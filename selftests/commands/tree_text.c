// SPDX-License-Identifier: GPL-2.0
/* `systrace tree` gives each process's program, folder, arguments and environment. */
#include <sys/stat.h>

#include "family.h"

static void require_text(json_object *row)
{
	if (!t_json_get(row, "exe") || !t_json_get(row, "cwd") || !count_of(t_json_get(row, "argv")) ||
	    json_object_get_boolean(t_json_get(row, "text_cut")))
		t_die("text is missing from %.2000s", json_object_to_json_string(row));
}

TEST_F(tree, a_program_started_by_descriptor)
{
	json_object *rows = tree_of(self->family, "endings");
	json_object *by_fd = by_pid(rows, noted("execveat"));

	require_text(by_fd);
	EXPECT_STREQ(realpath(self->family, NULL), t_json_string(by_fd, "exe"));
	EXPECT_STREQ(self->folder, t_json_string(by_fd, "cwd"));
	EXPECT_STREQ("by-descriptor", word(by_fd, "argv", 0));
}

TEST_F(tree, a_megabyte_of_arguments_through_a_small_ring)
{
	const char *argv[32] = { "systrace", "tree", "--json", "--ring-size=64k", self->family, "exit", "0" };
	json_object *report, *row;

	for (int i = 0; i < 11; i++)
		argv[7 + i] = t_format("%0100000d", i);
	report = t_json_of(t_finish(t_startv(argv)));
	row = at(rows_of(report), 0);
	require_text(row);
	ASSERT_EQ(14, count_of(t_json_get(row, "argv")));
	for (int i = 0; i < 14; i++)
		EXPECT_EQ(0, strcmp(argv[4 + i], word(row, "argv", i)));
}

#define HOSTILE "a b\n\033[2J\xff'\\"

TEST_F(tree, hostile_names_are_escaped_and_rerun)
{
	const char *program = "./" HOSTILE;
	json_object *report, *row;
	struct t_run first, text;
	char *line;

	t_must(mkdir(HOSTILE, 0700));
	t_must(chdir(HOSTILE));
	t_must(symlink(self->family, program));
	t_must(setenv("FAMILY_SECRET", "$(" HOSTILE, 1));
	first = t_run("systrace", "record", "--env", "-o", "run", program, "show", HOSTILE, "", "*");
	ASSERT_EQ(0, first.status);
	t_must(unsetenv("FAMILY_SECRET"));

	text = t_run("systrace", "tree", "-v", "--env", "-i", "run");
	EXPECT_EQ(NULL, strpbrk(text.out, "\033\xff"));
	report = t_tool_json("tree", "-i", "run");
	row = at(rows_of(report), 0);
	EXPECT_STREQ("a b\n\033[2J\\xff'\\\\", t_json_string(row, "comm"));
	require_text(row);
	EXPECT_STREQ(t_json_string(row, "comm"), word(row, "argv", 2));
	line = strstr(t_run("systrace", "tree", "--env", "--show=1", "-i", "run").out, "  (cd ");
	ASSERT_NE(NULL, line);
	t_must(chdir("/"));
	EXPECT_STREQ(first.out, t_run("bash", "-c", strsep(&line, "\n")).out);
}

TEST_F(tree, the_environment_is_left_alone_unless_asked_for)
{
	t_must(setenv("FAMILY_SECRET", "hunter2", 1));
	EXPECT_EQ(NULL, strstr(t_run("systrace", "tree", "--json", self->family, "exit", "0").out,
			       "hunter2"));
	EXPECT_NE(NULL, strstr(t_run("systrace", "tree", "--env", self->family, "exit", "0").out,
			       "FAMILY_SECRET=hunter2"));
}

TREE_MAIN
