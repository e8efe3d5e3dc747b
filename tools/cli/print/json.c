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
#include "util/digits.h"
#include "util/escape.h"

static void flush(struct json *json)
{
	fwrite_unlocked(json->pending, 1, json->pending_length, json->file);
	json->pending_length = 0;
}

static void put(struct json *json, char c)
{
	if (json->pending_length == sizeof(json->pending))
		flush(json);
	json->pending[json->pending_length++] = c;
}

static __attribute__((__noinline__)) void print_with_care(struct json *json, const char *token, size_t length)
{
	const unsigned char *c = (const unsigned char *)token, *end = c + length;
	const unsigned char banned = json->in_html ? '<' : 0x7f;

	if (json->gap && *c != ',' && *c != ':') {
		if (json->gap == JSON_NEW_LINE)
			put(json, '\n');
		for (unsigned int spaces = json->gap == JSON_NEW_LINE ? 2 * json->depth : 1; spaces; spaces--)
			put(json, ' ');
		json->gap = JSON_TIGHT;
	}
	/* JSON allows DEL and the C1 controls to stand raw, but a terminal obeys them. */
	for (; c < end; c++) {
		if (*c != banned && *c != 0x7f && (*c != 0xc2 || c[1] >= 0xa0)) {
			put(json, (char)*c);
		} else {
			flush(json);
			fprintf(json->file, "\\u%04x", *c == 0xc2 ? *++c : *c);
		}
	}
}

/* Takes each token from yajl, and each piece of a string. Most are one byte of punctuation. */
static void print(void *data, const char *token, size_t length)
{
	struct json *json = data;
	size_t used = json->pending_length;

	if (json->gap || json->guarded || used + length > sizeof(json->pending)) {
		print_with_care(json, token, length);
		return;
	}
	json->pending_length = used + length;
	if (length == 1)
		json->pending[used] = *token;
	else
		memcpy(json->pending + used, token, length);
}

/* yajl refuses only what the program got wrong, such as a value without its key. */
static void check(yajl_gen_status status)
{
	assert(status == yajl_gen_status_ok);
}

static bool is_plain(const char *text, size_t length)
{
	while (length && (unsigned char)*text < 0x7f && *text >= ' ' && *text != '\\') {
		text++;
		length--;
	}
	return !length;
}

static void put_string(struct json *json, const char *text, size_t length)
{
	check(yajl_gen_string(json->generator, (const unsigned char *)text, length));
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
	put_string(json, key, strlen(key));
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
	flush(json);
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
		put(json, '\n');
	}
	flush(json);
}

void json_number(struct json *json, const char *key, const char *digits)
{
	check(yajl_gen_number(begin_value(json, key), digits, strlen(digits)));
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	char digits[ST_DIGITS_MAX];
	size_t length = st_put_padded(digits, value, 0, 0) - digits;

	check(yajl_gen_number(begin_value(json, key), digits, length));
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
	begin_value(json, key);
	if (!json->in_html && is_plain(text, length)) {
		put_string(json, text, length);
		return;
	}
	escaped = must(malloc(ST_ESCAPED_SIZE(length)));
	length = st_escape(escaped, text, length, json->in_html ? ST_ESCAPE_TERMINAL : ST_ESCAPE_UTF8);
	json->guarded = true;
	put_string(json, escaped, length);
	json->guarded = false;
	free(escaped);
}
