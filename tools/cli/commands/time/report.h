/* SPDX-License-Identifier: GPL-2.0 */
/* What "systrace time" and "schedtime" share. */
#ifndef CLI_TIME_REPORT_H
#define CLI_TIME_REPORT_H

#include "base/buckets.h"
#include "commands/command.h"
#include "report/columns.h"

struct time_view {
	struct output *out;
	const struct systrace_totals *totals;
	const struct options *options;
	bool verbose, milliseconds;
	const struct column *sort;	/* or NULL, for the lifetime */
};

/* tasks.c */
extern const struct flag time_flags[];
extern const struct layout time_tasks;
/* Takes one of time_flags. */
void time_take_flag(struct time_view *view, const struct options *options, int id);
/* Every thread in the order asked for. The caller frees the array. */
const struct systrace_thread **time_sort_tasks(const struct time_view *view);
/* The times of all threads, summed. */
struct systrace_thread time_total(const struct systrace_totals *totals);
void time_print_tasks(const struct time_view *view);
/* With @json, it writes the value there. */
struct cell time_reasons(struct json *json, const struct systrace_thread *thread);

/* Waiting for children, and idle kernel threads: time that is nobody's cost. */
static inline bool time_is_set_apart(unsigned int reason)
{
	return reason == ST_REASON_CHILD || reason == ST_REASON_IDLE;
}

static inline struct words time_words(const struct time_view *view, uint64_t ns)
{
	return view->milliseconds ? human_milliseconds(ns) : human_time(ns);
}

static inline struct table time_table(const struct time_view *view, const struct layout *layout,
				      const char *title)
{
	return (struct table){ layout, view->out, view->options, .title = title, .indent = 2,
			       .milliseconds = view->milliseconds };
}

/* A bucket's time, in its colour if it is over half of @whole. */
static inline struct cell time_bucket_cell(const uint64_t *bucket_ns, enum st_bucket bucket, uint64_t whole)
{
	return cell_coloured(bucket_ns[bucket] > whole / 2 ? COLOUR_BUCKET + bucket : COLOUR_NONE,
			     cell_uint(bucket_ns[bucket]));
}

/* commands.c; @counted is all the time that is not set apart. */
void time_print_commands(const struct time_view *view, uint64_t counted);

/* waits.c */
void time_print_waits(const struct time_view *view, uint64_t counted);
void time_print_stacks(const struct time_view *view);

#endif /* CLI_TIME_REPORT_H */
