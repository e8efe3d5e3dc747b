// SPDX-License-Identifier: GPL-2.0
/* A program built with pkg-config, outside the tree: prints the size of a recording in events. */
#include <stdio.h>
#include <string.h>

#include <systrace/timeline.h>

static int count(const struct systrace_event *event, void *events)
{
	(void)event;
	++*(unsigned long *)events;
	return 0;
}

int main(int argc, char **argv)
{
	struct systrace_timeline *timeline = systrace_timeline_new();
	unsigned long events = 0;
	int err;

	if (argc != 2 || !timeline)
		return 2;
	err = systrace_timeline_add_recording(timeline, argv[1], SYSTRACE_PRIMARY);
	if (err >= 0)
		err = systrace_timeline_visit(timeline, UINT64_MAX, count, &events);
	if (err >= 0)
		err = systrace_timeline_run(timeline, UINT64_MAX);
	systrace_timeline_free(timeline);
	if (err < 0) {
		fprintf(stderr, "%s: %s\n", argv[1], strerror(-err));
		return 1;
	}
	printf("%lu events\n", events);
	return 0;
}
