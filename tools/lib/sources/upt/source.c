// SPDX-License-Identifier: GPL-2.0
/* A uproctrace file as a source of a timeline. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "sources/upt/run.h"

struct step {
	uint64_t time;
	enum systrace_event_type type;		/* BEGIN, EXEC, EXIT, or LOST */
	const struct st_upt_process *process;	/* NULL for LOST */
};

struct source {
	struct st_upt_run *run;

	ST_ARRAY(struct step) steps;
	size_t fetched;
};

static int fetch(void *data, uint64_t *time)
{
	struct source *source = data;

	if (source->fetched == source->steps.count)
		return SYSTRACE_END;
	*time = source->steps.items[source->fetched++].time;
	return SYSTRACE_READY;
}

/* A copy that ends with NULL, as events promise. */
static const char **to_vector(const StUpt__Strings *list, size_t *count)
{
	const char **vector = list ? calloc(list->n_s + 1, sizeof(*vector)) : NULL;

	for (*count = 0; vector && *count < list->n_s; ++*count)
		vector[*count] = list->s[*count];
	return vector;
}

static int emit_command(struct systrace_timeline *timeline, struct systrace_event event,
			const StUpt__Begin *begin)
{
	struct systrace_command command = { .exe = begin->exe, .cwd = begin->cwd };
	const char **argv = to_vector(begin->cmdline, &command.argc);
	const char **env = to_vector(begin->environ, &command.envc);
	int err = -ENOMEM;

	command.argv = argv;
	command.env = env;
	event.type = SYSTRACE_EVENT_COMMAND;
	event.command = command;
	if (!argv == !begin->cmdline && !env == !begin->environ)
		err = systrace_timeline_emit(timeline, &event);
	free(argv);
	free(env);
	return err;
}

static int emit_process(struct systrace_timeline *timeline, struct systrace_event *event,
			const struct st_upt_process *process)
{
	const uint64_t parent = process->parent ? process->parent->key : 0;

	event->tid = process->pid;
	event->pid = process->pid;
	event->process = process->key;
	event->comm = process->comm;
	if (event->type == SYSTRACE_EVENT_BEGIN) {
		event->begin = (struct systrace_begin){ .parent = parent, .ppid = process->ppid };
		event->begin.creator_tid = parent ? process->parent->pid : 0;
	} else if (event->type == SYSTRACE_EVENT_EXIT) {
		event->exit = (struct systrace_exit){ .last = true, .status_unknown = true };
	} else {
		const struct systrace_event common = *event;

		event->exec = (struct systrace_exec){
			.parent = parent,
			.replaced = process->replaces ? parent : 0,
			.ppid = process->ppid,
			.old_tid = process->pid,
		};
		return systrace_timeline_emit(timeline, event) ?:
		       emit_command(timeline, common, process->begin);
	}
	return systrace_timeline_emit(timeline, event);
}

static int apply(void *data, struct systrace_timeline *timeline, const struct systrace_mark *mark)
{
	const struct source *source = data;
	struct systrace_event event = { .size = sizeof(event), .cpu = -1 };
	const struct step *step;

	if (mark)
		return 0;
	step = &source->steps.items[source->fetched - 1];
	event.type = step->type;
	event.time = step->time;
	event.at = step->time;
	if (step->process)
		return emit_process(timeline, &event, step->process);
	event.lost = (struct systrace_lost){
		.kind = SYSTRACE_LOST_DAMAGE,
		.since = source->run->info.begin,
		.count = source->run->damage.bytes,
		.file = source->run->path,
		.offset = source->run->damage.first_offset,
	};
	return systrace_timeline_emit(timeline, &event);
}

static int print(void *data, FILE *stream)
{
	const struct source *source = data;
	const struct step *step = &source->steps.items[source->fetched - 1];

	fprintf(stream, "%" PRIu64 " upt %s pid=%u\n", step->time,
		systrace_event_type_name(step->type), step->process ? step->process->pid : 0);
	return ferror(stream) ? -EIO : 0;
}

static void destroy(void *data)
{
	struct source *source = data;

	st_upt_run_free(source->run);
	st_array_free(&source->steps);
	free(source);
}

static bool add_step(struct source *source, uint64_t time, enum systrace_event_type type,
		     const struct st_upt_process *process)
{
	return !st_array_append(&source->steps, { time, type, process });
}

static int compare_steps(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return ST_COMPARE(a->time, b->time) ?:
	       ST_COMPARE(a->process ? a->process->key : UINT64_MAX,
			  b->process ? b->process->key : UINT64_MAX) ?:
	       ST_COMPARE(a->type, b->type);
}

static bool plan(struct source *source)
{
	const struct st_upt_run *run = source->run;

	st_array_for_each(each, &run->processes) {
		const struct st_upt_process *p = *each;

		if (!p->key)
			continue;
		if ((!p->replaces && !add_step(source, p->born, SYSTRACE_EVENT_BEGIN, p)) ||
		    (p->begin && !add_step(source, p->exec_time, SYSTRACE_EVENT_EXEC, p)) ||
		    (p->end && !add_step(source, p->end_time, SYSTRACE_EVENT_EXIT, p)))
			return false;
	}
	if (run->damage.places && !add_step(source, run->end, SYSTRACE_EVENT_LOST, NULL))
		return false;
	st_array_sort(&source->steps, compare_steps);
	return true;
}

int st_upt_run_attach(struct st_upt_run *run, struct systrace_timeline *timeline,
		      enum systrace_role role)
{
	struct source *source = calloc(1, sizeof(*source));
	const struct systrace_source description = {
		.size = sizeof(description),
		.role = role,
		.name = run->path,
		.info = &run->info,
		.data = source,
		.fetch = fetch,
		.apply = apply,
		.print = print,
		.destroy = destroy,
	};

	if (!source) {
		st_upt_run_free(run);
		return -ENOMEM;
	}
	source->run = run;
	if (!plan(source)) {
		destroy(source);
		return -ENOMEM;
	}
	return systrace_timeline_add_source(timeline, &description);
}

int systrace_timeline_add_upt(struct systrace_timeline *timeline, const char *path,
			      enum systrace_role role)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct st_upt_run *run;
	int err;

	if (fd < 0)
		return -errno;
	err = st_upt_run_read(&run, fd, path);
	close(fd);
	return err ?: st_upt_run_attach(run, timeline, role);
}
