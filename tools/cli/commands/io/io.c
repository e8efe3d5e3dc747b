// SPDX-License-Identifier: GPL-2.0
/* systrace io: collects only what the chosen views need, and hands each request to them. */
#include <sys/param.h>

#include "commands/command.h"
#include "fds.h"
#include "log.h"
#include "settings.h"
#include "stats.h"
#include "timeline/host_names.h"

#define USUAL_TOP 10
#define FLUSH_NS (250 * NS_PER_MS)
#define PENDING_NS (250 * NS_PER_MS)	/* see ST_SYNC_PENDING */

#define TOTAL_VIEWS (VIEW_USAGE | VIEW_PAGES)
#define ROW_VIEWS (VIEW_TOP | VIEW_LOG)

/* A call that was still blocked when last heard of. */
struct pending {
	unsigned int count;
	struct request requests[REQUESTS_PER_CALL];
};

struct report {
	struct io_settings settings;
	struct io_sums sums;
	struct io_fds fds;
	struct io_top top;
	struct table log;
	struct io_stats stats;
	struct st_map pending;		/* by tid */
	uint64_t idle_requests;		/* that --top left out */
};

static bool totals_need_requests(const struct io_settings *settings)
{
	return settings->views & VIEW_USAGE && settings->filter.request_flag;
}

/* The data of a recording that is older than the notion stays as it was. */
static bool sets_idle_apart(const struct session *session)
{
	return !session->options->idle && (session->options->format == FORMAT_TEXT ||
					   systrace_timeline_info(session->timeline)->features & ST_FEATURE_SERVICES);
}

static void take(struct session *session, const struct request *request)
{
	struct report *report = session->data;
	const struct io_filter *filter = &report->settings.filter;
	bool wanted = io_filter_request(filter, request, session->timeline);
	unsigned int views = report->settings.views;

	if (views & VIEW_FDS)
		io_fds_add(&report->fds, request, wanted, session->timeline);
	if (wanted && totals_need_requests(&report->settings))
		io_sums_add_request(&report->sums, request);
	if (!wanted || !(io_filter_name(filter, request_name(request)) ||
			 io_filter_name(filter, st_timeline_host_name(session->timeline, request->file.id))))
		return;
	if (views & VIEW_TOP && request->idle && sets_idle_apart(session))
		report->idle_requests++;
	else if (views & VIEW_TOP)
		io_top_add(&report->top, request);
	if (views & VIEW_LOG)
		table_add(&report->log, request);
	if (views & (VIEW_STATS | VIEW_FREQ))
		io_stats_add(&report->stats, request);
}

static void hold(struct report *report, uint32_t tid, const struct pending *call)
{
	struct pending *copy = must(malloc(sizeof(*copy)));

	*copy = *call;
	for (unsigned int i = 0; i < copy->count; i++)
		copy->requests[i].given_path = NULL;
	*must(st_map_slot(&report->pending, tid)) = copy;
}

static void forget_pending(struct report *report)
{
	st_map_for_each(entry, &report->pending)
		free(entry->value);
	st_map_free(&report->pending);
}

static void on_event(struct session *session, const struct systrace_event *event)
{
	struct report *report = session->data;
	struct pending call;

	if (report->settings.grouping == GROUP_BY_PEER)
		io_peers_visit(&report->sums.peers, event);
	/* A call whose end was not recorded must not be left looking stuck. */
	if (event->type == SYSTRACE_EVENT_LOST)
		forget_pending(report);
	else if (event->type == SYSTRACE_EVENT_CALL || event->type == SYSTRACE_EVENT_EXIT)
		free(st_map_remove(&report->pending, event->tid));
	if (event->type != SYSTRACE_EVENT_CALL && event->type != SYSTRACE_EVENT_ASYNC)
		return;
	call.count = requests_of(event, session->timeline, call.requests);
	if (event->type == SYSTRACE_EVENT_CALL && event->call.pending) {
		hold(report, event->tid, &call);
		return;
	}
	for (unsigned int i = 0; i < call.count; i++)
		take(session, &call.requests[i]);
}

static int earliest_first(const void *left, const void *right)
{
	const struct request *a = left, *b = right;

	return ST_COMPARE(a->begin, b->begin) ?: ST_COMPARE(a->tid, b->tid) ?:
	       ST_COMPARE(a->kind, b->kind);
}

/* A request that never returned is often the one that the user is looking for. */
static void take_unfinished(struct session *session)
{
	struct report *report = session->data;

	ST_ARRAY(struct request) requests = {};

	st_map_for_each(entry, &report->pending) {
		const struct pending *call = entry->value;

		for (unsigned int i = 0; i < call->count; i++)
			*must(st_array_push(&requests)) = call->requests[i];
	}
	st_array_sort(&requests, earliest_first);
	st_array_for_each(request, &requests) {
		if (request->end < session->run_ns)
			request->end = session->run_ns;
		take(session, request);
	}
	st_array_free(&requests);
	forget_pending(report);
}

static void begin_events(struct session *session)
{
	struct report *report = session->data;

	report->settings.filter.begin = session->window_begin;
	report->settings.filter.end = session->window_end;
	if (report->settings.filter.paths.count)
		st_timeline_keep_host_names(session->timeline);
	if (report->settings.grouping == GROUP_BY_PEER)
		io_peers_begin(&report->sums.peers, &report->settings.filter, session->timeline);
	if (report->settings.views & VIEW_LOG)
		io_log_begin(&report->log, session);
}

static void flush_log(struct session *session)
{
	table_flush(&((struct report *)session->data)->log);
	if (!output_flush(&session->out))
		session_stop(session);
}

/* An open that fails has no file, so its path is all that can name it. */
static struct st_rule *capture_paths(struct st_config *config)
{
	struct st_call_set opens = {};
	struct st_rule *rules;
	const char *bad;

	st_call_set_add(&opens, "open,openat,openat2,creat", &bad);
	rules = must(st_call_rules(&opens, 0, config));
	config->flags &= ~ST_WATCH_ONLY_RULES;
	return rules;
}

static void configure(struct session *session, const struct io_settings *settings)
{
	struct st_config *config = &session->config;
	bool by_peer = settings->grouping == GROUP_BY_PEER;
	unsigned int views = by_peer ? 0 : settings->views;

	config->collect = ST_COLLECT_CALLS;
	if (views & TOTAL_VIEWS)
		session->optional_collect |= ST_COLLECT_DETAIL;
	if (views & ROW_VIEWS || (views & VIEW_USAGE && (session->options->format != FORMAT_TEXT ||
							 columns_chosen(session->options, "pages_dirtied"))))
		session->optional_collect |= ST_COLLECT_DETAIL | ST_COLLECT_PAGES;
	config->collect |= session->optional_collect;
	if (views & VIEW_PAGES) {
		config->collect |= ST_COLLECT_PAGES;
		session->optional_collect = 0;
	}
	if (!(views & ~TOTAL_VIEWS) && !totals_need_requests(settings) && !by_peer)
		return;

	config->events = ST_EVENTS_PROCESS | ST_EVENTS_CALLS;
	config->flags = ST_WATCH_ONLY_IO;
	/* The filter must pass the end of every call that was reported as pending. */
	if (!(views & VIEW_FDS))
		config->min_duration_ns = MIN(settings->filter.min_ns, PENDING_NS);
	session->started = begin_events;
	session->event = on_event;
	session->sync_pending = views & ROW_VIEWS;
	if (views & VIEW_LOG) {
		session->streams = true;
		session->tick = flush_log;
		session->tick_ns = FLUSH_NS;
	}
}

/* Of the view that is printed first. */
static const struct layout *first_layout(const struct io_settings *settings)
{
	if (settings->grouping == GROUP_BY_PEER)
		return &io_peers_layout;
	if (settings->views & VIEW_LOG)
		return &io_log_layout;
	if (settings->views & TOTAL_VIEWS)
		return io_sums_layout(!(settings->views & VIEW_USAGE), &settings->arrangement);
	if (settings->views & VIEW_FDS)
		return &io_fds_layout;
	if (settings->views & VIEW_TOP)
		return &io_top_layout;
	return settings->views & VIEW_STATS ? &io_stats_layout : &io_freq_layout;
}

static void print(struct session *session, struct report *report)
{
	const struct io_settings *settings = &report->settings;

	if (settings->views & VIEW_LOG)
		table_end(&report->log);
	if (totals_need_requests(settings))
		io_sums_from_requests(&report->sums, session->totals, &settings->filter);
	else if (settings->views & TOTAL_VIEWS)
		io_sums_from_counters(&report->sums, session->totals, &settings->filter);
	session_count_renamed(session, report->sums.renamed +
			      (settings->views & VIEW_PAGES ? report->sums.renamed_threads : 0),
			      "with --min 0, --usage adds up single requests");
	if (settings->grouping == GROUP_BY_PEER)
		io_peers_print(&report->sums.peers, session);
	else if (settings->views & VIEW_USAGE)
		io_usage_print(session, &report->sums, &settings->arrangement);
	if (settings->views & VIEW_PAGES)
		io_pages_print(session, &report->sums, &settings->arrangement);
	if (settings->views & VIEW_FDS)
		io_fds_print(&report->fds, session, &settings->filter);
	if (settings->views & VIEW_TOP)
		io_top_print(&report->top, session);
	if (report->idle_requests && session->out.format == FORMAT_TEXT)
		fprintf(session->out.file, "\nIdle accepts and reads of servers: %s; --idle ranks them too.\n",
			human_count(report->idle_requests).text);
	if (settings->views & VIEW_STATS)
		io_stats_print(&report->stats, session);
	if (settings->views & VIEW_FREQ)
		io_stats_print_histograms(&report->stats, session);
}

static int run(int argc, char **argv)
{
	struct report report = {};
	struct options options;
	struct session session = {
		.options = &options, .data = &report, .who = &report.settings.filter.who,
		.no_times = true, .own_window = true,
	};
	struct st_rule *rules = NULL;

	options_begin(&options, &io_command, argc, argv);
	io_settings_parse(&report.settings, &options);
	columns_choose(&options, first_layout(&report.settings));
	report.sums.grouping = report.settings.grouping;
	report.top.limit = options.limit ?: USUAL_TOP;
	report.top.kinds = report.settings.filter.kinds ?: ~(1U << REQUEST_CLOSE);
	configure(&session, &report.settings);
	if (report.settings.views & ROW_VIEWS && !options.input)
		rules = capture_paths(&session.config);

	session_run(&session);
	take_unfinished(&session);
	print(&session, &report);

	free(rules);
	io_sums_free(&report.sums);
	io_stats_free(&report.stats);
	io_filter_free(&report.settings.filter);
	return session_finish(&session);
}

const struct command io_command = {
	.name = "io",
	.summary = "Which files and peers, how many bytes, how slow?",
	.description =
		"Counts every byte that moves through a descriptor, io_uring and AIO included,\n"
		"by process and by file or peer. --usage and --pages read totals that the\n"
		"kernel keeps. The other views, and the filters on kind, latency, size and\n"
		"time, look at each request. Views can be combined, except in CSV.\n",
	.examples =
		"systrace io tar cf backup.tar src\n"
		"systrace io -a -d 10 --sort syncs\n"
		"systrace io --by peer -d 10 -G system.slice/nginx.service\n"
		"systrace io -p 812 --top --min 5ms\n"
		"systrace io -i run.st --log --path '*.db' --csv\n",
	.takes = TAKES_REPORT | TAKES_CSV | TAKES_TABLE | TAKES_RINGS | TAKES_IDLE,
	.flags = io_flags,
	.run = run,
};
