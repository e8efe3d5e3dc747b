// SPDX-License-Identifier: GPL-2.0
/*
 * A file of raw perf_event records as a source.
 *
 * A hardware trace has coarse times, so a switch can fall due while the trace is
 * still in the old process's code. It is therefore put off until a mark says
 * otherwise, or, if the caller gives no marks, made at once.
 */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "sources/perf/record.h"
#include "timeline/internal.h"
#include "util/escape.h"

struct perf {
	struct systrace_perf_config config;
	char *path, *sysroot;
	FILE *file;
	uint64_t offset, next_offset, time;
	struct systrace_event event;
	struct systrace_context *next;	/* a reference: the switch that is put off */
	char name[PATH_MAX];
	uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* 1, or 0 at the end of the file. */
static int read_record(struct perf *perf)
{
	struct perf_event_header *header = (void *)perf->record;
	size_t got = fread(header, 1, sizeof(*header), perf->file);

	perf->offset = perf->next_offset;
	if (got == sizeof(*header) && header->size >= got && !(header->size % 8)) {
		got += fread(header + 1, 1, header->size - got, perf->file);
		perf->next_offset += got;
		if (got == header->size)
			return 1;
	}
	if (ferror(perf->file))
		return errno ? -errno : -EIO;
	return got ? -EBADMSG : 0;
}

static int fetch(void *data, uint64_t *time)
{
	struct perf *perf = data;
	struct systrace_event *event = &perf->event;
	int result;

	do {
		result = read_record(perf);
		if (result <= 0)
			return result ?: SYSTRACE_END;
		result = st_perf_decode(&perf->config, (const void *)perf->record, event);
	} while (!result);
	if (result < 0)
		return result;

	if (event->type == SYSTRACE_EVENT_MAP && event->map.name[0] == '/' && *perf->sysroot) {
		if (snprintf(perf->name, sizeof(perf->name), "%s%s", perf->sysroot,
			     event->map.name) >= (int)sizeof(perf->name))
			return -ENAMETOOLONG;
		event->map.name = perf->name;
		event->map.inode = 0;
	}
	if (event->time > perf->time)
		perf->time = event->time;
	event->time = perf->time;
	*time = perf->time;
	return SYSTRACE_READY;
}

static int make_switch(struct perf *perf, struct systrace_timeline *timeline)
{
	struct systrace_context *next = perf->next;
	int err = next ? systrace_timeline_switch(timeline, next) : 0;

	perf->next = NULL;
	systrace_context_put(next);
	return err;
}

/* The pid that runs after this event, or 0 if it does not say. */
static uint32_t running_after(const struct systrace_event *event)
{
	if (event->type == SYSTRACE_EVENT_SWITCH)
		return event->switched.out ? event->switched.other_pid : event->pid;
	return event->type == SYSTRACE_EVENT_EXEC ? event->pid : 0;
}

static int apply(void *data, struct systrace_timeline *timeline, const struct systrace_mark *mark)
{
	struct perf *perf = data;
	struct systrace_event event = perf->event;
	uint32_t pid = running_after(&event);
	struct systrace_context *next;
	int err;

	/* With no context yet there is no old process to wait for. */
	if (mark && mark->place == SYSTRACE_PLACE_USER && systrace_timeline_current(timeline))
		return 0;
	if (mark)
		return make_switch(perf, timeline);

	err = systrace_timeline_emit(timeline, &event);
	if (err || !pid || perf->config.role != SYSTRACE_PRIMARY)
		return err;
	next = pid == event.pid && event.context ? event.context :
						   systrace_context_create(timeline, pid);
	if (!next)
		return -ENOMEM;
	systrace_context_get(next);
	systrace_context_put(perf->next);
	perf->next = next;
	return timeline->advancing ? 0 : make_switch(perf, timeline);
}

static int print(void *data, FILE *file)
{
	const struct systrace_event *event = &((const struct perf *)data)->event;

	fprintf(file, "%" PRIu64 " %s cpu=%d pid=%u tid=%u", event->time,
		systrace_event_type_name(event->type), event->cpu, event->pid, event->tid);
	if (event->type == SYSTRACE_EVENT_MAP || event->type == SYSTRACE_EVENT_UNMAP)
		fprintf(file, " %" PRIx64 "-%" PRIx64, event->map.start, event->map.end);
	if (event->type == SYSTRACE_EVENT_SWITCH)
		fputs(event->switched.out ? " out" : " in", file);
	if (event->comm || event->type == SYSTRACE_EVENT_MAP) {
		fputc(' ', file);
		st_escape_print(file, event->comm ?: event->map.name);
	}
	fputc('\n', file);
	return ferror(file) ? -EIO : 0;
}

static void destroy(void *data)
{
	struct perf *perf = data;

	systrace_context_put(perf->next);
	if (perf->file)
		fclose(perf->file);
	free(perf->sysroot);
	free(perf->path);
	free(perf);
}

static uint64_t offset(void *data)
{
	return ((const struct perf *)data)->offset;
}

static int open_perf(struct perf *perf)
{
	const struct systrace_perf_config *config = &perf->config;

	if (!config->path || !(config->sample_type & PERF_SAMPLE_TIME) || config->time_shift >= 64)
		return -EINVAL;
	perf->path = strdup(config->path);
	perf->sysroot = strdup(config->sysroot ?: "");
	if (!perf->path || !perf->sysroot)
		return -ENOMEM;
	perf->file = fopen(perf->path, "re");
	return perf->file ? 0 : -errno;
}

int systrace_timeline_add_perf(struct systrace_timeline *timeline,
			       const struct systrace_perf_config *config)
{
	struct perf *perf = calloc(1, sizeof(*perf));
	struct systrace_source source = {
		.size = sizeof(source),
		.data = perf,
		.fetch = fetch,
		.apply = apply,
		.print = print,
		.destroy = destroy,
		.offset = offset,
	};
	int err;

	if (!perf)
		return -ENOMEM;
	st_copy_sized(&perf->config, sizeof(perf->config), config, config->size);
	err = open_perf(perf);
	if (err) {
		destroy(perf);
		return err;
	}
	source.role = perf->config.role;
	source.name = perf->path;
	return systrace_timeline_add_source(timeline, &source);
}
