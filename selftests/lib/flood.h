/* SPDX-License-Identifier: GPL-2.0 */
/* Running workloads/flood, to fill a ring and be held by it. */
#ifndef SELFTESTS_FLOOD_H
#define SELFTESTS_FLOOD_H

#include "testlib.h"
#include "workloads/flood.h"

/* Several times what the smallest ring and a pipe hold together. */
#define T_FLOOD_CALLS 12000

/* Gives the memory for a flood, and in "argument" what to pass to workloads/flood. */
struct flood *t_flood_new(char **argument);
/* A flood that is a child of the caller, and waits for an order. It stays on one CPU's ring. */
struct flood *t_flood_start(void);
/* Returns at once. */
void t_flood_order(struct flood *flood, long calls);
/* Waits until every call that was ordered is made. */
void t_flood_await(const struct flood *flood);
/* Has it exit after those calls. */
void t_flood_dismiss(struct flood *flood);
/* Whether it sleeps inside the module, by the kernel's account, and makes no call meanwhile. */
bool t_flood_is_held(const struct flood *flood);

#endif
