// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"
#include "base/syncs.h"
#include "sums.h"

/* Equal keys are one row. Labels are the totals', so equal ones are the same pointer. */
struct row_key {
	const struct systrace_process *process;
	const char *label;
	enum st_type type;
	char comm[ST_COMM_LEN + 4];
};

struct request_key {
	uint64_t process, file;
	const char *sync_name;
};

static void add_errnos(struct systrace_counts *sum, const struct systrace_counts *errnos)
{
	if (st_counts_add(sum, errnos))
		fail_no_memory();
}

static struct io_row *row_for(struct io_rows *rows, enum io_grouping grouping,
			      const struct systrace_process *process, enum st_type type, const char *label)
{
	struct row_key key = { .label = label, .type = type };
	struct io_row *row;

	if (grouping == GROUP_BY_PROCESS)
		key.process = process;
	else if (grouping == GROUP_BY_COMMAND)
		snprintf(key.comm, sizeof(key.comm), "%s", process->comm);
	row = must(st_dict_value(&rows->index, &key, sizeof(key), sizeof(*row)));
	if (rows->list.count < rows->index.count) {
		*row = (struct io_row){ .process = process, .comm = process->comm, .label = label,
					.type = type, .serial = rows->list.count };
		*must(st_array_push(&rows->list)) = row;
	}
	if (row->process != process)
		row->process = NULL;
	if (row->comm && strcmp(row->comm, process->comm))
		row->comm = NULL;
	return row;
}

static struct io_row *process_row(struct io_sums *sums, const struct systrace_process *process)
{
	return row_for(&sums->processes,
		       sums->grouping == GROUP_BY_COMMAND ? GROUP_BY_COMMAND : GROUP_BY_PROCESS,
		       process, ST_TYPE_NONE, NULL);
}

/* @use is the row of the totals that it is from, or NULL. */
static void add_part(struct io_sums *sums, const struct io_row *part, const struct st_file_use *use)
{
	struct io_row *const rows[] = {
		row_for(&sums->types, GROUP_BY_FILE, part->process, part->type, NULL),
		process_row(sums, part->process),
		row_for(&sums->files, sums->grouping, part->process, part->type, part->label ?: part->name),
	};

	if (use && use->file->peer) {
		io_peers_add(&sums->peers, &(struct io_peer_part){ use, &part->io, &part->errnos, part->idle_ns });
		rows[2]->connection = true;
	}
	rows[2]->name = part->name;
	rows[2]->host_name = rows[2]->host_name ?: part->host_name;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		st_io_add(&rows[i]->io, &part->io);
		rows[i]->idle_ns += part->idle_ns;
		rows[i]->idle_io_ns += MIN(part->idle_ns, part->io.io_ns);
		st_file_pages_add(&rows[i]->pages, &part->pages);
		add_errnos(&rows[i]->errnos, &part->errnos);
		rows[i]->read_bytes[type_info(part->type)->medium] += part->io.read_bytes;
		rows[i]->write_bytes[type_info(part->type)->medium] += part->io.write_bytes;
	}
}

void io_sums_add_request(struct io_sums *sums, const struct request *request)
{
	struct request_key key = { request->process, request->file.id };
	struct st_count error = { .key = request->error, .count = 1 };
	struct io_row *part;

	if (request->kind == REQUEST_SYNC && !request->async)
		key.sync_name = name_of_sync(request->abi, request->nr);
	/* A request that succeeded but has no file id overflowed the module's table, and still counts. */
	if (request->unfinished || (!key.file && !key.sync_name && request->error))
		return;
	part = must(st_dict_value(&sums->requests, &key, sizeof(key), sizeof(*part)));
	part->name = key.sync_name ?: request->file.name;
	part->type = key.sync_name ? ST_TYPE_DISK : request->file.type;
	part->pages.dirtied += request->pages.dirtied;
	part->idle_ns += request->idle ? request->off_cpu_ns : 0;
	request_count(request, &part->io);
	if (request->error)
		add_errnos(&part->errnos, &(struct systrace_counts){ .items = &error, .count = 1 });
}

void io_sums_from_requests(struct io_sums *sums, const struct systrace_totals *totals,
			   const struct io_filter *filter)
{
	st_dict_for_each(entry, &sums->requests) {
		struct io_row *part = entry->value;
		const struct st_file_use *use;
		struct request_key key;

		memcpy(&key, entry->key, sizeof(key));
		use = key.file ? st_totals_find_use(totals, key.file) : NULL;
		part->process = st_totals_find_process(totals, key.process) ?: &totals->overflow;
		if (use) {
			part->name = use->file->name;
			part->host_name = use->file->host_name;
			part->label = use->file->label;
			part->type = use->file->type;
		}
		part->name = part->name ?: ST_OVERFLOW_NAME;
		if (io_filter_name(filter, part->name) || io_filter_name(filter, part->host_name))
			add_part(sums, part, use);
	}
}

/* A tid can recur, so the key has the process too. */
static uint64_t thread_key(const struct systrace_process *process, uint32_t tid)
{
	return (uint64_t)process->id << 32 | tid;
}

static bool is_file(const struct st_file_use *use)
{
	static const struct st_file_pages no_pages;
	static const struct st_io no_io;

	if (!type_info(use->file->type)->file)
		return false;
	return memcmp(&use->io, &no_io, sizeof(no_io)) ||
	       memcmp(&use->pages, &no_pages, sizeof(no_pages));
}

/* Whether a total of a thread's, from @first to @last, passes --procname and --tid. */
static bool takes(uint64_t *renamed, const struct who *who, const struct systrace_process *process,
		  struct who_span span)
{
	enum who_match match;

	span.process = process->key;
	span.pid = process->pid;
	span.process_name = process->comm;
	match = who_had(who, &span);
	*renamed += match == WHO_AT_TIMES;
	return match;
}

static struct who_span whole_life(uint32_t tid, const struct systrace_thread *thread, const char *comm)
{
	return (struct who_span){ .tid = tid, .first = thread ? thread->begin : 0, .last = UINT64_MAX,
				  .thread_name = comm };
}

static void add_memory(struct io_sums *sums, const struct systrace_process *process,
		       const struct st_usage *usage)
{
	struct io_row *row;

	if (!usage->pages_allocated && !usage->pages_freed)
		return;
	row = process_row(sums, process);
	row->pages_allocated += usage->pages_allocated;
	row->pages_freed += usage->pages_freed;
}

/* What a thread did before an exec counts with the main thread, since only that survives one. */
static void add_allocations(struct io_sums *sums, const struct systrace_totals *totals,
			    const struct who *who)
{
	st_array_for_each(process, &totals->processes) {
		if (who_has(who, process->pid, NULL, process->comm))
			add_memory(sums, process, &process->usage);
	}
	st_array_for_each(thread, &totals->threads) {
		const struct systrace_process *process = thread->process;
		bool counted = process->id && who_has(who, process->pid, NULL, process->comm);
		int sign = takes(&sums->renamed_threads, who, process,
				 whole_life(thread->tid, thread, thread->comm)) - counted;
		struct st_usage change = { .pages_allocated = sign * thread->usage.pages_allocated,
					   .pages_freed = sign * thread->usage.pages_freed };

		add_memory(sums, process, &change);
	}
}

static void add_sync_total(struct io_sums *sums, const struct systrace_call_total *total,
			   const char *name)
{
	struct io_row part = {
		.process = total->process, .name = name, .type = ST_TYPE_DISK,
		.io = { .syncs = total->calls - total->errors, .errors = total->errors,
			.io_ns = total->total_ns, .wait_ns = total->off_cpu_ns },
		.errnos = total->counts,
	};

	add_part(sums, &part, NULL);
}

void io_sums_from_counters(struct io_sums *sums, const struct systrace_totals *totals,
			   const struct io_filter *filter)
{
	struct st_map comms = {};
	size_t with_files;

	st_array_for_each(thread, &totals->threads)
		*must(st_map_slot(&comms, thread_key(thread->process, thread->tid))) = thread->comm;
	st_array_for_each(use, &totals->uses) {
		const struct systrace_file_total *file = use->file;
		const char *comm = st_map_get(&comms, thread_key(file->process, use->tid));
		struct who_span span = { .tid = use->tid, .first = use->first, .last = use->last, .thread_name = comm };

		if (is_file(use) && (io_filter_name(filter, file->name) || io_filter_name(filter, file->host_name)) &&
		    takes(&sums->renamed, &filter->who, file->process, span))
			add_part(sums, &(struct io_row){
				.process = file->process, .name = file->name, .type = file->type,
				.host_name = file->host_name, .label = file->label,
				.io = use->io, .pages = use->pages, .errnos = use->errnos, .idle_ns = use->idle_ns }, use);
	}
	st_array_for_each(total, &totals->calls) {
		const char *name = name_of_sync(st_call_abi(totals->machine, total->compat), total->nr);
		const char *comm = st_map_get(&comms, thread_key(total->process, total->tid));

		if (name && io_filter_name(filter, name) &&
		    takes(&sums->renamed, &filter->who, total->process, whole_life(total->tid, total->thread, comm)))
			add_sync_total(sums, total, name);
	}
	st_map_free(&comms);
	with_files = sums->processes.list.count;
	add_allocations(sums, totals, &filter->who);
	/* --path leaves out a process that only allocated. */
	if (filter->paths.count)
		sums->processes.list.count = with_files;
}

static void free_rows(struct st_dict *rows)
{
	st_dict_for_each(entry, rows)
		st_array_free(&((struct io_row *)entry->value)->errnos);
	st_dict_free(rows);
}

void io_sums_free(struct io_sums *sums)
{
	struct io_rows *const tables[] = { &sums->types, &sums->processes, &sums->files };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		free_rows(&tables[i]->index);
		st_array_free(&tables[i]->list);
	}
	free_rows(&sums->requests);
	io_peers_free(&sums->peers);
}
