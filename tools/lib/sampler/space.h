/* SPDX-License-Identifier: GPL-2.0 */
/* A watched process's code, as perf's records and /proc show it. Functions that return int give 0 or -ENOMEM. */
#ifndef ST_SAMPLER_SPACE_H
#define ST_SAMPLER_SPACE_H

#include <sys/types.h>
#include <systrace/timeline.h>

#include "sampler/catalog.h"

/* What all spaces share. */
struct st_spaces {
	struct systrace_timeline *timeline;	/* only for its images, and their files */
	struct st_catalog catalog;
	struct st_late_names kernel;
	uint64_t round, serials;
	bool unsure;			/* mappings come and go without a record */
};

/* Set "all" and "pid", and zero the rest. */
struct st_space {
	struct st_spaces *all;
	uint32_t pid;
	uint64_t ended_round;		/* or 0 */

	/* Private. */
	struct systrace_image *image;
	uint64_t serial, surveyed_round;
	struct st_late_names compiled;
	struct {			/* set with the first of those */
		int folder;		/* its /tmp, or -1 */
		uint32_t pid;		/* as it sees that */
		uid_t owner;
		time_t began;
	} jit;
};

/* It has a new address space: a copy of that of @parent, or if that is NULL an empty one. */
int st_space_renew(struct st_space *space, struct st_space *parent);
int st_space_map(struct st_space *space, const struct systrace_map *given);
/* The id of a stack, or 0. @user may be NULL. */
uint32_t st_space_stack(struct st_space *space, const struct st_rec_stack *user, const uint64_t *kernel,
			size_t kernel_count);
/* Names its compiled code, and forgets its mappings. */
void st_space_end(struct st_space *space);

/* jit.c */
void st_jit_find(struct st_space *space);
void st_jit_name(struct st_space *space);

#endif /* ST_SAMPLER_SPACE_H */
