/* SPDX-License-Identifier: GPL-2.0 */
/*
 * JSON that is written as it goes, so that no document is ever whole in memory.
 *
 * @key is the member's name inside an object, and NULL elsewhere or after json_key(). It is
 * written as it is, so it must be the program's own word, and never a traced program's.
 * A newline follows each outermost value, so a series of them is JSON Lines.
 */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Set "file" and the options, and zero the rest. The outermost value is an object or an array. */
struct json {
	FILE *file;
	unsigned int open_levels;	/* in this many outer levels each member has a line */
	bool in_html;			/* text is escaped as for a terminal, and holds no "<" */

	unsigned int depth;
	uint32_t objects;		/* a bit for each level that is an object */
	enum { JSON_TIGHT, JSON_SPACE, JSON_NEW_LINE } gap;	/* before the next token */
	bool filled;			/* the innermost level has a member */
	bool guarded;			/* the string being written may hold any character */
	struct yajl_gen_t *generator;
	char pending[1024];		/* written when it is full, and when a level begins or ends */
	size_t pending_length;
};

void json_begin_object(struct json *json, const char *key);
void json_begin_array(struct json *json, const char *key);
void json_end(struct json *json);
void json_key(struct json *json, const char *key);

void json_number(struct json *json, const char *key, const char *digits);
void json_uint(struct json *json, const char *key, uint64_t value);
void json_int(struct json *json, const char *key, int64_t value);
void json_real(struct json *json, const char *key, double value);	/* null unless finite */
void json_boolean(struct json *json, const char *key, bool value);
/* Raw bytes, escaped as escape.h says. NULL is null. */
void json_text(struct json *json, const char *key, const char *text);
void json_bytes(struct json *json, const char *key, const char *text, size_t length);
#define json_null(json, key) json_text(json, key, NULL)

#endif /* CLI_JSON_H */
