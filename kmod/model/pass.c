// SPDX-License-Identifier: GPL-2.0
/*
 * A reader's place in a watch, kept between its reads. What the reaper folds away
 * meanwhile is counted exactly once: on its own line if the reader has passed it, and
 * otherwise in the reader's overflow totals.
 */
#include "model/pass.h"

void st_pass_begin(struct st_watch *watch, struct st_pass *pass)
{
	st_watch_collect(watch);
	list_move(&pass->link, &watch->passes);
	pass->next = list_first_entry_or_null(&watch->groups, struct st_group, link.list);
	pass->last = watch->groups_collected;
	pass->overflow = watch->folded;
}

static void step(struct st_watch *watch, struct st_pass *pass)
{
	struct st_group *group = list_next_entry(pass->next, link.list);

	lockdep_assert_held(&watch->lock);
	if (list_entry_is_head(group, &watch->groups, link.list) || group->position > pass->last)
		group = NULL;
	pass->next = group;
}

void st_pass_advance(struct st_watch *watch, struct st_pass *pass, u64 now)
{
	struct st_thread *thread;
	struct st_row *spill;

	st_group_for_each_thread(thread, pass->next) {
		if (thread->overflow)
			st_totals_add_thread(&pass->overflow, thread, now);
		/* Pairs with spill_row(). */
		spill = smp_load_acquire(&thread->spill);
		if (spill)
			st_totals_add_row(&pass->overflow, spill);
	}
	step(watch, pass);
}

void st_passes_skip(struct st_watch *watch, struct st_group *group)
{
	struct st_pass *pass;

	list_for_each_entry(pass, &watch->passes, link)
		if (pass->next == group)
			step(watch, pass);
}
