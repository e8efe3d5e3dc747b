/* SPDX-License-Identifier: GPL-2.0 */
/* Getters that the tables of several reports share. */
#ifndef CLI_REPORT_COLUMNS_H
#define CLI_REPORT_COLUMNS_H

#include "base/latency.h"
#include "print/table.h"

#define PROCESS_HELP "the process's ID, as in 'systrace tree'"
#define BUCKET_HELP(name) "the time in the bucket " name

/* The id and the pid of @member, a pointer to a process or NULL. */
#define PROCESS_COLUMNS(type, member, pid_style, pid_terminal)					\
	{ "process", NULL, COLUMN_ID, PROCESS_HELP, column_process_id, offsetof(type, member) },	\
	{ "pid", "PID", COLUMN_ID | (pid_style), "its pid", column_process_pid, offsetof(type, member), \
	  .terminal = (pid_terminal) }
struct cell column_process_id(const struct query *query);
struct cell column_process_pid(const struct query *query);

/* Of a struct latency, and null if that is empty. */
enum latency_figure { LATENCY_MIN, LATENCY_MEAN, LATENCY_MAX, LATENCY_DEVIATION, LATENCY_P50, LATENCY_P99 };
#define LATENCY_HELP_MIN	"the time of the fastest"
#define LATENCY_HELP_MEAN	"the mean time"
#define LATENCY_HELP_MAX	"the time of the slowest"
#define LATENCY_HELP_DEVIATION	"the standard deviation"
#define LATENCY_HELP_P50	"the median, estimated"
#define LATENCY_HELP_P99	"the 99th percentile, estimated"
#define LATENCY(type, figure) LATENCY_HELP_##figure, column_latency, offsetof(type, latency), LATENCY_##figure
struct cell column_latency(const struct query *query);

/* A cell of named numbers: {"EBADF": 2, "EINTR": 1} if there is @json, and else "EBADF:2 EINTR:1". */
struct pairs {
	struct json *json;
	struct text text;
};

struct pairs pairs_begin(struct json *json);
void pairs_add(struct pairs *pairs, const char *name, uint64_t number);
struct cell pairs_end(struct pairs *pairs);

/* The errnos of a struct systrace_counts as such pairs, the commonest first. */
#define ERRNOS(type) "the failures by errno", column_errnos, offsetof(type, errnos)
struct cell column_errnos(const struct query *query);

#endif /* CLI_REPORT_COLUMNS_H */
