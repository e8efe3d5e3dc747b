// SPDX-License-Identifier: GPL-2.0
/* The totals and the path of a made-up run, through the public headers only. */
#include <sys/stat.h>
#include <systrace/path.h>
#include <systrace/timeline.h>

#include "kselftest_harness.h"
#include "story.h"
#include "testlib.h"

#define US 1000

/* Programs are built against these offsets. Fields may only be added after them. */
#define STAYS(type, field, offset) _Static_assert(offsetof(struct type, field) == (offset), #type)
STAYS(systrace_summary, reason_ns, 184);
STAYS(systrace_process, usage, 240);
STAYS(systrace_thread, usage, 592);
STAYS(systrace_file_total, errnos, 168);
STAYS(systrace_call_total, counts, 96);
STAYS(systrace_loss, count, 32);
STAYS(systrace_path_summary, bucket_ns, 48);
STAYS(systrace_segment, ended_by, 72);
STAYS(systrace_cause, on, 80);
STAYS(systrace_gap, ns, 24);

FIXTURE(run)
{
	char *file;
	struct systrace_timeline *timeline;
	struct systrace_totals *totals;
	struct systrace_path *path;
};

/* sh runs a child that syncs a file, and then sleeps; @dropped records of that are lost. */
static void write_run(const char *file, unsigned int dropped)
{
	struct story *story = story_begin(file, ST_SCOPE_COMMAND);

	story_exec(story, 1, "sh");
	story_fork(story_at(story, 10), 1, 2);
	story_run(story, 2);
	story_exec(story, 2, "/bin/db --log it's");
	story_wait(story, 1, ST_REASON_CHILD, NULL);
	story_wait(story_at(story, 40), 2, ST_REASON_SYNC, "/log");
	story_wake(story_at(story, 500), 2, ST_WAKER_KERNEL, 77);
	story_run(story, 2);
	story_wake(story_at(story, 600), 1, ST_WAKER_TASK, 2);
	story_run(story, 1);
	story_exit(story, 2);
	story_drop(story, dropped);
	story_wait(story_at(story, 650), 1, ST_REASON_SLEEP, NULL);
	story_wake(story_at(story, 850), 1, ST_WAKER_INTERRUPT, 0);
	story_run(story, 1);
	story_exit(story_at(story, 857), 1);
	story_end(story, 857);
}

static void read_run(FIXTURE_DATA(run) * self, unsigned int dropped)
{
	write_run(self->file, dropped);
	t_must(systrace_totals_read(self->file, self->timeline, &self->totals));
	t_must(systrace_path_find(self->path, self->totals, NULL));
}

FIXTURE_SETUP(run)
{
	self->file = t_format("%s/run.st", t_scratch());
	self->timeline = systrace_timeline_new();
	self->path = systrace_path_new(self->timeline);
}

FIXTURE_TEARDOWN(run)
{
	systrace_path_free(self->path);
	systrace_timeline_free(self->timeline);
	systrace_totals_free(self->totals);
	unlink(self->file);
}

TEST_F(run, totals_need_no_timeline)
{
	struct systrace_summary summary = { .size = sizeof(summary) };
	const struct systrace_process *child;
	const struct systrace_file_total *log;
	const struct systrace_thread *thread;

	write_run(self->file, 0);
	ASSERT_EQ(0, systrace_totals_read(self->file, NULL, &self->totals));
	ASSERT_EQ(0, systrace_totals_summary(self->totals, &summary));
	EXPECT_EQ(857 * US, summary.wall_ns);
	EXPECT_EQ(0, summary.lost);
	EXPECT_EQ(790 * US, summary.bucket_ns[ST_BUCKET_UWAIT]);
	EXPECT_EQ(200 * US, summary.reason_ns[ST_REASON_SLEEP]);

	child = systrace_totals_process(self->totals, 1);
	ASSERT_EQ(sizeof(*child), child->size);
	EXPECT_EQ(systrace_totals_process(self->totals, 0), child->parent);
	EXPECT_EQ(590 * US, child->lifetime_ns);
	thread = systrace_totals_thread(self->totals, 1);
	ASSERT_EQ(sizeof(*thread), thread->size);
	EXPECT_EQ(child, thread->process);
	EXPECT_EQ(460 * US, thread->reason_ns[ST_REASON_SYNC]);
	log = systrace_totals_file(self->totals, 0);
	ASSERT_EQ(sizeof(*log), log->size);
	EXPECT_STREQ("/log", log->name);
	EXPECT_EQ(NULL, systrace_totals_process(self->totals, 2));
	EXPECT_EQ(NULL, systrace_totals_thread(self->totals, SIZE_MAX));
	EXPECT_EQ(NULL, systrace_totals_loss(self->totals, 0));
}

TEST_F(run, calls_of_the_release_have_their_threads)
{
	const struct systrace_call_total *call;
	size_t count = 0;

	ASSERT_EQ(0, systrace_totals_read("selftests/data/release/job.data", NULL, &self->totals));
	for (; (call = systrace_totals_call(self->totals, count)); count++) {
		ASSERT_EQ(sizeof(*call), call->size);
		ASSERT_EQ(call->tid, call->thread->tid);
	}
	EXPECT_LT(100, count);
}

TEST(names_end_with_null)
{
	EXPECT_STREQ("disk", systrace_totals_bucket_name(ST_BUCKET_DISK));
	EXPECT_STREQ("disk.sync", systrace_totals_reason_name(ST_REASON_SYNC));
	EXPECT_EQ(NULL, systrace_totals_bucket_name(ST_BUCKETS));
	EXPECT_EQ(NULL, systrace_totals_reason_name(ST_REASONS));
}

TEST_F(run, a_cut_file_gives_a_loss_and_another_kind_an_error)
{
	struct stat status;

	EXPECT_EQ(-ENOENT, systrace_totals_read(self->file, NULL, &self->totals));
	EXPECT_EQ(-EMEDIUMTYPE, systrace_totals_read("COPYING", self->timeline, &self->totals));
	write_run(self->file, 0);
	t_must(stat(self->file, &status));
	t_must(truncate(self->file, status.st_size - 8));
	ASSERT_EQ(0, systrace_totals_read(self->file, NULL, &self->totals));
	EXPECT_STREQ("recording", systrace_totals_loss(self->totals, 0)->key);
}

TEST_F(run, the_path_has_its_segments_and_causes)
{
	struct systrace_path_summary summary = { .size = sizeof(summary) };
	struct systrace_segment segment = { .size = sizeof(segment) };
	struct systrace_cause cause = { .size = sizeof(cause) };
	uint64_t now = 0;
	size_t count = 0;

	read_run(self, 0);
	ASSERT_EQ(0, systrace_path_summary(self->path, &summary));
	EXPECT_EQ(200 * US, summary.bucket_ns[ST_BUCKET_UWAIT]);
	for (; !systrace_path_segment(self->path, count, &segment); count++, now += segment.ns)
		EXPECT_EQ(now, segment.start_ns);
	EXPECT_EQ(857 * US, now);
	EXPECT_EQ(7, count);
	EXPECT_EQ(7, summary.segments);

	ASSERT_EQ(0, systrace_path_cause(self->path, 0, &cause));
	EXPECT_EQ(460 * US, cause.ns);
	EXPECT_EQ(ST_BUCKET_DISK, cause.bucket);
	EXPECT_EQ(ST_REASON_SYNC, cause.reason);
	EXPECT_STREQ("in fsync on /log", cause.what);
	EXPECT_STREQ("db --log 'it'\"'\"'s'", cause.command);
	EXPECT_EQ(cause.pid, systrace_totals_process(self->totals, cause.process - 1)->pid);
	EXPECT_EQ(-ERANGE, systrace_path_cause(self->path, summary.causes, &cause));
}

TEST_F(run, lost_states_are_unknown_time_and_a_gap)
{
	struct systrace_path_summary summary = { .size = sizeof(summary) };
	struct systrace_cause cause = { .size = sizeof(cause) };
	struct systrace_gap gap = { .size = sizeof(gap) };

	read_run(self, 1);
	ASSERT_EQ(0, systrace_path_summary(self->path, &summary));
	EXPECT_EQ(250 * US, summary.unknown_ns);
	ASSERT_EQ(0, systrace_path_cause(self->path, 1, &cause));
	EXPECT_EQ(SYSTRACE_BUCKET_UNKNOWN, cause.bucket);
	EXPECT_EQ(SYSTRACE_REASON_LOST, cause.reason);
	ASSERT_EQ(0, systrace_path_gap(self->path, 0, &gap));
	EXPECT_EQ(600 * US, gap.start_ns);
	EXPECT_EQ(-ERANGE, systrace_path_gap(self->path, 1, &gap));
	EXPECT_STREQ("state_events", systrace_totals_loss(self->totals, 0)->key);
}

TEST_F(run, it_can_be_found_again_from_another_thread)
{
	struct systrace_path_options options = { .size = sizeof(options), .from_tid = 3 };
	struct systrace_cause cause = { .size = sizeof(cause) };

	read_run(self, 0);
	EXPECT_EQ(-ESRCH, systrace_path_find(self->path, self->totals, &options));
	EXPECT_EQ(-ERANGE, systrace_path_cause(self->path, 0, &cause));
	options.from_tid = 2;
	ASSERT_EQ(0, systrace_path_find(self->path, self->totals, &options));
	ASSERT_EQ(0, systrace_path_cause(self->path, 1, &cause));
	EXPECT_EQ(SYSTRACE_REASON_UNWATCHED, cause.reason);
	EXPECT_EQ(257 * US, cause.ns);
	EXPECT_EQ(NULL, cause.comm);
}

TEST_F(run, misuse_is_refused)
{
	struct systrace_totals *other;

	write_run(self->file, 0);
	ASSERT_EQ(0, systrace_totals_read(self->file, NULL, &other));
	EXPECT_EQ(-ENODATA, systrace_path_find(self->path, other, NULL));
	read_run(self, 0);
	EXPECT_EQ(-EINVAL, systrace_path_find(self->path, other, NULL));
	systrace_totals_free(other);
	EXPECT_EQ(-EBUSY, systrace_totals_read(self->file, self->timeline, &other));
}

/* It is allocated at its exact size, so the sanitizer sees any byte past that. */
TEST_F(run, an_older_caller_gets_only_what_it_has_room_for)
{
	const uint32_t size = offsetof(struct systrace_cause, processes);
	uint32_t *options = malloc(sizeof(*options));
	struct systrace_cause cause = {};
	void *older = malloc(size);

	read_run(self, 0);
	*options = sizeof(*options);
	EXPECT_EQ(0, systrace_path_find(self->path, self->totals, (void *)options));
	memcpy(older, &size, sizeof(size));
	EXPECT_EQ(0, systrace_path_cause(self->path, 0, older));
	memcpy(&cause, older, size);
	EXPECT_EQ(size, cause.size);
	EXPECT_EQ(460 * US, cause.ns);
	cause.size = 0;
	EXPECT_EQ(-EINVAL, systrace_path_cause(self->path, 0, &cause));
	free(options);
	free(older);
}

TEST_F(run, a_newer_caller_gets_zeros_and_may_set_no_new_option)
{
	struct {
		struct systrace_path_options known;
		uint64_t added;
	} options = { .known.size = sizeof(options) };
	struct {
		struct systrace_summary known;
		uint64_t added;
	} summary = { .known.size = sizeof(summary), .added = 7 };

	read_run(self, 0);
	ASSERT_EQ(0, systrace_totals_summary(self->totals, &summary.known));
	EXPECT_EQ(857 * US, summary.known.wall_ns);
	EXPECT_EQ(0, summary.added);
	EXPECT_EQ(0, systrace_path_find(self->path, self->totals, &options.known));
	options.added = 1;
	EXPECT_EQ(-E2BIG, systrace_path_find(self->path, self->totals, &options.known));
}

TEST_HARNESS_MAIN
