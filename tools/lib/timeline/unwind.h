/* SPDX-License-Identifier: GPL-2.0 */
/* Call chains, from a copy of a thread's stack and the unwind tables of its code. */
#ifndef ST_UNWIND_H
#define ST_UNWIND_H

#include <systrace/image.h>

#define ST_CHAIN_MAX 256

struct st_chain {
	size_t count;
	bool whole;		/* the last has no caller, as its unwind table says */
	bool cut;		/* there are more callers, but the copy of the stack ends */
	/* Innermost first. Each lies inside the call, as systrace_image_resolve() wants. */
	uint64_t addresses[ST_CHAIN_MAX];
};

/*
 * Finds up to @max frames. @machine is systrace_info.machine, and @image is that of the
 * call's context. Code whose file is gone or has changed is followed by frame pointer.
 */
void st_unwind(struct st_chain *chain, size_t max, const struct st_rec_stack *stack,
	       struct systrace_image *image, unsigned int machine);

#endif /* ST_UNWIND_H */
