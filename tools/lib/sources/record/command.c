// SPDX-License-Identifier: GPL-2.0
/* Joins a process's TEXT pieces into one COMMAND event. */
#include <errno.h>
#include <string.h>

#include "sources/record/decode.h"

#define TEXT_KINDS (ST_TEXT_ENV + 1)

struct command {
	uint64_t process;
	int cpu;
	unsigned int begun, done;	/* a bit for each kind */
	bool cut;

	ST_ARRAY(char) texts[TEXT_KINDS];
};

static void free_command(struct command *command)
{
	for (unsigned int kind = 0; command && kind < TEXT_KINDS; kind++)
		st_array_free(&command->texts[kind]);
	free(command);
}

void st_commands_free(struct st_decoder *decoder)
{
	st_map_for_each(entry, &decoder->commands)
		free_command(entry->value);
	st_map_free(&decoder->commands);
}

/* The text ends with a NUL. The caller frees the vector. */
static const char **split(const char *text, size_t size, size_t *count)
{
	const char **words;

	*count = 0;
	for (size_t at = 0; at < size; at += strlen(text + at) + 1)
		++*count;
	words = calloc(*count + 1, sizeof(*words));
	for (size_t i = 0; words && i < *count; i++, text += strlen(text) + 1)
		words[i] = text;
	return words;
}

static int emit_command(struct command *command, struct systrace_timeline *timeline,
			struct systrace_event *event)
{
	const char **vectors[TEXT_KINDS] = {};
	size_t counts[TEXT_KINDS] = {};
	int err = 0;

	for (unsigned int kind = 0; kind < TEXT_KINDS && !err; kind++) {
		typeof(command->texts[0]) *text = &command->texts[kind];

		/* An empty text is one that was not captured, but for an environment. */
		if (!text->count && (kind != ST_TEXT_ENV || !(command->done & 1U << kind)))
			continue;
		if (!text->count || !text->items[text->count - 1] || st_array_push(text))
			vectors[kind] = split(text->items, text->count, &counts[kind]);
		err = vectors[kind] ? 0 : -ENOMEM;
	}
	event->process = command->process;
	event->command = (struct systrace_command){
		.exe = vectors[ST_TEXT_EXE] ? vectors[ST_TEXT_EXE][0] : NULL,
		.cwd = vectors[ST_TEXT_CWD] ? vectors[ST_TEXT_CWD][0] : NULL,
		.argv = vectors[ST_TEXT_ARGV],
		.env = vectors[ST_TEXT_ENV],
		.argc = counts[ST_TEXT_ARGV],
		.envc = counts[ST_TEXT_ENV],
		.cut = command->cut || command->begun != command->done,
	};
	err = err ?: systrace_timeline_emit(timeline, event);
	for (unsigned int kind = 0; kind < TEXT_KINDS; kind++)
		free(vectors[kind]);
	return err;
}

int st_command_flush(struct st_decoder *decoder, struct systrace_timeline *timeline, uint32_t tid,
		     uint64_t time)
{
	struct command *command = st_map_remove(&decoder->commands, tid);
	struct systrace_event event;
	int err;

	if (!command)
		return 0;
	st_event_start(&event, SYSTRACE_EVENT_COMMAND, tid, command->cpu, time);
	err = emit_command(command, timeline, &event);
	free_command(command);
	return err;
}

static int by_tid(const void *a, const void *b)
{
	return ST_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

int st_commands_flush(struct st_decoder *decoder, struct systrace_timeline *timeline, uint64_t time)
{
	uint32_t *tids = calloc(decoder->commands.count + 1, sizeof(*tids));
	size_t count = 0;
	int err = 0;

	if (!tids)
		return -ENOMEM;
	st_map_for_each(entry, &decoder->commands)
		tids[count++] = entry->key;
	qsort(tids, count, sizeof(*tids), by_tid);
	for (size_t i = 0; i < count && !err; i++)
		err = st_command_flush(decoder, timeline, tids[i], time);
	free(tids);
	return err;
}

/* What follows a missing piece is left out, rather than joined to the wrong place. */
static int add_piece(struct command *command, const struct st_rec_text *record)
{
	typeof(command->texts[0]) *text = &command->texts[record->h.flags];

	command->begun |= 1U << record->h.flags;
	if ((uint64_t)record->offset + record->length >= record->total)
		command->done |= 1U << record->h.flags;
	if (record->offset != text->count) {
		command->cut = true;
	} else if (record->length) {
		char *room = st_array_extend(text, record->length);

		if (!room)
			return -ENOMEM;
		memcpy(room, record->text, record->length);
	}
	return 0;
}

int st_decode_text(struct st_decoder *decoder, struct systrace_timeline *timeline,
		   const struct st_rec_text *record, int cpu, uint64_t time)
{
	unsigned int kinds = decoder->info->events & ST_EVENTS_ENV ? TEXT_KINDS : ST_TEXT_ENV;
	struct command *command = st_map_get(&decoder->commands, record->h.tid);
	unsigned int expected = (1U << kinds) - 1;
	void **slot;
	int err;

	if (record->h.flags >= TEXT_KINDS)
		return 0;
	if (command && command->process != record->process) {
		err = st_command_flush(decoder, timeline, record->h.tid, time);
		if (err)
			return err;
	}
	slot = st_map_slot(&decoder->commands, record->h.tid);
	if (slot && !*slot)
		*slot = calloc(1, sizeof(*command));
	if (!slot || !*slot)
		return -ENOMEM;
	command = *slot;
	command->process = record->process;
	command->cpu = cpu;
	err = add_piece(command, record);
	if (err || (command->done & expected) != expected)
		return err;
	return st_command_flush(decoder, timeline, record->h.tid, time);
}
