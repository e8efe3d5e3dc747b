// SPDX-License-Identifier: GPL-2.0
/* Which processes and threads lack records of their own. procfs.c then describes them. */
#include <errno.h>

#include "sources/record/survey.h"
#include "totals/totals.h"

/* The BEGIN at or after "at" in the module's own records, or NULL. */
static const struct st_rec_begin *next_begin(const uint8_t *records, size_t size, size_t *at)
{
	while (*at < size) {
		const struct st_record *record = (const void *)(records + *at);

		if (!record->size)
			break;
		*at += record->size;
		if (record->type == ST_REC_BEGIN)
			return (const void *)record;
	}
	return NULL;
}

int st_survey_exclude_born(struct st_survey *survey, const void *records, size_t size)
{
	const struct st_rec_begin *begin;

	for (size_t at = 0; (begin = next_begin(records, size, &at));)
		if (st_map_put(&survey->born, begin->h.tid, survey))
			return -ENOMEM;
	return 0;
}

static bool add_begin(struct st_survey *survey, const struct systrace_process *process, uint32_t tid,
		      const char *comm)
{
	if (st_map_get(&survey->born, tid))
		return false;
	survey->records.tid = tid;
	st_records_begin(&survey->records, process->key, process->pid,
			 process->parent ? process->parent->key : 0, process->ppid,
			 comm)->h.flags |= ST_BEGIN_EARLIER;
	return true;
}

int st_survey_earlier(struct st_survey *survey, const void *snapshot, size_t size, uint64_t time)
{
	bool readable = st_procfs_usable();
	struct systrace_totals *totals;
	int err = st_totals_parse(snapshot, size, &totals);

	if (err)
		return err;
	survey->records.time = time;
	st_array_for_each(process, &totals->processes) {
		++*survey->progress;
		if (process->flags & ST_PROCESS_EARLIER &&
		    add_begin(survey, process, process->pid, process->comm) && readable &&
		    !(process->flags & (ST_PROCESS_KERNEL | ST_PROCESS_EXECED | ST_PROCESS_REPLACED)))
			*survey->unread += !st_procfs_describe(&survey->records, process->key, survey->events);
	}
	st_array_for_each(thread, &totals->threads) {
		if (thread->process->flags & ST_PROCESS_EARLIER && thread->tid != thread->pid)
			add_begin(survey, thread->process, thread->tid, thread->comm);
	}
	systrace_totals_free(totals);
	st_map_free(&survey->born);
	return survey->records.error;
}

int st_survey_note_moved(struct st_survey *survey, const void *records, size_t size)
{
	const struct st_rec_begin *begin;

	for (size_t at = 0; (begin = next_begin(records, size, &at));) {
		if ((begin->h.flags & (ST_BEGIN_MOVED | ST_BEGIN_THREAD)) == ST_BEGIN_MOVED &&
		    st_array_append(&survey->moved, *begin))
			return -ENOMEM;
	}
	return 0;
}

static int by_time(const void *a, const void *b)
{
	return ST_COMPARE(((const struct st_record *)a)->time, ((const struct st_record *)b)->time);
}

int st_survey_moved(struct st_survey *survey)
{
	if (survey->moved.count && st_procfs_usable()) {
		st_array_sort(&survey->moved, by_time);
		st_array_for_each(begin, &survey->moved) {
			++*survey->progress;
			survey->records.time = begin->h.time + 1;
			survey->records.tid = begin->h.tid;
			*survey->unread += !st_procfs_describe(&survey->records, begin->process, survey->events);
		}
	}
	survey->moved.count = 0;
	return survey->records.error;
}

void st_survey_free(struct st_survey *survey)
{
	st_records_free(&survey->records);
	st_map_free(&survey->born);
	st_array_free(&survey->moved);
}
