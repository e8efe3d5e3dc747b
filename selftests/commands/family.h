/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of `systrace tree` share. The truth is what the kernel told workloads/family. */
#ifndef SELFTESTS_FAMILY_H
#define SELFTESTS_FAMILY_H

#include "kselftest_harness.h"
#include "testlib.h"

FIXTURE(tree) {
	char *folder, *log, *family;
};

FIXTURE_SETUP(tree)
{
	self->folder = t_scratch();
	self->log = t_format("%s/log", self->folder);
	self->family = t_workload("family");
	t_must(setenv("FAMILY_LOG", self->log, 1));
	t_must(chdir(self->folder));
}

FIXTURE_TEARDOWN(tree)
{
}

#define noted(key) t_keyed_number(getenv("FAMILY_LOG"), key)
#define number t_json_int
#define count_of json_object_array_length
#define at json_object_array_get_idx
#define word(row, key, i) json_object_get_string(at(t_json_get(row, key), i))

static inline json_object *rows_of(json_object *report)
{
	if (number(report, "lost"))
		t_die("lost: %s", json_object_to_json_string(t_json_get(report, "losses")));
	return t_json_get(report, "processes");
}

#define tree_of(...) rows_of(t_tool_json("tree", __VA_ARGS__))

static inline json_object *by_pid(json_object *rows, int64_t pid)
{
	json_object *row = t_json_find(rows, "pid", "%ld", pid);

	if (!row)
		t_die("no pid %ld in %s", pid, json_object_to_json_string(rows));
	return row;
}

/* With the probes attached throughout: under emulation, switching them takes seconds. */
#define TREE_MAIN T_MAIN("watch=time")

#endif
