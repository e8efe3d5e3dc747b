// SPDX-License-Identifier: GPL-2.0
/*
 * usage: counters CGROUP RECORDING COMMAND...
 * Runs a command that makes the recording, and meanwhile reads /proc/TID/schedstat of each thread
 * in the cgroup. Then prints, as JSON, what the recording has for the kernel's counters:
 *
 *   cpu, queue    schedstat's two times, summed over each thread's last reading, as "kernel". The
 *                 kernel may not yet have added a state that was under way, so the recording's
 *                 sum is given without those, as "least", and with them, as "most".
 *   rchar, wchar  the bytes of the calls that /proc/PID/io counts, less the first process's
 */
#include <stdio.h>
#include <string.h>
#include <systrace/timeline.h>
#include <time.h>

#include "analysis/path.h"
#include "calls/calls.h"
#include "testlib.h"

#define PERIOD_NS (200 * T_MS)

enum { CPU, QUEUE, TIMES };

struct reading {
	int64_t before, after;	/* on CLOCK_REALTIME */
	uint64_t ns[TIMES];
};

struct sums {
	struct {
		uint64_t kernel, least, most;
	} times[TIMES];
	uint64_t rchar, wchar;
	uint32_t first_pid;
};

static void read_thread(struct st_dict *readings, uint32_t tid)
{
	struct reading reading = { .before = t_clock(CLOCK_REALTIME) };
	char *path = t_format("/proc/%u/schedstat", tid), *text = t_read_file(path, NULL);

	reading.after = t_clock(CLOCK_REALTIME);
	if (text && sscanf(text, "%lu %lu", &reading.ns[CPU], &reading.ns[QUEUE]) == 2)
		*(struct reading *)st_dict_value(readings, &tid, sizeof(tid), sizeof(reading)) = reading;
	free(path);
	free(text);
}

static void read_threads(struct st_dict *readings, const char *list)
{
	char *text = t_read_file(list, NULL), *rest;

	if (!text)
		t_die("cannot read %s: %m", list);
	for (char *tid = strtok_r(text, "\n", &rest); tid; tid = strtok_r(NULL, "\n", &rest))
		read_thread(readings, strtoul(tid, NULL, 10));
	free(text);
}

static int add_bytes(const struct systrace_event *event, void *data)
{
	static const struct {
		const char *name;
		bool reads, writes;
	} counted[] = {
		{ "read", 1, 0 }, { "pread64", 1, 0 }, { "readv", 1, 0 }, { "preadv", 1, 0 }, { "preadv2", 1, 0 },
		{ "write", 0, 1 }, { "pwrite64", 0, 1 }, { "writev", 0, 1 }, { "pwritev", 0, 1 }, { "pwritev2", 0, 1 },
		{ "sendfile", 1, 1 }, { "copy_file_range", 1, 1 },
	};
	char buffer[ST_CALL_NAME_MAX];
	struct sums *sums = data;
	const char *name;

	sums->first_pid = sums->first_pid ?: event->pid;
	if (event->type != SYSTRACE_EVENT_CALL || event->call.pending || event->pid == sums->first_pid)
		return 0;
	name = st_call_name(st_call_abi(ST_MACHINE_NATIVE, event->call.compat), event->call.nr, 0, buffer);
	for (size_t i = 0; i < ARRAY_SIZE(counted); i++) {
		if (strcmp(name, counted[i].name))
			continue;
		sums->rchar += counted[i].reads * event->call.bytes;
		sums->wchar += counted[i].writes * event->call.bytes;
	}
	return 0;
}

static void add_states(struct sums *sums, const struct st_track *track, const struct reading *reading,
		       int64_t begin)
{
	st_array_for_each(span, &track->spans) {
		uint64_t end = st_span_end(track, span);
		int time = span->reason == ST_REASON_ONCPU ? CPU : QUEUE;

		if (!st_reason_is_active(span->reason))
			continue;
		if (begin + (int64_t)end < reading->before)
			sums->times[time].least += end - span->start;
		if (begin + (int64_t)span->start <= reading->after)
			sums->times[time].most += end - span->start;
	}
}

static void add_recording(struct sums *sums, const char *file, const struct st_dict *readings)
{
	struct systrace_timeline *timeline = systrace_timeline_new();
	struct systrace_path *path = systrace_path_new(timeline);
	struct systrace_totals *totals = NULL;
	int err = systrace_timeline_visit(timeline, SYSTRACE_ALL_EVENTS, add_bytes, sums) ?:
		  systrace_totals_read(file, timeline, &totals) ?: systrace_path_find(path, totals, NULL);

	if (err)
		t_die("cannot read %s: %s", file, strerror(-err));
	st_array_for_each(track, &path->history.tracks) {
		const struct reading *reading = st_dict_get(readings, &(*track)->tid, sizeof((*track)->tid));

		if (reading)
			add_states(sums, *track, reading, (int64_t)totals->begin_realtime);
	}
	st_dict_for_each(entry, readings) {
		for (int time = 0; time < TIMES; time++)
			sums->times[time].kernel += ((const struct reading *)entry->value)->ns[time];
	}
}

int main(int argc, char **argv)
{
	struct st_dict readings = {};
	struct sums sums = {};
	const char *list;
	struct t_run run;

	if (argc < 4)
		t_die("usage: counters CGROUP RECORDING COMMAND...");
	list = t_format("%s/cgroup.threads", argv[1]);
	run = t_startv((const char *const *)argv + 3);
	while (t_task_state(run.pid) != 'Z') {
		read_threads(&readings, list);
		t_sleep(PERIOD_NS);
	}
	run = t_finish(run);
	if (run.status)
		t_die("%s ended with status %d:\n%s%s", argv[3], run.status, run.out, run.err);
	add_recording(&sums, argv[2], &readings);

	printf("{\"threads\": %zu, \"rchar\": %lu, \"wchar\": %lu", readings.count, sums.rchar, sums.wchar);
	for (int time = 0; time < TIMES; time++)
		printf(", \"%s\": {\"kernel\": %lu, \"least\": %lu, \"most\": %lu}", time == CPU ? "cpu" : "queue",
		       sums.times[time].kernel, sums.times[time].least, sums.times[time].most);
	puts("}");
	return 0;
}
