// SPDX-License-Identifier: GPL-2.0
/* -p, -G, --container, --tid and --procname on a recording: which threads they leave. */
#include <string.h>

#include "choices.h"
#include "container.h"
#include "part/part.h"
#include "state.h"
#include "totals/programs.h"
#include "util/cgroups.h"

struct filter {
	const struct options *options;
	const struct systrace_totals *whole;
	const struct who *names;
	bool *descends;			/* by a process's id: from one of -p's */
	char *cgroup;			/* -G, as the recording would name it */
	struct st_dict container;	/* its cgroups */
};

static bool has_pid(const struct options *options, uint32_t pid)
{
	st_array_for_each(wanted, &options->pids)
		if ((uint32_t)*wanted == pid)
			return true;
	return false;
}

static void find_descendants(struct filter *filter)
{
	const struct systrace_totals *whole = filter->whole;
	struct st_dict choices = {};

	st_array_for_each(pid, &filter->options->pids) {
		bool found = false;

		st_array_for_each(process, &whole->processes)
			found |= process->pid == (uint32_t)*pid;
		if (found)
			continue;
		st_array_for_each(process, &whole->processes)
			if (!(process->flags & (ST_PROCESS_REPLACED | ST_PROCESS_KERNEL)))
				choices_add(&choices, "%u (%s)", process->pid, process->comm);
		fail("-p: %s has no process %d\n  it has: %s", safe(filter->options->input), *pid,
		     choices_list(&choices));
	}
	filter->descends = must(calloc(whole->processes.count + 1, sizeof(*filter->descends)));
	st_array_for_each(process, &whole->processes) {
		const struct systrace_process *creator = st_totals_find_process(whole, process->creator_key);

		filter->descends[process->id] = has_pid(filter->options, process->pid) ||
						(process->parent && filter->descends[process->parent->id]) ||
						(creator && filter->descends[creator->id]);
	}
}

static void check_tids(const struct filter *filter)
{
	struct st_dict choices = {};

	st_array_for_each(tid, &filter->options->who.tids) {
		bool found = false;

		st_array_for_each(thread, &filter->whole->threads)
			found |= thread->tid == *tid;
		if (found)
			continue;
		st_array_for_each(thread, &filter->whole->threads)
			if (thread->tid && !(thread->process->flags & ST_PROCESS_KERNEL))
				choices_add(&choices, "%u (%s)", thread->tid, thread->comm);
		fail("--tid: %s has no thread %u\n  it has: %s", safe(filter->options->input), *tid,
		     choices_list(&choices));
	}
}

/* In any of the programs that it ran. This takes in --tid too. */
static bool had_name(const struct filter *filter, const struct systrace_thread *thread)
{
	for (const struct systrace_process *process = thread->process;; process = process->parent) {
		const struct who_span span = {
			.process = process->key, .pid = process->pid, .tid = thread->tid,
			.first = thread->begin, .last = thread->begin + thread->lifetime_ns,
			.thread_name = process == thread->process ? thread->comm : NULL, .process_name = process->comm,
		};

		if (who_had(filter->names, &span))
			return true;
		if (!st_process_replaces(process) || thread->begin > process->begin)
			return false;
	}
}

static void check_names(const struct filter *filter)
{
	struct filter only_names = *filter;
	struct who names = *filter->names;
	struct st_dict choices = {};

	names.tids.count = 0;
	only_names.names = &names;
	st_array_for_each(thread, &filter->whole->threads)
		if (had_name(&only_names, thread))
			return;
	st_array_for_each(process, &filter->whole->processes)
		if (!(process->flags & ST_PROCESS_KERNEL))
			choices_add(&choices, "%s", process->comm);
	st_array_for_each(thread, &filter->whole->threads)
		choices_add(&choices, "%s", thread->comm);
	fail("--procname: no thread in %s had %s\n  it has: %s", safe(filter->options->input),
	     names.names.count == 1 ? "that name" : "one of those names", choices_list(&choices));
}

static void require_cgroups(const struct filter *filter, const char *flag)
{
	st_array_for_each(thread, &filter->whole->threads)
		if (thread->cgroup)
			return;
	fail("%s: %s does not say which cgroups its threads were in\n  record it again, or use -p or --procname",
	     flag, safe(filter->options->input));
}

/* It may be given as a folder, as it may live. */
static void find_cgroup(struct filter *filter)
{
	static const char *const mounts[] = { "/sys/fs/cgroup/unified", "/sys/fs/cgroup" };
	const char *name = filter->options->cgroup;
	struct st_dict choices = {};

	require_cgroups(filter, "-G");
	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++)
		name += st_cgroup_within(name, mounts[i]) ? strlen(mounts[i]) : 0;
	filter->cgroup = format_text("/%s", name + strspn(name, "/"));
	st_array_for_each(thread, &filter->whole->threads)
		if (thread->cgroup && *filter->options->cgroup && st_cgroup_within(thread->cgroup, filter->cgroup))
			return;
	st_array_for_each(thread, &filter->whole->threads)
		if (thread->cgroup)
			choices_add(&choices, "%s", thread->cgroup);
	fail("-G: %s has no cgroup '%s'\n  it has: %s", safe(filter->options->input), safe(filter->options->cgroup),
	     choices_list(&choices));
}

static bool in_container(const struct filter *filter, const char *cgroup)
{
	st_dict_for_each(entry, &filter->container)
		if (cgroup && st_cgroup_within(cgroup, entry->key))
			return true;
	return !filter->container.count;
}

static bool is_wanted(const struct systrace_thread *thread, void *data)
{
	const struct filter *filter = data;

	return (!filter->descends || filter->descends[thread->process->id]) &&
	       (!filter->cgroup || (thread->cgroup && st_cgroup_within(thread->cgroup, filter->cgroup))) &&
	       in_container(filter, thread->cgroup) && had_name(filter, thread);
}

size_t filter_threads(struct session *session, const struct who *names)
{
	const struct options *options = session->options;
	struct filter filter = { options, session->whole, names };
	long count;

	if (options->pids.count)
		find_descendants(&filter);
	if (options->cgroup)
		find_cgroup(&filter);
	if (options->container) {
		require_cgroups(&filter, "--container");
		container_find_recorded(options->container, filter.whole, options->input, &filter.container);
	}
	check_tids(&filter);
	if (names->names.count)
		check_names(&filter);
	count = st_part_choose(session->state->part, is_wanted, &filter);
	free(filter.descends);
	free(filter.cgroup);
	st_dict_free(&filter.container);
	if (count < 0)
		fail_no_memory();
	return count;
}
