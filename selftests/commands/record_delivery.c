// SPDX-License-Identifier: GPL-2.0
/* What reaches a recording when the reader is slow, is killed, or has no room to write. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "sources/record/recording.h"
#include "testlib.h"
#include "totals/totals.h"
#include "workloads/record_load.h"

#define ENDLESS "2000000000"

struct seen {
	bool slow;
	uint64_t events, marks, out_of_order, next_mark;
	uint64_t lost[ST_LOSSES], misplaced_losses;
	uint64_t begins, commands, exits, wrong;
	uint64_t mark_total, tracer_ns;
	struct st_recording_result file;
	struct systrace_totals *totals;
};

FIXTURE(load) {
	struct record_load *shared;
	char *program, *control, *path;
	struct seen seen;
};

FIXTURE_SETUP(load)
{
	int fd = (int)t_must(memfd_create("control", 0));

	t_must(ftruncate(fd, sizeof(*self->shared)));
	self->shared = mmap(NULL, sizeof(*self->shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	ASSERT_NE(MAP_FAILED, self->shared);
	self->control = t_format("/proc/self/fd/%d", fd);
	self->program = t_workload("record_load");
	self->path = t_format("%s/run.data", t_scratch());
}

FIXTURE_TEARDOWN(load)
{
	self->shared->stop = true;
}

/* The full size takes too long to be run on every kernel. */
static long scaled(long count)
{
	return strcmp(getenv("SYSTRACE_KERNEL") ?: "6.12", "6.12") ? count / 10 : count;
}

static void note_process(struct seen *seen, const struct systrace_event *event)
{
	const struct systrace_command *command = &event->command;

	if (event->type == SYSTRACE_EVENT_BEGIN)
		seen->begins++;
	if (event->type == SYSTRACE_EVENT_COMMAND && seen->begins) {
		seen->commands++;
		seen->wrong += command->argc != 2 ||
			       strtoull(command->argv[1], NULL, 10) != seen->begins - 1;
	}
	if (event->type == SYSTRACE_EVENT_EXIT && seen->exits < seen->begins)
		seen->wrong += event->exit.status != seen->exits++ % 256 << 8;
}

static int note(const struct systrace_event *event, void *data)
{
	struct seen *seen = data;

	if (seen->slow && ++seen->events % 2000 == 0)
		t_sleep(2 * T_MS);
	note_process(seen, event);
	if (event->type == SYSTRACE_EVENT_LOST && event->lost.kind == SYSTRACE_LOST_RING) {
		seen->lost[event->lost.cause] += event->lost.count;
		seen->misplaced_losses += event->cpu < 0 || !event->lost.since;
	}
	if (event->type != SYSTRACE_EVENT_CALL || event->call.pending)
		return 0;
	if (event->call.nr == RECORD_LOAD_CALL) {
		seen->marks++;
		seen->out_of_order += event->call.args[0] < seen->next_mark;
		seen->next_mark = event->call.args[0] + 1;
	}
	return 0;
}

static void read_recording(const char *path, struct seen *seen)
{
	struct systrace_timeline *timeline = systrace_timeline_new();
	struct st_recording *recording;

	t_must(st_recording_open(&recording, path));
	t_must(st_recording_attach(recording, timeline, SYSTRACE_PRIMARY));
	t_must(systrace_timeline_visit(timeline, SYSTRACE_ALL_EVENTS, note, seen));
	t_must(systrace_timeline_run(timeline, UINT64_MAX));
	t_must(st_recording_finish(recording, &seen->file));
	t_must(st_totals_parse(seen->file.snapshot, seen->file.snapshot_size, &seen->totals));
	st_array_for_each(total, &seen->totals->calls)
		seen->mark_total += total->nr == RECORD_LOAD_CALL ? total->calls : 0;
	st_array_for_each(thread, &seen->totals->threads)
		seen->tracer_ns += thread->reason_ns[ST_REASON_TRACER];
}

static uint64_t summed_loss(const struct seen *seen, const char *key)
{
	st_array_for_each(loss, &seen->totals->losses)
		if (!strcmp(loss->key, key))
			return loss->count;
	return 0;
}

/* Records into a pipe that nobody reads yet. Returns a path to its far end. */
static char *start_piped(const FIXTURE_DATA(load) * const self, struct t_run *run, const char *flag,
			 const char *mode, long count)
{
	int ends[2];

	t_must(pipe(ends));
	*run = t_start("systrace", "record", "--ring-size", "64k", flag, "-o",
		       t_format("/proc/self/fd/%d", ends[1]), self->program, mode,
		       t_format("%ld", count), self->control);
	close(ends[1]);
	t_wait_until(self->shared->pid);
	return t_format("/proc/self/fd/%d", ends[0]);
}

TEST_F(load, every_call_passes_a_small_ring_and_a_slow_reader)
{
	struct seen *seen = &self->seen;
	long count = scaled(1000000);
	struct t_run run;
	char *pipe;

	pipe = start_piped(self, &run, "-q", "calls", count);
	t_wait_until(t_task_syscall(run.pid) == SYS_writev && t_task_state(self->shared->pid) != 'R');
	seen->slow = true;
	read_recording(pipe, seen);
	EXPECT_EQ(0, t_finish(run).status);
	EXPECT_EQ(count, seen->marks);
	EXPECT_EQ(count, seen->mark_total);
	EXPECT_EQ(0, seen->out_of_order);
	/* State changes cannot wait for a ring. */
	EXPECT_EQ(summed_loss(seen, "state_events"), seen->totals->lost + seen->file.losses);
	EXPECT_LT(0, seen->tracer_ns);
	TH_LOG("%ju of %ld calls", seen->marks, count);
}

TEST_F(load, every_process_passes_a_small_ring_and_a_slow_reader)
{
	struct seen *seen = &self->seen;
	long count = scaled(2000);
	struct t_run run;
	char *pipe;

	pipe = start_piped(self, &run, "-q", "spawn", count);
	t_wait_until(self->shared->done || t_task_syscall(run.pid) == SYS_writev);
	t_sleep(300 * T_MS);
	seen->slow = true;
	read_recording(pipe, seen);
	EXPECT_EQ(0, t_finish(run).status);
	EXPECT_EQ(count, seen->begins);
	EXPECT_EQ(count, seen->exits);
	EXPECT_EQ(count / RECORD_LOAD_EXEC_EVERY, seen->commands);
	EXPECT_EQ(0, seen->wrong);
	EXPECT_EQ(count + 1, seen->totals->processes.count);
	EXPECT_EQ(0, seen->lost[ST_LOSS_CALL_EVENTS] + seen->lost[ST_LOSS_PROCESS_EVENTS]);
	TH_LOG("%ju of %ld processes", seen->exits, count);
}

TEST_F(load, what_is_dropped_is_counted_and_totals_stay_exact)
{
	const long count = 30000, other_calls = 100;
	struct seen *seen = &self->seen;
	struct t_run run;
	char *pipe = start_piped(self, &run, "--lossy", "calls", count);
	uint64_t lost;

	t_wait_until(self->shared->done);
	read_recording(pipe, seen);
	run = t_finish(run);
	lost = seen->lost[ST_LOSS_CALL_EVENTS];
	EXPECT_EQ(0, run.status);
	EXPECT_NE(NULL, strstr(run.err, "not exact"));
	EXPECT_EQ(count, seen->mark_total);
	EXPECT_GT(count / 2, seen->marks);
	EXPECT_LE(count, seen->marks + lost);
	EXPECT_GE(count + other_calls, seen->marks + lost);
	EXPECT_EQ(lost, summed_loss(seen, "call_events"));
	EXPECT_EQ(seen->lost[ST_LOSS_STATE_EVENTS], summed_loss(seen, "state_events"));
	EXPECT_EQ(0, seen->out_of_order + seen->misplaced_losses + seen->tracer_ns);
}

static off_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_size;
}

/* The workload makes more calls than any ring holds, and then ends when it is told to. */
static void see_it_go_on(struct record_load *shared)
{
	long made = shared->made;

	t_wait_until(shared->made > made + 20000);
	shared->stop = true;
	t_wait_until(shared->done);
}

TEST_F(load, outlives_a_killed_recorder)
{
	struct t_run run = t_start("systrace", "record", "--ring-size", "64k", "-o", self->path,
				   self->program, "calls", ENDLESS, self->control);
	struct seen *seen = &self->seen;

	/* Until the file has totals from after the start. */
	while (!seen->mark_total) {
		off_t size = size_of(self->path);

		t_wait_until(size_of(self->path) > size + 100000);
		t_must(kill(run.pid, SIGSTOP));
		*seen = (struct seen){};
		read_recording(self->path, seen);
		t_must(kill(run.pid, seen->mark_total ? SIGKILL : SIGCONT));
	}
	see_it_go_on(self->shared);
	EXPECT_EQ(128 + SIGKILL, t_finish(run).status);

	*seen = (struct seen){};
	read_recording(self->path, seen);
	EXPECT_TRUE(seen->file.cut);
	EXPECT_FALSE(seen->file.snapshot_last);
	EXPECT_EQ(1, seen->file.losses);
	EXPECT_LT(0, seen->marks);
	EXPECT_EQ(0, seen->out_of_order);
	EXPECT_EQ(1, t_json_int(t_json_get(t_tool_json("time", "-i", self->path), "losses"),
				"recording"));
}

TEST_F(load, outlives_a_full_disk)
{
	char *disk = t_scratch(), *path = t_format("%s/run.data", disk);
	struct seen *seen = &self->seen;
	struct t_run run;

	t_must(mount("none", disk, "tmpfs", 0, "size=256k"));
	run = t_start("systrace", "record", "--ring-size", "64k", "-o", path, self->program, "calls",
		      ENDLESS, self->control);
	t_wait_until(size_of(path) == 256 << 10);
	see_it_go_on(self->shared);
	run = t_finish(run);
	read_recording(path, seen);
	t_must(umount2(disk, MNT_DETACH));

	EXPECT_EQ(125, run.status);
	EXPECT_NE(NULL, strstr(run.err, "No space left"));
	EXPECT_TRUE(seen->file.cut);
	EXPECT_LT(2000, seen->marks);
	EXPECT_NE(NULL, seen->file.snapshot);
}

T_MAIN("watch=none")
