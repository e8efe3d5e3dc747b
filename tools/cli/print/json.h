/* SPDX-License-Identifier: GPL-2.0 */
/*
 * JSON that is written as it goes, so that no document is ever whole in memory.
 *
 * @key is the member's name inside an object, and NULL elsewhere. Keys are the
 * program's own words, and are written as they are. A newline follows each
 * outermost value: a series of them is JSON Lines.
 */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define JSON_DEPTH_MAX 32

/* Set "file", and zero the rest. */
struct json {
	FILE *file;
	unsigned int open_levels;	/* in this many outer levels each member has a line */
	unsigned int depth;
	bool filled;			/* the innermost level has a member */
	const char *next_key;		/* for the next value, if that comes without one */
	char closers[JSON_DEPTH_MAX];
};

void json_begin_object(struct json *json, const char *key);
void json_begin_array(struct json *json, const char *key);
void json_end(struct json *json);

void json_uint(struct json *json, const char *key, uint64_t value);
void json_int(struct json *json, const char *key, int64_t value);
void json_real(struct json *json, const char *key, double value);	/* null unless finite */
void json_boolean(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);
/* Raw bytes, escaped as escape.h says. NULL is null. */
void json_text(struct json *json, const char *key, const char *text);
void json_bytes(struct json *json, const char *key, const char *text, size_t length);

#endif /* CLI_JSON_H */
