/* SPDX-License-Identifier: GPL-2.0 */
/* The lines of a trace, as text or JSON. */
#ifndef CLI_TRACE_LINES_H
#define CLI_TRACE_LINES_H

#include <systrace/timeline.h>

#include "base/text.h"
#include "print/output.h"

/* "cat/812 " */
struct thread_label {
	uint32_t tid;
	const char *comm;
	struct text text;
};

/* Set the first five, and zero the rest. */
struct lines {
	struct output *out;
	const struct systrace_info *info;
	size_t max_stack;
	uint64_t slow_ns;	/* a call that waited this long says for what */
	enum { CLOCK_OF_TRACE, CLOCK_OF_EPOCH, CLOCK_OF_DAY } clock;

	struct text text;	/* whole lines, not yet written */
	struct st_map pending;	/* the threads whose last line was of a call in progress */
	struct thread_label labels[64];	/* of recent threads */
};

/* A call, a request, a signal, an exit or a loss. Returns false once the output has failed. */
bool lines_print(struct lines *lines, const struct systrace_event *event);
bool lines_flush(struct lines *lines);
/* In JSON, begins the line that sums up the run; the caller ends it. In text, sums up losses. */
void lines_sum_up(struct lines *lines, const struct systrace_totals *totals);
void lines_free(struct lines *lines);

#endif /* CLI_TRACE_LINES_H */
