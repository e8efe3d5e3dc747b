// SPDX-License-Identifier: GPL-2.0
/* No address is resolved here: that would open whatever paths the fuzzer makes up. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "decode/decode.h"
#include "fuzz.h"

struct visit {
	struct systrace_timeline *timeline;
	struct text text;
	uint64_t time;
};

const char *fuzz_file(const void *data, size_t size)
{
	static char path[32];
	static int fd;

	if (!*path) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	require(pwrite(fd, data, size, 0) == (ssize_t)size && !ftruncate(fd, (off_t)size));
	return path;
}

static void read_words(struct text *text, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		text_name(text, words[i]);
	require(!words || !words[count]);
}

static void check_image(const struct systrace_image *image)
{
	const struct systrace_map *map;
	uint64_t end = 0;

	for (size_t i = 0; (map = systrace_image_mapping(image, i)); i++, end = map->end)
		require(end <= map->start && map->start < map->end && map->name);
}

static int check_event(const struct systrace_event *event, void *data)
{
	const struct systrace_call *call = &event->call;
	struct visit *visit = data;
	struct text *text = &visit->text;

	require(event->time >= visit->time);
	visit->time = event->time;
	text->length = 0;
	text_name(text, event->comm);
	switch (event->type) {
	case SYSTRACE_EVENT_CALL:
		require(call->begin <= call->end && call->end <= event->time);
		decode_call(text, call, systrace_timeline_info(visit->timeline)->machine);
		if (call->stack)
			text_bytes(text, call->stack->data, call->stack->length);
		break;
	case SYSTRACE_EVENT_COMMAND:
		text_name(text, event->command.exe ?: "");
		text_name(text, event->command.cwd ?: "");
		read_words(text, event->command.argv, event->command.argc);
		read_words(text, event->command.env, event->command.envc);
		break;
	case SYSTRACE_EVENT_STATE:
		require(event->state.reason < ST_REASONS && event->state.before < ST_REASONS);
		break;
	case SYSTRACE_EVENT_SIGNAL:
		decode_signal_event(text, &event->signal, systrace_timeline_info(visit->timeline)->machine);
		break;
	case SYSTRACE_EVENT_MAP:
	case SYSTRACE_EVENT_UNMAP:
		text_name(text, event->map.name);
		if (event->context)
			check_image(systrace_context_image(event->context));
		break;
	default:
		break;
	}
	return 0;
}

void fuzz_run(struct systrace_timeline *timeline)
{
	const struct systrace_mark mark = { .size = sizeof(mark), .time = 1 << 20 };
	struct visit visit = { .timeline = timeline };
	static FILE *nowhere;

	nowhere = nowhere ?: fopen("/dev/null", "we");
	systrace_timeline_print_to(timeline, nowhere);
	require(!systrace_timeline_visit(timeline, SYSTRACE_ALL_EVENTS, check_event, &visit));
	require(systrace_timeline_advance(timeline, &mark) >= 0);
	require(systrace_timeline_run(timeline, UINT64_MAX) == SYSTRACE_END);
	text_free(&visit.text);
}
