/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one way in which a report gets its data, live or from a recording:
 *
 *	struct session session = { .options = &options, .config.collect = ST_COLLECT_CALLS };
 *
 *	session_run(&session);
 *	print(&session.out, session.totals);
 *	return session_finish(&session);
 *
 * What goes wrong is put into words here, and ends the program.
 */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include <systrace/watch.h>

#include "print/output.h"
#include "totals/totals.h"

/* What "record" writes and "dump" reads, unless told otherwise. */
#define DEFAULT_RECORDING "systrace.data"

struct st_programs;
struct st_stacks;
struct systrace_path;
struct session_state;
struct who;

struct session {
	const struct options *options;
	/*
	 * collect, events, flags, rules, paths, stack_size and min_duration_ns. The
	 * session adds the scope, the muted processes, and the ring options. A
	 * recording that lacks what "collect" and "events" ask for is refused...
	 */
	struct st_config config;
	/* ...but for these bits, which a report can do without. */
	uint32_t optional_collect, optional_events;
	unsigned int output_flags;	/* enum output_flags */
	bool no_output;			/* -o is the command's own business; "out" is not opened */
	int own_output;			/* then, if it streams, where to */
	bool streams;			/* it writes as the events come */
	bool no_rows;			/* of live totals, it needs only the times and losses */
	bool all_by_default;		/* with nothing to watch named, -a */
	bool names_futexes;		/* st_totals_name_futexes(), as with "finds_path" */
	bool finds_path;		/* the critical path, with the events that it needs */
	bool only_waits;		/* with ST_EVENTS_STACKS: running time is not sampled */
	bool weighs_path;		/* likewise: the path gets its profile */
	bool wants_all_events;		/* "event" also gets those outside the window and the filters */
	bool no_times;			/* it shows no thread's time, so a window needs no STATE events */
	bool own_window;		/* it applies the window itself, live too: see "window_begin" */
	bool begins_at_stall;		/* of a stall's save, if the options choose no part, that is the window */
	bool keeps_usr2;		/* SIGUSR2 is left as it is */
	uint32_t path_from;		/* as systrace_path_options.from_tid */
	struct st_programs *programs;	/* if set, it takes every event, and is then finished */
	struct who *who;		/* if it has names, it is told of each thread's */

	/* The hooks are optional, and may fail(). */
	void *data;
	/* Once "watch" and "timeline" exist, before any event and before CMD is let go. */
	void (*started)(struct session *session);
	/* Each event, in time order, but for the calls and signals that fail session_shows(). */
	void (*event)(struct session *session, const struct systrace_event *event);
	/*
	 * Live only: instead of a timeline, the command reads the rings itself. Called
	 * when they fill, ten times a second, and once more after the watch has stopped.
	 */
	void (*drain)(struct session *session);
	/* Live only: every tick_ns. */
	void (*tick)(struct session *session);
	uint64_t tick_ns;
	/* Live only: when standard input can be read, or the terminal was resized. */
	void (*input)(struct session *session);
	/* Live only: after the last totals are taken, and before the watch is closed. */
	void (*stopped)(struct session *session);
	bool sync_pending;		/* ask for the calls that are still blocked */

	/* Filled in. */
	struct output out;		/* open from "started" on */
	struct systrace_watch *watch;	/* NULL for a recording, and after the run */
	struct systrace_timeline *timeline;	/* if events are taken, to the finish */
	struct systrace_totals *totals;	/* after the run; "drain" may supply them, once the watch has stopped */
	/*
	 * With a window or a filter "totals" are that part's. These are then the whole run's, which
	 * the path's history points into. NULL if the recording was not read ahead for them.
	 */
	struct systrace_totals *whole;
	uint64_t window_begin, window_end;	/* from "started" on: into the run; UINT64_MAX for its end */
	uint64_t run_ns;		/* after the run: its whole length */
	struct systrace_path *path;	/* it sees each event before "event" does */
	struct st_stacks *stacks;	/* after a run that had a timeline: settled, and empty without ST_EVENTS_STACKS */
	pid_t child;			/* CMD's, or 0 */
	int exit_status;		/* CMD's, or 0; a report may change it */

	struct session_state *state;
};

void session_run(struct session *session);
/* fail(), unless @result, from reading the events, is 0 or more. */
void session_check_events(int result);
/* From a hook: end the run soon. */
void session_stop(struct session *session);
/* From a hook, live only: the totals so far, which the caller frees. */
struct systrace_totals *session_snapshot(struct session *session);
/* Whether an event is within the window, and of a thread that passes the filters. */
bool session_shows(const struct session *session, const struct systrace_event *event);
/* Prints a line with the window and the filters, and returns true, if there are any. */
bool session_describe_part(const struct session *session, FILE *file);
/* Before the report is printed: says that @count of the totals that it shows are WHO_AT_TIMES. */
void session_count_renamed(struct session *session, uint64_t count, const char *cure);
/* Closes the output with its last line, frees everything, and returns the exit status. */
int session_finish(struct session *session);

#endif /* CLI_SESSION_H */
