/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_STORAGE_H
#define ST_PROBE_STORAGE_H

#include "model/call.h"
#include "model/row.h"
#include "peek/bio.h"

static inline bool st_storage_counts(const struct st_thread *thread, const struct st_row *row)
{
	return row && row->medium == ST_ON_DISK && thread->collect & ST_COLLECT_PAGES;
}

/* These are for the current task, and a row that st_storage_counts(). It has opened the file. */
void st_storage_opened(struct st_thread *thread, struct st_row *row);
/* It enters a read or a write of ST_USE_FD0 by the general path; it leaves one, if thread->follows_io. */
void st_storage_enter(struct st_thread *thread);
void st_storage_leave(struct st_thread *thread, const struct st_call *call, const struct pt_regs *regs,
		      long ret);
/* It submits an asynchronous request. */
void st_storage_submit(struct st_thread *thread, struct st_row *row);

/* The row of the direct I/O that a worker's bio is for, or NULL. */
struct st_row *st_storage_requester(struct st_watch *watch, struct bio *bio, const struct st_bio_origin *origin);

#endif /* ST_PROBE_STORAGE_H */
