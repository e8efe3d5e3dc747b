// SPDX-License-Identifier: GPL-2.0
#include "functions.h"

#include "base/fail.h"

static void add_time(struct time *time, const struct st_weight *weight, uint32_t at)
{
	time->stack = time->ns ? time->stack : at;
	time->ns += weight->ns;
	time->bucket_ns[st_path_reason_bucket(weight->crew->reason)] += weight->ns;
}

static struct function *add_to(struct functions *functions, const struct st_stacks *stacks, const struct st_weight *weight,
			       uint32_t at, enum measure measure)
{
	const struct st_frame *frame = st_stack_frame(stacks, at);
	struct function *function = &functions->items[frame->function];

	function->frame = frame;
	add_time(&function->all[measure], weight, at);
	if (functions->ranks_idle || !weight->crew->idle)
		add_time(&function->ranked[measure], weight, at);
	return function;
}

/* A function that calls itself has a stack's time once: @last is the weight that each had last. */
static void add_weight(struct functions *functions, const struct st_stacks *stacks, const struct st_weight *weight,
		       const struct st_weight **last)
{
	uint32_t at = weight->stack;

	add_to(functions, stacks, weight, at, BY_SELF);
	add_to(functions, stacks, weight, st_stack_own(stacks, at), BY_OWN);
	do {
		const struct st_frame *frame = st_stack_frame(stacks, at);

		if (last[frame->function] != weight && (at == weight->stack || frame->kind < ST_FRAME_CUT))
			add_to(functions, stacks, weight, at, BY_TOTAL)->idle_ns += weight->crew->idle ? weight->ns : 0;
		last[frame->function] = weight;
		at = stacks->stacks.items[at].parent;
	} while (at);
}

struct functions functions_gather(const struct st_profile *profile, bool ranks_idle)
{
	const struct st_weight **last = must(calloc(profile->stacks->functions.count, sizeof(struct st_weight *)));
	struct functions functions = { .ranks_idle = ranks_idle };
	size_t kept = 0;

	must(st_array_extend(&functions, profile->stacks->functions.count));
	st_array_for_each(weight, &profile->weights) {
		add_weight(&functions, profile->stacks, weight, last);
		functions.ranked_ns += ranks_idle || !weight->crew->idle ? weight->ns : 0;
		functions.idle_ns += weight->crew->idle ? weight->ns : 0;
	}
	st_array_for_each(function, &functions)
		if (function->all[BY_TOTAL].ns)
			functions.items[kept++] = *function;
	functions.count = kept;
	free(last);
	return functions;
}
