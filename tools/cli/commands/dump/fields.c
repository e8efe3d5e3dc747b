// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "fields.h"

#define TYPE_WIDTH 8

static uint64_t since_begin(const struct line *line, uint64_t time)
{
	return excess(time, line->info->begin);
}

void line_begin(struct line *line, const char *type, const struct systrace_event *event)
{
	uint64_t time = since_begin(line, event->time);
	struct text *text = &line->text;

	if (line->out->format == FORMAT_JSON) {
		line->json = output_json(line->out);
		json_begin_object(line->json, NULL);
		json_text(line->json, "type", type);
		json_uint(line->json, "time_ns", time);
		json_int(line->json, "cpu", event->cpu);
		json_uint(line->json, "tid", event->tid);
		json_uint(line->json, "pid", event->pid);
		json_text(line->json, "comm", event->comm);
		return;
	}
	text_padded(text, time / NS_PER_S, 4, ' ');
	text_char(text, '.');
	text_padded(text, time % NS_PER_S, 9, '0');
	if (event->cpu < 0)
		text_add(text, "   -");
	else
		text_padded(text, event->cpu, 4, ' ');
	text_char(text, ' ');
	text_add(text, type);
	text_spaces(text, excess(TYPE_WIDTH, strlen(type)));
	text_name(text, *event->comm ? event->comm : "-");
	text_char(text, '/');
	text_uint(text, event->tid);
}

void line_end(struct line *line)
{
	if (line->json) {
		json_end(line->json);
		return;
	}
	text_char(&line->text, '\n');
	fwrite_unlocked(line->text.bytes, 1, line->text.length, line->out->file);
	line->text.length = 0;
}

static struct text *keyed(struct line *line, const char *key)
{
	text_char(&line->text, ' ');
	text_add(&line->text, key);
	text_char(&line->text, '=');
	return &line->text;
}

void field_uint(struct line *line, const char *key, uint64_t value)
{
	if (line->json)
		json_uint(line->json, key, value);
	else
		text_uint(keyed(line, key), value);
}

void field_sparse(struct line *line, const char *key, uint64_t value)
{
	if (value || line->json)
		field_uint(line, key, value);
}

void field_int(struct line *line, const char *key, int64_t value)
{
	if (line->json)
		json_int(line->json, key, value);
	else
		text_int(keyed(line, key), value);
}

void field_hex(struct line *line, const char *key, uint64_t value)
{
	char digits[24];

	snprintf(digits, sizeof(digits), "0x%" PRIx64, value);
	field_text(line, key, digits);
}

void field_instant(struct line *line, const char *key, uint64_t time)
{
	field_uint(line, key, since_begin(line, time));
}

void field_flag(struct line *line, const char *key, bool value)
{
	if (line->json) {
		json_boolean(line->json, key, value);
	} else if (value) {
		text_char(&line->text, ' ');
		text_add(&line->text, key);
	}
}

void field_text(struct line *line, const char *key, const char *text)
{
	if (line->json)
		json_text(line->json, key, text);
	else if (text && *text && !strpbrk(text, " \""))
		text_name(keyed(line, key), text);
	else if (text)
		text_quoted(keyed(line, key), text, strlen(text));
}

void field_words(struct line *line, const char *key, const char *const *words)
{
	if (line->json && !words) {
		json_null(line->json, key);
	} else if (line->json) {
		json_begin_array(line->json, key);
		for (; *words; words++)
			json_text(line->json, NULL, *words);
		json_end(line->json);
	} else if (words) {
		text_char(keyed(line, key), '[');
		for (; *words; words++) {
			text_quoted(&line->text, *words, strlen(*words));
			text_add(&line->text, words[1] ? ", " : "");
		}
		text_char(&line->text, ']');
	}
}
