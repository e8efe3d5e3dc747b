/* SPDX-License-Identifier: GPL-2.0 */
/* One line of a dump: the same fields as "key=value" text, or as a JSON object. */
#ifndef CLI_DUMP_FIELDS_H
#define CLI_DUMP_FIELDS_H

#include <systrace/timeline.h>

#include "base/text.h"
#include "print/output.h"

/* Set "out" and "info", and zero the rest. */
struct line {
	struct output *out;
	const struct systrace_info *info;
	struct json *json;	/* NULL for text */
	struct text text;
};

void line_begin(struct line *line, const char *type, const struct systrace_event *event);
void line_end(struct line *line);

void field_uint(struct line *line, const char *key, uint64_t value);
/* Left out of text if it is 0. */
void field_sparse(struct line *line, const char *key, uint64_t value);
void field_int(struct line *line, const char *key, int64_t value);
/* A string in JSON too, where most readers would round so large a number. */
void field_hex(struct line *line, const char *key, uint64_t value);
/* On the events' clock; it is shown as nanoseconds since the run began. */
void field_instant(struct line *line, const char *key, uint64_t time);
/* In text, only the key, and only if it is set. */
void field_flag(struct line *line, const char *key, bool value);
/* These two are left out of text if they are NULL. */
void field_text(struct line *line, const char *key, const char *text);
void field_words(struct line *line, const char *key, const char *const *words);

#endif /* CLI_DUMP_FIELDS_H */
