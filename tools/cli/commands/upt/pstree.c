// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/fail.h"
#include "print/quote.h"
#include "upt.h"

static void add_headings(struct upt_grid *grid, const struct upt_request *request)
{
	static const char *const pids[] = { "proc_id", "pid", "ppid" };
	static const char *const details[] = {
		"begin", "end", "CPU time", "memory", "page faults", "filesys ops", "ctx switches",
	};
	const char *level = request->format == UPT_TABLE ? "tree" : "tree level";
	const char *command = "cmdline";

	upt_grid_add_headings(grid, &level, 1);
	if (request->pids)
		upt_grid_add_headings(grid, pids, ARRAY_SIZE(pids));
	upt_grid_add_headings(grid, &command, 1);
	if (request->details)
		upt_grid_add_headings(grid, details, ARRAY_SIZE(details));
}

static char *level_text(int level, enum upt_format format)
{
	char *text;

	if (format == UPT_CSV || format == UPT_JSON)
		return format_text("%d", level);
	text = format_text("%*s%s", 2 * level, "", format == UPT_TABLE ? ">" : "");
	if (format == UPT_TABLE)
		memset(text, '-', 2 * (size_t)level);
	return text;
}

static void add_sum(struct upt_grid *grid, struct upt_number a, struct upt_number b)
{
	upt_grid_add(grid, upt_number_text(upt_add(a, b)));
}

static void add_row(struct upt_grid *grid, const struct upt_process *process, int level,
		    const struct upt_request *request)
{
	const struct upt_number ppid = upt_ppid(process);
	const StUpt__End *end = upt_end_of(process);

	upt_grid_add(grid, level_text(level, request->format));
	if (request->pids) {
		upt_grid_add(grid, format_text("%zu", process->id));
		upt_grid_add(grid, format_text("%d", process->pid));
		upt_grid_add(grid, ppid.known ? upt_number_text(ppid) : must(strdup("None")));
	}
	upt_grid_add(grid, upt_command_text(process, request->format == UPT_JSON ? QUOTE_POSIX : 0));
	if (!request->details)
		return;
	upt_grid_add(grid, upt_instant_text(process->begin));
	upt_grid_add(grid, upt_instant_text(process->end));
	upt_grid_add(grid, upt_duration_text(end->cpu_time));
	upt_grid_add(grid, upt_memory_text(UPT_FIELD(end, max_rss_kb)));
	add_sum(grid, UPT_FIELD(end, min_flt), UPT_FIELD(end, maj_flt));
	add_sum(grid, UPT_FIELD(end, in_block), UPT_FIELD(end, ou_block));
	add_sum(grid, UPT_FIELD(end, n_v_csw), UPT_FIELD(end, n_iv_csw));
}

static void print_tree(const struct upt_trace *trace, const struct upt_request *request)
{
	const struct upt_process *process = TAILQ_FIRST(&trace->roots);
	struct upt_grid grid = {};
	int level = 0;

	add_headings(&grid, request);
	while (process) {
		add_row(&grid, process, level, request);
		if (!TAILQ_EMPTY(&process->children)) {
			process = TAILQ_FIRST(&process->children);
			level++;
			continue;
		}
		for (; process->parent && !TAILQ_NEXT(process, siblings); level--)
			process = process->parent;
		process = TAILQ_NEXT(process, siblings);
	}
	upt_grid_finish(&grid, request->format);
}

void upt_pstree(const struct upt_request *request)
{
	upt_print_all_traces(request, print_tree);
}
