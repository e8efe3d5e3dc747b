/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_PAYER_H
#define ST_PROBE_PAYER_H

#include "model/call.h"
#include "model/row.h"
#include "peek/bio.h"
#include "stream/stream.h"

static inline struct st_thread *st_first_counting(struct st_thread *thread)
{
	while (thread && !(thread->collect & ST_COLLECT_PAGES))
		thread = st_dereference(thread->next);
	return thread;
}

/* The threads of a task, which may be NULL, in the watches that count pages. */
#define st_for_each_counting_thread(thread, t)						\
	for (thread = st_first_counting(t ? st_dereference(t->threads) : NULL); thread;	\
	     thread = st_first_counting(st_dereference(thread->next)))

/* Where to count for the call in progress, or NULL if nobody will see it. */
static inline struct st_call_pages *st_call_pages(struct st_thread *thread)
{
	if (!thread->call || !(thread->call->steps & ST_STEP_RECORD))
		return NULL;
	thread->stream->call.paged = true;
	return &thread->stream->call.pages;
}

/* Whether its rows last as long as the watch, so that a note can point to one. */
static inline bool st_rows_last(const struct st_thread *thread)
{
	return !st_thread_to_retire(thread);
}

/* The current task's row for what it does to a page cache. Without memory these give NULL. */
struct st_row *st_payer_of_cache(struct st_task *t, struct st_thread *thread,
				 const struct address_space *mapping, bool write);
/* Its row for a bio of other memory, or "otherwise" if nothing tells which file that is for. */
struct st_row *st_payer_of_buffer(struct st_task *t, struct st_thread *thread,
				  const struct st_bio_origin *origin, bool write, enum st_row_kind otherwise);

#endif /* ST_PROBE_PAYER_H */
