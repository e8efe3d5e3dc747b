/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_PATHS_H
#define ST_STREAM_PATHS_H

#include "stream/stream.h"

bool st_call_touches_paths(const struct st_writer *writer, const struct st_call_event *call);

#endif /* ST_STREAM_PATHS_H */
