// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "playback.h"
#include "testlib.h"
#include "util/containers.h"

static int note_switch(struct systrace_context *context, void *data)
{
	struct t_notices *notices = data;

	if (notices->switch_count < ARRAY_SIZE(notices->switches))
		notices->switches[notices->switch_count++] = systrace_context_pid(context);
	return 0;
}

static int note_error(const struct systrace_error *error, void *data)
{
	struct t_notices *notices = data;
	size_t i = notices->error_count;

	if (i < ARRAY_SIZE(notices->errors)) {
		snprintf(notices->files[i], sizeof(notices->files[i]), "%s", error->file);
		notices->errors[i] = *error;
		notices->errors[i].file = notices->files[i];
		notices->error_count++;
	}
	return 0;
}

struct systrace_timeline *t_timeline(struct t_notices *notices)
{
	struct systrace_timeline *timeline = systrace_timeline_new();

	memset(notices, 0, sizeof(*notices));
	if (!timeline || systrace_timeline_on_switch(timeline, note_switch, notices) ||
	    systrace_timeline_on_error(timeline, note_error, notices))
		t_die("cannot make a timeline");
	return timeline;
}

void t_play(const char *path, uint64_t types, systrace_visitor_fn *visit, void *data)
{
	struct t_notices notices;
	struct systrace_timeline *timeline = t_timeline(&notices);
	int result = systrace_timeline_add_recording(timeline, path, SYSTRACE_PRIMARY);

	result = result ?: systrace_timeline_visit(timeline, types, visit, data);
	result = result ?: systrace_timeline_run(timeline, UINT64_MAX);
	for (size_t i = 0; i < notices.error_count; i++)
		if (notices.errors[i].kind == SYSTRACE_ERROR_SOURCE)
			result = notices.errors[i].error;
	if (result != SYSTRACE_END)
		t_die("cannot read %s: %s", path, strerror(-result));
	systrace_timeline_free(timeline);
}

const char *t_mapped(struct systrace_context *context, uint64_t address)
{
	const struct systrace_map *map;

	if (!context)
		t_die("there is no such context");
	for (size_t i = 0; (map = systrace_image_mapping(systrace_context_image(context), i)); i++)
		if (address >= map->start && address < map->end)
			return map->name;
	return "";
}
