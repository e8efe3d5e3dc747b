/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Calls, signals and call chains in words. @machine is systrace_info.machine.
 * Text is appended to @out without a newline; JSON members are added to the open object.
 */
#ifndef CLI_DECODE_H
#define CLI_DECODE_H

#include <systrace/event.h>

#include "base/text.h"
#include "calls/calls.h"
#include "print/json.h"

static inline bool decode_is_error(int64_t ret)
{
	return ret < 0 && ret >= -4095;
}

/* "close(fd: 3</etc/x>) = 0". A pending call ends with "..." in place of a result. */
void decode_call(struct text *out, const struct systrace_call *call, unsigned int machine);
/* "... [continued]: read()) = 5", and the arguments that the call filled in. */
void decode_continued(struct text *out, const struct systrace_call *call, unsigned int machine);
/* name, args, raw_args, ret and duration_ns; errno, structs, files, deleted, cut, waited and compat where they apply. */
void decode_call_json(struct json *json, const struct systrace_call *call, unsigned int machine);
/* " <waited 1.00 s disk.sync, 2.1 ms kwait.runqueue>", and "waited", for a call that has waits. */
void decode_waited(struct text *out, const struct systrace_call *call);
void decode_waited_json(struct json *json, const struct systrace_call *call);
/* Makes a copy of ST_CAPTURE_PIECES what it would be with this --strings. Its bytes are then in the empty @room. */
void decode_shorten_pieces(struct systrace_data *data, uint32_t strings, struct text *room);

/* "io_uring:read(fd: 3</etc/x>, len: 9, offset: 0) = 9". */
void decode_async(struct text *out, const struct systrace_call *call);
void decode_async_json(struct json *json, const struct systrace_call *call);

/* "SIGTERM", or "SIGRT_2". */
void decode_signal_name(struct text *out, int signo);
/* "SIGCHLD {code: CLD_EXITED, pid: 812, status: 0}". */
void decode_signal_event(struct text *out, const struct systrace_signal *signal, unsigned int machine);
/* The name of the call that a SIGSYS denied, which may be in @name; or NULL. */
const char *decode_denied_call(const struct systrace_signal *signal, unsigned int machine, char name[ST_CALL_NAME_MAX]);
/* "exited with 0", "killed by SIGKILL" and so on, from a status as wait() gives it. */
void decode_status(struct text *out, uint32_t status);

/* Up to @max frames of a call's stack, if it has one: a whole line each, after @indent spaces. */
void decode_stack(struct text *out, const struct systrace_event *event, unsigned int machine,
		  size_t max, size_t indent);
/* "stack", likewise. */
void decode_stack_json(struct json *json, const struct systrace_event *event, unsigned int machine,
		       size_t max);

#endif /* CLI_DECODE_H */
