/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lists that probes add to without a lock. A probe posts an object to an inbox;
 * whoever holds the watch's mutex moves it to an ordinary list, oldest first.
 */
#ifndef ST_BASE_INBOX_H
#define ST_BASE_INBOX_H

#include <linux/list.h>
#include <linux/llist.h>

union st_link {
	struct llist_node posted;
	struct list_head list;
};

static inline void st_inbox_post(struct llist_head *inbox, union st_link *link)
{
	llist_add(&link->posted, inbox);
}

static inline void st_inbox_collect(struct llist_head *inbox, struct list_head *list)
{
	struct list_head *last = list->prev;
	union st_link *link, *next;

	if (llist_empty(inbox))
		return;
	llist_for_each_entry_safe(link, next, llist_del_all(inbox), posted)
		list_add(&link->list, last);
}

#endif /* ST_BASE_INBOX_H */
