// SPDX-License-Identifier: GPL-2.0
/*
 * A report on part of a recording. The totals are at the file's end, and a window or a filter
 * cannot be understood without them, so the file is read once before the report's own pass.
 */
#include "part/part.h"

#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "analysis/path.h"
#include "base/fail.h"
#include "base/text.h"
#include "base/units.h"
#include "sources/record/recording.h"
#include "state.h"

static bool has_window(const struct options *options)
{
	return options->begin.kind || options->end.kind;
}

/* The session must cut the totals and the events to it. */
static bool cuts_window(const struct session *session)
{
	return (has_window(session->options) && !session->own_window) || session->state->at_stall;
}

static bool is_rereadable(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && (stat(path, &status) || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static struct words clock_time(uint64_t realtime_ns)
{
	const time_t seconds = (time_t)(realtime_ns / NS_PER_S);
	struct tm clock = {};
	struct words words;

	localtime_r(&seconds, &clock);
	snprintf(words.text, sizeof(words.text), "%02d:%02d:%02d.%03u", clock.tm_hour, clock.tm_min, clock.tm_sec,
		 (unsigned int)(realtime_ns % NS_PER_S / NS_PER_MS));
	return words;
}

static _Noreturn void refuse_window(const struct session *session, char *cause)
{
	const struct systrace_totals *whole = session->whole;

	fail("%s\n  %s lasts %s s, from %s to %s by this machine's time zone", cause, safe(session->options->input),
	     human_instant(whole->wall_ns).text, clock_time(whole->begin_realtime).text,
	     clock_time(whole->begin_realtime + whole->wall_ns).text);
}

static void find_window(struct session *session)
{
	const struct moment *first = &session->options->begin, *last = &session->options->end;
	const uint64_t start = session->whole->begin_realtime, length = session->whole->wall_ns;
	int64_t begin = MAX(moment_offset(first, start, length, 0), 0), end = INT64_MAX;

	if ((uint64_t)begin >= length && !(session->own_window && first->kind <= MOMENT_FROM_START))
		refuse_window(session, format_text("--begin %s is not before the run's end", safe(first->typed ?: "0")));
	if (last->kind)
		end = moment_offset(last, start, length, begin);
	if (end <= 0)
		refuse_window(session, format_text("--end %s is not after the run's start", safe(last->typed)));
	if (end <= begin)
		refuse_window(session, format_text("--begin %s is not before --end %s", safe(first->typed),
						   safe(last->typed)));
	session->window_begin = begin;
	session->window_end = (uint64_t)end < length || (session->own_window && last->kind == MOMENT_FROM_START) ?
			      (uint64_t)end : ST_RUN_END;
}

static void check_window_events(const struct session *session, uint32_t events)
{
	const char *flag = session->options->begin.kind ? "--begin" : "--end", *file = safe(session->options->input);

	if (!session->no_times && !(events & ST_EVENTS_STATE))
		fail("%s: %s has only the whole run's times, so this report cannot take a window of it\n"
		     "  record it again without --no-states", flag, file);
	if (session->config.collect & ~session->optional_collect & ST_COLLECT_CALLS && !(events & ST_EVENTS_CALLS))
		fail("%s: %s has only the whole run's syscall counters, so this report cannot take a window of it\n"
		     "  record it again without --no-calls", flag, file);
}

/* Of what a report can do without. */
static void tell_left_out(const struct session *session, uint32_t events)
{
	const uint32_t shown = session->config.collect & session->whole->collect;
	const char *file = safe(session->options->input);

	if (shown & ST_COLLECT_NEIGHBOURS && options_filter(session->options) && !(events & ST_EVENTS_STATE))
		warning("warning: %s does not say who had the CPU while these threads waited for it\n"
			"  record it again without --no-states", file);
	if (shown & ST_COLLECT_CALLS && cuts_window(session) && !(events & ST_EVENTS_CALLS))
		warning("warning: %s has no calls or bytes for a window, so they are left out\n"
			"  record it again without --no-calls", file);
}

static int follow_names(const struct systrace_event *event, void *who)
{
	who_follow(who, event);
	return 0;
}

/* Leaves session->whole, and in session->totals a second copy, to be cut. */
static void read_totals(struct session *session, struct who *names)
{
	struct systrace_timeline *timeline = names->names.count ? must(systrace_timeline_new()) : NULL;
	const char *path = session->options->input;
	struct st_recording *recording;
	int err = st_recording_open(&recording, path);

	if (err)
		replay_fail(path, err);
	if (timeline) {
		err = systrace_timeline_visit(timeline, SYSTRACE_EVENT_BIT(SYSTRACE_EVENT_BEGIN) |
					      SYSTRACE_EVENT_BIT(SYSTRACE_EVENT_EXEC) |
					      SYSTRACE_EVENT_BIT(SYSTRACE_EVENT_RENAME), follow_names, names) ?:
		      st_recording_attach(recording, timeline, SYSTRACE_PRIMARY);
		session_check_events(err ?: systrace_timeline_run(timeline, UINT64_MAX));
	}
	err = st_recording_totals(recording, true, &session->whole) ?: st_recording_totals(recording, false, &session->totals);
	systrace_timeline_free(timeline);
	st_recording_close(recording);
	if (err)
		replay_fail(path, err);
}

/* A window that counts from the start, and that the report applies, needs no look at the totals. */
static bool needs_totals_first(const struct session *session)
{
	const struct options *options = session->options;

	return options_filter(options) || cuts_window(session) || options->begin.kind > MOMENT_FROM_START ||
	       options->end.kind > MOMENT_FROM_START;
}

/* Only the states tell whose neighbour was whose, and whose waits had which reason. */
static bool follows_events(const struct session *session, uint32_t events)
{
	return cuts_window(session) || (options_filter(session->options) && !session->no_times && events & ST_EVENTS_STATE);
}

static void prepare_stall(struct session *session, uint32_t events)
{
	const struct st_rec_stall *stall;
	uint64_t begin, end;

	read_totals(session, &(struct who){});
	stall = session->whole->stalls.items;
	begin = stall ? st_totals_offset(session->whole, stall->since) : 0;
	end = stall ? MIN(st_totals_offset(session->whole, stall->until), session->whole->wall_ns) : 0;
	if (begin >= end)
		return;
	session->window_begin = begin;
	session->window_end = end < session->whole->wall_ns ? end : ST_RUN_END;
	session->path_from = stall->h.tid;
	session->state->at_stall = true;
	session->state->part_takes_events = true;
	session->state->part = must(st_part_new(session->whole, begin, session->window_end, events));
}

void part_prepare(struct session *session, const struct systrace_info *info)
{
	const struct options *options = session->options;
	struct session_state *state = session->state;
	struct who names = options->who;
	const uint32_t events = info->events;
	bool cuts = cuts_window(session);

	if (session->begins_at_stall && info->flags & ST_WATCH_AGES && !options_part(options) && !session->path_from &&
	    is_rereadable(options->input)) {
		prepare_stall(session, events);
		return;
	}
	if (!needs_totals_first(session))
		return;
	if (!is_rereadable(options->input))
		fail("%s: the recording must be read twice, which a pipe or standard input cannot be\n"
		     "  save it to a file, and name that with -i", options_part(options));
	if (cuts)
		check_window_events(session, events);
	read_totals(session, &names);
	if (!session->whole->wall_ns)
		fail("%s: %s was cut before its first totals, so no part of it can be chosen\n  read all of it instead",
		     options_part(options), safe(options->input));
	if (has_window(options))
		find_window(session);
	state->part_takes_events = follows_events(session, events);
	state->part = must(st_part_new(session->whole, cuts ? session->window_begin : 0,
				       cuts ? session->window_end : ST_RUN_END,
				       state->part_takes_events ? events : 0));
	if (options_filter(options) && !filter_threads(session, &names))
		fail("no thread in %s passes all the filters%s\n  leave one out%s", safe(options->input),
		     cuts ? " and lives in the window" : "", cuts ? ", or widen the window" : "");
	who_forget(&names);
	tell_left_out(session, events);
}

static bool is_kept(const struct st_track *track, void *part)
{
	return st_part_has_thread(part, track->process->key, track->tid);
}

void part_cut_history(struct session *session)
{
	struct st_history *history = &session->path->history;

	if (!session->state->part)
		return;
	if (session->totals->windowed)
		st_history_cut(history, session->window_begin, MIN(session->window_end, history->wall_ns));
	if (options_filter(session->options))
		st_history_filter(history, is_kept, session->state->part);
}

void part_cut_totals(struct session *session)
{
	struct systrace_totals *totals = session->totals;
	const uint64_t end = MIN(session->window_end, totals->wall_ns);

	session->run_ns = totals->wall_ns;
	if (session->state->part && st_part_cut(session->state->part, totals))
		fail_no_memory();
	if (session->own_window && session->options->input && (session->window_begin || end < totals->wall_ns)) {
		totals->windowed = true;
		totals->wall_ns = excess(end, session->window_begin);
		totals->end = totals->begin + end;
	}
}

static void describe_filters(struct text *text, const struct options *options)
{
	st_array_for_each(pid, &options->pids)
		text_printf(text, "%s%d", pid == options->pids.items ? " -p " : ",", *pid);
	if (options->cgroup)
		text_printf(text, " -G %s", safe(options->cgroup));
	if (options->container)
		text_printf(text, " --container %s", safe(options->container));
	st_array_for_each(tid, &options->who.tids)
		text_printf(text, "%s%u", tid == options->who.tids.items ? " --tid " : ",", *tid);
	st_array_for_each(name, &options->who.names)
		text_printf(text, "%s%s", name == options->who.names.items ? " --procname " : ",", safe(*name));
}

bool session_describe_part(const struct session *session, FILE *file)
{
	const struct systrace_totals *whole = session->whole;
	const struct options *options = session->options;
	struct text text = {};

	if (!options->input || (!options_part(options) && !session->state->at_stall))
		return false;
	if (has_window(options) || session->state->at_stall) {
		uint64_t end = whole ? MAX(MIN(session->window_end, whole->wall_ns), session->window_begin) :
				       session->window_end;

		text_printf(&text, " from %s s to %s%s", human_instant(session->window_begin).text,
			    end == ST_RUN_END ? "the end" : human_instant(end).text, end == ST_RUN_END ? "" : " s");
		if (whole)
			text_printf(&text, " of %s (%s to %s)", human_time(whole->wall_ns).text,
				    clock_time(whole->begin_realtime + session->window_begin).text,
				    clock_time(whole->begin_realtime + end).text);
		text_printf(&text, "%s", options_filter(options) ? ", and only" : "");
	}
	describe_filters(&text, options);
	if (session->state->at_stall)
		fprintf(file, "Only the stall,%s; --begin 0 takes all\n", text.bytes);
	else
		fprintf(file, "Only%s\n", text.bytes);
	text_free(&text);
	return true;
}

bool session_shows(const struct session *session, const struct systrace_event *event)
{
	return !session->state->part || st_part_has_event(session->state->part, event);
}
