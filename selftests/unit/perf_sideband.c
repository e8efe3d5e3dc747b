// SPDX-License-Identifier: GPL-2.0
/* Raw perf_event records as a source. */
#include "kselftest_harness.h"
#include "playback.h"
#include "sideband.h"
#include "testlib.h"

#define PRIMARY ((struct systrace_perf_config){ .role = SYSTRACE_PRIMARY })

FIXTURE(perf) {
	struct systrace_timeline *timeline;
	struct t_notices notices;
	struct t_sideband out;
};

FIXTURE_SETUP(perf)
{
	self->timeline = t_timeline(&self->notices);
	t_sideband_open(&self->out);
}

FIXTURE_TEARDOWN(perf)
{
	systrace_timeline_free(self->timeline);
}

static struct t_sideband *as(struct t_sideband *out, uint32_t pid, uint32_t tid)
{
	out->pid = pid;
	out->tid = tid;
	return out;
}

static void mmap_at(struct t_sideband *out, uint64_t time, const char *name)
{
	t_sideband_mmap(out, time, PERF_RECORD_MISC_USER,
			(struct systrace_map){ 0x1000, 0x2000, .name = name });
}

static const char *mapped_at(struct systrace_timeline *timeline, uint64_t time, uint32_t pid)
{
	t_must(systrace_timeline_run(timeline, time));
	if (!systrace_context_find(timeline, pid))
		return "no context";
	return t_mapped(systrace_context_find(timeline, pid), 0x1000);
}

static uint32_t current_at(struct systrace_timeline *timeline, uint64_t time,
			   enum systrace_place place)
{
	const struct systrace_mark mark = { .size = sizeof(mark), .place = place, .time = time };

	t_must(systrace_timeline_advance(timeline, &mark));
	return systrace_context_pid(systrace_timeline_current(timeline));
}

TEST_F(perf, follows_fork_exec_exit_and_pid_reuse)
{
	struct t_sideband *out = &self->out;

	mmap_at(as(out, 10, 10), 1, "/sh");
	t_sideband_task(as(out, 11, 11), 2, PERF_RECORD_FORK, 10);
	t_sideband_exec(out, 3, "cc");
	mmap_at(out, 4, "/cc");
	t_sideband_task(as(out, 11, 12), 5, PERF_RECORD_FORK, 11);
	t_sideband_task(as(out, 11, 11), 6, PERF_RECORD_EXIT, 10);
	t_sideband_task(as(out, 11, 12), 7, PERF_RECORD_EXIT, 10);
	t_sideband_task(as(out, 11, 11), 8, PERF_RECORD_FORK, 10);
	t_sideband_mmap(out, 9, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_DATA,
			(struct systrace_map){ 0x1000, 0x2000, .name = "/data" });
	t_sideband_add(out, self->timeline, PRIMARY);
	EXPECT_STREQ("/sh", mapped_at(self->timeline, 2, 11));
	EXPECT_STREQ("", mapped_at(self->timeline, 3, 11));
	EXPECT_STREQ("cc", systrace_timeline_comm(self->timeline, 11));
	EXPECT_STREQ("cc", systrace_context_comm(systrace_context_find(self->timeline, 11)));
	EXPECT_STREQ("/cc", mapped_at(self->timeline, 6, 11));
	EXPECT_STREQ("no context", mapped_at(self->timeline, 7, 11));
	EXPECT_STREQ("/sh", mapped_at(self->timeline, 8, 11));
	EXPECT_STREQ("", mapped_at(self->timeline, 9, 11));
	EXPECT_STREQ("/sh", mapped_at(self->timeline, 9, 10));
}

TEST_F(perf, puts_off_a_switch_even_past_its_end)
{
	struct t_sideband other;

	t_sideband_switch_in(&self->out, 10, 1);
	t_sideband_switch_in(&self->out, 20, 2);
	t_sideband_add(&self->out, self->timeline, PRIMARY);
	t_sideband_open(&other);
	t_sideband_switch_in(&other, 22, 3);
	mmap_at(as(&other, 2, 2), 23, "/from/another/cpu");
	t_sideband_add(&other, self->timeline, (struct systrace_perf_config){});

	EXPECT_EQ(1, current_at(self->timeline, 15, SYSTRACE_PLACE_USER));
	EXPECT_EQ(1, current_at(self->timeline, 25, SYSTRACE_PLACE_USER));
	EXPECT_EQ(2, current_at(self->timeline, 26, SYSTRACE_PLACE_KERNEL));
	EXPECT_EQ(2, self->notices.switch_count);
	EXPECT_STREQ("/from/another/cpu", t_mapped(systrace_timeline_current(self->timeline), 0x1000));
}

TEST_F(perf, switches_to_the_next_task_of_a_cpu)
{
	const struct perf_event_header out = {
		.type = PERF_RECORD_SWITCH_CPU_WIDE, .misc = PERF_RECORD_MISC_SWITCH_OUT,
	};

	t_sideband_put(as(&self->out, 1, 1), 5, out, (uint32_t[]){ 8, 9 }, 8, NULL);
	t_sideband_add(&self->out, self->timeline, PRIMARY);
	EXPECT_EQ(SYSTRACE_END, systrace_timeline_run(self->timeline, UINT64_MAX));
	ASSERT_EQ(1, self->notices.switch_count);
	EXPECT_EQ(8, self->notices.switches[0]);
}

/* time = 1000 + tsc * 3 / 4 */
TEST_F(perf, converts_times_and_paths)
{
	struct systrace_image *kernel = systrace_timeline_kernel_image(self->timeline);

	mmap_at(as(&self->out, 1, 1), 1300, "/bin/x");
	t_sideband_mmap(as(&self->out, UINT32_MAX, 0), 1300, PERF_RECORD_MISC_KERNEL,
			(struct systrace_map){ -0x2000UL, -0x1000UL, .name = "/x.ko" });
	t_sideband_add(&self->out, self->timeline, (struct systrace_perf_config){
		.sysroot = "/root", .time_zero = 1000, .time_mult = 3, .time_shift = 2 });
	EXPECT_STREQ("no context", mapped_at(self->timeline, 399, 1));
	EXPECT_STREQ("/root/bin/x", mapped_at(self->timeline, 400, 1));
	ASSERT_NE(NULL, systrace_image_mapping(kernel, 0));
	EXPECT_STREQ("/root/x.ko", systrace_image_mapping(kernel, 0)->name);
}

TEST_F(perf, reports_losses_and_bad_records_with_their_offsets)
{
	const struct systrace_error *errors = self->notices.errors;
	struct perf_event_header aux = { .type = PERF_RECORD_AUX };

	t_sideband_put(&self->out, 1, (struct perf_event_header){ .type = PERF_RECORD_LOST },
		       (uint64_t[]){ 1, 40 }, 16, NULL);
	t_sideband_put(&self->out, 2, aux, (uint64_t[]){ 0, 99, 0 }, 24, NULL);
	t_sideband_put(&self->out, 3, aux, (uint64_t[]){ 0, 99, PERF_AUX_FLAG_TRUNCATED }, 24, NULL);
	t_sideband_put(&self->out, 4, (struct perf_event_header){ .type = PERF_RECORD_COMM },
		       "12345678unending", 16, NULL);
	t_sideband_add(&self->out, self->timeline, PRIMARY);
	EXPECT_EQ(SYSTRACE_END, systrace_timeline_run(self->timeline, UINT64_MAX));
	ASSERT_EQ(3, self->notices.error_count);
	EXPECT_EQ(SYSTRACE_ERROR_SIDEBAND_LOST, errors[0].kind);
	EXPECT_STREQ(self->out.path, errors[0].file);
	EXPECT_EQ(SYSTRACE_ERROR_TRACE_LOST, errors[1].kind);
	EXPECT_EQ(56 + 64, errors[1].offset);
	EXPECT_EQ(-EBADMSG, errors[2].error);
	EXPECT_EQ(56 + 2 * 64, errors[2].offset);
}

TEST_HARNESS_MAIN
