// SPDX-License-Identifier: GPL-2.0
/* A save's snapshot: the module's rows, with the figures that the window's own events give. */
#include <string.h>

#include "flight/save.h"
#include "part/sums.h"

struct writing {
	struct st_save *save;
	struct st_records *out;
	struct systrace_totals *totals;	/* with the part's figures, and its rows where the whole has them */
	struct st_dict threads;		/* their records, by struct thread_key */
	struct st_map needed;		/* the ids of files that other rows refer to */
};

struct thread_key {
	uint64_t tid, begin;
};

static bool is_in_window(const struct writing *writing, const struct systrace_process *process)
{
	return process && process->begin < writing->save->cut->end;
}

static bool has_row(const struct writing *writing, const struct systrace_thread *thread)
{
	return thread->lifetime_ns && (!thread->tid || is_in_window(writing, thread->process));
}

static void add_call(struct st_records *out, const struct systrace_call_total *call)
{
	struct st_rec_call_total *record = st_records_add_with(out, ST_REC_CALL_TOTAL, sizeof(*record), call->counts.items,
							       call->counts.count * sizeof(*call->counts.items));

	*record = (struct st_rec_call_total){
		.h = { record->h.size, ST_REC_CALL_TOTAL, call->compat ? ST_CALL_COMPAT : 0, call->tid },
		.process = call->process ? call->process->key : 0, .nr = call->nr, .op = call->op,
		.count_count = call->counts.count, .calls = call->calls, .errors = call->errors,
		.total_ns = call->total_ns, .min_ns = call->min_ns, .max_ns = call->max_ns, .off_cpu_ns = call->off_cpu_ns,
		.squares_low = (uint64_t)call->squares, .squares_high = call->squares >> 64,
	};
}

static int add_thread(struct writing *writing, size_t index)
{
	const struct st_life *life = &writing->save->part->lives[index];
	const struct systrace_thread *thread = &writing->totals->threads.items[index];
	const struct thread_key key = { life->thread->tid, life->thread->begin };
	struct st_rec_thread *record = (void *)st_records_copy(writing->out, st_dict_get(&writing->threads, &key, sizeof(key)));

	record->h.flags = thread->idle ? ST_THREAD_IDLE : 0;
	record->process = thread->process->key;
	record->lifetime_ns = thread->lifetime_ns;
	record->since = thread->since;
	record->reason = thread->reason;
	record->state = thread->state;
	record->usage = thread->usage;
	if (life->last.since)
		record->file = thread->waits_on ? life->last.file : 0;
	memcpy(record->comm, thread->comm, sizeof(record->comm));
	memcpy(record->reason_ns, thread->reason_ns, sizeof(record->reason_ns));
	memcpy(record->idle_ns, thread->idle_reason_ns, sizeof(record->idle_ns));
	/* What is left to the process is what an exec carried. */
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		thread->process->bucket_ns[bucket] -= thread->bucket_ns[bucket];
	st_usage_subtract(&thread->process->usage, &thread->usage);
	return st_map_put(&writing->needed, record->file, writing);
}

static int by_thread(const void *left, const void *right)
{
	const struct systrace_call_total *a = left, *b = right;

	return ST_COMPARE((uintptr_t)a->thread, (uintptr_t)b->thread) ?: ST_COMPARE(a->tid, b->tid) ?:
	       ST_COMPARE(a->nr, b->nr) ?: ST_COMPARE(a->op, b->op);
}

/* A thread's calls follow it. */
static int add_threads(struct writing *writing)
{
	struct systrace_totals *totals = writing->totals;
	size_t call = 0;
	int err = 0;

	st_array_sort(&totals->calls, by_thread);
	for (; call < totals->calls.count && !totals->calls.items[call].thread; call++)
		add_call(writing->out, &totals->calls.items[call]);
	st_array_for_each(thread, &totals->threads) {
		if (has_row(writing, thread))
			err = err ?: add_thread(writing, thread - totals->threads.items);
		for (; call < totals->calls.count && totals->calls.items[call].thread == thread; call++)
			add_call(writing->out, &totals->calls.items[call]);
	}
	return err;
}

static void add_process(struct writing *writing, const struct st_rec_process *from)
{
	const struct systrace_process *process = st_totals_find_process(writing->totals, from->id);
	struct st_rec_process *record;

	if (!is_in_window(writing, process))
		return;
	record = (void *)st_records_copy(writing->out, &from->h);
	record->h.flags = process->flags;
	record->end = process->end;
	record->status = process->status;
	record->max_rss_kb = process->max_rss_kb;
	record->own_max_rss_kb = process->own_max_rss_kb;
	record->carried = process->usage;
	memcpy(record->carried_ns, process->bucket_ns, sizeof(record->carried_ns));
}

static char *put(char *to, const void *bytes, size_t size)
{
	return size ? mempcpy(to, bytes, size) : to;
}

static void add_file(struct writing *writing, const struct st_rec_file *from)
{
	static const struct st_io none;
	const struct st_file_use *use = st_totals_find_use(writing->totals, from->id);
	const struct st_part_use *sums = st_part_use(writing->save->part, from->id);
	const struct st_file_tail tail = st_file_tail(from);
	size_t errnos, reasons;
	struct st_rec_file *file;
	struct st_rec_file_more *more;

	if (!use || !is_in_window(writing, use->file->process) ||
	    (!memcmp(&use->io, &none, sizeof(none)) && !st_map_get(&writing->needed, from->id)))
		return;
	errnos = use->errnos.count * sizeof(*use->errnos.items);
	reasons = sums->reasons.count * sizeof(*sums->reasons.items);
	file = st_records_add(writing->out, ST_REC_FILE, sizeof(*file) + errnos + from->name_length + reasons + tail.location_size);
	if (writing->out->error)
		return;
	*file = (struct st_rec_file){
		.h = { file->h.size, ST_REC_FILE, from->h.flags, from->h.tid },
		.process = from->process, .inode = from->inode, .first = use->first, .last = use->last,
		.id = from->id, .fd = from->fd, .type = from->type, .family = from->family, .reason = from->reason,
		.reason_count = sums->reasons.count, .count_count = use->errnos.count, .name_length = from->name_length,
		.io = use->io,
	};
	put(put(put(put((char *)file->counts, use->errnos.items, errnos), tail.name, from->name_length),
		sums->reasons.items, reasons), tail.location, tail.location_size);
	if (!use->idle_ns && !use->image)
		return;
	more = st_records_add(writing->out, ST_REC_FILE_MORE, sizeof(*more));
	*more = (struct st_rec_file_more){ more->h, use->idle_ns, use->image_offset, use->image };
}

static void add_neighbour(struct writing *writing, const struct st_rec_neighbour *from)
{
	const uint64_t *ns = st_dict_get(&writing->save->part->neighbours, &from->id, sizeof(from->id));

	if (from->id && ns && *ns)
		((struct st_rec_neighbour *)st_records_copy(writing->out, &from->h))->ns = *ns;
}

static void add_other(struct writing *writing, const struct st_record *record)
{
	switch (record->type) {
	case ST_REC_PROCESS:
		add_process(writing, (const void *)record);
		break;
	case ST_REC_FILE:
		add_file(writing, (const void *)record);
		break;
	case ST_REC_NEIGHBOUR:
		add_neighbour(writing, (const void *)record);
		break;
	case ST_REC_SUMMARY:
	case ST_REC_THREAD:
	case ST_REC_FILE_MORE:
		break;
	default:
		st_records_copy(writing->out, record);
	}
}

static int index_rows(struct writing *writing)
{
	const struct st_records *rows = &writing->save->rows;
	int err = 0;

	st_records_for_each(record, rows->bytes, rows->size) {
		struct thread_key key = { record->tid };
		struct st_dict_entry *entry;

		if (record->type != ST_REC_THREAD)
			continue;
		key.begin = ((const struct st_rec_thread *)record)->begin;
		entry = st_dict_add(&writing->threads, &key, sizeof(key));
		if (!entry)
			return -ENOMEM;
		entry->value = record;
	}
	st_array_for_each(use, &writing->totals->uses)
		if (use->image && use->io.wait_ns)
			err = err ?: st_map_put(&writing->needed, use->image, writing);
	st_array_for_each(stall, &writing->save->cut->stalls)
		err = err ?: st_map_put(&writing->needed, stall->file, writing);
	return err;
}

int st_save_figures(struct st_save *save, struct st_records *out)
{
	struct writing writing = { save, out };
	struct st_rec_summary *summary;
	int err = st_totals_parse(save->rows.bytes, save->rows.size, &writing.totals) ?: st_part_end_lives(save->part) ?:
		  st_part_set_figures(save->part, writing.totals) ?: index_rows(&writing);

	if (!err) {
		summary = (void *)st_records_copy(out, (const void *)save->rows.bytes);
		summary->end = save->cut->end;
		summary->collect = writing.totals->collect;
		err = add_threads(&writing);
	}
	st_records_for_each(record, save->rows.bytes, err ? 0 : save->rows.size)
		add_other(&writing, record);
	st_array_for_each(stall, &save->cut->stalls)
		st_records_copy(out, &stall->h);
	systrace_totals_free(writing.totals);
	st_dict_free(&writing.threads);
	st_map_free(&writing.needed);
	return err ?: out->error;
}
