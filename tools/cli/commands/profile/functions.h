/* SPDX-License-Identifier: GPL-2.0 */
/* A profile's time, summed by function. */
#ifndef CLI_PROFILE_FUNCTIONS_H
#define CLI_PROFILE_FUNCTIONS_H

#include "analysis/profile.h"

/* Where on the stack a function is. */
enum measure {
	BY_SELF,	/* innermost */
	BY_TOTAL,	/* anywhere */
	BY_OWN,		/* innermost of the program's own: see st_stack_own() */
	MEASURES
};

struct time {
	uint64_t ns;
	uint64_t bucket_ns[ST_BUCKETS];
	uint32_t stack;		/* from the function outwards, in the largest of its weights */
};

struct function {
	const struct st_frame *frame;
	struct time all[MEASURES];
	struct time ranked[MEASURES];	/* may be without idle waits */
	uint64_t idle_ns;
};

struct functions {
	struct function *items;
	size_t count, room;
	bool ranks_idle;
	uint64_t ranked_ns, idle_ns;	/* of every thread */
};

/* The caller frees it. */
struct functions functions_gather(const struct st_profile *profile, bool ranks_idle);

#endif /* CLI_PROFILE_FUNCTIONS_H */
