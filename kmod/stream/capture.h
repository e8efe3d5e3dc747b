/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_CAPTURE_H
#define ST_STREAM_CAPTURE_H

#include "stream/stream.h"

void st_capture_at_entry(struct st_call_event *call, bool compat);

/* Returns false if the ring had no room. */
bool st_write_captures(const struct st_writer *writer, const struct st_call_event *call);

bool st_capture_any_path(const struct st_writer *writer, const struct st_call_event *call,
			 bool (*test)(const char *path, size_t length, const void *context),
			 const void *context);

#endif /* ST_STREAM_CAPTURE_H */
