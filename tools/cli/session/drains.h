/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes that carry the tool's output away: the rest of a pipeline, and
 * whatever is behind a terminal. Their events would feed on themselves, and if
 * one had to wait for a ring while the tool waited for it, neither would go on.
 */
#ifndef CLI_SESSION_DRAINS_H
#define CLI_SESSION_DRAINS_H

#include <stdint.h>

#include "systrace.h"

struct drains {
	int32_t pids[ST_MUTED_MAX];	/* this process first */
	uint32_t count;
};

void drains_find(struct drains *drains, int fd);

#endif /* CLI_SESSION_DRAINS_H */
