// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/fail.h"
#include "upt.h"

/* Prints @text and frees it. */
static void line(const char *label, char *text)
{
	printf("  %s: %s\n", label, text);
	free(text);
}

/* A name as it is, unless it holds what a terminal must not get. */
static const char *shown(const char *name)
{
	size_t backslashes = 0;
	const char *escaped;

	if (!name)
		return UPT_UNKNOWN;
	escaped = safe(name);
	for (const char *byte = name; *byte; byte++)
		backslashes += *byte == '\\';
	return strlen(escaped) == strlen(name) + backslashes ? name : escaped;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void print_list(const char *label, const StUpt__Strings *list)
{
	if (!list) {
		printf("  %s: " UPT_UNKNOWN "\n", label);
		return;
	}
	printf("  %s: %zu entries\n", label, list->n_s);
	for (size_t i = 0; i < list->n_s; i++)
		printf("    %s %zu: %s\n", label, i, shown(list->s[i]));
}

static void print_sum(const char *label, const char *a_label, struct upt_number a,
		      const char *b_label, struct upt_number b)
{
	line(label, upt_number_text(upt_add(a, b)));
	fputs("  ", stdout);
	line(a_label, upt_number_text(a));
	fputs("  ", stdout);
	line(b_label, upt_number_text(b));
}

static void print_children(const struct upt_process *process)
{
	const struct upt_process *child;
	size_t count = 0;

	TAILQ_FOREACH(child, &process->children, siblings)
		count++;
	printf("  children: %zu entries\n", count);
	count = 0;
	TAILQ_FOREACH(child, &process->children, siblings) {
		char *command = upt_command_text(child, 0);

		printf("    child %zu: %s\n", count++, command);
		free(command);
	}
}

static void print_process(const struct upt_process *process)
{
	const StUpt__Begin *begin = upt_begin_of(process);
	const StUpt__End *end = upt_end_of(process);

	if (begin->environ)
		st_sort(begin->environ->s, begin->environ->n_s, sizeof(char *), compare_strings);

	line("begin time", upt_instant_text(process->begin));
	print_list("command line", begin->cmdline);
	print_sum("context switches", "involuntary", UPT_FIELD(end, n_iv_csw),
		  "voluntary", UPT_FIELD(end, n_v_csw));
	line("CPU time", upt_duration_text(end->cpu_time));
	line("end time", upt_instant_text(process->end));
	print_list("environment", begin->environ);
	printf("  executable: %s\n", shown(begin->exe));
	print_sum("file system operations", "input", UPT_FIELD(end, in_block),
		  "output", UPT_FIELD(end, ou_block));
	line("max. resident memory", upt_memory_text(UPT_FIELD(end, max_rss_kb)));
	print_sum("page faults", "major", UPT_FIELD(end, maj_flt), "minor", UPT_FIELD(end, min_flt));
	printf("  pid: %d\n", process->pid);
	line("ppid", upt_number_text(upt_ppid(process)));
	line("system CPU time", upt_duration_text(end->sys_time));
	line("user CPU time", upt_duration_text(end->user_time));
	printf("  working directory: %s\n", shown(begin->cwd));
	line("parent", upt_command_text(process->parent, 0));
	print_children(process);
}

static void print_chosen(const struct upt_trace *trace, const struct upt_settings *settings)
{
	if (settings->proc_id >= 0 && (size_t)settings->proc_id < trace->processes.count)
		print_process(trace->processes.items[settings->proc_id]);
	else
		printf("  proc_id %lld not found\n", settings->proc_id);
}

void upt_psinfo(const struct upt_settings *settings)
{
	upt_print_all_traces(settings, print_chosen);
}
