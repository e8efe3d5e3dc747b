/* SPDX-License-Identifier: GPL-2.0 */
/* From an argument's shape to the leads by which the module copies it. */
#ifndef ST_CALLS_LEADS_H
#define ST_CALLS_LEADS_H

#include "calls/shapes.h"

struct st_lead_table {
	struct st_lead *leads;	/* room for ST_LEADS_MAX */
	uint32_t count;
	unsigned int strings;	/* as --strings */
};

/* Returns false if there is nothing to copy. What needs no leads gets a plain capture, which costs less. */
bool st_shape_capture(struct st_lead_table *table, const struct st_call_type *call, unsigned int index,
		      enum st_call_abi abi, struct st_capture *capture);

#endif /* ST_CALLS_LEADS_H */
