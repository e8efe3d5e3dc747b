// SPDX-License-Identifier: GPL-2.0
/* A save opens as a watch of running processes does, with records for all that was there already. */
#include <string.h>

#include "flight/save.h"

static struct st_record *add_copy(struct st_records *out, const struct st_record *record)
{
	struct st_record *copy = st_records_copy(out, record);

	copy->time = out->time;
	copy->tid = out->tid;
	return copy;
}

static void add_begin(struct st_records *out, const struct systrace_process *process, uint32_t tid, const char *comm)
{
	out->tid = tid;
	st_records_begin(out, process->key, process->pid, process->parent ? process->parent->key : 0, process->ppid,
			 comm)->h.flags |= ST_BEGIN_EARLIER;
}

static void add_process(const struct st_save *save, struct st_records *out, const struct systrace_process *process)
{
	const struct st_remnant *known = st_map_get(&save->flight->backlog.past.processes, process->key);
	const char *title = st_map_get(&save->whole->titles, process->key);

	add_begin(out, process, process->pid, process->comm);
	if (!known)
		return;
	if (title)
		st_records_text(out, process->key, ST_TEXT_ARGV, title, strlen(title) + 1);
	/* What a fork has was copied from its parent. */
	st_records_for_each(record, known->records.bytes, known->records.size)
		if (!title || record->flags != ST_TEXT_ARGV)
			((struct st_rec_text *)add_copy(out, record))->process = process->key;
	st_array_for_each(map, &known->maps)
		((struct st_rec_map *)add_copy(out, &(*map)->h))->process = process->key;
}

static void add_thread(struct st_records *out, const struct systrace_thread *thread)
{
	if (thread->tid != thread->pid && thread->process->id)
		add_begin(out, thread->process, thread->tid, thread->comm);
}

static void add_heir(const struct st_save *save, struct st_records *out, const struct st_rec_exec *exec)
{
	st_array_for_each(process, &save->whole->processes)
		if (process->pid == exec->h.tid && process->begin == save->cut->begin) {
			add_begin(out, process, exec->old_tid, process->comm);
			return;
		}
}

/* A thread that execs takes its leader's tid, so no row has the one that it had when the window began. */
static int add_heirs(const struct st_save *save, struct st_records *out)
{
	ST_ARRAY(const struct st_rec_exec *) execs = {};
	struct st_map born = {};
	int err = 0;

	st_backlog_for_each(record, &save->flight->backlog) {
		const struct st_rec_exec *exec = (const void *)record;

		if (record->type == ST_REC_BEGIN && record->time >= save->cut->begin)
			err = err ?: st_map_put(&born, record->tid, record);
		if (record->type == ST_REC_EXEC && record->time >= save->cut->begin && exec->old_tid != record->tid)
			err = err ?: st_array_append(&execs, exec);
	}
	st_array_for_each(exec, &execs)
		if (!st_map_get(&born, (*exec)->old_tid))
			add_heir(save, out, *exec);
	st_array_free(&execs);
	st_map_free(&born);
	return err;
}

static void add_name(struct st_records *out, const struct st_rec_file *file)
{
	const struct st_file_tail tail = st_file_tail(file);
	const size_t location_size = tail.location_size < sizeof(struct st_location) ? 0 : tail.location_size;
	struct st_rec_name *name;

	out->tid = file->h.tid;
	name = st_records_add(out, ST_REC_NAME, sizeof(*name) + file->name_length + location_size);
	if (out->error)
		return;
	name->h.flags = file->h.flags & ST_FILE_SERVER;
	name->file = file->id;
	name->fd = file->fd;
	name->type = file->type;
	name->family = file->family;
	name->length = file->name_length;
	name->inode = file->family ? file->inode : 0;
	memcpy(mempcpy(name->name, tail.name, file->name_length), tail.location, location_size);
}

/* The module tells of a long call or wait only once. These two are for a thread that has not run since. */
static void add_pending(const struct st_save *save, struct st_records *out, const struct st_rec_thread *thread)
{
	const struct st_remnant *known = st_map_get(&save->flight->backlog.past.threads, thread->h.tid);

	if (!known || thread->reason == ST_REASON_ENDED)
		return;
	if (known->call_time >= thread->since)
		st_records_for_each(record, known->records.bytes, known->records.size)
			st_records_copy(out, record);
	if (known->wait.until >= thread->since) {
		struct st_wait_sample wait = known->wait;

		wait.since = out->time;
		wait.until = save->cut->end;
		st_records_add_with(out, (enum st_record_type)ST_REC_WAIT_SAMPLES, sizeof(struct st_record), &wait, sizeof(wait));
	}
}

int st_save_prologue(const struct st_save *save, struct st_records *out)
{
	const struct st_past *past = &save->flight->backlog.past;
	const uint64_t begin = save->cut->begin;
	int err;

	if (begin == save->flight->rings.info.begin)
		return 0;
	*out = (struct st_records){ .time = begin };
	st_records_for_each(record, save->rows.bytes, save->rows.size)
		if (record->type == ST_REC_MOUNT && save->flight->rings.info.events & ST_EVENTS_CALLS)
			add_copy(out, record);
	if (past->sampling.h.size)
		((struct st_rec_sampling *)add_copy(out, &past->sampling.h))->lost = 0;
	st_records_for_each(record, past->frames.bytes, past->frames.size)
		add_copy(out, record);
	st_array_for_each(process, &save->whole->processes)
		if (process->begin == begin)
			add_process(save, out, process);
	st_array_for_each(thread, &save->whole->threads)
		if (thread->begin == begin)
			add_thread(out, thread);
	err = add_heirs(save, out);
	st_records_for_each(record, save->rows.bytes, save->rows.size) {
		const struct st_rec_file *file = (const void *)record;

		if (record->type == ST_REC_FILE && file->first < begin && file->type != ST_TYPE_STACK)
			add_name(out, file);
	}
	out->tid = 0;
	st_records_for_each(record, save->cut->rows.items, save->cut->rows.count)
		if (record->type == ST_REC_THREAD)
			add_pending(save, out, (const void *)record);
	return err ?: out->error;
}
