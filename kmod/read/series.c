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
#include "io/row.h"
#include "read/record.h"
#include "read/series.h"
#include "read/views.h"

static size_t bytes_of(const char *cgroup)
{
	return offsetof(struct st_series_row, cgroup) + strlen(cgroup) + 1;
}

static struct st_series_row *add_row(struct st_series *series, const char *cgroup, const char *comm)
{
	struct st_series_row *row = st_alloc(bytes_of(cgroup), ST_CTX_SLEEP);

	if (!row)
		return NULL;
	strscpy(row->comm, comm, sizeof(row->comm));
	memcpy(row->cgroup, cgroup, strlen(cgroup));
	list_add_tail(&row->link, &series->rows);
	return row;
}

static const char *path_of(struct st_series *series, u64 id)
{
	struct cgroup *cgroup = cgroup_get_from_id(id);
	int length;

	if (IS_ERR_OR_NULL(cgroup))
		return "[removed]";
	length = cgroup_path(cgroup, series->path, sizeof(series->path));
	cgroup_put(cgroup);
	return length > 0 ? series->path : "[removed]";
}

static struct st_series_row *find_row(struct st_series *series, u64 cgroup_id, const char *comm)
{
	u32 key = jhash(comm, ST_COMM_LEN, 0);
	struct st_series_row *row;
	const char *path;

	hash_for_each_possible(series->by_comm, row, hash, key)
		if (row->cgroup_id == cgroup_id && !strcmp(row->comm, comm))
			return row;

	/* A service that restarts gets a new cgroup at the same path. */
	path = path_of(series, cgroup_id);
	hash_for_each_possible(series->by_comm, row, hash, key)
		if (!strcmp(row->comm, comm) && !strcmp(row->cgroup, path))
			break;
	if (!row && series->count < READ_ONCE(st_limits.series)) {
		row = add_row(series, path, comm);
		if (row) {
			hash_add(series->by_comm, &row->hash, key);
			series->count++;
		}
	}
	if (row) {
		row->cgroup_id = cgroup_id;
		return row;
	}
	if (!series->overflow)
		series->overflow = add_row(series, "[overflow]", "[overflow]");
	return series->overflow;
}

void st_series_charge(struct st_watch *watch, struct st_thread *thread, u64 now)
{
	const struct st_process *process = thread->process;
	s64 totals[ST_SERIES_TOTALS] = {}, gain, unreported = 0;
	struct st_series_row *series;
	struct st_thread_view view;
	char comm[ST_COMM_LEN];
	const struct st_row *row;
	unsigned int i;

	st_thread_view(thread, now, &view);
	st_buckets_add(totals, view.reason_ns, 1);
	list_for_each_entry(row, st_thread_rows(thread), link.list) {
		totals[ST_SERIES_READ] += READ_ONCE(row->io.read_bytes);
		totals[ST_SERIES_WRITTEN] += READ_ONCE(row->io.write_bytes);
	}
	/* Kernel threads have a name for each CPU, and would use up the series. */
	strscpy_pad(comm, process->flags & ST_PROCESS_KERNEL ? "[kernel]" : process->comm,
		    sizeof(comm));
	series = find_row(watch->series, view.cgroup_id, comm);
	if (!series)
		return;

	/* A poll in progress was given to uwait and may end up as net: no time is given twice. */
	for (i = 0; i < ST_BUCKETS; i++)
		unreported += totals[i] - thread->reported[i];
	for (i = 0; i < ST_SERIES_TOTALS; i++) {
		gain = max(totals[i] - thread->reported[i], 0LL);
		if (i < ST_BUCKETS) {
			gain = clamp(unreported, 0LL, gain);
			unreported -= gain;
		}
		series->totals[i] += gain;
		thread->reported[i] = totals[i];
	}
}

/* The row is about to leave the thread, whose sum then falls by as much. */
void st_series_forget_row(struct st_thread *thread, const struct st_row *row)
{
	if (!thread)
		return;
	thread->reported[ST_SERIES_READ] -= row->io.read_bytes;
	thread->reported[ST_SERIES_WRITTEN] -= row->io.write_bytes;
}

static void charge_series(struct st_cursor *cursor, struct st_group *group)
{
	struct st_thread *thread;

	st_group_for_each_thread(thread, group)
		st_series_charge(cursor->watch, thread, cursor->now);
}

static void add_series(struct st_cursor *cursor)
{
	struct st_series_row *row;
	struct st_rec_series record;
	size_t start;

	list_for_each_entry(row, &cursor->watch->series->rows, link) {
		record = (struct st_rec_series){
			.read_bytes = row->totals[ST_SERIES_READ],
			.write_bytes = row->totals[ST_SERIES_WRITTEN],
			.length = strlen(row->cgroup),
		};
		memcpy(record.bucket_ns, row->totals, sizeof(record.bucket_ns));
		memcpy(record.comm, row->comm, sizeof(record.comm));
		start = st_record_open(cursor, &record.h, sizeof(record), ST_REC_SERIES);
		st_buffer_add(&cursor->out, row->cgroup, record.length);
		st_record_close(cursor, start);
	}
	st_record_end(cursor);
}

const struct st_view st_view_series = {
	.head = st_record_summary,
	.group = charge_series,
	.tail = add_series,
};

struct st_series *st_series_create(void)
{
	struct st_series *series = kzalloc(sizeof(*series), GFP_KERNEL);

	if (series)
		INIT_LIST_HEAD(&series->rows);
	return series;
}

void st_series_free(struct st_series *series)
{
	struct st_series_row *row, *next;

	if (!series)
		return;
	list_for_each_entry_safe(row, next, &series->rows, link)
		st_free(row, bytes_of(row->cgroup), ST_CTX_SLEEP);
	kfree(series);
}
