/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Thins a series of stretches, so that a page of any run stays small.
 *
 * Those shorter than the resolution are gathered until together they reach it, and
 * then come out as one for each key. Totals by key stay exact; only order is lost.
 */
#ifndef CLI_EXPORT_COARSE_H
#define CLI_EXPORT_COARSE_H

#include "print/json.h"
#include "util/containers.h"

struct stretch {
	uint64_t ns;
	uint32_t reason;
	uint32_t of;		/* with the reason, its key */
};

/* Set the first two, and zero the rest. */
struct coarse {
	uint64_t resolution_ns;
	struct json *json;	/* its open array gets three numbers for each; NULL to only count */
	size_t count;		/* of those that came out */

	/* Private. */
	ST_ARRAY(struct stretch) gathered;
	uint64_t gathered_ns;
	struct stretch held;
};

void coarse_add(struct coarse *coarse, struct stretch stretch);
/* Ends a series. Another may follow. */
void coarse_end(struct coarse *coarse);

#endif /* CLI_EXPORT_COARSE_H */
