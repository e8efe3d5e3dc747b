// SPDX-License-Identifier: GPL-2.0
/* The table of processes: depth first in text, and by id in JSON and CSV. */
#include <string.h>
#include <sys/wait.h>

#include "fail.h"
#include "names.h"
#include "quote.h"
#include "tree/tree.h"

/* Deeper levels are numbered and not indented, so that a long chain of execs stays readable. */
#define DEPTH_DRAWN 24

static const struct column leading[] = {
	{ "id", "ID", COLUMN_ID },
	{ "parent", NULL, COLUMN_ID },
	{ "pid", "PID", COLUMN_ID },
	{ "ppid", NULL, COLUMN_ID },
	{ "comm", NULL, COLUMN_TEXT },
	{ "exe", NULL, COLUMN_TEXT },
	{ "cwd", NULL, COLUMN_TEXT },
	{ "argv", NULL, COLUMN_TEXT },
	{ "text_cut", NULL, COLUMN_ID },
	{ "forked", NULL, COLUMN_ID },
	{ "replaced", NULL, COLUMN_ID },
	{ "exit_status", NULL, COLUMN_ID },
	{ "signal", NULL, COLUMN_ID },
	{ "begin_ns", "BEGIN", COLUMN_INSTANT },
	{ "end_ns", NULL, COLUMN_INSTANT },
};

static const struct column env_column = { "env", NULL, COLUMN_TEXT };
static const struct column rerun_column = { "rerun", NULL, COLUMN_TEXT, COLUMN_TRUSTED };

static const struct column places[] = {
	{ NULL, "CWD", COLUMN_TEXT },
	{ NULL, "EXE", COLUMN_TEXT },
};

static const struct column trailing[] = {
	{ NULL, "MOSTLY", COLUMN_TEXT, COLUMN_OPTIONAL },
	{ NULL, "EXIT", COLUMN_TEXT, COLUMN_OPTIONAL },
	{ NULL, "COMMAND", COLUMN_TEXT, COLUMN_TRUSTED | COLUMN_CUT },
};

struct list {
	const struct tree *tree;
	struct table *table;
	ST_ARRAY(struct column) columns;
	size_t rows, left_out;
};

static void add_columns(struct list *list, const struct column *columns, size_t count)
{
	memcpy(must(st_array_extend(&list->columns, count)), columns, count * sizeof(*columns));
}

static void choose_columns(struct list *list)
{
	const struct tree *tree = list->tree;

	add_columns(list, leading, ARRAY_SIZE(leading));
	for (int id = 0; id < MEASURES; id++) {
		struct column column = tree_measures[id].column;

		if (!tree_measures[id].brief && !tree->verbose)
			column.heading = NULL;
		if (id >= MEASURE_BUCKET)
			column.flags |= COLUMN_OPTIONAL;
		add_columns(list, &column, 1);
	}
	if (tree->programs.keep_env)
		add_columns(list, &env_column, 1);
	if (tree->rerun)
		add_columns(list, &rerun_column, 1);
	if (tree->verbose)
		add_columns(list, places, ARRAY_SIZE(places));
	add_columns(list, trailing, ARRAY_SIZE(trailing));
}

static void cell_if(struct table *table, bool known, uint64_t value)
{
	if (known)
		cell_uint(table, value);
	else
		cell_null(table);
}

static void cell_words(const struct list *list, char *const *words, size_t count)
{
	struct json *json = cell_json(list->table);
	char *text = NULL;

	if (json) {
		json_begin_array(json, NULL);
		for (size_t i = 0; i < count; i++)
			json_text(json, NULL, words[i]);
		json_end(json);
		cell_done(list->table);
		return;
	}
	if (list->tree->out->format == FORMAT_CSV)
		text = quote_words(words, count, QUOTE_POSIX);
	cell_text(list->table, text);
	free(text);
}

static void leading_cells(const struct list *list, const struct st_process *process,
			  const struct st_program *program)
{
	const struct st_profile *profile = list->tree->profile;
	const bool replaced = process->flags & ST_PROCESS_REPLACED;
	const bool exited = process->flags & ST_PROCESS_EXITED && !replaced;
	const int status = (int)process->status;
	struct table *table = list->table;

	cell_uint(table, process->id);
	cell_if(table, process->parent, process->parent ? process->parent->id : 0);
	cell_uint(table, process->pid);
	cell_uint(table, process->ppid);
	cell_text(table, process->comm);
	cell_text(table, program->exe);
	cell_text(table, program->cwd);
	cell_words(list, program->argv, program->argc);
	cell_bool(table, program->cut);
	cell_bool(table, process->id && st_process_is_fork(process));
	cell_bool(table, replaced);
	cell_if(table, exited && !WIFSIGNALED(status), WEXITSTATUS(status));
	cell_if(table, exited && WIFSIGNALED(status), WTERMSIG(status));
	cell_uint(table, st_profile_offset(profile, process->begin));
	cell_if(table, process->end, st_profile_offset(profile, process->end));
}

static void mostly_cell(struct table *table, const struct st_process *process)
{
	int most = 0;

	if (!process->lifetime_ns) {
		cell_null(table);
		return;
	}
	for (int bucket = 1; bucket < ST_BUCKETS; bucket++)
		if (process->bucket_ns[bucket] > process->bucket_ns[most])
			most = bucket;
	cell_colour(table, COLOUR_BUCKET + most);
	cell_format(table, "%-6s %3.0f%%", st_bucket_name(most),
		    100.0 * (double)process->bucket_ns[most] / (double)process->lifetime_ns);
}

static void trailing_cells(const struct list *list, const struct st_process *process,
			   const char *branches)
{
	const struct tree *tree = list->tree;
	const bool forked = process->id && st_process_is_fork(process);
	char *command = branches ? tree_command_line(tree, process) : NULL;
	const struct words status = tree_status(tree->profile, process);

	mostly_cell(list->table, process);
	if (tree_has_failed(process))
		cell_colour(list->table, COLOUR_BAD);
	cell_text(list->table, status.text[0] == '?' ? NULL : status.text);
	if (forked)
		cell_colour(list->table, COLOUR_DIM);
	if (command)
		cell_format(list->table, "%s%s%s%s", branches, forked ? "(fork) " : "", command,
			    st_programs_get(&tree->programs, process)->cut ? " (cut)" : "");
	else
		cell_null(list->table);
	free(command);
}

/* @branches is the drawing before the command, or NULL outside text. */
static void add_row(struct list *list, const struct st_process *process, const char *branches)
{
	const struct tree *tree = list->tree;
	const struct st_program *program = st_programs_get(&tree->programs, process);
	const struct measured measured = tree_measure(tree->profile, process);

	if (list->rows++ >= tree->limit) {
		list->left_out++;
		return;
	}
	leading_cells(list, process, program);
	for (int id = 0; id < MEASURES; id++)
		cell_if(list->table, measured.known[id],
			measured.value[id] * (id == MEASURE_RSS && branches ? 1024 : 1));
	if (tree->programs.keep_env && program->env)
		cell_words(list, program->env, program->envc);
	else if (tree->programs.keep_env)
		cell_null(list->table);
	if (tree->rerun) {
		char *rerun = tree_rerun(tree, process);

		cell_text(list->table, rerun);
		free(rerun);
	}
	if (tree->verbose) {
		cell_text(list->table, program->cwd);
		cell_text(list->table, program->exe);
	}
	trailing_cells(list, process, branches);
}

static const struct st_process *first_kept(const struct tree *tree,
					   const struct st_process *process)
{
	while (process && !tree->kept[process->id])
		process = process->next_sibling;
	return process;
}

/* @more tells, for each level below the root, whether a later sibling is to come. */
static void draw_row(struct list *list, const struct st_process *process, const bool *more,
		     size_t depth)
{
	static const char *const pieces[2][2][2] = {
		{ { "   ", "|  " }, { "`- ", "|- " } },
		{ { "   ", "│  " }, { "└─ ", "├─ " } },
	};
	const size_t drawn = depth < DEPTH_DRAWN ? depth : DEPTH_DRAWN;
	char branches[DEPTH_DRAWN * sizeof("└─ ") + 32] = "", *end = branches;

	for (size_t level = 0; level < drawn; level++)
		end = stpcpy(end, pieces[list->tree->out->unicode][level + 1 == drawn][more[level]]);
	if (depth > drawn)
		snprintf(end, branches + sizeof(branches) - end, "(level %zu) ", depth);
	add_row(list, process, branches);
}

static void draw_branch(struct list *list, const struct st_process *process)
{
	const struct tree *tree = list->tree;
	bool more[DEPTH_DRAWN] = {};
	size_t depth = 0;

	for (;;) {
		const struct st_process *next = first_kept(tree, process->first_child);

		if (depth && depth <= DEPTH_DRAWN)
			more[depth - 1] = first_kept(tree, process->next_sibling);
		draw_row(list, process, more, depth);
		if (next)
			depth++;
		while (!next && depth) {
			next = first_kept(tree, process->next_sibling);
			if (!next) {
				process = process->parent;
				depth--;
			}
		}
		if (!next)
			return;
		process = next;
	}
}

void tree_print_list(const struct tree *tree)
{
	const bool text = tree->out->format == FORMAT_TEXT;
	struct list list = { .tree = tree };

	choose_columns(&list);
	list.table = table_begin(tree->out, "processes", list.columns.items, list.columns.count);
	st_array_for_each(process, &tree->profile->processes) {
		if (tree->kept[process->id] && !text)
			add_row(&list, process, NULL);
		else if (tree->kept[process->id] && !process->parent)
			draw_branch(&list, process);
	}
	if (tree->kept[0])
		add_row(&list, &tree->profile->overflow, text ? "" : NULL);
	table_end(list.table);
	if (text && list.left_out)
		fprintf(tree->out->file, "... and %s more, past --limit\n",
			human_count(list.left_out).text);
	st_array_free(&list.columns);
}
