// SPDX-License-Identifier: GPL-2.0
/* What the page calls its run. */
#include <string.h>

#include "base/fail.h"
#include "base/text.h"
#include "html.h"
#include "util/cgroups.h"

/* The deepest cgroup that all threads lie within, or NULL if that of none is known. */
static char *common_cgroup(const struct systrace_totals *totals)
{
	char *top = NULL, *slash;

	st_array_for_each(thread, &totals->threads) {
		if (!thread->cgroup)
			continue;
		top = top ?: must(strdup(thread->cgroup));
		while (!st_cgroup_within(thread->cgroup, top) && (slash = strrchr(top, '/')) && strcmp(top, "/") != 0)
			slash[slash == top] = '\0';
	}
	return top;
}

/* That of a thread right in @top; or else the one that all below it share, if they do. */
static const char *container_of(const struct systrace_totals *totals, const char *top)
{
	const char *shared = NULL;
	bool differ = false;

	st_array_for_each(thread, &totals->threads) {
		if (!thread->cgroup)
			continue;
		if (!strcmp(thread->cgroup, top))
			return thread->container;
		shared = shared ?: thread->container;
		differ |= !thread->container || strcmp(thread->container, shared) != 0;
	}
	return differ ? NULL : shared;
}

static const struct st_history_process *first_shown(const struct st_history *history)
{
	st_array_for_each(process, &history->processes) {
		if (!(*process)->hidden)
			return *process;
	}
	return NULL;
}

char *html_title(const struct systrace_totals *totals, const struct st_history *history)
{
	const struct st_history_process *first = first_shown(history);
	const char *container;
	char *top, *title;

	if (totals->scope == ST_SCOPE_ALL)
		return format_text("The whole machine");
	if (totals->scope != ST_SCOPE_CGROUP)
		return format_text("%s", first ? first->command : "No process");
	top = common_cgroup(totals);
	if (!top)
		return first ? format_text("The cgroup of %s", first->brief) : format_text("An empty cgroup");
	container = container_of(totals, top);
	title = container ? format_text("%s", container) : format_text("Cgroup %s", top);
	free(top);
	return title;
}
