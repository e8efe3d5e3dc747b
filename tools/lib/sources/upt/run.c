// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "sources/upt/run.h"
#include "totals/programs.h"

/* Damaged values are held to ranges in which sums and differences cannot overflow. */
#define SECONDS_MAX (INT64_C(1) << 32)
#define COUNT_MAX (INT64_C(1) << 48)

static int64_t bounded(int64_t value, int64_t max)
{
	return value < 0 ? 0 : value > max ? max : value;
}

static uint64_t to_ns(const StUpt__Time *time)
{
	if (!time)
		return 0;
	return bounded(time->sec, SECONDS_MAX) * ST_UPT_SECOND + bounded(time->nsec, INT32_MAX);
}

static struct st_upt_process *add_process(struct st_upt_run *run, uint32_t pid, uint64_t time)
{
	struct st_upt_process *process = st_arena_alloc(&run->arena, sizeof(*process));

	if (!process || st_map_put(&run->alive, pid, process) ||
	    st_array_append(&run->processes, process))
		return NULL;
	process->pid = pid;
	process->born = time;
	return process;
}

static struct st_upt_process *mention(struct st_upt_run *run, uint32_t pid, uint64_t time)
{
	return st_map_get(&run->alive, pid) ?: add_process(run, pid, time);
}

static int set_parent(struct st_upt_run *run, struct st_upt_process *process, int32_t ppid)
{
	process->ppid = ppid;
	if (ppid <= 0 || process->ppid == process->pid)
		return 0;
	process->parent = mention(run, ppid, process->born);
	return process->parent ? 0 : -ENOMEM;
}

/* A process that is killed leaves no end, so a known pid may also be a reused one. */
static bool is_exec_by(const struct st_upt_run *run, const struct st_upt_process *old,
		       const StUpt__Begin *begin)
{
	const struct st_upt_process *parent = st_map_get(&run->alive, (uint32_t)begin->ppid);

	/* An orphan's ppid changes, to a process outside the trace. */
	return old->ppid == (uint32_t)begin->ppid || !parent || !parent->begin;
}

static int take_begin(struct st_upt_run *run, const StUpt__Begin *begin, uint64_t time)
{
	struct st_upt_process *old = st_map_get(&run->alive, (uint32_t)begin->pid);
	const bool replaces = old && old->begin && is_exec_by(run, old, begin);
	struct st_upt_process *process = old && !old->begin ? old : add_process(run, begin->pid, time);
	const char *name = begin->exe ?: "";

	if (!process)
		return -ENOMEM;
	process->begin = begin;
	process->exec_time = MAX(time, process->born);
	name = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
	memcpy(process->comm, name, strnlen(name, ST_COMM_LEN - 1));
	if (!replaces)
		return set_parent(run, process, begin->ppid);
	process->ppid = begin->ppid;
	process->parent = old;
	process->replaces = true;
	return 0;
}

static int take_end(struct st_upt_run *run, const StUpt__End *end, uint64_t time)
{
	struct st_upt_process *process = mention(run, end->pid, time);

	if (!process)
		return -ENOMEM;
	process->end = end;
	process->end_time = MAX(time, MAX(process->born, process->exec_time));
	st_map_remove(&run->alive, process->pid);
	return process->begin ? 0 : set_parent(run, process, end->ppid);
}

static int take_event(struct st_upt_run *run, StUpt__Event *event)
{
	/* Not near 0, which means "never", even after parents are put before their children. */
	const uint64_t time = MAX(to_ns(event->timestamp), ST_UPT_SECOND);
	int err = 0;

	if (st_array_append(&run->events, event)) {
		st_upt_event_free(event);
		return -ENOMEM;
	}
	run->end = MAX(run->end, time);
	if (event->proc_begin)
		err = take_begin(run, event->proc_begin, time);
	if (event->proc_end && !err)
		err = take_end(run, event->proc_end, time);
	return err;
}

/* From the leaves up, moves each parent's birth to before its children's. */
static void order_births(struct st_upt_run *run)
{
	const size_t done = SIZE_MAX;

	st_array_for_each(each, &run->processes)
		if ((*each)->parent)
			(*each)->parent->waiting++;
	st_array_for_each(each, &run->processes) {
		for (struct st_upt_process *p = *each; !p->waiting; p = p->parent) {
			p->waiting = done;
			if (!p->parent)
				break;
			if (p->parent->born >= p->born)
				p->parent->born = p->born - 1;
			p->parent->waiting--;
		}
	}
	/* Those that are left form a loop, which only a damaged file has. */
	st_array_for_each(each, &run->processes)
		if ((*each)->parent && (*each)->waiting != done)
			(*each)->parent = NULL;
}

static void settle(struct st_upt_run *run)
{
	uint64_t keys = 0, first = run->end;

	st_array_for_each(each, &run->processes)
		if ((*each)->begin || (*each)->end)
			(*each)->key = ++keys;
	st_array_for_each(each, &run->processes)
		if ((*each)->parent && !(*each)->parent->key)
			(*each)->parent = NULL;
	order_births(run);

	st_array_for_each(each, &run->processes) {
		struct st_upt_process *process = *each, *parent = process->parent;

		if (process->key && process->born < first)
			first = process->born;
		process->replaces = process->replaces && parent;
		if (process->replaces) {
			parent->replaced = true;
			parent->end_time = MAX(process->born, parent->exec_time);
		}
		if (!process->begin && parent)
			memcpy(process->comm, parent->comm, ST_COMM_LEN);
	}
	run->info = (struct systrace_info){
		.size = sizeof(run->info),
		.begin = first,
		.begin_realtime = first,
		.scope = ST_SCOPE_COMMAND,
		.events = ST_EVENTS_PROCESS | ST_EVENTS_ENV,
		.version = "", .kernel = "", .kernel_build = "", .host = "", .command = "",
	};
}

int st_upt_run_read(struct st_upt_run **result, int fd, const char *path)
{
	struct st_upt_run *run = calloc(1, sizeof(*run));
	struct st_upt_reader reader = { .fd = fd };
	StUpt__Event *event;
	int ret;

	if (!run)
		return -ENOMEM;
	run->path = strdup(path);
	ret = run->path ? 0 : -ENOMEM;
	while (!ret && (ret = st_upt_read(&reader, &event)) > 0)
		ret = take_event(run, event);
	st_upt_reader_release(&reader);
	if (ret) {
		st_upt_run_free(run);
		return ret;
	}
	run->damage = reader.damage;
	settle(run);
	*result = run;
	return 0;
}

void st_upt_run_free(struct st_upt_run *run)
{
	st_array_for_each(event, &run->events)
		st_upt_event_free(*event);
	st_array_free(&run->events);
	st_array_free(&run->processes);
	st_map_free(&run->alive);
	st_arena_free(&run->arena);
	free(run->path);
	free(run);
}

static struct st_usage to_usage(const StUpt__End *end)
{
	const uint64_t user_ns = to_ns(end->user_time), sys_ns = to_ns(end->sys_time);

	/* cpu_time is the same quantity read a moment earlier; this way the split is the file's. */
	return (struct st_usage){
		.cpu_ns = (int64_t)(user_ns + sys_ns ?: to_ns(end->cpu_time)),
		.user_ticks_ns = (int64_t)user_ns,
		.sys_ticks_ns = (int64_t)sys_ns,
		.min_flt = bounded(end->min_flt, COUNT_MAX),
		.maj_flt = bounded(end->maj_flt, COUNT_MAX),
		.read_bytes = bounded(end->in_block, COUNT_MAX) * ST_BLOCK_SIZE,
		.write_bytes = bounded(end->ou_block, COUNT_MAX) * ST_BLOCK_SIZE,
		.nvcsw = bounded(end->n_v_csw, COUNT_MAX),
		.nivcsw = bounded(end->n_iv_csw, COUNT_MAX),
	};
}

static void add_row(struct st_records *records, const struct st_upt_process *process)
{
	struct st_rec_process *row;

	records->tid = process->pid;
	row = st_records_add(records, ST_REC_PROCESS, sizeof(*row));
	row->h.flags = (process->begin ? ST_PROCESS_EXECED : 0) |
		       (process->replaced ? ST_PROCESS_REPLACED : 0);
	row->id = process->key;
	row->parent = process->parent ? process->parent->key : 0;
	row->begin = process->born;
	row->end = process->end_time;
	row->ppid = process->ppid;
	memcpy(row->comm, process->comm, ST_COMM_LEN);
	if (process->end) {
		row->max_rss_kb = bounded(process->end->max_rss_kb, COUNT_MAX);
		row->carried = to_usage(process->end);
	}
}

int st_upt_run_snapshot(const struct st_upt_run *run, struct st_records *records)
{
	struct st_rec_summary *summary;

	records->time = run->end;
	records->tid = 0;
	summary = st_records_add(records, ST_REC_SUMMARY, sizeof(*summary));
	summary->h.flags = ST_SUMMARY_STOPPED;
	summary->begin = run->info.begin;
	summary->begin_realtime = run->info.begin;
	summary->end = run->end;
	summary->scope = run->info.scope;
	summary->events = run->info.events;
	st_array_for_each(process, &run->processes)
		if ((*process)->key)
			add_row(records, *process);
	records->tid = 0;
	st_records_add(records, ST_REC_END, sizeof(struct st_record));
	return records->error;
}
