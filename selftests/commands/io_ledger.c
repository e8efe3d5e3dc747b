// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the workloads that keep a ledger (workloads/io_ledger.h) under "systrace io", and
 * compares each file of each process with it, both ways. A workload's case is a
 * test here, once from the module's counters and once from its events.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kselftest.h"
#include "testlib.h"
#include "util/containers.h"

#define INHERITED_FD 9

enum field { OPENS, CLOSES, READS, READ_BYTES, WRITES, WRITE_BYTES, SYNCS, ERRORS, FIELDS };

static const char *const field_keys[FIELDS] = {
	"opens", "closes", "reads", "read_bytes", "writes", "write_bytes", "syncs", "errors",
};

/* The ledger's and the report's counts for one process and file, or for one errno there. */
struct balance {
	int pid;
	int64_t ledger[FIELDS], report[FIELDS];
};

struct books {
	struct st_dict balances;	/* by "PID TYPE NAME", or "PID TYPE NAME ERRNO" */
	struct st_dict cases;		/* by name: whether it has failed */
	struct st_map case_of_pid;
};

static struct balance *balance_of(struct books *books, int pid, const char *file,
				  const char *error)
{
	char *key = t_format("%d %s %s", pid, file, error);
	struct balance *balance = st_dict_value(&books->balances, key, strlen(key), sizeof(*balance));

	free(key);
	balance->pid = pid;
	return balance;
}

static void enter_line(struct books *books, char *line)
{
	const char *name = strsep(&line, " ");
	int pid = (int)strtol(line, &line, 10);
	char op = line[1];
	long amount = strtol(line + 2, &line, 10);
	int64_t *ledger = balance_of(books, pid, ++line, "")->ledger;

	*st_map_slot(&books->case_of_pid, pid) = st_dict_value(&books->cases, name, strlen(name),
							       sizeof(bool));
	ledger[OPENS] += op == 'o';
	ledger[CLOSES] += op == 'c';
	ledger[READS] += op == 'r';
	ledger[READ_BYTES] += op == 'r' ? amount : 0;
	ledger[WRITES] += op == 'w';
	ledger[WRITE_BYTES] += op == 'w' ? amount : 0;
	ledger[SYNCS] += op == 's';
	ledger[ERRORS] += op == 'e';
	if (op == 'e')
		balance_of(books, pid, line, strerrorname_np((int)amount))->ledger[ERRORS]++;
}

static void enter_row(struct books *books, json_object *row)
{
	char *file = t_format("%s %s", t_json_string(row, "type"), t_json_string(row, "name"));
	int pid = (int)t_json_int(row, "pid");

	for (int i = 0; i < FIELDS; i++)
		balance_of(books, pid, file, "")->report[i] += t_json_int(row, field_keys[i]);
	json_object_object_foreach(t_json_get(row, "errnos"), error, count)
		balance_of(books, pid, file, error)->report[ERRORS] += json_object_get_int64(count);
	free(file);
}

static void compare(struct books *books)
{
	st_dict_for_each(entry, &books->balances) {
		const struct balance *balance = entry->value;
		bool *failed = st_map_get(&books->case_of_pid, balance->pid);

		for (int i = 0; failed && i < FIELDS; i++) {
			if (balance->ledger[i] == balance->report[i])
				continue;
			ksft_print_msg("%s: %s should be %" PRId64 ", not %" PRId64 "\n", entry->key,
				       field_keys[i], balance->ledger[i], balance->report[i]);
			*failed = true;
		}
	}
}

/* "flag" is one that makes the totals come from events, or a harmless one. */
static void check(const char *source, const char *flag, const char *script)
{
	char *folder = t_scratch(), *ledger, *line;
	struct books books = {};
	json_object *report, *files;
	struct t_run run;

	t_must(chdir(folder));
	t_must(dup2((int)t_must(open("inherited", O_WRONLY | O_CREAT | O_CLOEXEC, 0600)),
		    INHERITED_FD));
	run = t_run("systrace", "io", "--json", "-o", "report", flag, "--ring-size=8M", "sh", "-c",
		    script);
	if (run.status || run.err[0])
		ksft_print_msg("status %d: %s", run.status, run.err);
	report = t_json_parse(t_read_file("report", NULL));
	if (t_json_int(report, "lost"))
		ksft_print_msg("%s\n", json_object_to_json_string(t_json_get(report, "losses")));
	ksft_test_result(!run.status && !t_json_int(report, "lost"), "%s: nothing is lost\n", source);

	for (ledger = run.out; (line = strsep(&ledger, "\n")) && *line;)
		enter_line(&books, line);
	files = t_json_get(report, "files");
	for (size_t i = 0; i < json_object_array_length(files); i++) {
		json_object *row = json_object_array_get_idx(files, i);

		if (strcmp(t_json_string(row, "name"), "/memfd:stdout"))
			enter_row(&books, row);
	}
	compare(&books);
	st_dict_for_each(entry, &books.cases)
		ksft_test_result(!*(bool *)entry->value, "%s: %s\n", source, entry->key);
}

static void check_unseen_requests(void)
{
	json_object *report = t_tool_json("io", t_workload("io_async"), "unseen");
	json_object *losses = t_json_get(report, "losses");

	ksft_print_msg("%s\n", json_object_to_json_string(losses));
	ksft_test_result(t_json_int(report, "lost") == 4 && t_json_int(losses, "unattributed") == 4 &&
			 t_json_sum(t_json_get(report, "files"), "write_bytes", "type", "pipe") == 7,
			 "requests whose results are not seen count as lost\n");
}

/* It makes five requests. */
static void check_blindness(void)
{
	struct t_run run = t_run("systrace", "io", t_workload("io_async"), "uring_files");

	ksft_test_result_skip("io_uring's requests: the kernel's tracepoints do not name them\n");
	ksft_test_result(strstr(run.out, "On this kernel, io_uring's requests") && strstr(run.out, "Not exact: 5 I/O requests"),
			 "the report says so, and counts them as lost\n");
}

static char *workloads(unsigned int seed)
{
	char *script = t_format("set -e; %s; %s; %s; %s; %s %u 1500", t_workload("io_moves"),
				t_workload("io_sockets"), t_workload("io_numbers"),
				t_workload("io_async"), t_workload("io_random"), seed);

#ifdef __x86_64__
	script = t_format("%s; %s", script, t_workload("io_moves32"));
#endif
	return script;
}

int main(int argc, char **argv)
{
	unsigned int seed = argc > 1 ? strtoul(argv[1], NULL, 10) : 20;

	t_module_for_program("watch=none");
	ksft_print_header();
	if (t_stat("blind_io_uring"))
		t_must(setenv("SKIP_CASES", "uring_", true));
	check("counters", "--usage", workloads(seed));
	check("events", "--end=1000000", workloads(seed + 1));
	(t_stat("blind_io_uring") ? check_blindness : check_unseen_requests)();
	ksft_set_plan(ksft_test_num());
	ksft_finished();
}
