// SPDX-License-Identifier: GPL-2.0
/* The nesting is kept here, and json-c quotes the strings that need it. */
#include "json.h"

#include <assert.h>
#include <json_object.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/fail.h"
#include "base/units.h"
#include "escape.h"

static void new_line(const struct json *json)
{
	fprintf(json->file, "\n%*s", 2 * (int)json->depth, "");
}

static void before_value(struct json *json, const char *key)
{
	key = key ?: json->next_key;
	json->next_key = NULL;
	if (json->filled)
		putc_unlocked(',', json->file);
	if (json->depth && json->depth <= json->open_levels)
		new_line(json);
	if (key) {
		putc_unlocked('"', json->file);
		fputs_unlocked(key, json->file);
		fputs_unlocked(json->depth <= json->open_levels ? "\": " : "\":", json->file);
	}
}

static void after_value(struct json *json)
{
	json->filled = json->depth;
	if (!json->depth)
		putc_unlocked('\n', json->file);
}

static void begin(struct json *json, const char *key, const char *brackets)
{
	assert(json->depth < JSON_DEPTH_MAX);
	before_value(json, key);
	putc_unlocked(brackets[0], json->file);
	json->closers[json->depth++] = brackets[1];
	json->filled = false;
}

void json_begin_object(struct json *json, const char *key)
{
	begin(json, key, "{}");
}

void json_begin_array(struct json *json, const char *key)
{
	begin(json, key, "[]");
}

void json_end(struct json *json)
{
	assert(json->depth);
	if (json->depth-- <= json->open_levels && json->filled)
		new_line(json);
	putc_unlocked(json->closers[json->depth], json->file);
	after_value(json);
}

static void literal(struct json *json, const char *key, const char *text)
{
	before_value(json, key);
	fputs_unlocked(text, json->file);
	after_value(json);
}

static void integer(struct json *json, const char *key, uint64_t magnitude, bool negative)
{
	char text[24] = "-";

	write_digits(text + negative, magnitude, 1);
	literal(json, key, text);
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	integer(json, key, value, false);
}

void json_int(struct json *json, const char *key, int64_t value)
{
	integer(json, key, value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0);
}

void json_real(struct json *json, const char *key, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.15g", value);
	literal(json, key, isfinite(value) ? text : "null");
}

void json_boolean(struct json *json, const char *key, bool value)
{
	literal(json, key, value ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
	literal(json, key, "null");
}

void json_text(struct json *json, const char *key, const char *text)
{
	json_bytes(json, key, text, text ? strlen(text) : 0);
}

static bool is_plain(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (text[i] < ' ' || text[i] > '~' || text[i] == '"' || text[i] == '\\')
			return false;
	return true;
}

/* JSON allows DEL and the C1 controls to stand raw, but a terminal obeys them. */
static void put_quoted(FILE *file, const char *quoted)
{
	for (const unsigned char *c = (const unsigned char *)quoted; *c; c++) {
		if (c[0] == 0x7f)
			fputs_unlocked("\\u007f", file);
		else if (c[0] == 0xc2 && c[1] < 0xa0)
			fprintf(file, "\\u%04x", *++c);
		else
			putc_unlocked(*c, file);
	}
}

static void put_escaped(FILE *file, const char *text, size_t length)
{
	char *escaped = must(malloc(ST_ESCAPED_SIZE(length)));
	size_t size = st_escape(escaped, text, length, ST_ESCAPE_UTF8);
	struct json_object *string;

	string = must(size < INT_MAX ? json_object_new_string_len(escaped, (int)size) : NULL);
	put_quoted(file, must(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE)));
	json_object_put(string);
	free(escaped);
}

void json_bytes(struct json *json, const char *key, const char *text, size_t length)
{
	if (!text) {
		json_null(json, key);
		return;
	}
	before_value(json, key);
	if (is_plain(text, length)) {
		putc_unlocked('"', json->file);
		fwrite_unlocked(text, 1, length, json->file);
		putc_unlocked('"', json->file);
	} else {
		put_escaped(json->file, text, length);
	}
	after_value(json);
}
