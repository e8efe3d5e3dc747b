/* SPDX-License-Identifier: GPL-2.0 */
/* What the writers of the page's data share. */
#ifndef CLI_EXPORT_HTML_H
#define CLI_EXPORT_HTML_H

#include "analysis/path.h"
#include "print/json.h"

/* Takes @text, as format_text() gives it. */
static inline void html_put_formatted(struct json *json, const char *key, char *text)
{
	json_text(json, key, text);
	free(text);
}

static inline void html_put_numbers(struct json *json, const char *key, const uint64_t *values, size_t count)
{
	json_begin_array(json, key);
	for (size_t i = 0; i < count; i++)
		json_uint(json, NULL, values[i]);
	json_end(json);
}

/* Begins an object with the index of the process that it refers to. */
static inline void html_begin_row(struct json *json, const char *key, const struct st_history_process *process)
{
	json_begin_object(json, NULL);
	json_int(json, key, process ? (int64_t)process->index : -1);
}

/* html_totals.c: the processes, tasks, files and neighbours. @totals need not be those of @path. */
void html_put_totals(struct json *json, const struct systrace_totals *totals, const struct systrace_path *path);
/* html_flames.c: the flame graph of all threads, and of @path. */
void html_put_flames(struct json *json, const struct st_profile *path);
/* html_title.c. The caller frees it. */
char *html_title(const struct systrace_totals *totals, const struct st_history *history);

#endif /* CLI_EXPORT_HTML_H */
