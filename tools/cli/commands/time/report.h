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
	bool ranks_idle;		/* waits for work are not set apart, but for children and kernel threads */
	enum { TIME_BY_NOTHING, TIME_BY_THREAD, TIME_BY_CGROUP } by;
	const struct column *sort;	/* or NULL, for the lifetime */
};

/* tasks.c */
#define TIME_FLAGS							\
	{ 'v', "verbose", NULL, "list each thread" },			\
	{ 'm', "milliseconds", NULL, "show times in milliseconds" },	\
	{ 's', "sort", "KEY",						\
	  "sort the threads by lifetime (the default), command, tid, cpu, disk, faults, net, klock, kwait, ulock or uwait" }

extern const struct layout time_tasks;
/* Takes one of TIME_FLAGS. */
void time_take_flag(struct time_view *view, const struct options *options, int id);
/* Every thread in the order asked for. The caller frees the array. */
const struct systrace_thread **time_sort_tasks(const struct time_view *view);
/* The times of all threads, summed. */
struct systrace_thread time_total(const struct systrace_totals *totals);
void time_print_tasks(const struct time_view *view);
/* With @json, it writes the value there. */
struct cell time_reasons(struct json *json, const struct systrace_thread *thread);

void time_add_thread(struct systrace_thread *sum, const struct systrace_thread *thread);

/* The part of a thread's time for a reason that is nobody's cost. */
static inline uint64_t time_set_apart(const struct time_view *view, const struct systrace_thread *thread,
				      unsigned int reason)
{
	return view->ranks_idle && !st_reason_always_idle(reason) ? 0 : thread->idle_reason_ns[reason];
}

/* usage.c */
enum time_usage { TIME_USER, TIME_SYSTEM, TIME_MINOR_FAULTS, TIME_MAJOR_FAULTS };
/* Null in a window, for which the kernel's counters are not known. */
struct cell time_usage(const struct systrace_totals *totals, const struct st_usage *usage, uint64_t oncpu_ns,
		       enum time_usage figure);

/* @get is given one of those figures as its column's index. Text has the two that are named. */
#define TIME_USAGE_COLUMNS(get, system, minor)									\
	{ "user_ns", NULL, COLUMN_TIME, "the part of oncpu in the program, by the kernel's ticks", get,		\
	  .index = TIME_USER },											\
	{ "sys_ns", system, COLUMN_TIME | COLUMN_SPARSE | COLUMN_OPTIONAL, "the part in the kernel", get,	\
	  .index = TIME_SYSTEM },										\
	{ "minor_faults", minor, COLUMN_COUNT | COLUMN_SPARSE | COLUMN_OPTIONAL, "page faults without I/O", get,	\
	  .index = TIME_MINOR_FAULTS },										\
	{ "major_faults", NULL, COLUMN_COUNT, "page faults that needed I/O", get, .index = TIME_MAJOR_FAULTS }

#define TIME_IDLE_HELP "the part of the buckets spent waiting for work or children"

/* groups.c */
extern const struct layout time_groups;
void time_print_groups(const struct time_view *view);

static inline struct words time_words(const struct time_view *view, uint64_t ns)
{
	return view->milliseconds ? human_milliseconds(ns) : human_time(ns);
}

static inline struct table time_table(const struct time_view *view, const struct layout *layout,
				      const char *title)
{
	return (struct table){ layout, view->out, view->options, view->totals, .title = title, .indent = 2,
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
