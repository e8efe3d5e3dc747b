// SPDX-License-Identifier: GPL-2.0
/* The merge of sources, through the public API alone. */
#include "kselftest_harness.h"
#include "playback.h"
#include "testlib.h"

#define FAILS 1000		/* in a list of times: the fetch fails */
#define WAITS 2000		/* plus a time: nothing up to then, for now */

static char story[512];

/* Its times end with 0. It switches to the process whose pid is the time. */
struct fake {
	char name[2];
	const uint64_t *times;
	size_t fetched;
	uint64_t apply_fails_at;
	bool destroyed;
};

static int fetch(void *data, uint64_t *time)
{
	struct fake *fake = data;

	*time = fake->times[fake->fetched++];
	if (*time == FAILS)
		return -EIO;
	if (*time < WAITS)
		return *time ? SYSTRACE_READY : SYSTRACE_END;
	*time -= WAITS;
	return SYSTRACE_LATER;
}

static int apply(void *data, struct systrace_timeline *timeline, const struct systrace_mark *mark)
{
	struct fake *fake = data;
	uint64_t time = mark ? mark->time : fake->times[fake->fetched - 1];
	struct systrace_event event = {
		.size = sizeof(event), .type = SYSTRACE_EVENT_SIGNAL, .time = time,
	};

	sprintf(story + strlen(story), "%s%s%ju ", fake->name, mark ? "@" : "", time);
	if (time == fake->apply_fails_at)
		return -EBADMSG;
	if (mark)
		return 0;
	return systrace_timeline_emit(timeline, &event) ?:
	       systrace_timeline_switch(timeline, systrace_context_create(timeline, time));
}

static int print(void *data, FILE *stream)
{
	return fputs(((struct fake *)data)->name, stream) < 0 ? -EIO : 0;
}

static void destroy(void *data)
{
	((struct fake *)data)->destroyed = true;
}

static uint64_t offset(void *data)
{
	return 100 * ((struct fake *)data)->fetched;
}

static void add(struct systrace_timeline *timeline, struct fake *fake, enum systrace_role role)
{
	const struct systrace_source source = {
		sizeof(source), role, fake->name, NULL, fake, fetch, apply, print, destroy, offset,
	};

	t_must(systrace_timeline_add_source(timeline, &source));
}

#define FAKE(letter, ...) { .name = letter, .times = (const uint64_t[]){ __VA_ARGS__, 0 } }

FIXTURE(merge) {
	struct systrace_timeline *timeline;
	struct t_notices notices;
	struct fake a, b, c;
};

FIXTURE_SETUP(merge)
{
	self->timeline = t_timeline(&self->notices);
}

FIXTURE_TEARDOWN(merge)
{
	systrace_timeline_free(self->timeline);
	EXPECT_TRUE(self->a.destroyed);
}

TEST_F(merge, goes_by_time_and_only_primaries_switch)
{
	char printed[16] = "";
	FILE *stream = fmemopen(printed, sizeof(printed), "w");

	self->a = (struct fake)FAKE("a", 2, 5, 9);
	self->b = (struct fake)FAKE("b", 1, 5, 6);
	self->c = (struct fake)FAKE("c", 3, 4, 10);
	add(self->timeline, &self->a, SYSTRACE_PRIMARY);
	add(self->timeline, &self->b, SYSTRACE_SECONDARY);
	add(self->timeline, &self->c, SYSTRACE_SECONDARY);
	systrace_timeline_print_to(self->timeline, stream);
	EXPECT_EQ(SYSTRACE_READY, systrace_timeline_run(self->timeline, 5));
	EXPECT_STREQ("b1 a2 c3 c4 a5 b5 ", story);
	EXPECT_EQ(SYSTRACE_END, systrace_timeline_run(self->timeline, UINT64_MAX));
	fclose(stream);
	EXPECT_STREQ("baccabbac", printed);
	ASSERT_EQ(3, self->notices.switch_count);
	EXPECT_EQ(5, self->notices.switches[1]);
	EXPECT_EQ(9, systrace_context_pid(systrace_timeline_current(self->timeline)));
}

TEST_F(merge, drops_what_fails_and_goes_on)
{
	const struct systrace_mark mark = { .size = sizeof(mark), .time = 50 };

	self->a = (struct fake)FAKE("a", 1, FAILS, 7);
	self->b = (struct fake)FAKE("b", 2, 4, 8);
	self->c = (struct fake)FAKE("c", 3, 9);
	self->b.apply_fails_at = 4;
	add(self->timeline, &self->a, SYSTRACE_PRIMARY);
	add(self->timeline, &self->b, SYSTRACE_PRIMARY);
	add(self->timeline, &self->c, SYSTRACE_PRIMARY);
	EXPECT_EQ(SYSTRACE_END, systrace_timeline_advance(self->timeline, &mark));
	EXPECT_STREQ("a1 b2 c3 b4 c9 c@50 ", story);
	ASSERT_EQ(2, self->notices.error_count);
	EXPECT_EQ(SYSTRACE_ERROR_SOURCE, self->notices.errors[0].kind);
	EXPECT_EQ(-EIO, self->notices.errors[0].error);
	EXPECT_EQ(200, self->notices.errors[0].offset);
	EXPECT_STREQ("b", self->notices.errors[1].file);
}

TEST_F(merge, shows_a_mark_to_finished_sources_too)
{
	const struct systrace_mark mark = { .size = sizeof(mark), .time = 5 };

	self->a = (struct fake)FAKE("a", 1);
	self->b = (struct fake)FAKE("b", 5, 6);
	add(self->timeline, &self->a, SYSTRACE_SECONDARY);
	add(self->timeline, &self->b, SYSTRACE_PRIMARY);
	EXPECT_EQ(SYSTRACE_READY, systrace_timeline_advance(self->timeline, &mark));
	EXPECT_STREQ("a1 b5 a@5 b@5 ", story);
}

TEST_F(merge, lets_a_live_source_hold_the_others_back)
{
	self->a = (struct fake)FAKE("a", 1, WAITS + 4, 5, WAITS + 8);
	self->b = (struct fake)FAKE("b", 3, 6, 9);
	add(self->timeline, &self->a, SYSTRACE_PRIMARY);
	add(self->timeline, &self->b, SYSTRACE_PRIMARY);
	EXPECT_EQ(SYSTRACE_LATER, systrace_timeline_run(self->timeline, UINT64_MAX));
	EXPECT_STREQ("a1 b3 ", story);
	EXPECT_EQ(SYSTRACE_LATER, systrace_timeline_run(self->timeline, UINT64_MAX));
	EXPECT_EQ(SYSTRACE_END, systrace_timeline_run(self->timeline, UINT64_MAX));
	EXPECT_STREQ("a1 b3 a5 b6 b9 ", story);
}

static int stop_at_two(const struct systrace_event *event, void *data)
{
	return event->time == 2 ? -ECANCELED : 0;
}

TEST_F(merge, can_be_stopped_and_resumed)
{
	self->a = (struct fake)FAKE("a", 1, 2, 3);
	add(self->timeline, &self->a, SYSTRACE_PRIMARY);
	ASSERT_EQ(0, systrace_timeline_visit(self->timeline, SYSTRACE_ALL_EVENTS, stop_at_two, NULL));
	EXPECT_EQ(-ECANCELED, systrace_timeline_run(self->timeline, UINT64_MAX));
	EXPECT_STREQ("a1 a2 ", story);
	EXPECT_EQ(SYSTRACE_END, systrace_timeline_run(self->timeline, UINT64_MAX));
	EXPECT_STREQ("a1 a2 a3 ", story);
	EXPECT_EQ(0, self->notices.error_count);
}

TEST_F(merge, reads_no_more_of_a_struct_than_its_size)
{
	struct systrace_source source = {
		.size = offsetof(struct systrace_source, offset),
		.data = &self->a, .fetch = fetch, .apply = apply, .destroy = destroy, .offset = offset,
	};

	self->a = (struct fake)FAKE("a", FAILS);
	ASSERT_EQ(0, systrace_timeline_add_source(self->timeline, &source));
	EXPECT_EQ(SYSTRACE_END, systrace_timeline_run(self->timeline, UINT64_MAX));
	ASSERT_EQ(1, self->notices.error_count);
	EXPECT_EQ(0, self->notices.errors[0].offset);
}

static int count_execs(const struct systrace_event *event, void *data)
{
	uint64_t *seen = data;

	seen[event->time >= seen[2] ? 0 : 1]++;
	seen[2] = event->time;
	return 0;
}

/* The sample holds as many execs as its dump has "proc_begin"s. */
TEST(upt_files_merge)
{
	char *dump = t_read_file("selftests/data/upt/make.dump.txt", NULL);
	struct systrace_timeline *timeline = systrace_timeline_new();
	uint64_t seen[3] = {}, begins = 0;

	for (const char *at = dump; (at = strstr(at, "proc_begin")); at++)
		begins++;
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, systrace_timeline_add_upt(timeline, "selftests/data/upt/make.upt",
						       SYSTRACE_SECONDARY));
	ASSERT_EQ(0, systrace_timeline_visit(timeline, SYSTRACE_EVENT_BIT(SYSTRACE_EVENT_COMMAND),
					     count_execs, seen));
	EXPECT_EQ(SYSTRACE_END, systrace_timeline_run(timeline, UINT64_MAX));
	EXPECT_LT(0, begins);
	EXPECT_EQ(2 * begins, seen[0]);
	EXPECT_EQ(0, seen[1]);
	systrace_timeline_free(timeline);
	free(dump);
}

TEST_HARNESS_MAIN
