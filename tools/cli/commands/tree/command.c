// SPDX-License-Identifier: GPL-2.0
/* `systrace tree`: the totals' processes, joined with what each one ran. */
#include "commands/command.h"
#include "session/session.h"
#include "tree.h"

enum { FLAG_FAILED = FLAG_LONG, FLAG_STATS, FLAG_SHOW, FLAG_ENV };

struct settings {
	bool failed, stats;
	uint64_t show;		/* an id, or 0 */
};

static const struct systrace_process *process_to_show(const struct tree *tree, uint64_t id)
{
	st_array_for_each(process, &tree->totals->processes)
		if (process->id == id)
			return process;
	fail("--show: there is no process %llu among the %zu of this %s\n"
	     "  it takes the ID that `systrace tree` prints, which is not the pid", (unsigned long long)id,
	     tree->totals->processes.count, tree->options->input && options_part(tree->options) ? "part of the run" : "run");
}

/* Returns whether there is anything to show. */
static bool choose(struct tree *tree, const struct settings *settings)
{
	const struct systrace_totals *totals = tree->totals;
	bool any = false;

	if (settings->failed && totals->from_upt)
		fail("a uproctrace file has no exit statuses, which --failed needs\n"
		     "  make the recording with: systrace record -- CMD");

	tree->kept = must(calloc(st_totals_id_limit(totals), sizeof(*tree->kept)));
	if (settings->show) {
		tree->kept[process_to_show(tree, settings->show)->id] = true;
		return true;
	}
	tree->kept[0] = !settings->failed && totals->overflow.lifetime_ns;
	/* Children come after their parents. */
	for (size_t i = totals->processes.count; i--;) {
		const struct systrace_process *process = &totals->processes.items[i];
		const uint32_t id = process->id;

		tree->kept[id] |= !settings->failed || tree_has_failed(process);
		if (tree->kept[id] && process->parent)
			tree->kept[process->parent->id] = true;
		any |= tree->kept[id];
	}
	return any || tree->kept[0];
}

static void print(struct tree *tree, const struct settings *settings)
{
	const enum format format = tree->out->format;

	if (!choose(tree, settings) && format == FORMAT_TEXT) {
		fputs(settings->failed ? "No process failed.\n" : "No process was seen.\n",
		      tree->out->file);
		return;
	}
	if (settings->show && format == FORMAT_TEXT && !tree->options->columns) {
		tree_print_process(tree, process_to_show(tree, settings->show));
		return;
	}
	if (!settings->stats || format == FORMAT_JSON)
		tree_print_list(tree);
	if (settings->stats)
		tree_print_stats(tree);
	else if (tree->programs.keep_env && format == FORMAT_TEXT && !columns_chosen(tree->options, "env"))
		tree_print_environments(tree);
}

static void parse(struct options *options, struct tree *tree, struct settings *settings)
{
	int id;

	while ((id = options_next(options))) {
		settings->failed |= id == FLAG_FAILED;
		settings->stats |= id == FLAG_STATS;
		tree->programs.keep_env |= id == FLAG_ENV;
		tree->verbose |= id == 'v';
		if (id == FLAG_SHOW)
			settings->show = option_count(options, 1, UINT32_MAX);
	}
	if (settings->show && (settings->failed || settings->stats))
		fail("--show is about one process, so it does not go with %s\n  leave one of them out",
		     settings->failed ? "--failed" : "--stats");
	tree->single = settings->show;
	columns_choose(options, settings->stats ? &tree_stats_layout : &tree_list_layout);
	if (columns_chosen(options, "env") && !tree->programs.keep_env)
		fail("the column env needs the environments\n  add --env");
}

static int run(int argc, char **argv)
{
	struct options options;
	struct settings settings = {};
	struct tree tree = { .options = &options };
	struct session session = {
		.options = &options,
		.config.events = ST_EVENTS_PROCESS,
		.config.collect = ST_COLLECT_OWN_RSS,
		.optional_collect = ST_COLLECT_OWN_RSS,
		.programs = &tree.programs,
	};

	options_begin(&options, &tree_command, argc, argv);
	parse(&options, &tree, &settings);
	if (tree.programs.keep_env) {
		session.config.events |= ST_EVENTS_ENV;
		session.output_flags = OUTPUT_PRIVATE;
	}

	session_run(&session);
	tree.out = &session.out;
	tree.totals = session.totals;
	print(&tree, &settings);

	free(tree.kept);
	st_programs_free(&tree.programs);
	return session_finish(&session);
}

static const struct flag flags[] = {
	{ 'v', "verbose", NULL, "show all the usage, the buckets, the folder and the executable" },
	{ FLAG_FAILED, "failed", NULL, "keep only the processes that failed, and their ancestors" },
	{ FLAG_STATS, "stats", NULL, "give the least, mean, most and sum of each number" },
	{ FLAG_SHOW, "show", "ID", "show one process in full, with a command that reruns it" },
	{ FLAG_ENV, "env", NULL, "capture and show environments, which may hold secrets" },
	{}
};

const struct command tree_command = {
	.name = "tree",
	.summary = "What ran, with what arguments, at what cost?",
	.description =
		"Draws a row for each exec, and for each fork that never execs. A row's usage\n"
		"is its own, without its children's. -i also reads uproctrace's .upt files.\n",
	.examples =
		"systrace tree -- make -j8\n"
		"systrace tree --failed -i systrace.data\n"
		"systrace tree --show 42 -i systrace.data\n",
	.takes = TAKES_REPORT | TAKES_CSV | TAKES_TABLE | TAKES_RINGS,
	.flags = flags,
	.run = run,
};
