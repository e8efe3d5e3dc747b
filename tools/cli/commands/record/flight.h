/* SPDX-License-Identifier: GPL-2.0 */
/* systrace record --keep */
#ifndef CLI_RECORD_FLIGHT_H
#define CLI_RECORD_FLIGHT_H

#include "saves.h"
#include "session/session.h"

#define USUAL_MAX_SIZE (64U << 20)

/* As they were given, or 0. */
struct flight_flags {
	uint64_t keep_ns, stall_ns, max_size, max_saves;
};

/* Fails in words if the options contradict each other. */
void flight_check(const struct flight_flags *flags, const struct session *session);
/* Runs a session that is set up as for an ordinary recording, and returns the exit status. */
int flight_run(struct session *session, const struct flight_flags *flags, const struct st_recorder_options *file, bool quiet);

#endif /* CLI_RECORD_FLIGHT_H */
