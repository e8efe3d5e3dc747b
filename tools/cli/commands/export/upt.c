// SPDX-License-Identifier: GPL-2.0
/* uproctrace's format. It holds environments, so a new file is private. */
#include <string.h>

#include "base/fail.h"
#include "export.h"
#include "session/session.h"
#include "sources/upt/export.h"

static void refuse_terminal(struct session *session)
{
	if (session->out.terminal)
		fail("the upt format is binary, and the output is a terminal\n  give -o FILE");
}

int export_upt(struct export *export)
{
	struct st_programs programs = { .keep_env = true };
	struct session session = {
		.options = &export->options,
		.config.events = ST_EVENTS_PROCESS | ST_EVENTS_ENV, .optional_events = ST_EVENTS_ENV,
		.output_flags = OUTPUT_BARE | OUTPUT_PRIVATE, .programs = &programs,
		.started = refuse_terminal,
	};
	int error;

	session_run(&session);
	error = st_upt_export(fileno(session.out.file), session.totals, &programs);
	if (error)
		fail("cannot write %s: %s", safe(session.out.name), strerror(-error));
	st_programs_free(&programs);
	return session_finish(&session);
}
