/* SPDX-License-Identifier: GPL-2.0 */
/* A made-up recording whose records a test writes one by one, and a way to report on it. */
#ifndef SELFTESTS_UNIT_MADE_UP_RUN_H
#define SELFTESTS_UNIT_MADE_UP_RUN_H

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "calls/calls.h"
#include "commands/command.h"
#include "story_records.h"
#include "testlib.h"

#define RUN_BEGIN (1000 * T_SECOND)
#define RUN_LENGTH (10 * T_SECOND)

static struct st_records events, totals;
static uint16_t run_machine = EM_X86_64;
static char *recording;

#define run_summary() ((struct st_rec_summary *)totals.bytes)

static inline void run_begin(uint32_t collect)
{
	struct st_rec_summary *summary = st_records_add(&totals, ST_REC_SUMMARY, sizeof(*summary));

	summary->h.flags = ST_SUMMARY_STOPPED;
	summary->begin = RUN_BEGIN;
	summary->end = RUN_BEGIN + RUN_LENGTH;
	summary->scope = ST_SCOPE_COMMAND;
	summary->collect = collect;
	summary->events = ST_EVENTS_PROCESS | ST_EVENTS_CALLS;
	summary->page_size = 4096;
	events.time = RUN_BEGIN;
}

/* The process's id is its pid. Its rows, and its threads, follow it. */
static inline void run_thread(uint32_t pid, uint32_t tid, const char *comm)
{
	struct st_rec_process *process;
	struct st_rec_thread *thread;

	totals.tid = tid;
	events.tid = tid;
	if (tid == pid) {
		process = st_records_add(&totals, ST_REC_PROCESS, sizeof(*process));
		process->id = pid;
		process->begin = RUN_BEGIN;
		snprintf(process->comm, ST_COMM_LEN, "%s", comm);
	}
	thread = st_records_add(&totals, ST_REC_THREAD, sizeof(*thread));
	thread->process = pid;
	thread->pid = pid;
	thread->usage.pages_allocated = tid;
	snprintf(thread->comm, ST_COMM_LEN, "%s", comm);
	st_records_begin(&events, pid, pid, 0, 1, comm);
}

static inline void run_save(void)
{
	const struct st_rec_summary *summary = run_summary();
	struct systrace_info info = {
		.size = sizeof(info), .machine = run_machine, .begin = RUN_BEGIN, .cpus = 1,
		.scope = summary->scope, .collect = summary->collect, .events = summary->events,
	};
	int fd = (int)t_must(memfd_create("recording", 0));
	struct st_file_writer *writer;

	st_records_add(&totals, ST_REC_END, sizeof(struct st_record));
	if (st_writer_open(&writer, fd, &info, false) || st_writer_flush(writer, 0, &events) ||
	    st_writer_snapshot(writer, totals.bytes, totals.size, true) || st_writer_close(writer))
		t_die("cannot write the recording");
	st_records_free(&events);
	st_records_free(&totals);
	recording = t_format("/proc/self/fd/%d", fd);
}

/* Runs this program again, to get the command as it is built with the sanitizers. */
#define run_report(command, ...) t_run("/proc/self/exe", command, "-i", recording, __VA_ARGS__)
#define run_json(command, ...) t_json_of(run_report(command, "--json", __VA_ARGS__))

static inline void run_command_if_asked(const struct command *command, int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], command->name))
		exit(command->run(argc - 1, argv + 1));
}

/* The values of the keys in each row, as "a,1 b,2". */
static inline char *run_columns(json_object *report, const char *table, const char *keys)
{
	json_object *rows = t_json_get(report, table);
	char *text = "";

	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		const char *before = i ? " " : "";

		for (char *rest = t_format("%s", keys), *key; (key = strsep(&rest, ",")); before = ",")
			text = t_format("%s%s%s", text, before, json_object_get_string(
					t_json_get(json_object_array_get_idx(rows, i), key)) ?: "null");
	}
	return text;
}

#endif /* SELFTESTS_UNIT_MADE_UP_RUN_H */
