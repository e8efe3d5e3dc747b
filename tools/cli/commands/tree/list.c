// SPDX-License-Identifier: GPL-2.0
/* The table of processes: depth first in text, and by id in JSON and CSV. */
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/fail.h"
#include "names.h"
#include "print/quote.h"
#include "print/width.h"
#include "tree.h"

/* On a terminal: about what the columns before the command take, and the least that it gets. */
#define BRIEF_WIDTH 54
#define PID_AND_BEGIN_WIDTH 20
#define COMMAND_WIDTH_MIN 20
#define NARROW_TERMINAL 120

enum { COLUMN_OF_PID = 2, COLUMN_OF_BEGIN = 13 };

static const struct column leading[] = {
	{ "id", "ID", COLUMN_ID },
	{ "parent", NULL, COLUMN_ID },
	[COLUMN_OF_PID] = { "pid", "PID", COLUMN_ID },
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
	[COLUMN_OF_BEGIN] = { "begin_ns", "BEGIN", COLUMN_INSTANT },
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
	{ NULL, "COMMAND", COLUMN_TEXT, COLUMN_TRUSTED },
};

struct list {
	const struct tree *tree;
	struct table *table;

	ST_ARRAY(struct column) columns;
	size_t rows;
	size_t room;		/* for the last column; 0 if there is no limit */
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
	cell_known(table, process->parent, process->parent ? process->parent->id : 0);
	cell_uint(table, process->pid);
	cell_uint(table, process->ppid);
	cell_text(table, process->comm);
	cell_text(table, program->exe);
	cell_text(table, program->cwd);
	cell_words(list, program->argv, program->argc);
	cell_bool(table, program->cut);
	cell_bool(table, process->id && st_process_is_fork(process));
	cell_bool(table, replaced);
	cell_known(table, exited && !WIFSIGNALED(status), WEXITSTATUS(status));
	cell_known(table, exited && WIFSIGNALED(status), WTERMSIG(status));
	cell_uint(table, st_profile_offset(profile, process->begin));
	cell_known(table, process->end, st_profile_offset(profile, process->end));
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

/* Leaves out the program's folder and the middle of its arguments, but none of the drawing. */
static char *fitted_command(const struct list *list, const struct st_process *process,
			    size_t used)
{
	char *whole = tree_command_line(list->tree, process), *fitted;

	if (!list->room || used + text_width(whole) <= list->room)
		return whole;
	fitted = text_cut(skip_folder(whole), MAX(excess(list->room, used), COMMAND_WIDTH_MIN),
			  list->tree->out->unicode);
	free(whole);
	return fitted;
}

static void trailing_cells(const struct list *list, const struct st_process *process,
			   const char *branches)
{
	const struct tree *tree = list->tree;
	const bool forked = process->id && st_process_is_fork(process);
	const char *mark = forked ? "(fork) " : "";
	char *command = branches ? fitted_command(list, process, text_width(branches) + strlen(mark)) :
			NULL;
	const struct words status = tree_status(tree->profile, process);

	mostly_cell(list->table, process);
	if (tree_has_failed(process))
		cell_colour(list->table, COLOUR_BAD);
	cell_text(list->table, status.text[0] == '?' ? NULL : status.text);
	if (forked)
		cell_colour(list->table, COLOUR_DIM);
	if (command)
		cell_format(list->table, "%s%s%s%s", branches, mark, command,
			    st_programs_get(&tree->programs, process)->cut ? " (cut)" : "");
	else
		cell_null(list->table);
	free(command);
}

/* @branches is the drawing before the command, or NULL outside text. */
static void add_row(void *data, const struct st_process *process, const char *branches)
{
	struct list *list = data;
	const struct tree *tree = list->tree;
	const struct st_program *program = st_programs_get(&tree->programs, process);
	const struct measured measured = tree_measure(tree->profile, process);

	if (list->rows++ >= tree->limit)
		return;
	leading_cells(list, process, program);
	for (int id = 0; id < MEASURES; id++)
		cell_known(list->table, measured.known[id],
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

static void fit_terminal(struct list *list, size_t width)
{
	size_t used = BRIEF_WIDTH;

	if (width < NARROW_TERMINAL) {
		table_hide(list->table, COLUMN_OF_PID);
		table_hide(list->table, COLUMN_OF_BEGIN);
	} else {
		used += PID_AND_BEGIN_WIDTH;
	}
	list->room = width > used ? width - used : 1;
}

void tree_print_list(const struct tree *tree)
{
	const bool text = tree->out->format == FORMAT_TEXT;
	struct list list = { .tree = tree };

	choose_columns(&list);
	list.table = table_begin(tree->out, "processes", list.columns.items, list.columns.count);
	if (text && tree->out->width && !tree->verbose)
		fit_terminal(&list, tree->out->width);
	st_array_for_each(process, &tree->profile->processes) {
		if (tree->kept[process->id] && !text)
			add_row(&list, process, NULL);
		else if (tree->kept[process->id] && !process->parent)
			tree_draw(tree, process, add_row, &list);
	}
	if (tree->kept[0])
		add_row(&list, &tree->profile->overflow, text ? "" : NULL);
	table_end(list.table);
	output_rest(tree->out, list.rows, tree->limit);
	st_array_free(&list.columns);
}
