/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_READ_VIEWS_H
#define ST_READ_VIEWS_H

#include "read/cursor.h"

/* Records, for the device. */
extern const struct st_view st_view_snapshot, st_view_series;

/* Text, for debugfs. */
extern const struct st_view st_view_tasks, st_view_reasons, st_view_syscalls;
extern const struct st_view st_view_fds, st_view_waits;

#endif /* ST_READ_VIEWS_H */
