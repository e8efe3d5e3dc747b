// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/fail.h"
#include "upt.h"
#include "util/quote.h"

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

#define COLUMN(heading, text) upt_table_add(table, process ? (text) : must(strdup(heading)))
#define SUM(a, b) upt_number_text(upt_add(UPT_FIELD(upt_end_of(process), a), UPT_FIELD(upt_end_of(process), b)))

/* Without a process, the headings. */
static void add_row(struct upt_table *table, const struct upt_process *process, int level,
		    const struct upt_settings *settings)
{
	COLUMN(settings->format == UPT_TABLE ? "tree" : "tree level", level_text(level, settings->format));
	if (settings->pids) {
		COLUMN("proc_id", format_text("%zu", process->id));
		COLUMN("pid", format_text("%d", process->pid));
		COLUMN("ppid", upt_ppid(process).known ? upt_number_text(upt_ppid(process)) :
		       must(strdup("None")));
	}
	COLUMN("cmdline", upt_command_text(process, settings->format == UPT_JSON ? ST_QUOTE_POSIX : 0));
	if (!settings->details)
		return;
	COLUMN("begin", upt_instant_text(process->begin));
	COLUMN("end", upt_instant_text(process->end));
	COLUMN("CPU time", upt_duration_text(upt_end_of(process)->cpu_time));
	COLUMN("memory", upt_memory_text(UPT_FIELD(upt_end_of(process), max_rss_kb)));
	COLUMN("page faults", SUM(min_flt, maj_flt));
	COLUMN("filesys ops", SUM(in_block, ou_block));
	COLUMN("ctx switches", SUM(n_v_csw, n_iv_csw));
}

static void print_tree(const struct upt_trace *trace, const struct upt_settings *settings)
{
	const struct upt_process *process = TAILQ_FIRST(&trace->roots);
	struct upt_table table = {};
	int level = 0;

	add_row(&table, NULL, 0, settings);
	table.columns = table.cells.count;
	while (process) {
		add_row(&table, process, level, settings);
		if (!TAILQ_EMPTY(&process->children)) {
			process = TAILQ_FIRST(&process->children);
			level++;
			continue;
		}
		for (; process->parent && !TAILQ_NEXT(process, siblings); level--)
			process = process->parent;
		process = TAILQ_NEXT(process, siblings);
	}
	upt_table_finish(&table, settings->format);
}

void upt_pstree(const struct upt_settings *settings)
{
	upt_print_all_traces(settings, print_tree);
}
