/* SPDX-License-Identifier: GPL-2.0 */
/* For tests of the timeline. */
#ifndef SELFTESTS_PLAYBACK_H
#define SELFTESTS_PLAYBACK_H

#include <systrace/timeline.h>

/* What the notifiers were told. */
struct t_notices {
	uint32_t switches[16];		/* pids */
	size_t switch_count;
	struct systrace_error errors[16];
	char files[16][256];
	size_t error_count;
};

/* A timeline whose notifiers fill in "notices". */
struct systrace_timeline *t_timeline(struct t_notices *notices);
/* Shows a whole recording's events of these types to the visitor. */
void t_play(const char *path, uint64_t types, systrace_visitor_fn *visit, void *data);
/* The name of what the context has at the address, or "" for nothing. */
const char *t_mapped(struct systrace_context *context, uint64_t address);

#endif
