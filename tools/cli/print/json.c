// SPDX-License-Identifier: GPL-2.0
/*
 * yajl does the nesting, punctuation and quoting. This file adds what it lacks:
 * unsigned 64-bit numbers, bytes that are not UTF-8, and a line for each row.
 */
#include "json.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_gen.h>

#include "base/fail.h"
#include "base/text.h"
#include "util/escape.h"

/* Takes each token from yajl, and each piece of a string. */
static void print(void *data, const char *token, size_t length)
{
	const unsigned char *c = (const unsigned char *)token, *end = c + length;
	struct json *json = data;
	const unsigned char banned = json->in_html ? '<' : 0x7f;
	FILE *file = json->file;

	if (json->gap && *c != ',' && *c != ':') {
		if (json->gap == JSON_SPACE)
			putc_unlocked(' ', file);
		else
			fprintf(file, "\n%*s", 2 * (int)json->depth, "");
		json->gap = JSON_TIGHT;
	}
	/* JSON allows DEL and the C1 controls to stand raw, but a terminal obeys them. */
	for (; c < end; c++) {
		if (*c != banned && *c != 0x7f && (*c != 0xc2 || c[1] >= 0xa0))
			putc_unlocked(*c, file);
		else
			fprintf(file, "\\u%04x", *c == 0xc2 ? *++c : *c);
	}
}

/* yajl refuses only what the program got wrong, such as a value without its key. */
static void check(yajl_gen_status status)
{
	assert(status == yajl_gen_status_ok);
}

static void begin_member(struct json *json)
{
	if (json->depth && json->depth <= json->open_levels && !json->gap)
		json->gap = JSON_NEW_LINE;
	json->filled = true;
}

void json_key(struct json *json, const char *key)
{
	begin_member(json);
	check(yajl_gen_string(json->generator, (const unsigned char *)key, strlen(key)));
	if (json->depth <= json->open_levels)
		json->gap = JSON_SPACE;
}

static yajl_gen begin_value(struct json *json, const char *key)
{
	if (key)
		json_key(json, key);
	else
		begin_member(json);
	return json->generator;
}

static void begin_level(struct json *json, const char *key, bool object)
{
	if (!json->depth) {
		json->generator = must(yajl_gen_alloc(NULL));
		yajl_gen_config(json->generator, yajl_gen_print_callback, print, json);
	}
	check((object ? yajl_gen_map_open : yajl_gen_array_open)(begin_value(json, key)));
	json->objects = json->objects << 1 | object;
	json->depth++;
	json->filled = false;
}

void json_begin_object(struct json *json, const char *key)
{
	begin_level(json, key, true);
}

void json_begin_array(struct json *json, const char *key)
{
	begin_level(json, key, false);
}

void json_end(struct json *json)
{
	if (json->depth-- <= json->open_levels && json->filled)
		json->gap = JSON_NEW_LINE;
	check((json->objects & 1 ? yajl_gen_map_close : yajl_gen_array_close)(json->generator));
	json->objects >>= 1;
	json->filled = true;
	if (!json->depth) {
		yajl_gen_free(json->generator);
		putc_unlocked('\n', json->file);
	}
}

void json_number(struct json *json, const char *key, const char *digits)
{
	check(yajl_gen_number(begin_value(json, key), digits, strlen(digits)));
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	json_number(json, key, plain_number(value).text);
}

void json_int(struct json *json, const char *key, int64_t value)
{
	if (value < 0)
		check(yajl_gen_integer(begin_value(json, key), value));
	else
		json_uint(json, key, value);
}

void json_real(struct json *json, const char *key, double value)
{
	char digits[32];

	snprintf(digits, sizeof(digits), "%.15g", value);
	json_number(json, key, isfinite(value) ? digits : "null");
}

void json_boolean(struct json *json, const char *key, bool value)
{
	check(yajl_gen_bool(begin_value(json, key), value));
}

void json_text(struct json *json, const char *key, const char *text)
{
	json_bytes(json, key, text, text ? strlen(text) : 0);
}

void json_bytes(struct json *json, const char *key, const char *text, size_t length)
{
	char *escaped;

	if (!text) {
		check(yajl_gen_null(begin_value(json, key)));
		return;
	}
	escaped = must(malloc(ST_ESCAPED_SIZE(length)));
	length = st_escape(escaped, text, length, json->in_html ? ST_ESCAPE_TERMINAL : ST_ESCAPE_UTF8);
	check(yajl_gen_string(begin_value(json, key), (const unsigned char *)escaped, length));
	free(escaped);
}
