// SPDX-License-Identifier: GPL-2.0
/* What text shows beyond the table: one process in full, and environments. */
#include <string.h>

#include "base/fail.h"
#include "tree.h"
#include "util/quote.h"

static void print_field(const struct tree *tree, const char *label, const char *text)
{
	fprintf(tree->out->file, "  %-22s%s\n", label, text);
}

static void print_relative(const struct tree *tree, const char *label,
			   const struct systrace_process *process)
{
	char *command = tree_command_line(tree, process);

	fprintf(tree->out->file, "  %-22s%u: %s%s\n", label, process->id,
		st_process_is_fork(process) ? "(fork) " : "", command);
	free(command);
}

static void print_instant(const struct tree *tree, const char *label, uint64_t time)
{
	const uint64_t offset = st_totals_offset(tree->totals, time);

	fprintf(tree->out->file, "  %-22s%s (+%s)\n", label,
		rfc3339(tree->totals->begin_realtime + offset).text, human_time(offset).text);
}

static void print_identity(const struct tree *tree, const struct systrace_process *process,
			   const struct st_program *program)
{
	char *command = tree_command_line(tree, process);

	output_heading(tree->out, "Process %u: pid %u, ppid %u%s", process->id, process->pid,
		       process->ppid, st_process_is_fork(process) ? ", a fork with no exec" : "");
	print_field(tree, program->cut ? "command (cut short)" : "command", command);
	print_field(tree, "executable", program->exe ? safe(program->exe) : "?");
	print_field(tree, "working folder", program->cwd ? safe(program->cwd) : "?");
	if (process->parent)
		print_relative(tree, st_process_replaces(process) ? "replaces" : "parent",
			       process->parent);
	if (tree_creator(tree, process))
		print_relative(tree, "made by", tree_creator(tree, process));
	for (const struct systrace_process *child = process->first_child; child;
	     child = child->next_sibling)
		print_relative(tree, st_process_replaces(child) ? "replaced by" : "child", child);
	print_instant(tree, process->flags & ST_PROCESS_EARLIER ? "watched from" : "begin",
		      process->begin);
	if (process->end)
		print_instant(tree, "end", process->end);
	print_field(tree, "exit", tree_status(tree->totals, process).text);
	free(command);
}

static void print_measures(const struct tree *tree, const struct systrace_process *process)
{
	const struct measured measured = tree_measure(tree->totals, process);
	FILE *file = tree->out->file;

	for (int id = 0; id < MEASURE_BUCKET; id++)
		if (measured.known[id])
			print_field(tree, tree_measure_label(id),
				    column_words(tree_measure_column(id), measured.value[id]).text);
	for (int id = MEASURE_BUCKET; id < MEASURES; id++)
		if (measured.known[id] && measured.value[id])
			fprintf(file, "    %-20s%-9s %6s\n", tree_measure_label(id),
				human_time(measured.value[id]).text,
				human_share(measured.value[id], process->lifetime_ns).text);
}

static void print_variable(FILE *file, const char *before, const char *variable)
{
	fputs(before, file);
	if (st_quote_word(file, variable, ST_QUOTE_VALUES))
		fail_no_memory();
	fputc('\n', file);
}

void tree_print_process(const struct tree *tree, const struct systrace_process *process)
{
	const struct st_program *program = st_programs_get(&tree->programs, process);
	char *rerun = tree_rerun(tree, process);

	print_identity(tree, process, program);
	print_measures(tree, process);
	if (program->env)
		output_heading(tree->out, "Environment");
	for (size_t i = 0; program->env && program->env[i]; i++)
		print_variable(tree->out->file, "  ", program->env[i]);
	if (rerun) {
		output_heading(tree->out, "To run it again");
		fprintf(tree->out->file, "  %s\n", rerun);
	}
	free(rerun);
}

/* The variables by name. */
static struct st_dict index_variables(const struct st_program *program)
{
	struct st_dict variables = {};

	for (size_t i = 0; i < program->envc; i++)
		must(st_dict_add(&variables, program->env[i], strcspn(program->env[i], "=")))->value =
			program->env[i];
	return variables;
}

static void print_changes(const struct tree *tree, const struct systrace_process *process,
			  const struct st_program *before, const struct st_program *now)
{
	struct st_dict old = index_variables(before), new = index_variables(now);
	char set[32], unset[32];

	snprintf(set, sizeof(set), "%6u  + ", process->id);
	snprintf(unset, sizeof(unset), "%6u  - ", process->id);
	st_dict_for_each(entry, &new) {
		const char *was = st_dict_get(&old, entry->key, entry->size);

		if (!was || strcmp(was, entry->value) != 0)
			print_variable(tree->out->file, set, entry->value);
	}
	st_dict_for_each(entry, &old)
		if (!st_dict_get(&new, entry->key, entry->size))
			print_variable(tree->out->file, unset, entry->key);
	st_dict_free(&old);
	st_dict_free(&new);
}

void tree_print_environments(const struct tree *tree)
{
	static const struct st_program empty;
	/* By id: its own program, or that of the nearest ancestor whose environment is known. */
	const struct st_program **known = must(calloc(st_totals_id_limit(tree->totals),
						      sizeof(const struct st_program *)));

	output_heading(tree->out, "Environment, by ID, where it differs from the parent's");
	st_array_for_each(process, &tree->totals->processes) {
		const struct st_program *before = process->parent ? known[process->parent->id] : &empty;
		const struct st_program *now = st_programs_get(&tree->programs, process);

		known[process->id] = now->env ? now : before;
		if (now->env && tree->kept[process->id])
			print_changes(tree, process, before, now);
	}
	free(known);
}
