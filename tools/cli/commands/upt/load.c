// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fail.h"
#include "upt.h"

void upt_read_file(const char *path, upt_event_fn *take, void *data)
{
	struct st_upt_reader reader = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
	StUpt__Event *event;
	int ret;

	if (reader.fd < 0)
		err(EXIT_FAILURE, "cannot open %s", safe(path));
	while ((ret = st_upt_read(&reader, &event)) > 0)
		take(event, data);
	if (ret == -EMEDIUMTYPE)
		errx(EXIT_FAILURE, "%s is not a uproctrace file\n"
		     "  to convert a recording: systrace export --format upt -i FILE -o FILE.upt",
		     safe(path));
	if (ret)
		errx(EXIT_FAILURE, "cannot read %s: %s", safe(path), strerror(-ret));
	if (reader.damage.places)
		warnx("%s: skipped %" PRIu64 " cut or damaged bytes, the first at offset %" PRIu64,
		      safe(path), reader.damage.bytes, reader.damage.first_offset);
	st_upt_reader_release(&reader);
	close(reader.fd);
}

static struct upt_process *add_process(struct upt_trace *trace, int32_t pid)
{
	struct upt_process *process = must(calloc(1, sizeof(*process)));

	process->id = trace->processes.count;
	process->pid = pid;
	TAILQ_INIT(&process->children);
	TAILQ_INSERT_TAIL(&trace->roots, process, siblings);
	*must(st_array_push(&trace->processes)) = process;
	*must(st_map_slot(&trace->alive, pid)) = process;
	return process;
}

static struct upt_process *mention(struct upt_trace *trace, int32_t pid)
{
	return st_map_get(&trace->alive, pid) ?: add_process(trace, pid);
}

static bool would_loop(const struct upt_process *child, const struct upt_process *parent)
{
	if (child->parent == parent || TAILQ_EMPTY(&child->children))
		return child == parent;
	while (parent && parent != child)
		parent = parent->parent;
	return parent;
}

/* Makes @child the last child of @ppid, even if it is one already. */
static void adopt(struct upt_trace *trace, struct upt_process *child, int32_t ppid)
{
	struct upt_list *list = child->parent ? &child->parent->children : &trace->roots;
	struct upt_process *parent = mention(trace, ppid);

	if (would_loop(child, parent))
		return;
	TAILQ_REMOVE(list, child, siblings);
	TAILQ_INSERT_TAIL(&parent->children, child, siblings);
	child->parent = parent;
}

static void take_event(StUpt__Event *event, void *data)
{
	struct upt_trace *trace = data;
	struct upt_process *process;

	*must(st_array_push(&trace->events)) = event;
	if (event->proc_begin) {
		process = add_process(trace, event->proc_begin->pid);
		process->begin = event;
		if (event->proc_begin->has_ppid)
			adopt(trace, process, event->proc_begin->ppid);
	}
	if (event->proc_end) {
		process = mention(trace, event->proc_end->pid);
		process->end = event;
		if (event->proc_end->has_ppid)
			adopt(trace, process, event->proc_end->ppid);
		st_map_remove(&trace->alive, process->pid);
	}
}

void upt_trace_load(struct upt_trace *trace, const char *path)
{
	memset(trace, 0, sizeof(*trace));
	TAILQ_INIT(&trace->roots);
	upt_read_file(path, take_event, trace);
}

void upt_trace_free(struct upt_trace *trace)
{
	st_array_for_each(process, &trace->processes)
		free(*process);
	st_array_for_each(event, &trace->events)
		st_upt_event_free(*event);
	st_array_free(&trace->processes);
	st_array_free(&trace->events);
	st_map_free(&trace->alive);
}

void upt_print_title(const char *path)
{
	printf("[%s]:\n", safe(path));
}

void upt_print_all_traces(const struct upt_settings *settings, upt_print_fn *print)
{
	for (int i = 0; i < settings->file_count; i++) {
		struct upt_trace trace;

		if (settings->file_count > 1)
			upt_print_title(settings->files[i]);
		upt_trace_load(&trace, settings->files[i]);
		print(&trace, settings);
		upt_trace_free(&trace);
	}
}

const StUpt__Begin *upt_begin_of(const struct upt_process *process)
{
	static const StUpt__Begin empty = ST_UPT__BEGIN__INIT;

	return process->begin ? process->begin->proc_begin : &empty;
}

const StUpt__End *upt_end_of(const struct upt_process *process)
{
	static const StUpt__End empty = ST_UPT__END__INIT;

	return process->end ? process->end->proc_end : &empty;
}
