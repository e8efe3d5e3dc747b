/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_MODEL_SERIES_H
#define ST_MODEL_SERIES_H

#include <linux/hashtable.h>

#include "model/thread.h"

/* A series' totals are the buckets, two counts of bytes, and the idle part of each bucket. */
enum {
	ST_SERIES_READ = ST_BUCKETS,
	ST_SERIES_WRITTEN,
	ST_SERIES_IDLE,
	ST_SERIES_TOTALS = ST_SERIES_IDLE + ST_BUCKETS
};

/* What the series have had of one thread. */
struct st_reported {
	s64 totals[ST_SERIES_TOTALS];
};

struct st_series {
	struct list_head link;
	struct hlist_node hash;
	u64 cgroup_id;			/* of the latest cgroup at that path */
	u64 totals[ST_SERIES_TOTALS];
	char comm[ST_COMM_LEN];
	char cgroup[];
};

struct st_series_table {
	struct list_head all;
	unsigned int count;
	struct st_series *overflow;
	DECLARE_HASHTABLE(by_comm, 8);
	char path[PATH_MAX];
};

/* These two need the watch's mutex. */
void st_series_charge(struct st_watch *watch, struct st_thread *thread, u64 now);
void st_series_forget_row(struct st_thread *thread, const struct st_row *row);

struct st_series_table *st_series_create(void);
void st_series_free(struct st_series_table *table);

#endif /* ST_MODEL_SERIES_H */
