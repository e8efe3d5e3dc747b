/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Calls, signals and call chains in words. @machine is systrace_info.machine.
 * Text is appended to @out without a newline; JSON members are added to the open object.
 */
#ifndef CLI_DECODE_H
#define CLI_DECODE_H

#include <systrace/event.h>

#include "base/text.h"
#include "print/json.h"

static inline bool decode_is_error(int64_t ret)
{
	return ret < 0 && ret >= -4095;
}

/* "close(fd: 3</etc/x>) = 0". A pending call ends with "..." in place of a result. */
void decode_call(struct text *out, const struct systrace_call *call, unsigned int machine);
/* "... [continued]: read()) = 5", and the arguments that the call filled in. */
void decode_continued(struct text *out, const struct systrace_call *call, unsigned int machine);
/* name, args, raw_args, ret and duration_ns; errno, files, cut and compat where they apply. */
void decode_call_json(struct json *json, const struct systrace_call *call, unsigned int machine);

/* "SIGTERM", or "SIGRT_2". */
void decode_signal_name(struct text *out, int signo);
/* "SIGCHLD {code: CLD_EXITED, pid: 812, status: 0}". */
void decode_signal_event(struct text *out, const struct systrace_signal *signal);
/* "exited with 0", "killed by SIGKILL" and so on, from a status as wait() gives it. */
void decode_status(struct text *out, uint32_t status);

/* Up to @max frames of a call's stack, if it has one: a whole line each, after @indent spaces. */
void decode_stack(struct text *out, const struct systrace_event *event, unsigned int machine,
		  size_t max, size_t indent);
/* "stack", likewise. */
void decode_stack_json(struct json *json, const struct systrace_event *event, unsigned int machine,
		       size_t max);

#endif /* CLI_DECODE_H */
