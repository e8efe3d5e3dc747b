// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "sources/upt/export.h"
#include "sources/upt/file.h"

/* A process and those that it replaced by exec, which uproctrace counts as one. */
struct lineage {
	const struct systrace_process *first;
	struct st_usage usage;
	uint64_t max_rss_kb;
	uint64_t exit_time;	/* kept with the first; 0 if it never exited */
};

struct step {
	uint64_t time;
	bool ends;
	const struct systrace_process *process;
};

struct export {
	int fd;
	const struct systrace_totals *totals;
	const struct st_programs *programs;
	struct lineage *lineages;	/* by id */

	ST_ARRAY(struct step) steps;
};

static StUpt__Time to_time(uint64_t ns)
{
	StUpt__Time time = ST_UPT__TIME__INIT;

	time.sec = (int64_t)(ns / ST_UPT_SECOND);
	time.has_nsec = true;
	time.nsec = (int32_t)(ns % ST_UPT_SECOND);
	return time;
}

static StUpt__Strings to_strings(char **words, size_t count)
{
	StUpt__Strings strings = ST_UPT__STRINGS__INIT;

	strings.s = words;
	strings.n_s = count;
	return strings;
}

static const struct systrace_process *first_of(const struct export *export,
					       const struct systrace_process *process)
{
	return export->lineages[process->id].first;
}

/* The first parent, also for an orphan. */
static int32_t ppid_of(const struct export *export, const struct systrace_process *process)
{
	const struct systrace_process *first = first_of(export, process);

	return (int32_t)(first->parent ? first->parent->pid : first->ppid);
}

static bool is_orphan(const struct export *export, const struct systrace_process *process)
{
	const struct systrace_process *parent = first_of(export, process)->parent;
	uint64_t exit_time = parent ? export->lineages[first_of(export, parent)->id].exit_time : 0;

	return exit_time && exit_time <= process->end;
}

static int write_event(const struct export *export, const struct step *step, StUpt__Begin *begin,
		       StUpt__End *end)
{
	const struct systrace_totals *totals = export->totals;
	StUpt__Time time = to_time(totals->begin_realtime + st_totals_offset(totals, step->time));
	StUpt__Event event = ST_UPT__EVENT__INIT;

	event.timestamp = &time;
	event.proc_begin = begin;
	event.proc_end = end;
	return st_upt_write(export->fd, &event);
}

#define SET(message, field, value) ((message).has_##field = true, (message).field = (value))

static int write_begin(const struct export *export, const struct step *step)
{
	const struct st_program *program = st_programs_get(export->programs, step->process);
	StUpt__Strings argv = to_strings(program->argv, program->argc);
	StUpt__Strings env = to_strings(program->env, program->envc);
	StUpt__Begin begin = ST_UPT__BEGIN__INIT;

	begin.pid = (int32_t)step->process->pid;
	SET(begin, ppid, ppid_of(export, step->process));
	begin.exe = program->exe;
	begin.cwd = program->cwd;
	/* Empty, never absent: uproctrace's own tools need both. */
	begin.cmdline = &argv;
	begin.environ = &env;
	return write_event(export, step, &begin, NULL);
}

static int write_end(const struct export *export, const struct step *step)
{
	const struct lineage *lineage = &export->lineages[step->process->id];
	const struct st_usage *usage = &lineage->usage;
	StUpt__End end = ST_UPT__END__INIT;
	StUpt__Time cpu, user, sys;
	uint64_t user_ns, sys_ns;

	st_usage_split(usage, &user_ns, &sys_ns);
	cpu = to_time(user_ns + sys_ns);
	user = to_time(user_ns);
	sys = to_time(sys_ns);

	end.pid = (int32_t)step->process->pid;
	/* Naming a parent that has ended would move the child under a new, unknown one. */
	if (st_process_is_fork(step->process) || !is_orphan(export, step->process))
		SET(end, ppid, ppid_of(export, step->process));
	if (!st_totals_holds_all_of(export->totals, lineage->first))
		return write_event(export, step, NULL, &end);
	end.cpu_time = &cpu;
	end.user_time = &user;
	end.sys_time = &sys;
	SET(end, max_rss_kb, (int64_t)lineage->max_rss_kb);
	SET(end, min_flt, usage->min_flt);
	SET(end, maj_flt, usage->maj_flt);
	SET(end, in_block, usage->read_bytes / ST_BLOCK_SIZE);
	SET(end, ou_block, usage->write_bytes / ST_BLOCK_SIZE);
	SET(end, n_v_csw, usage->nvcsw);
	SET(end, n_iv_csw, usage->nivcsw);
	return write_event(export, step, NULL, &end);
}

static int plan_process(struct export *export, const struct systrace_process *process)
{
	const struct st_program *program = st_programs_get(export->programs, process);
	struct lineage *lineage = &export->lineages[process->id];

	if (st_process_replaces(process))
		*lineage = export->lineages[process->parent->id];
	else
		lineage->first = process;
	st_usage_add(&lineage->usage, &process->usage);
	if (process->max_rss_kb > lineage->max_rss_kb)
		lineage->max_rss_kb = process->max_rss_kb;

	if (!st_process_is_fork(process) &&
	    st_array_append(&export->steps, { program->exec_time ?: process->begin, false, process }))
		return -ENOMEM;
	if (!process->end || process->flags & ST_PROCESS_REPLACED)
		return 0;
	export->lineages[lineage->first->id].exit_time = process->end;
	return st_array_append(&export->steps, { process->end, true, process });
}

static int compare_steps(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return ST_COMPARE(a->time, b->time) ?: ST_COMPARE(a->ends, b->ends) ?:
	       ST_COMPARE(a->process->id, b->process->id);
}

int st_upt_export(int fd, const struct systrace_totals *totals, const struct st_programs *programs)
{
	struct export export = { .fd = fd, .totals = totals, .programs = programs };
	int err = 0;

	export.lineages = calloc(st_totals_id_limit(totals), sizeof(*export.lineages));
	if (!export.lineages)
		return -ENOMEM;
	for (size_t i = 0; i < totals->processes.count && !err; i++)
		err = plan_process(&export, &totals->processes.items[i]);
	st_array_sort(&export.steps, compare_steps);
	for (size_t i = 0; i < export.steps.count && !err; i++) {
		const struct step *step = &export.steps.items[i];

		err = step->ends ? write_end(&export, step) : write_begin(&export, step);
	}
	st_array_free(&export.steps);
	free(export.lineages);
	return err;
}
