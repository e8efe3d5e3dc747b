// SPDX-License-Identifier: GPL-2.0
/*
 * Totals by cgroup and command that never fall, for metrics. Threads end, are
 * renamed and move, so a sum over them would. Instead, whenever the series are
 * read and when a thread has ended, what it has gained since last time goes to
 * the series that it then belongs to. Probes pay nothing for this.
 *
 * Locking:  the watch's mutex.
 */
#include <linux/cgroup.h>
#include <linux/jhash.h>
#include <linux/slab.h>

#include "base/limits.h"
#include "base/pool.h"
#include "model/row.h"
#include "model/series.h"

static size_t bytes_of(const char *cgroup)
{
	return offsetof(struct st_series, cgroup) + strlen(cgroup) + 1;
}

static struct st_series *add_series(struct st_series_table *table, const char *cgroup, const char *comm)
{
	struct st_series *series = st_alloc(bytes_of(cgroup), ST_CTX_SLEEP);

	if (!series)
		return NULL;
	strscpy(series->comm, comm, sizeof(series->comm));
	memcpy(series->cgroup, cgroup, strlen(cgroup));
	list_add_tail(&series->link, &table->all);
	return series;
}

/* "kept" is that cgroup, which may have been removed, or NULL. */
static const char *path_of(struct st_series_table *table, u64 id, struct cgroup *kept)
{
	struct cgroup *cgroup = kept ?: cgroup_get_from_id(id);
	int length;

	if (IS_ERR_OR_NULL(cgroup))
		return IS_ENABLED(CONFIG_CGROUPS) ? "[removed]" : "/";
	length = cgroup_path(cgroup, table->path, sizeof(table->path));
	if (!kept)
		cgroup_put(cgroup);
	return length > 0 ? table->path : "[removed]";
}

static struct st_series *find_series(struct st_series_table *table, u64 cgroup_id,
				     struct cgroup *kept, const char *comm)
{
	u32 key = jhash(comm, ST_COMM_LEN, 0);
	struct st_series *series;
	const char *path;

	hash_for_each_possible(table->by_comm, series, hash, key)
		if (series->cgroup_id == cgroup_id && !strcmp(series->comm, comm))
			return series;

	/* A service that restarts gets a new cgroup at the same path. */
	path = path_of(table, cgroup_id, kept);
	hash_for_each_possible(table->by_comm, series, hash, key)
		if (!strcmp(series->comm, comm) && !strcmp(series->cgroup, path))
			break;
	if (!series && table->count < READ_ONCE(st_limits.series)) {
		series = add_series(table, path, comm);
		if (series) {
			hash_add(table->by_comm, &series->hash, key);
			table->count++;
		}
	}
	if (series) {
		series->cgroup_id = cgroup_id;
		return series;
	}
	if (!table->overflow)
		table->overflow = add_series(table, "[overflow]", "[overflow]");
	return table->overflow;
}

/* NULL for lack of memory. What the thread has gained then waits for the next time. */
static s64 *reported_of(struct st_thread *thread)
{
	if (!thread->reported)
		thread->reported = st_alloc(sizeof(*thread->reported), ST_CTX_SLEEP);
	if (thread->reported)
		return thread->reported->totals;
	st_watch_lose_memory(thread->watch);
	return NULL;
}

/* A poll in progress was given to uwait and may end up as net, or not as idle: no time is given twice. */
static void add_gains(struct st_series *series, const s64 *totals, s64 *reported)
{
	s64 gains[ST_SERIES_TOTALS], unreported = 0;
	unsigned int i;

	for (i = 0; i < ST_BUCKETS; i++)
		unreported += totals[i] - reported[i];
	for (i = 0; i < ST_SERIES_TOTALS; i++) {
		gains[i] = max(totals[i] - reported[i], 0LL);
		if (i < ST_BUCKETS) {
			gains[i] = clamp(unreported, 0LL, gains[i]);
			unreported -= gains[i];
		} else if (i >= ST_SERIES_IDLE) {
			gains[i] = min(gains[i], gains[i - ST_SERIES_IDLE]);
		}
		series->totals[i] += gains[i];
		reported[i] = totals[i];
	}
}

static noinline u64 sum_time(const struct st_thread *thread, u64 now, s64 *totals)
{
	struct st_thread_view view;

	st_thread_view(thread, now, &view);
	st_buckets_add(totals, view.reason_ns, 1);
	st_buckets_add(totals + ST_SERIES_IDLE, view.idle_ns, 1);
	return view.cgroup_id;
}

void st_series_charge(struct st_watch *watch, struct st_thread *thread, u64 now)
{
	const struct st_process *process = thread->process;
	s64 totals[ST_SERIES_TOTALS] = {}, *reported = reported_of(thread);
	bool ended = st_thread_ended(thread);
	u64 cgroup_id = sum_time(thread, now, totals);
	struct st_series *series = NULL;
	struct cgroup *kept;
	char comm[ST_COMM_LEN];
	const struct st_row *row;

	list_for_each_entry(row, st_thread_rows(thread), link.list) {
		totals[ST_SERIES_READ] += READ_ONCE(row->io.read_bytes);
		totals[ST_SERIES_WRITTEN] += READ_ONCE(row->io.write_bytes);
	}
	/* Kernel threads have a name for each CPU, and would use up the series. */
	strscpy_pad(comm, process->flags & ST_PROCESS_KERNEL ? "[kernel]" : process->comm,
		    sizeof(comm));
	kept = ended ? xchg(&thread->cgroup, NULL) : NULL;
	if (reported && memcmp(totals, reported, sizeof(totals)))
		series = find_series(watch->series, cgroup_id, kept, comm);
	if (kept)
		cgroup_put(kept);
	if (series)
		add_gains(series, totals, reported);
}

/* The row is about to leave the thread, whose sum then falls by as much. */
void st_series_forget_row(struct st_thread *thread, const struct st_row *row)
{
	s64 *reported = thread && thread->watch->series ? reported_of(thread) : NULL;

	if (!reported)
		return;
	reported[ST_SERIES_READ] -= row->io.read_bytes;
	reported[ST_SERIES_WRITTEN] -= row->io.write_bytes;
}

struct st_series_table *st_series_create(void)
{
	struct st_series_table *table = kzalloc(sizeof(*table), GFP_KERNEL);

	if (table)
		INIT_LIST_HEAD(&table->all);
	return table;
}

void st_series_free(struct st_series_table *table)
{
	struct st_series *series, *next;

	if (!table)
		return;
	list_for_each_entry_safe(series, next, &table->all, link)
		st_free(series, bytes_of(series->cgroup), ST_CTX_SLEEP);
	kfree(table);
}
