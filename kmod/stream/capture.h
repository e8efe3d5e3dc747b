/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_CAPTURE_H
#define ST_STREAM_CAPTURE_H

#include "stream/stream.h"

static inline bool st_call_succeeded(const struct st_call_event *call)
{
	return !(call->flags & (ST_CALL_PENDING | ST_CALL_NO_RETURN) || IS_ERR_VALUE(call->args[ST_ARG_RET]));
}

void st_capture_at_entry(struct st_call_event *call, bool compat);

struct st_capture_needs {
	u16 room;	/* for all of a call's DATA records */
	bool at_entry;
	bool sleep;
};

struct st_capture_needs st_captures_need(const struct st_rule *rule);

/* Makes the DATA records, and returns their size. */
size_t st_pack_captures(const struct st_writer *writer, const struct st_call_event *call, u8 *to, u64 time);

bool st_capture_any_path(const struct st_writer *writer, const struct st_call_event *call,
			 bool (*test)(const char *path, size_t length, const void *context),
			 const void *context);

#endif /* ST_STREAM_CAPTURE_H */
