// SPDX-License-Identifier: GPL-2.0
/* The checker passes a real recording, and fails it once any one thing in it is wrong. */
#include <stdio.h>
#include <sys/syscall.h>

#include "invariants/invariants.h"
#include "kselftest_harness.h"
#include "setups.h"

#define BIT(invariant) (1U << INVARIANT_##invariant)

static const char *recording;

/* A shell waits for a pipe, and becomes a second program that fails. */
static void record(void)
{
	const char *pid_file = t_format("%s/pid", t_scratch()), *text;
	struct t_run tool;
	int ends[2];

	recording = t_format("%s/run.st", t_scratch());
	t_must(pipe(ends));
	tool = t_start("systrace", "record", "-o", recording, "sh", "-c",
		       t_format("echo $$ >%s; read x </dev/fd/%d; exec false", pid_file, ends[0]));
	t_wait_until((text = t_read_file(pid_file, NULL)) && *text);
	t_wait_syscall((pid_t)strtol(text, NULL, 10), SYS_read);
	t_must(write(ends[1], "\n", 1));
	tool = t_finish(tool);
	if (tool.status != 1)
		t_die("the recorder ended with %d: %s", tool.status, tool.err);
}

FIXTURE(sound) {
	struct run run;
	struct systrace_totals *totals;
	struct systrace_thread *thread;
	struct systrace_process *process;	/* the last */
	struct st_file_use *pipe;
};

FIXTURE_SETUP(sound)
{
	ASSERT_EQ(0, run_read(&self->run, recording));
	self->totals = self->run.totals;
	ASSERT_EQ(1, self->totals->threads.count);
	ASSERT_EQ(2, self->totals->processes.count);
	self->thread = &self->totals->threads.items[0];
	self->process = &self->totals->processes.items[1];
	st_array_for_each(use, &self->totals->uses) {
		if (use->file->type == ST_TYPE_PIPE && use->io.read_bytes)
			self->pipe = use;
	}
	ASSERT_NE(NULL, self->pipe);
}

FIXTURE_TEARDOWN(sound) { }

static unsigned int broken(struct run *run)
{
	return run_check(run, tmpfile());
}

/* The statements spoil what was read from the recording. */
#define SPOIL(name, invariant, ...)					\
	TEST_F(sound, name)						\
	{								\
		__VA_ARGS__;						\
		EXPECT_NE(0, broken(&self->run) & BIT(invariant));	\
	}

static void read_as_live(struct run *run)
{
	t_must(systrace_totals_read(recording, NULL, &run->live));
}

/* The path is found before the spoiling, and the checker keeps it. */
static struct systrace_path *path_of(struct run *run)
{
	t_must(systrace_path_find(run->path, run->totals, NULL));
	return run->path;
}

static struct st_segment *first_segment(struct run *run)
{
	const struct st_segments *segments = &path_of(run)->segments;

	return &segments->legs.items[segments->legs.count - 1].first;
}

static struct st_reason_waits *longest_of(const struct systrace_file_total *file)
{
	struct st_reason_waits *waits = file->reasons.items;

	while (waits->reason != file->reason)
		waits++;
	return waits;
}

static void move(uint64_t *from, uint64_t *to)
{
	--*from;
	++*to;
}

TEST_F(sound, passes)
{
	read_as_live(&self->run);
	EXPECT_EQ(0, run_check(&self->run, stderr));
}

SPOIL(unfinished_totals, WHOLE, read_as_live(&self->run); self->totals->stopped = false)
SPOIL(longer_lifetime, LIFETIMES, self->thread->lifetime_ns++)
SPOIL(longer_reason, LIFETIMES, self->thread->reason_ns[ST_REASON_PIPE]++)
SPOIL(thread_before_the_run, LIFETIMES, self->thread->begin = self->totals->begin - 1)
SPOIL(process_longer_than_its_threads, LIFETIMES, self->process->bucket_ns[ST_BUCKET_NET]++)
SPOIL(cpu_past_wall_time, CPU, self->process->usage.cpu_ns = (int64_t)(self->process->end - self->process->begin + 1))
SPOIL(row_longer_than_its_reasons, ROWS, self->pipe->file->io.wait_ns++)
SPOIL(row_under_a_lesser_reason, ROWS, self->pipe->file->reason = ST_REASON_TCP)
SPOIL(row_longer_than_its_bucket, ROWS, self->thread->reason_ns[ST_REASON_PIPE] = 0)
SPOIL(row_shorter_than_its_waits, ROWS, self->pipe->file->io.wait_ns--; longest_of(self->pipe->file)->wait_ns--)
SPOIL(time_under_another_reason, EVENTS,
	move(&self->thread->reason_ns[ST_REASON_PIPE], &self->thread->reason_ns[ST_REASON_SLEEP]))
SPOIL(time_under_another_exec, EVENTS,
	move(&self->process->bucket_ns[ST_BUCKET_ONCPU], &self->process->parent->bucket_ns[ST_BUCKET_ONCPU]))
SPOIL(another_exit_status, EVENTS, self->process->status = 0)
SPOIL(one_more_call, EVENTS, self->totals->calls.items[0].calls++)
SPOIL(one_more_error, EVENTS, self->totals->calls.items[0].errors++)
SPOIL(one_more_byte, EVENTS, self->pipe->io.read_bytes++)
SPOIL(hole_in_the_path, PATH, first_segment(&self->run)->start++)
SPOIL(longer_cause, PATH, path_of(&self->run)->causes.items[0].ns++)
SPOIL(unknown_time_without_a_loss, PATH, first_segment(&self->run)->reason = ST_PATH_LOST)
SPOIL(another_live_thread, LIVE, read_as_live(&self->run); self->run.live->threads.items[0].usage.min_flt++)
SPOIL(another_live_file, LIVE, read_as_live(&self->run); self->run.live->files.items[0].io.reads++)

/* Its one case passes, but the recording that it leaves has lost its end. */
TEST(runner_fails_a_program_for_its_recording)
{
	const char *folder = t_scratch(), *program = t_format("%s/program.sh", folder);
	struct t_run run;

	t_must(t_write_file(program, "cd %s && head -c -100 %s >cut.st && : >cut.st.live && echo ok 1; echo 1..1",
			    folder, recording));
	run = t_run("env", "-u", "SYSTRACE_TAKEN", "-u", "SYSTRACE_UNLOAD", t_format("SYSTRACE_RECORDINGS=%s", folder),
		    t_format("SYSTRACE_SHARE=%s", t_scratch()), "selftests/vm/run-tests", program);
	EXPECT_EQ(1, run.status);
	EXPECT_NE(NULL, strstr(run.out, "not true that a finished recording is whole"))
		TH_LOG("%s", run.out);
}

TEST(tool_keeps_a_copy_for_the_runner)
{
	const char *folder = getenv("SYSTRACE_RECORDINGS");

	if (!folder)
		SKIP(return, "not under vm/matrix");
	EXPECT_EQ(0, t_run("sh", "-c", "cmp $0 $1/*.st && test -s $1/*.st.live", recording, folder).status);
}

int main(int argc, char **argv)
{
	t_module_for_program("watch=none");
	record();
	exit(test_harness_run(argc, argv));
}
