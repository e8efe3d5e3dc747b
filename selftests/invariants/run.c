// SPDX-License-Identifier: GPL-2.0
/* Reads a recording, adds up its events, and runs the checks. */
#include <err.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>
#include <systrace/timeline.h>

#include "invariants.h"
#include "testlib.h"

#define COMPLAINTS_SHOWN 5
#define INVARIANT_ROW(id, name, text) { check_##name, text },

static const struct {
	void (*check)(struct run *run);
	const char *text;
} invariants[] = { INVARIANTS(INVARIANT_ROW) };

void *value_of(struct st_dict *dict, const void *key, size_t size, size_t value_size)
{
	void *value = st_dict_value(dict, key, size, value_size);

	if (!value)
		errx(EXIT_FAILURE, "out of memory");
	return value;
}

static struct file_sums *sums_of(struct run *run, const struct systrace_file *file)
{
	return value_of(&run->files, &file->id, sizeof(file->id), sizeof(struct file_sums));
}

static void add_bytes(struct run *run, const struct systrace_call *call)
{
	if (call->op == ST_OP_READ || call->op == ST_OP_COPY)
		sums_of(run, &call->files[call->reversed])->read_bytes += call->bytes;
	if (call->op == ST_OP_WRITE || call->op == ST_OP_COPY)
		sums_of(run, &call->files[call->op == ST_OP_COPY && !call->reversed])->write_bytes += call->bytes;
}

static void add_call(struct run *run, const struct systrace_event *event)
{
	const struct systrace_call *call = &event->call;
	const struct call_key key = { event->pid, call->nr, call->compat };
	struct call_sums *sums = value_of(&run->calls, &key, sizeof(key), sizeof(*sums));

	sums->calls++;
	sums->errors += !call->no_return && call->ret < 0 && call->ret > -4096;
}

static int visit(const struct systrace_event *event, void *data)
{
	struct run *run = data;

	if (event->type == SYSTRACE_EVENT_STATE)
		return st_map_put(&run->streamed, event->process, run);
	if (event->type == SYSTRACE_EVENT_EXEC && event->exec.replaced)
		return st_map_put(&run->streamed, event->exec.replaced, run);
	if (event->type == SYSTRACE_EVENT_EXIT && event->exit.last)
		return st_map_put(&run->exits, event->process, (void *)(event->exit.status + 1UL));
	if (event->type == SYSTRACE_EVENT_CALL && !event->call.pending)
		add_call(run, event);
	if ((event->type == SYSTRACE_EVENT_CALL || event->type == SYSTRACE_EVENT_ASYNC) && !event->call.pending)
		add_bytes(run, &event->call);
	return 0;
}

static int read_live(struct run *run)
{
	char *file = t_format("%s.live", run->name);
	size_t size;
	char *bytes = t_read_file(file, &size);
	int err = bytes ? st_totals_parse(bytes, size, &run->live) : errno == ENOENT ? 0 : -errno;

	free(bytes);
	free(file);
	return err;
}

/*
 * A watch takes a moment to start and to stop. The totals can then count a call, or settle the reason of
 * a wait, whose event is past the end. And a thread can exec and take its leader's tid while unannounced.
 */
static bool is_at_an_edge(const struct run *run, const struct systrace_thread *thread)
{
	const struct systrace_thread *namesake = st_map_get(&run->threads, thread->tid);
	bool outlives = thread->begin + thread->lifetime_ns >= run->totals->end;

	if (outlives && (thread->since >= run->totals->end || thread->reason == ST_REASON_ENDED ||
			 st_reason_is_active(thread->reason)))
		return true;
	return namesake && (outlives || namesake->begin + namesake->lifetime_ns >= run->totals->end ||
			    (thread->process->flags | namesake->process->flags) & ST_PROCESS_EARLIER);
}

static int index_threads(struct run *run)
{
	for (size_t i = run->totals->threads.count; i--;) {
		struct systrace_thread *thread = &run->totals->threads.items[i];

		if ((is_at_an_edge(run, thread) && st_map_put(&run->at_edges, thread->pid, run)) ||
		    st_map_put(&run->threads, thread->tid, thread))
			return -ENOMEM;
	}
	return 0;
}

int run_read(struct run *run, const char *file)
{
	*run = (struct run){ .name = file, .timeline = systrace_timeline_new() };
	run->path = run->timeline ? systrace_path_new(run->timeline) : NULL;
	if (!run->path)
		return -ENOMEM;
	return systrace_timeline_visit(run->timeline, SYSTRACE_ALL_EVENTS, visit, run) ?: read_live(run) ?:
	       systrace_totals_read(file, run->timeline, &run->totals) ?: index_threads(run);
}

void run_free(struct run *run)
{
	systrace_path_free(run->path);
	systrace_timeline_free(run->timeline);
	systrace_totals_free(run->totals);
	systrace_totals_free(run->live);
	st_dict_free(&run->files);
	st_dict_free(&run->calls);
	st_map_free(&run->exits);
	st_map_free(&run->threads);
	st_map_free(&run->at_edges);
	st_map_free(&run->streamed);
}

static bool has_loss(const struct run *run, const char *key)
{
	st_array_for_each(loss, &run->totals->losses) {
		if (!strcmp(loss->key, key))
			return true;
	}
	return false;
}

bool run_lost(const struct run *run, enum st_loss cause)
{
	return has_loss(run, st_loss_key(cause));
}

bool run_is_cut(const struct run *run)
{
	return has_loss(run, "recording");
}

bool run_has_all(const struct run *run, unsigned int events, enum st_loss cause)
{
	events |= ST_EVENTS_PROCESS;
	return (systrace_timeline_info(run->timeline)->events & events) == events && !run_is_cut(run) &&
	       !run_lost(run, ST_LOSS_PROCESS_EVENTS) && !run_lost(run, cause);
}

bool run_has_all_rows(const struct run *run)
{
	return !run_lost(run, ST_LOSS_THREADS) && !run_lost(run, ST_LOSS_FILES) &&
	       !run_lost(run, ST_LOSS_MEMORY) && !run_lost(run, ST_LOSS_UNTRACKED);
}

bool run_leaves_out(const struct run *run, const struct systrace_process *process)
{
	return !process->id || st_map_get(&run->at_edges, process->pid) ||
	       (process->flags & ST_PROCESS_EARLIER && !st_map_get(&run->streamed, process->key));
}

/* A second thread that execs takes its leader's tid, and has that one in the totals. */
static uint32_t last_tid(const struct st_track *track)
{
	return track->execed ? track->process->pid : track->tid;
}

/* A thread that is older than the watch is found a moment after its start, from which its states count. */
uint64_t run_span_ns(const struct run *run, const struct st_track *track, const struct st_span *span)
{
	const struct systrace_thread *thread = track->earlier ? st_map_get(&run->threads, last_tid(track)) : NULL;
	uint64_t found = thread ? st_totals_offset(run->totals, thread->begin) : 0;

	return MAX(st_span_end(track, span), found) - MAX(span->start, found);
}

void complain(struct run *run, const char *format, ...)
{
	va_list args;

	run->broken |= 1U << run->invariant;
	if (run->complaints++ >= COMPLAINTS_SHOWN)
		return;
	fprintf(run->out, "%s: not true that %s: ", run->name, invariants[run->invariant].text);
	va_start(args, format);
	vfprintf(run->out, format, args);
	va_end(args);
	fputc('\n', run->out);
}

unsigned int run_check(struct run *run, FILE *out)
{
	int err = run->path->totals ? 0 : systrace_path_find(run->path, run->totals, NULL);

	run->out = out;
	run->invariant = INVARIANT_PATH;
	if (err && err != -ENODATA)
		complain(run, "it cannot be found: %s", strerror(-err));
	for (run->invariant = 0; run->invariant < ARRAY_SIZE(invariants); run->invariant++) {
		run->complaints = 0;
		invariants[run->invariant].check(run);
		if (run->complaints > COMPLAINTS_SHOWN)
			fprintf(out, "%s: and %u more\n", run->name, run->complaints - COMPLAINTS_SHOWN);
	}
	return run->broken;
}
