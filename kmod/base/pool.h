/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_BASE_POOL_H
#define ST_BASE_POOL_H

#include <linux/percpu.h>

#include "base/context.h"

#define ST_POOL_MAX 8192

/* Zeroed memory, or NULL when there is none or max_memory_mb is reached. */
void *st_alloc(size_t size, enum st_ctx ctx);
void st_free(const void *object, size_t size, enum st_ctx ctx);

/* Counts memory that was allocated elsewhere, so that stats shows it. */
void st_pool_count_fixed(long bytes);
u64 st_pool_bytes(void);
void st_pool_recount(void);

/* The last eighth of max_memory_mb is kept for what the totals depend on. */
bool st_pool_nearly_spent(void);

/* Whether a probe on this CPU is in the kernel's allocator: those pages are not the task's. */
DECLARE_PER_CPU(unsigned int, st_pool_entered);

bool st_pool_low(void);
bool st_pool_can_spare(void);
void st_pool_refill(void);

/* A number that is never 0 and never given twice. */
u64 st_serial(void);

int st_pool_init(void);
void st_pool_exit(void);

#endif /* ST_BASE_POOL_H */
