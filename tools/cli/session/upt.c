// SPDX-License-Identifier: GPL-2.0
/* A run from a uproctrace file, for the reports that need only processes. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/units.h"
#include "sources/upt/run.h"
#include "state.h"

/* NULL unless it is a uproctrace file. */
static struct st_upt_run *read_run(const char *path)
{
	struct st_upt_run *run;
	struct stat status;
	int fd, err;

	/* A pipe has lost its first bytes to the test for a recording. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	err = st_upt_run_read(&run, fd, path);
	close(fd);
	if (err == -EMEDIUMTYPE)
		return NULL;
	if (err)
		replay_fail(path, err);
	if (run->processes.count)
		return run;
	st_upt_run_free(run);
	return NULL;
}

static int note_error(const struct systrace_error *error, void *kept)
{
	if (error->kind == SYSTRACE_ERROR_SOURCE)
		*(int *)kept = error->error;
	return 0;
}

static void take_totals(struct session *session, const struct st_upt_run *run)
{
	struct st_records records = {};
	char *text;

	if (st_upt_run_snapshot(run, &records))
		fail_no_memory();
	if (st_totals_parse(records.bytes, records.size, &session->totals))
		fail_no_memory();
	st_records_free(&records);
	session->totals->from_upt = true;

	text = format_text("cut or damaged part%s of the file, from offset %llu (%s skipped)",
			   run->damage.places == 1 ? "" : "s",
			   (unsigned long long)run->damage.first_offset,
			   human_size(run->damage.bytes).text);
	if (st_totals_add_loss(session->totals, "recording", run->damage.places, text, NULL) ||
	    st_totals_lose_events(session->totals, session->state->events_error))
		fail_no_memory();
	free(text);
}

bool upt_run(struct session *session)
{
	const char *path = session->options->input;
	struct st_upt_run *run = read_run(path);

	if (!run)
		return false;
	if (!session_takes_events(session) || session->config.collect & ~session->optional_collect ||
	    session->config.events & ~session->optional_events & ~run->info.events)
		fail("%s is a uproctrace file, which holds too little for this report\n"
		     "  read it with 'systrace tree -i', or record again with 'systrace record'",
		     safe(path));
	if (options_part(session->options))
		fail("%s: %s is a uproctrace file, of which no part can be chosen\n"
		     "  read all of it, or record again with 'systrace record'", options_part(session->options),
		     safe(path));
	replay_open_output(session);
	session_make_timeline(session);
	if (st_upt_run_attach(run, session->timeline, SYSTRACE_PRIMARY) ||
	    systrace_timeline_on_error(session->timeline, note_error, &session->state->events_error))
		fail_no_memory();
	if (session->started)
		session->started(session);
	session_run_timeline(session);
	take_totals(session, run);
	return true;
}
