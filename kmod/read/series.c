// SPDX-License-Identifier: GPL-2.0
/* The totals for metrics, as records. */
#include "model/series.h"
#include "read/record.h"
#include "read/views.h"

static int charge_series(struct st_cursor *cursor, struct st_group *group)
{
	struct st_thread *thread;

	st_group_for_each_thread(thread, group)
		st_series_charge(cursor->watch, thread, cursor->now);
	return 0;
}

static void add_series(struct st_cursor *cursor)
{
	struct st_series *series;
	struct st_rec_series_more more;
	struct st_rec_series record;
	size_t start;

	list_for_each_entry(series, &cursor->watch->series->all, link) {
		record = (struct st_rec_series){
			.read_bytes = series->totals[ST_SERIES_READ],
			.write_bytes = series->totals[ST_SERIES_WRITTEN],
			.length = strlen(series->cgroup),
		};
		memcpy(record.bucket_ns, series->totals, sizeof(record.bucket_ns));
		memcpy(record.comm, series->comm, sizeof(record.comm));
		start = st_record_open(cursor, &record.h, sizeof(record), ST_REC_SERIES);
		seq_write(cursor->out, series->cgroup, record.length);
		st_record_close(cursor, start);
		more = (struct st_rec_series_more){};
		memcpy(more.idle_ns, series->totals + ST_SERIES_IDLE, sizeof(more.idle_ns));
		st_record_add(cursor, &more.h, sizeof(more), ST_REC_SERIES_MORE);
	}
	st_record_end(cursor);
}

const struct st_view st_view_series = {
	.head = st_record_summary,
	.group = charge_series,
	.tail = add_series,
};
