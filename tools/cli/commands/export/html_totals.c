// SPDX-License-Identifier: GPL-2.0
/*
 * The page's figures, from the same totals as the reports'. A window's totals number their
 * processes anew, so those of the history are matched with them by key.
 */
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/fail.h"
#include "base/syncs.h"
#include "base/text.h"
#include "base/types.h"
#include "html.h"
#include "util/short_names.h"

struct page {
	struct json *json;
	const struct systrace_totals *totals;
	const struct systrace_path *path;
	struct st_map in_history, in_totals;	/* by a process's key */
	struct st_map comms;			/* by thread_key() */
	struct st_map waiters;			/* by the address of a file's row: the first of its list */
};

/* A use of a file in which a thread waited. */
struct waiter {
	const struct st_file_use *use;
	const struct waiter *next;
};

static uint64_t thread_key(const struct systrace_process *process, uint32_t tid)
{
	return (uint64_t)process->id << 32 | tid;
}

static const struct st_history_process *in_history(const struct page *page, const struct systrace_process *process)
{
	return process->id ? st_map_get(&page->in_history, process->key) : NULL;
}

static char *outcome(const struct systrace_process *process)
{
	int status = (int)process->status;

	if (process->flags & ST_PROCESS_REPLACED)
		return format_text("replaced by an exec");
	if (!(process->flags & ST_PROCESS_EXITED))
		return format_text("not seen to end");
	if (WIFSIGNALED(status))
		return format_text("killed by signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
	return format_text("exit status %d", WEXITSTATUS(status));
}

static void put_process(const struct page *page, const struct st_history_process *process)
{
	static const struct systrace_process no_totals;
	const struct systrace_process *totals = st_map_get(&page->in_totals, process->key) ?: &no_totals;
	struct json *json = page->json;

	html_begin_row(json, "parent", process->parent);
	if (process->hidden) {
		json_boolean(json, "hidden", true);
		json_end(json);
		return;
	}
	json_uint(json, "origin", process->origin->index);
	json_uint(json, "pid", process->pid);
	json_text(json, "command", process->command);
	if (strcmp(process->brief, process->command) != 0)
		json_text(json, "brief", process->brief);
	json_text(json, "exe", process->exe);
	json_text(json, "cwd", process->cwd);
	html_put_formatted(json, "outcome", outcome(totals));
	json_uint(json, "begin_ns", process->begin);
	json_uint(json, "end_ns", process->end);
	json_uint(json, "path_ns", page->path->process_ns[process->index]);
	if (!page->totals->windowed) {
		json_uint(json, "max_rss_kb", totals->max_rss_kb);
		json_uint(json, "min_flt", totals->usage.min_flt);
		json_uint(json, "maj_flt", totals->usage.maj_flt);
	}
	html_put_numbers(json, "buckets", totals->bucket_ns, ST_BUCKETS);
	json_end(json);
}

static void put_place(struct json *json, const char *cgroup, const char *container)
{
	if (cgroup)
		json_text(json, "cgroup", cgroup);
	if (container)
		json_text(json, "container", container);
}

static void put_task(const struct page *page, const struct systrace_thread *thread)
{
	const struct st_history_process *process = in_history(page, thread->process);
	struct json *json = page->json;

	html_begin_row(json, "origin", process ? process->origin : NULL);
	json_uint(json, "tid", thread->tid);
	json_text(json, "comm", thread->comm);
	json_uint(json, "begin_ns", excess(thread->begin, page->path->history.begin));
	put_place(json, thread->cgroup, thread->container);
	json_begin_array(json, "reasons");
	for (unsigned int reason = 0; reason < ST_REASONS; reason++) {
		if (!thread->reason_ns[reason])
			continue;
		json_uint(json, NULL, reason);
		json_uint(json, NULL, thread->reason_ns[reason]);
		json_uint(json, NULL, thread->idle_reason_ns[reason]);
	}
	json_end(json);
	json_end(json);
}

static void put_count(struct json *json, const char *key, uint64_t count)
{
	if (count)
		json_uint(json, key, count);
}

static void put_waiters(const struct page *page, const struct systrace_file_total *file)
{
	struct json *json = page->json;
	char pool[ST_COMM_LEN + 1];
	uint64_t idle_io_ns = 0;

	json_begin_array(json, "waiters");
	for (const struct waiter *waiter = st_map_get(&page->waiters, (uintptr_t)file); waiter; waiter = waiter->next) {
		const struct st_file_use *use = waiter->use;
		const char *comm = st_map_get(&page->comms, thread_key(file->process, use->tid)) ?: file->process->comm;

		st_pool_name(comm, pool);
		json_text(json, NULL, comm);
		json_text(json, NULL, pool);
		json_uint(json, NULL, use->io.wait_ns);
		json_uint(json, NULL, use->idle_ns);
		idle_io_ns += MIN(use->idle_ns, use->io.io_ns);
	}
	json_end(json);
	put_count(json, "idle_io_ns", idle_io_ns);
}

static void put_file(const struct page *page, const struct systrace_file_total *file)
{
	const struct st_history_process *process = in_history(page, file->process);
	const struct st_io *io = &file->io;
	struct json *json = page->json;

	/* As in "io": a descriptor that was only inherited is no use of its file. */
	if (!type_info(file->type)->listed || !(io->opens || io->closes || io->reads || io->writes || io->syncs ||
						io->errors || io->wait_ns || file->pages.dirtied))
		return;
	html_begin_row(json, "process", process);
	if (!process || process->hidden)
		json_text(json, "comm", file->process->comm);
	json_text(json, "name", file->label);
	json_text(json, "type", st_type_name(file->type));
	if (!type_info(file->type)->file)
		json_boolean(json, "only_waited_on", true);
	if (file->peer) {
		json_text(json, "peer", file->peer);
		json_text(json, "role", file->serves ? "server" : "client");
	}
	put_count(json, "opens", io->opens);
	put_count(json, "reads", io->reads);
	put_count(json, "read_bytes", io->read_bytes);
	put_count(json, "writes", io->writes);
	put_count(json, "write_bytes", io->write_bytes);
	put_count(json, "syncs", io->syncs);
	put_count(json, "errors", io->errors);
	put_count(json, "io_ns", io->io_ns);
	put_count(json, "waits", io->waits);
	put_count(json, "wait_ns", io->wait_ns);
	put_count(json, "idle_ns", file->idle_ns);
	put_waiters(page, file);
	json_begin_array(json, "reasons");
	st_array_for_each(waits, &file->reasons) {
		json_uint(json, NULL, waits->reason);
		json_uint(json, NULL, waits->wait_ns);
	}
	json_end(json);
	json_end(json);
}

static void put_sync(const struct page *page, const struct systrace_call_total *call)
{
	const char *name = name_of_sync(st_call_abi(page->totals->machine, call->compat), call->nr);

	if (name)
		put_file(page, &(struct systrace_file_total){
			.process = call->process, .label = name, .type = ST_TYPE_DISK,
			.io = { .syncs = call->calls - call->errors, .errors = call->errors,
				.io_ns = call->total_ns, .wait_ns = call->off_cpu_ns },
		});
}

static void put_neighbour(struct json *json, const struct systrace_neighbour *neighbour)
{
	json_begin_object(json, NULL);
	json_text(json, "comm", neighbour->comm);
	put_place(json, neighbour->cgroup, neighbour->container);
	json_uint(json, "ns", neighbour->ns);
	json_end(json);
}

/* @waiters has room for one of each use. */
static void index_rows(struct page *page, struct waiter *waiters)
{
	st_array_for_each(process, &page->path->history.processes)
		*must(st_map_slot(&page->in_history, (*process)->key)) = *process;
	st_array_for_each(process, &page->totals->processes)
		*must(st_map_slot(&page->in_totals, process->key)) = process;
	st_array_for_each(thread, &page->totals->threads)
		*must(st_map_slot(&page->comms, thread_key(thread->process, thread->tid))) = thread->comm;
	st_array_for_each(use, &page->totals->uses) {
		void **first;

		if (!use->io.wait_ns)
			continue;
		first = must(st_map_slot(&page->waiters, (uintptr_t)use->file));
		*waiters = (struct waiter){ use, *first };
		*first = waiters++;
	}
}

void html_put_totals(struct json *json, const struct systrace_totals *totals, const struct systrace_path *path)
{
	struct waiter *waiters = must(calloc(totals->uses.count + 1, sizeof(*waiters)));
	struct page page = { json, totals, path };

	index_rows(&page, waiters);
	json_uint(json, "process_count", totals->processes.count);
	json_boolean(json, "overflowed", totals->overflow.thread_count);
	json_boolean(json, "has_calls", totals->collect & ST_COLLECT_CALLS);
	json_begin_array(json, "processes");
	st_array_for_each(process, &path->history.processes)
		put_process(&page, *process);
	json_end(json);
	json_begin_array(json, "tasks");
	st_array_for_each(thread, &totals->threads)
		put_task(&page, thread);
	json_end(json);
	json_begin_array(json, "files");
	st_array_for_each(file, &totals->files)
		put_file(&page, file);
	st_array_for_each(call, &totals->calls)
		put_sync(&page, call);
	json_end(json);
	json_begin_array(json, "neighbours");
	st_array_for_each(neighbour, &totals->neighbours)
		put_neighbour(json, neighbour);
	json_end(json);
	st_map_free(&page.in_history);
	st_map_free(&page.in_totals);
	st_map_free(&page.comms);
	st_map_free(&page.waiters);
	free(waiters);
}
