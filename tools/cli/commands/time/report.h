/* SPDX-License-Identifier: GPL-2.0 */
/* What "systrace time" and "schedtime" share. */
#ifndef CLI_TIME_REPORT_H
#define CLI_TIME_REPORT_H

#include "base/units.h"
#include "print/table.h"

struct time_view {
	struct output *out;
	const struct st_profile *profile;
	const struct options *options;
	bool verbose, milliseconds;
	unsigned int sort;	/* 0 is by lifetime */
};

/* tasks.c */
extern const struct flag time_flags[];
/* Takes one of time_flags. */
void time_take_flag(struct time_view *view, const struct options *options, int id);
/* Every thread in the order asked for. The caller frees the array. */
const struct st_thread **time_sort_tasks(const struct time_view *view);
/* The times of all threads, summed. */
struct st_thread time_total(const struct st_profile *profile);
const char *time_bucket_label(enum st_bucket bucket);
void time_print_tasks(const struct time_view *view);
void time_print_reasons(struct json *json, const char *key, const uint64_t *reason_ns);

/* Waiting for children, and idle kernel threads: time that is nobody's cost. */
static inline bool time_is_set_apart(unsigned int reason)
{
	return reason == ST_REASON_CHILD || reason == ST_REASON_IDLE;
}

static inline struct words time_words(const struct time_view *view, uint64_t ns)
{
	return view->milliseconds ? human_milliseconds(ns) : human_time(ns);
}

/* A table of the report, under a heading that only text has. */
struct table *time_table(const struct time_view *view, const char *key, const char *heading,
			 const struct column *columns, size_t count);

/* commands.c; @counted is all the time that is not set apart. */
void time_print_commands(const struct time_view *view, uint64_t counted);

/* waits.c */
void time_print_waits(const struct time_view *view, uint64_t counted);
void time_print_stacks(const struct time_view *view);

#endif /* CLI_TIME_REPORT_H */
