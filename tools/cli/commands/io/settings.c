// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/fail.h"
#include "settings.h"

enum {
	/* In the order of enum io_view. */
	FLAG_USAGE = FLAG_LONG, FLAG_PAGES, FLAG_FDS, FLAG_TOP, FLAG_LOG, FLAG_STATS, FLAG_FREQ,
	FLAG_SORT, FLAG_BY, FLAG_PROCESSES, FLAG_PROCNAME, FLAG_TID, FLAG_PATH,
	/* These look at single requests. */
	FLAG_KIND, FLAG_MIN, FLAG_MAX, FLAG_MINSIZE, FLAG_MAXSIZE, FLAG_BEGIN, FLAG_END,
};

/* In the order of the ids. */
const struct flag io_flags[] = {
	{ FLAG_USAGE, "usage", NULL, "totals by type, process and file (the default)" },
	{ FLAG_PAGES, "pages", NULL, "pages allocated, dirtied and written back, and device bytes" },
	{ FLAG_FDS, "fds", NULL, "the history of each descriptor number" },
	{ FLAG_TOP, "top", NULL, "the slowest opens, reads, writes, syncs and metadata calls" },
	{ FLAG_LOG, "log", NULL, "every request, as it ends" },
	{ FLAG_STATS, "stats", NULL, "latency statistics for each kind of request" },
	{ FLAG_FREQ, "freq", NULL, "latency histograms" },
	{ FLAG_SORT, "sort", "KEY",
	  "order totals by bytes (the default), read, write, time, blocked, opens, syncs or errors" },
	{ FLAG_BY, "by", "WHAT",
	  "keep totals apart for each process (the default), each command, each file, or each peer with its exchanges" },
	{ FLAG_PROCESSES, "processes", NULL, "of the totals, only the table of processes" },
	{ FLAG_PROCNAME, "procname", "NAMES", WHO_PROCNAME_HELP },
	{ FLAG_TID, "tid", "TIDS", WHO_TID_HELP },
	{ FLAG_PATH, "path", "GLOB",
	  "only files and peers whose name or host name, or a folder above it, matches; may be repeated" },
	{ FLAG_KIND, "kind", "KINDS", "only these requests: open, read, write, sync, close, metadata" },
	{ FLAG_MIN, "min", "TIME", "only requests at least this slow; a bare number is microseconds" },
	{ FLAG_MAX, "max", "TIME", "only requests at most this slow" },
	{ FLAG_MINSIZE, "minsize", "SIZE", "only reads and writes of at least this many bytes" },
	{ FLAG_MAXSIZE, "maxsize", "SIZE", "only reads and writes of at most this many bytes" },
	{ FLAG_BEGIN, "begin", "TIME",
	  "only requests that end this long into the watch or later; a bare number is seconds. With -i, also before its end (-10) or a time of day (14:05:30)" },
	{ FLAG_END, "end", "TIME", "only requests that end before this" },
	{}
};

static const struct sort_key sort_keys[] = {
	{ "bytes", "bytes" }, { "read", "read_bytes" }, { "write", "write_bytes" }, { "time", "io_ns" },
	{ "blocked", "wait_ns" }, { "opens", "opens" }, { "syncs", "syncs" }, { "errors", "errors" },
};

static const char *const grouping_names[] = { "process", "command", "file", "peer" };

static void add_kinds(struct io_filter *filter, const struct options *options)
{
	char **kinds = option_list(options, ", ");
	struct options one = *options;

	for (size_t i = 0; (one.value = kinds[i]); i++)
		filter->kinds |= 1U << option_choice(&one, request_kind_names);
	free(kinds);
}

/* Names are absolute, so take a relative glob to mean the end of one. */
static void add_path(struct io_filter *filter, const char *glob)
{
	size_t length = strlen(glob);

	if (!length)
		fail("--path is empty\n  give a glob such as: --path '/var/lib/*.db'");
	while (length > 1 && glob[length - 1] == '/')
		length--;
	if (!strcmp(glob, "/"))
		*must(st_array_push(&filter->paths)) = must(strdup("/*"));
	*must(st_array_push(&filter->paths)) = must(strndup(glob, length));
	if (glob[0] != '/')
		*must(st_array_push(&filter->paths)) = format_text("*/%.*s", (int)length, glob);
}

static void parse_request_filter(struct io_filter *filter, struct options *options, int id)
{
	filter->request_flag = io_flags[id - FLAG_LONG].name;
	filter->sized |= id == FLAG_MINSIZE || id == FLAG_MAXSIZE;
	switch (id) {
	case FLAG_KIND:
		add_kinds(filter, options);
		break;
	case FLAG_MIN:
		filter->min_ns = option_time(options, NS_PER_US);
		break;
	case FLAG_MAX:
		filter->max_ns = option_time(options, NS_PER_US);
		break;
	case FLAG_MINSIZE:
		filter->min_bytes = option_size(options);
		break;
	case FLAG_MAXSIZE:
		filter->max_bytes = option_size(options);
		break;
	case FLAG_BEGIN:
		options->begin = moment_parse(options->flag, options->value);
		filter->begin = options->begin.kind == MOMENT_FROM_START ? options->begin.ns : 0;
		break;
	default:
		options->end = moment_parse(options->flag, options->value);
		filter->end = options->end.kind == MOMENT_FROM_START ? options->end.ns : UINT64_MAX;
	}
}

static void parse_flag(struct io_settings *settings, struct options *options, int id)
{
	switch (id) {
	case FLAG_USAGE ... FLAG_FREQ:
		settings->views |= 1U << (id - FLAG_USAGE);
		break;
	case FLAG_SORT:
		settings->arrangement.order = option_row(options, sort_keys)->key;
		break;
	case FLAG_BY:
		settings->grouping = option_choice(options, grouping_names);
		break;
	case FLAG_PROCESSES:
		settings->arrangement.processes_only = true;
		break;
	case FLAG_PROCNAME:
		who_add_names(&settings->filter.who, options);
		break;
	case FLAG_TID:
		who_add_tids(&settings->filter.who, options);
		break;
	case FLAG_PATH:
		add_path(&settings->filter, options->value);
		break;
	default:
		parse_request_filter(&settings->filter, options, id);
	}
}

static void check_by_peer(const struct io_settings *settings)
{
	const struct io_filter *filter = &settings->filter;

	if (settings->views != VIEW_USAGE || settings->arrangement.processes_only || settings->arrangement.order)
		fail("--by peer is a view of its own, with the slowest peer first\n"
		     "  leave out the other views, --processes and --sort");
	if (filter->kinds || filter->sized || filter->min_ns || filter->max_ns != UINT64_MAX)
		fail("--by peer needs all of an exchange's reads and writes\n"
		     "  leave out --kind, --min, --max, --minsize and --maxsize");
}

void io_settings_parse(struct io_settings *settings, struct options *options)
{
	const struct io_arrangement *arrangement = &settings->arrangement;
	int id;

	*settings = (struct io_settings){ .filter = IO_FILTER_ALL };
	while ((id = options_next(options)))
		parse_flag(settings, options, id);
	settings->views = settings->views ?: VIEW_USAGE;

	io_filter_check(&settings->filter);
	if (settings->grouping == GROUP_BY_PEER)
		check_by_peer(settings);
	if (options->format == FORMAT_CSV && __builtin_popcount(settings->views) > 1)
		fail("--csv holds one table, but several views were asked for\n  choose one, or use --json");
	if (settings->views & VIEW_PAGES && settings->filter.request_flag)
		fail("--pages cannot take --%s, because writeback belongs to no single request\n  %s",
		     settings->filter.request_flag, "--log and --top show the pages of each request");
	if (!(settings->views & (VIEW_USAGE | VIEW_PAGES)) &&
	    (arrangement->order || arrangement->processes_only || settings->grouping != GROUP_BY_PROCESS))
		fail("--sort, --by and --processes arrange totals\n  add --usage or --pages, or leave them out");
}
