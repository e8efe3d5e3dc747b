/* SPDX-License-Identifier: GPL-2.0 */
/* Reads and checks the output of "why" and "export". What is wrong fails the case. */
#ifndef SELFTESTS_PATHS_H
#define SELFTESTS_PATHS_H

#include "testlib.h"

/* The path has no holes or overlaps; it, the causes and the buckets each sum to wall_ns. */
struct json_object *t_check_path(struct json_object *report);
/* The time on the path of the threads with this name, for this reason. NULL is any. */
int64_t t_path_ns(json_object *report, const char *comm, const char *reason);
/* The path as "comm:reason:microseconds" words. */
char *t_path_text(json_object *report);

/*
 * On each thread the slices nest, parents first, and the states follow each other with no
 * hole. Each arrow has two ends, in time order and inside slices. Returns "traceEvents".
 */
json_object *t_check_trace(json_object *trace);
/* An event's "ts" or "dur" in nanoseconds. */
int64_t t_trace_ns(json_object *event, const char *key);
/* The first event with this phase and name, or NULL. */
json_object *t_trace_find(json_object *events, const char *phase, const char *name);

#endif
