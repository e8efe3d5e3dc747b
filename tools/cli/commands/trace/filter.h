/* SPDX-License-Identifier: GPL-2.0 */
/* Which calls are traced. The module applies this to a live run, and filter.c to a recording. */
#ifndef CLI_TRACE_FILTER_H
#define CLI_TRACE_FILTER_H

#include <systrace/event.h>

#include "calls/calls.h"
#include "util/containers.h"

struct trace_filter {
	struct st_call_set calls;
	bool failed;
	bool succeeded;		/* the module knows nothing of this one */
	bool no_signals;
	uint64_t min_ns;

	ST_ARRAY(char) paths;	/* each with its NUL, as the module takes them */
};

/* Adds @path as it was typed, and in its absolute and its resolved form. */
void trace_filter_add_path(struct trace_filter *filter, const char *path);
/* Gives the module every filter but -e, which is in the rules. @config then points into @filter. */
void trace_filter_configure(const struct trace_filter *filter, struct st_config *config);
/* Whether there is any filter besides -e. */
bool trace_filter_is_per_call(const struct trace_filter *filter);
bool trace_filter_passes(const struct trace_filter *filter, const struct systrace_call *call,
			 unsigned int machine);
/* An io_uring or AIO request goes with the call that submits it. */
bool trace_filter_passes_request(const struct trace_filter *filter, const struct systrace_call *request,
				 unsigned int machine);

#endif /* CLI_TRACE_FILTER_H */
