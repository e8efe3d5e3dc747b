// SPDX-License-Identifier: GPL-2.0
/* Leaves out the rows that ended before a save's window, and has the rest begin no earlier than it. */
#include <string.h>
#include <sys/param.h>

#include "device/owners.h"
#include "flight/save.h"
#include "util/units.h"

static void add_summary(struct st_save *save, const struct st_record *record)
{
	struct st_rec_summary *summary = (void *)st_records_copy(&save->rows, record);
	const uint64_t skipped = excess(save->cut->begin, summary->begin);

	summary->begin += skipped;
	summary->begin_realtime = save->cut->end_realtime - (save->cut->end - save->cut->begin);
	summary->begin_monotonic += skipped;
	summary->end = save->flight->rings.until + 1;
	summary->h.flags |= ST_SUMMARY_STOPPED;
	for (size_t i = 0; i < ST_LOSS_SLOTS; i++)
		summary->lost[i] = excess(summary->lost[i], save->flight->backlog.past.lost[i]);
	st_records_copy(&save->rows, &save->cut->saved.h);
}

static bool add_process(struct st_save *save, const struct st_rec_process *from)
{
	const struct st_remnant *known = st_map_get(&save->flight->backlog.past.processes, from->id);
	struct st_rec_process *process;

	if ((from->end && from->end < save->cut->begin) || from->h.tid == (uint32_t)save->flight->pid)
		return false;
	process = (void *)st_records_copy(&save->rows, &from->h);
	if (process->begin >= save->cut->begin)
		return true;
	process->begin = save->cut->begin;
	process->h.flags |= ST_PROCESS_EARLIER;
	if (!known || known->execed)
		process->h.flags &= ~ST_PROCESS_EXECED;
	return true;
}

static void add_thread(struct st_save *save, const struct st_rec_thread *from)
{
	const uint64_t begin = save->cut->begin, end = from->begin + from->lifetime_ns;
	struct st_rec_thread *thread;

	if (from->h.tid && end < begin)
		return;
	thread = (void *)st_records_copy(&save->rows, &from->h);
	if (!from->h.tid || from->begin >= begin)
		return;
	thread->begin = begin;
	thread->lifetime_ns = end - begin;
	if (thread->since > begin || thread->reason == ST_REASON_ENDED)
		return;
	/* It has no STATE in the window, and this is how a part tells that none is missing. */
	memset(thread->reason_ns, 0, sizeof(thread->reason_ns));
	thread->reason_ns[thread->reason] = thread->lifetime_ns;
	thread->since = begin;
}

int st_save_choose_rows(struct st_save *save, const struct st_mount_records *all)
{
	struct st_map processes = {};
	struct st_rec_held_by *owner;
	bool file_kept = false;
	int err = 0;

	st_records_for_each(record, all->items, all->count) {
		const struct st_rec_process *process = (const void *)record;
		const struct st_rec_thread *thread = (const void *)record;

		switch (record->type) {
		case ST_REC_SUMMARY:
			add_summary(save, record);
			break;
		case ST_REC_PROCESS:
			if (add_process(save, process))
				err = err ?: st_map_put(&processes, process->id, save);
			break;
		case ST_REC_THREAD:
			if (!record->tid || st_map_get(&processes, thread->process))
				add_thread(save, thread);
			break;
		case ST_REC_FILE:
			file_kept = st_map_get(&processes, ((const struct st_rec_file *)record)->process);
			__attribute__((__fallthrough__));
		case ST_REC_FILE_MORE:
			if (file_kept)
				st_records_copy(&save->rows, record);
			break;
		case ST_REC_CALL_TOTAL:
			break;
		case ST_REC_HELD_BY:
			owner = (void *)st_records_copy(&save->rows, record);
			owner->since = MAX(owner->since, save->cut->begin);
			break;
		default:
			st_records_copy(&save->rows, record);
		}
	}
	st_map_free(&processes);
	return err ?: save->rows.error;
}
