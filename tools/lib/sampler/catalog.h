/* SPDX-License-Identifier: GPL-2.0 */
/* The frames and stacks that have been written, so that each is written once. Start from zero. */
#ifndef ST_SAMPLER_CATALOG_H
#define ST_SAMPLER_CATALOG_H

#include "sampler/late_names.h"
#include "sources/record/records.h"
#include "stacks/stacks.h"

struct st_catalog {
	struct st_records out;		/* any failure is its "error" */
	struct st_dict frames;
	struct st_map stacks;		/* by parent and frame */
	uint32_t last_frame, last_stack;
};

/* Its texts must be such that equal ones are one pointer. These give 0 if the catalog is full. */
uint32_t st_catalog_frame(struct st_catalog *catalog, const struct st_frame *frame);
/* For an address whose name comes later. @owner tells address spaces apart. */
uint32_t st_catalog_late_frame(struct st_catalog *catalog, struct st_late_names *names, uint64_t owner,
			       enum st_frame_kind kind, uint64_t address);
/* Outermost first. */
uint32_t st_catalog_stack(struct st_catalog *catalog, const uint32_t *frames, size_t count);
/* Writes those that have found a name, and frees them all. */
void st_catalog_name(struct st_catalog *catalog, struct st_late_names *names, enum st_frame_kind kind);
/* Forgets them all. The ids go on. */
void st_catalog_renew(struct st_catalog *catalog);
void st_catalog_free(struct st_catalog *catalog);

#endif /* ST_SAMPLER_CATALOG_H */
