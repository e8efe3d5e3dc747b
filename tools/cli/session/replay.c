// SPDX-License-Identifier: GPL-2.0
/* A run from a recording. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/units.h"
#include "sources/record/recording.h"
#include "state.h"

#define PROGRESS_AFTER_NS	(500 * NS_PER_MS)
#define PROGRESS_EVERY_NS	(100 * NS_PER_MS)

struct progress {
	uint64_t next;
	bool shown;
};

static void show_progress(uint64_t done, uint64_t total, void *data)
{
	struct progress *progress = data;

	if (monotonic_ns() < progress->next)
		return;
	progress->next = monotonic_ns() + PROGRESS_EVERY_NS;
	progress->shown = true;
	if (total)
		fprintf(stderr, "\rreading: %s of %s\033[K", human_share(done, total).text,
			human_size(total).text);
	else
		fprintf(stderr, "\rreading: %s\033[K", human_size(done).text);
}

void replay_fail(const char *path, int err)
{
	const char *name = safe(path);

	if (err == -ENOMEM)
		fail_no_memory();
	if (err == -EMEDIUMTYPE)
		fail("%s is not a systrace recording\n  make one with 'systrace record'", name);
	if (err == -EPROTONOSUPPORT)
		fail("%s is a recording of a newer version\n  upgrade systrace to read it", name);
	if (err == -ENODATA)
		fail("%s is empty, or cut in its first bytes\n  record it again", name);
	fail("cannot read %s: %s\n  %s", name, strerror(-err),
	     err == -EACCES ? "a recording is private to whoever made it: use sudo, or chown it" :
			      "name a file that 'systrace record' wrote");
}

static void check_contents(const struct session *session, const struct systrace_info *info)
{
	static const struct {
		uint32_t collect, events;
		const char *what;
	} parts[] = {
		{ ST_COLLECT_CALLS, 0, "syscall and file counters" },
		{ ST_COLLECT_DETAIL, 0, "errnos and latency histograms" },
		{ ST_COLLECT_PAGES, 0, "page counters" },
		{ ST_COLLECT_STACKS, 0, "kernel stacks" },
		{ 0, ST_EVENTS_PROCESS, "process events" },
		{ 0, ST_EVENTS_ENV, "environments" },
		{ 0, ST_EVENTS_STATE, "state changes" },
		{ 0, ST_EVENTS_CALLS, "syscall events" },
		{ 0, ST_EVENTS_SIGNALS, "signals" },
		{ 0, ST_EVENTS_MAPS, "code mappings" },
		{ 0, ST_EVENTS_STACKS, "sampled stacks (--stacks)" },
	};
	uint32_t collect = info->collect, events = info->events | session->optional_events;

	collect |= collect & ST_COLLECT_PAGES ? ST_COLLECT_DETAIL : 0;
	collect |= collect & ST_COLLECT_DETAIL ? ST_COLLECT_CALLS : 0;
	collect |= session->optional_collect;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if ((parts[i].collect & session->config.collect & ~collect) ||
		    (parts[i].events & session->config.events & ~events))
			fail("%s was recorded without %s, which this report needs\n"
			     "  record it again with them: see 'systrace record --help'",
			     safe(session->options->input), parts[i].what);
}

static void refuse_same_file(const struct options *options)
{
	struct stat input, output;

	if (options->output && !stat(options->input, &input) && !stat(options->output, &output) &&
	    input.st_dev == output.st_dev && input.st_ino == output.st_ino)
		fail("-o %s would overwrite the recording\n  name another file", safe(options->output));
}

void replay_open_output(struct session *session)
{
	refuse_same_file(session->options);
	session_open_output(session);
	if (!session->no_output)
		output_begin(&session->out);
}

void replay_run(struct session *session)
{
	struct progress progress = { .next = monotonic_ns() + PROGRESS_AFTER_NS };
	struct st_recording **recording = &session->state->recording;
	const char *path = session->options->input;
	int err = st_recording_open(recording, path);

	if (err == -EMEDIUMTYPE && upt_run(session))
		return;
	if (err)
		replay_fail(path, err);
	check_contents(session, st_recording_info(*recording));
	part_prepare(session, st_recording_info(*recording));
	replay_open_output(session);
	if (!session->no_output && session->out.format == FORMAT_TEXT && !(session->output_flags & OUTPUT_BARE) &&
	    session_describe_part(session, session->out.file))
		fputc('\n', session->out.file);
	/* Not among lines that stream to the terminal. */
	if (isatty(STDERR_FILENO) && !(session->streams && session->out.terminal))
		st_recording_on_progress(*recording, show_progress, &progress);
	session_make_timeline(session);
	if (session->timeline)
		err = st_recording_attach(*recording, session->timeline, SYSTRACE_PRIMARY);
	if (err)
		replay_fail(path, err);
	if (session->started)
		session->started(session);
	if (session->timeline)
		session_run_timeline(session);
	if (!session->totals)
		err = st_recording_totals(*recording, false, &session->totals);
	if (progress.shown)
		fputs("\r\033[K", stderr);
	if (err)
		replay_fail(path, err);
}
