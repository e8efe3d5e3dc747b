// SPDX-License-Identifier: GPL-2.0
/* The table of processes: depth first in text, and by id in JSON and CSV. */
#include <sys/param.h>
#include <sys/wait.h>

#include "base/fail.h"
#include "print/width.h"
#include "tree.h"
#include "util/quote.h"
#include "util/short_names.h"

/* On a terminal: about what the columns before the command take, and the least that it gets. */
#define BRIEF_WIDTH 54
#define OWN_RSS_WIDTH 10
#define PID_AND_BEGIN_WIDTH 20
#define COMMAND_WIDTH_MIN 20
#define WIDE_TERMINAL 120

struct row {
	const struct tree *tree;
	struct systrace_process process;
	struct st_program program;
	struct measured measured;
	const char *branches;	/* the drawing before the command */
};

static bool is_fork(const struct row *row)
{
	return row->process.id && st_process_is_fork(&row->process);
}

static bool has_exited(const struct row *row, bool by_signal)
{
	return (row->process.flags & (ST_PROCESS_EXITED | ST_PROCESS_REPLACED)) == ST_PROCESS_EXITED &&
	       WIFSIGNALED(row->process.status) == by_signal;
}

static struct cell words_cell(const struct query *query, char *const *words, size_t count)
{
	if (!query->json)
		return cell_take(must(st_quote_words(words, count, ST_QUOTE_POSIX)));
	json_begin_array(query->json, NULL);
	for (size_t i = 0; i < count; i++)
		json_text(query->json, NULL, words[i]);
	json_end(query->json);
	return cell_written();
}

static struct cell get_mostly(const struct query *query)
{
	const struct systrace_process *process = &((const struct row *)query->row)->process;
	int most = 0;

	if (!process->lifetime_ns)
		return cell_null();
	for (int bucket = 1; bucket < ST_BUCKETS; bucket++)
		if (process->bucket_ns[bucket] > process->bucket_ns[most])
			most = bucket;
	return cell_coloured(COLOUR_BUCKET + most, cell_format("%-6s %3.0f%%", st_bucket_name(most),
			     100.0 * (double)process->bucket_ns[most] / (double)process->lifetime_ns));
}

static struct cell get_exit(const struct query *query)
{
	const struct row *row = query->row;
	const struct words status = tree_status(row->tree->totals, &row->process);

	return cell_coloured(tree_has_failed(&row->process) ? COLOUR_BAD : COLOUR_NONE,
			     status.text[0] == '?' ? cell_null() : cell_format("%s", status.text));
}

/* It loses the program's folder, then the arguments that name no file, and then its middle. */
static char *fit_command(const struct row *row, const char *whole, size_t width)
{
	const struct st_program *program = &row->program;
	char *brief = program->argc ? must(st_brief_command(program->argv, program->argc, width, 0)) : NULL;
	char *fitted = text_cut(brief ?: whole, width, row->tree->out->unicode);

	free(brief);
	return fitted;
}

/* To fit a terminal it is shortened, but loses none of the drawing. */
static struct cell get_command(const struct query *query)
{
	const struct row *row = query->row;
	const struct output *out = row->tree->out;
	const char *mark = is_fork(row) ? "(fork) " : "";
	char *whole = tree_command_line(row->tree, &row->process), *fitted = NULL;
	size_t used = BRIEF_WIDTH + (out->width < WIDE_TERMINAL ? 0 : PID_AND_BEGIN_WIDTH) +
		      (row->process.own_max_rss_kb ? OWN_RSS_WIDTH : 0) + text_width(row->branches) + strlen(mark);
	struct cell cell;

	if (out->width && !row->tree->verbose && !row->tree->options->columns &&
	    used + text_width(whole) > out->width)
		fitted = fit_command(row, whole, MAX(excess(out->width, used), COMMAND_WIDTH_MIN));
	cell = cell_format("%s%s%s%s", row->branches, mark, fitted ?: whole, row->program.cut ? " (cut)" : "");
	free(fitted);
	free(whole);
	return cell_coloured(is_fork(row) ? COLOUR_DIM : COLOUR_NONE, cell);
}

static struct cell get_creator(const struct query *query)
{
	const struct row *row = query->row;
	const struct systrace_process *creator = tree_creator(row->tree, &row->process);

	return creator ? cell_uint(creator->id) : cell_null();
}

GETTER(argv, struct row, words_cell(query, row->program.argv, row->program.argc))
GETTER(env, struct row, row->program.env ? words_cell(query, row->program.env, row->program.envc) : cell_null())
GETTER(exe, struct row, cell_text(row->program.exe))
GETTER(cwd, struct row, cell_text(row->program.cwd))
GETTER(forked, struct row, cell_bool(is_fork(row)))
GETTER(replaced, struct row, cell_bool(row->process.flags & ST_PROCESS_REPLACED))
GETTER(exit_status, struct row, cell_known(has_exited(row, false), WEXITSTATUS(row->process.status)))
GETTER(signal, struct row, cell_known(has_exited(row, true), WTERMSIG(row->process.status)))
GETTER(begin, struct row, cell_uint(st_totals_offset(row->tree->totals, row->process.begin)))
GETTER(end, struct row, cell_known(row->process.end, st_totals_offset(row->tree->totals, row->process.end)))
GETTER(measure, struct row,
	cell_known(row->measured.known[query->column->index], row->measured.value[query->column->index]))
GETTER(rerun, struct row, cell_take(tree_rerun(row->tree, &row->process)))

/* The help of a measure is also its label in --stats and --show. */
#define MEASURE(id) get_measure, .index = MEASURE_##id
#define BUCKET_COLUMN(id, name, ...)									\
	{ name "_ns", #id, COLUMN_TIME | COLUMN_SPARSE | COLUMN_OPTIONAL | COLUMN_VERBOSE, BUCKET_HELP(name), \
	  MEASURE(BUCKET + ST_BUCKET_##id) },

static const struct column columns[] = {
	{ "id", "ID", COLUMN_ID, "numbers the processes, from 1", FIELD(struct row, process.id) },
	{ "parent", NULL, COLUMN_ID, "the ID of its parent", column_process_id,
	  offsetof(struct row, process.parent) },
	{ "pid", "PID", COLUMN_ID, "its pid", FIELD(struct row, process.pid), .terminal = WIDE_TERMINAL },
	{ "ppid", NULL, COLUMN_ID, "its parent's pid", FIELD(struct row, process.ppid) },
	{ "comm", NULL, COLUMN_TEXT, "its name", FIELD(struct row, process.comm) },
	{ "exe", NULL, COLUMN_TEXT, "its executable", get_exe },
	{ "cwd", NULL, COLUMN_TEXT, "its working folder", get_cwd },
	{ "argv", NULL, COLUMN_TEXT, "its arguments", get_argv },
	{ "text_cut", NULL, COLUMN_ID, "whether part of those is missing", FIELD(struct row, program.cut) },
	{ "forked", NULL, COLUMN_ID, "whether it is a fork that never execs", get_forked },
	{ "replaced", NULL, COLUMN_ID, "whether it ended by an exec", get_replaced },
	{ "exit_status", NULL, COLUMN_ID, "the status that it exited with", get_exit_status },
	{ "signal", NULL, COLUMN_ID, "the signal that killed it", get_signal },
	{ "begin_ns", "BEGIN", COLUMN_INSTANT, "when it began", get_begin, .terminal = WIDE_TERMINAL },
	{ "end_ns", NULL, COLUMN_INSTANT, "when it ended", get_end },
	{ "wall_ns", "WALL", COLUMN_TIME, "wall time", MEASURE(WALL) },
	{ "cpu_ns", "CPU", COLUMN_TIME, "CPU time", MEASURE(CPU) },
	{ "user_ns", "USER", COLUMN_TIME | COLUMN_VERBOSE, "user time", MEASURE(USER) },
	{ "sys_ns", "SYS", COLUMN_TIME | COLUMN_VERBOSE, "system time", MEASURE(SYS) },
	{ "max_rss_kb", "RSS", COLUMN_KIB, "peak RSS", MEASURE(RSS) },
	{ NULL, "OWN-RSS", COLUMN_KIB | COLUMN_OPTIONAL, "own peak RSS", MEASURE(OWN_RSS) },
	{ "min_flt", "MINFLT", COLUMN_COUNT | COLUMN_VERBOSE, "minor faults", MEASURE(MINOR_FAULTS) },
	{ "maj_flt", "MAJFLT", COLUMN_COUNT | COLUMN_VERBOSE, "major faults", MEASURE(MAJOR_FAULTS) },
	{ "in_block", "INBLK", COLUMN_COUNT | COLUMN_VERBOSE, "blocks read", MEASURE(BLOCKS_IN) },
	{ "ou_block", "OUBLK", COLUMN_COUNT | COLUMN_VERBOSE, "blocks written", MEASURE(BLOCKS_OUT) },
	{ "n_v_csw", "VCSW", COLUMN_COUNT | COLUMN_VERBOSE, "voluntary switches", MEASURE(VOLUNTARY) },
	{ "n_iv_csw", "IVCSW", COLUMN_COUNT | COLUMN_VERBOSE, "involuntary switches", MEASURE(INVOLUNTARY) },
	{ "lifetime_ns", NULL, COLUMN_TIME, "time of all threads", MEASURE(LIFETIME) },
	ST_BUCKET_LIST(BUCKET_COLUMN)
	{ "env", NULL, COLUMN_TEXT, "its environment, with --env", get_env },
	{ "rerun", NULL, COLUMN_TEXT | COLUMN_TRUSTED, "a bash command that runs it again", get_rerun },
	{ "own_max_rss_kb", NULL, COLUMN_KIB, "own peak RSS", MEASURE(OWN_RSS) },
	{ "creator", NULL, COLUMN_ID, "the ID of the process that made it, if that is not its parent", get_creator },
	{ NULL, "CWD", COLUMN_TEXT | COLUMN_VERBOSE, .get = get_cwd },
	{ NULL, "EXE", COLUMN_TEXT | COLUMN_VERBOSE, .get = get_exe },
	{ "mostly", "MOSTLY", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_NO_DATA,
	  "its largest bucket, with its share", get_mostly },
	{ "exit", "EXIT", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_NO_DATA, "how it ended, in a word", get_exit },
	{ "command", "COMMAND", COLUMN_TEXT | COLUMN_TRUSTED | COLUMN_NO_DATA,
	  "its command line, drawn as a tree", get_command },
};

static bool omits(const struct query *query)
{
	const struct tree *tree = query->context;

	return (query->column->get == get_env && !tree->programs.keep_env) ||
	       (query->column->get == get_rerun && !tree->single);
}

const struct layout tree_list_layout = { "processes", COLUMNS(columns), omits };

const struct column *tree_measure_column(enum measure_id id)
{
	const struct column *column = columns;

	while (!column->key || column->get != get_measure || column->index != id)
		column++;
	return column;
}

static void add_row(void *data, const struct systrace_process *process, const char *branches)
{
	struct table *table = data;
	const struct tree *tree = table->context;

	table_add(table, &(struct row){ tree, *process, *st_programs_get(&tree->programs, process),
					tree_measure(tree->totals, process), branches });
}

void tree_print_list(const struct tree *tree)
{
	struct table table = { &tree_list_layout, tree->out, tree->options, tree, tree->options->limit,
			       .verbose = tree->verbose };
	/* One process alone has no ancestors to hang from. */
	const bool drawn = tree->out->format == FORMAT_TEXT && !tree->single;

	table_begin(&table);
	st_array_for_each(process, &tree->totals->processes) {
		if (tree->kept[process->id] && !drawn)
			add_row(&table, process, "");
		else if (tree->kept[process->id] && !process->parent)
			tree_draw(tree, process, add_row, &table);
	}
	if (tree->kept[0])
		add_row(&table, &tree->totals->overflow, "");
	table_end(&table);
}
