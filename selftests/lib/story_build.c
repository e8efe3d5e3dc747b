// SPDX-License-Identifier: GPL-2.0
/* A made-up build of any size. The same arguments give the same run. */
#include <stdio.h>
#include <stdlib.h>

#include "story.h"

#define MAKE		100
#define CONFIGURE	101

/* One child at a time, for one parent. */
struct lane {
	unsigned long next_us, steps_left;
	int pid;
};

struct build {
	struct story *story;
	unsigned long now, steps;
	unsigned short seed[3];
	int next_pid;
};

static unsigned long between(struct build *build, unsigned long low, unsigned long high)
{
	return low + nrand48(build->seed) % (high - low + 1);
}

static void start_child(struct build *build, struct lane *lane, int parent)
{
	static const char *const probes[] = { "sed -n 1p", "grep -q define", "expr 1 + 1", "cc -E" };
	char words[100];

	lane->pid = build->next_pid++;
	lane->steps_left = 3 * between(build, build->steps / 6, build->steps / 2);
	lane->next_us = build->now + between(build, 50, 400);
	if (parent == CONFIGURE)
		snprintf(words, sizeof(words), "/usr/bin/%s conftest.c", probes[lane->pid % 4]);
	else
		snprintf(words, sizeof(words), "/usr/bin/cc -O2 -c unit%d.c", lane->pid);
	story_fork(build->story, parent, lane->pid);
	story_run(build->story, lane->pid);
	story_exec(build->story, lane->pid, words);
}

/* Steps come in threes: block, be woken, run. */
static void step_child(struct build *build, struct lane *lane)
{
	unsigned long phase = lane->steps_left-- % 3;
	char file[40];

	if (phase == 0) {
		snprintf(file, sizeof(file), "/src/include/part%lu.h", lane->pid % 90 + between(build, 0, 3));
		story_wait(build->story, lane->pid, ST_REASON_READ, file);
	} else if (phase == 2) {
		story_wake(build->story, lane->pid, ST_WAKER_INTERRUPT, 0);
	} else {
		story_run(build->story, lane->pid);
	}
	lane->next_us += between(build, 1, phase == 1 ? 900 : phase ? 40 : 200);
}

/* @parent, which is running, has @children run, @width at a time. */
static void run_children(struct build *build, int parent, unsigned int children, unsigned int width)
{
	struct lane *lanes = calloc(width, sizeof(*lanes));
	unsigned int live = 0;

	for (; live < width && children; children--)
		start_child(build, &lanes[live++], parent);
	if (live)
		story_wait(build->story, parent, ST_REASON_CHILD, NULL);
	while (live) {
		struct lane *lane = lanes;

		for (unsigned int i = 1; i < live; i++)
			lane = lanes[i].next_us < lane->next_us ? &lanes[i] : lane;
		build->now = lane->next_us;
		story_at(build->story, build->now);
		if (lane->steps_left) {
			step_child(build, lane);
			continue;
		}
		story_wake(build->story, parent, ST_WAKER_TASK, lane->pid);
		story_exit(build->story, lane->pid);
		story_run(build->story, parent);
		if (children) {
			children--;
			start_child(build, lane, parent);
		} else {
			*lane = lanes[--live];
		}
		if (live)
			story_wait(build->story, parent, ST_REASON_CHILD, NULL);
	}
	free(lanes);
}

void story_build(const char *path, unsigned int processes, unsigned long events, unsigned int lanes)
{
	struct build build = {
		.story = story_begin(path, ST_SCOPE_COMMAND), .steps = events / processes,
		.now = 100, .next_pid = CONFIGURE + 1,
	};
	unsigned int probes = (processes - 2) / 10;

	story_exec(build.story, MAKE, "/usr/bin/make all");
	story_fork(story_at(build.story, build.now), MAKE, CONFIGURE);
	story_wait(build.story, MAKE, ST_REASON_CHILD, NULL);
	story_run(build.story, CONFIGURE);
	story_exec(build.story, CONFIGURE, "./configure --prefix=/usr");
	run_children(&build, CONFIGURE, probes, 1);
	story_at(build.story, build.now += 100);
	story_wake(build.story, MAKE, ST_WAKER_TASK, CONFIGURE);
	story_exit(build.story, CONFIGURE);
	story_run(build.story, MAKE);
	run_children(&build, MAKE, processes - 2 - probes, lanes);
	story_exit(story_at(build.story, build.now += 100), MAKE);
	story_end(build.story, build.now);
}
