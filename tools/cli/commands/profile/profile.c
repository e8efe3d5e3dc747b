// SPDX-License-Identifier: GPL-2.0
/* systrace profile: functions by wall time, running and waiting. */
#include <sys/param.h>

#include "analysis/path.h"
#include "commands/command.h"
#include "functions.h"
#include "report/columns.h"
#include "report/idle.h"
#include "report/stacks.h"
#include "session/session.h"

#define USUAL_ROWS	10
#define TOO_SMALL	1000	/* text leaves out a function below this part of the time */

enum { FLAG_SORT = FLAG_LONG };

struct context {
	const struct st_stacks *stacks;
	uint64_t ranked_ns;
	enum measure measure;
};

#define CONTEXT ((const struct context *)query->context)
/* Text shows what is ranked, and data has all of it. */
#define TIMES (query->text ? row->ranked : row->all)

static struct cell get_under(const struct query *query)
{
	const struct function *function = query->row;
	const struct st_stacks *stacks = CONTEXT->stacks;

	return cell_take(stack_in_brief(stacks, stacks->stacks.items[function->ranked[CONTEXT->measure].stack].parent));
}

static struct cell get_file(const struct query *query)
{
	const struct st_frame *frame = ((const struct function *)query->row)->frame;

	if (frame->kind == ST_FRAME_KERNEL)
		return cell_text("[kernel]");
	return cell_text(query->text && frame->file ? basename(frame->file) : frame->file);
}

GETTER(symbol, struct function, query->text ? cell_take(frame_in_brief(row->frame)) : cell_text(row->frame->symbol))
GETTER(time, struct function, cell_uint(TIMES[query->column->index].ns))
GETTER(share, struct function, cell_share(row->ranked[CONTEXT->measure].ns, CONTEXT->ranked_ns))
GETTER(bucket, struct function, cell_coloured(COLOUR_BUCKET + query->column->index,
	cell_uint(TIMES[query->text ? CONTEXT->measure : BY_TOTAL].bucket_ns[query->column->index])))
GETTER(self_bucket, struct function, cell_uint(TIMES[BY_SELF].bucket_ns[query->column->index]))

#define BUCKET(id, name) \
	{ name "_ns", #id, COLUMN_TIME | COLUMN_SPARSE | COLUMN_OPTIONAL, BUCKET_HELP(name), get_bucket, 0, ST_BUCKET_##id },
#define SELF_BUCKET(id, name) \
	{ "self_" name "_ns", NULL, COLUMN_TIME | COLUMN_SPARSE, "the part of self_ns in " name, get_self_bucket, 0, ST_BUCKET_##id },

static const struct column columns[] = {
	{ "own_ns", "OWN", COLUMN_TIME | COLUMN_SPARSE, "the time in it, and in the libraries and kernel under it", get_time, 0, BY_OWN },
	{ "self_ns", "SELF", COLUMN_TIME | COLUMN_SPARSE, "the time with it innermost", get_time, 0, BY_SELF },
	{ "total_ns", "TOTAL", COLUMN_TIME, "the time with it anywhere on the stack", get_time, 0, BY_TOTAL },
	{ "share", "SHARE", COLUMN_SHARE | COLUMN_NO_DATA, "what it is ranked by, as a share of all threads' time", get_share },
	ST_BUCKET_LIST(BUCKET)
	{ "idle_ns", NULL, COLUMN_TIME, "the part of total_ns that waited for work", FIELD(struct function, idle_ns) },
	ST_BUCKET_LIST(SELF_BUCKET)
	{ "symbol", "FUNCTION", COLUMN_TEXT | COLUMN_CUT, "its name; null for a file's unnamed code", get_symbol },
	{ "file", "FILE", COLUMN_TEXT, "the file of its code", get_file, .terminal = 110 },
	{ "under", "MOSTLY UNDER", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_NO_DATA, "its callers, in its largest stack", get_under,
	  .terminal = 140 },
};

/* Text has the figure that it ranks by, and the total. */
static bool omits(const struct query *query)
{
	const struct column *column = query->column;

	return query->text && column->get == get_time && column->index != BY_TOTAL && column->index != CONTEXT->measure;
}

static const struct layout layout = { "functions", COLUMNS(columns), omits };

static int by_measure(const void *left, const void *right, void *chosen)
{
	const enum measure measure = *(const enum measure *)chosen;
	const struct function *a = left, *b = right;

	return ST_COMPARE(b->ranked[measure].ns, a->ranked[measure].ns) ?:
	       ST_COMPARE(b->ranked[BY_TOTAL].ns, a->ranked[BY_TOTAL].ns) ?:
	       ST_COMPARE(b->all[BY_TOTAL].ns, a->all[BY_TOTAL].ns) ?: ST_COMPARE(b->frame->function, a->frame->function);
}

static void print_ranking(struct session *session, struct functions *functions, enum measure measure)
{
	static const char *const titles[MEASURES] = {
		[BY_SELF] = "All functions, by themselves",
		[BY_TOTAL] = "All functions, with all that they call",
		[BY_OWN] = "The programs' functions, with the libraries and kernel under them",
	};
	const struct context context = { session->stacks, functions->ranked_ns, measure };
	const struct options *options = session->options;
	struct table table = { &layout, &session->out, options, &context, options_limit(options, USUAL_ROWS), titles[measure], 2 };
	const uint64_t least_ns = options->limit ? 0 : functions->ranked_ns / TOO_SMALL;
	size_t count = 0;

	qsort_r(functions->items, functions->count, sizeof(*functions->items), by_measure, &measure);
	st_array_for_each(function, functions)
		count += session->out.format != FORMAT_TEXT || function->ranked[measure].ns;
	while (session->out.format == FORMAT_TEXT && table.limit > 1 &&
	       (table.limit > count || functions->items[table.limit - 1].ranked[measure].ns < least_ns))
		table.limit = MIN(table.limit - 1, count ?: 1);
	table_print(&table, functions->items, count);
}

static void print(struct session *session, const struct st_profile *profile, const size_t *sort)
{
	const bool ranks_idle = session->options->idle || idle_is_the_answer(session->totals);
	struct functions functions = functions_gather(profile, ranks_idle);
	struct output *out = &session->out;

	if (out->format == FORMAT_TEXT) {
		fprintf(out->file, "%s wall; threads ran or %s for %s", human_time(session->totals->wall_ns).text,
			ranks_idle ? "waited" : "were held up", human_time(functions.ranked_ns).text);
		if (!ranks_idle && functions.idle_ns)
			fprintf(out->file, ", and were idle for %s (--idle ranks that too)", human_time(functions.idle_ns).text);
		fputc('\n', out->file);
		out->spaced = true;
		if (!sort)
			print_ranking(session, &functions, BY_OWN);
	}
	print_ranking(session, &functions, sort ? *sort : BY_SELF);
	sampling_print(out, profile, ranks_idle);
	st_array_free(&functions);
}

static int run(int argc, char **argv)
{
	static const char *const measures[MEASURES] = { [BY_SELF] = "self", [BY_TOTAL] = "total", [BY_OWN] = "own" };
	struct options options;
	struct session session = { .options = &options, .finds_path = true, .config.events = ST_EVENTS_STACKS };
	struct st_profile profile;
	size_t chosen, *sort = NULL;

	options_begin(&options, &profile_command, argc, argv);
	while (options_next(&options)) {
		chosen = option_choice(&options, measures);
		sort = &chosen;
	}
	columns_choose(&options, &layout);
	session_run(&session);
	session.out.sampled = true;
	profile = profile_of_all(&session.path->history, session.stacks);
	print(&session, &profile, sort);
	st_profile_free(&profile);
	return session_finish(&session);
}

const struct command profile_command = {
	.name = "profile",
	.summary = "Which functions ran or waited, and for what?",
	.description =
		"Ranks functions by wall time, split into the eight buckets. Running time is\n"
		"sampled, with the kernel's frames. A long wait counts at its true length, and\n"
		"short ones are sampled by theirs. Waits for work are left out of the ranking.\n"
		"It needs no frame pointers. A recording must have been made with --stacks.\n",
	.examples =
		"systrace profile -- ./job\n"
		"systrace profile -d 10 --container shop\n"
		"systrace profile --sort total --limit 40 -i run.st\n",
	.takes = TAKES_REPORT | TAKES_CSV | TAKES_TABLE | TAKES_RINGS | TAKES_IDLE | TAKES_SAMPLING,
	.flags = (const struct flag[]){
		{ FLAG_SORT, "sort", "KEY", "only one ranking: by own, self or total" },
		{}
	},
	.run = run,
};
