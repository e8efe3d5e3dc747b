/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Unwinds and names stacks while a run goes on. It stands between a watch's rings and their reader,
 * takes out the module's WAIT_STACK records, adds perf's samples, and passes on stacks/records.h.
 */
#ifndef ST_SAMPLER_H
#define ST_SAMPLER_H

#include "sources/record/rings.h"

struct st_sampler;

/* It must be made before the watched command runs. Returns NULL only for lack of memory. */
struct st_sampler *st_sampler_new(uint32_t rate_hz, uint32_t stack_size);
/* The errno for which there are no perf events, or 0. Waits have their stacks all the same. */
int st_sampler_error(const struct st_sampler *sampler);
/* For st_rings.stage. */
struct st_stage st_sampler_stage(struct st_sampler *sampler);
/* For a run without end: from time to time it forgets the frames, stacks and symbols that it has. */
void st_sampler_keep_small(struct st_sampler *sampler);
/* Gives the names that would otherwise come last. For a copy of the process, as nothing can be sampled afterwards. */
int st_sampler_name_all(struct st_sampler *sampler, st_slice_fn *take, void *data);
/* Takes NULL. */
void st_sampler_free(struct st_sampler *sampler);

#endif /* ST_SAMPLER_H */
