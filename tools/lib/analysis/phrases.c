// SPDX-License-Identifier: GPL-2.0
/* A cause in words. */
#include <stdio.h>

#include "analysis/path.h"
#include "util/units.h"

static const char *things_of(unsigned int reason)
{
	unsigned int bucket = st_path_reason_bucket(reason);

	if (bucket == ST_BUCKET_ULOCK || bucket == ST_BUCKET_KLOCK)
		return "locks";
	return bucket == ST_BUCKET_NET ? "sockets" : "files";
}

static void put_wait(FILE *text, const struct st_cause *cause)
{
	static const char *const notes[] = {
		[ST_ENDED_BY_NONE] = "",
		[ST_ENDED_BY_TASK] = ", being woken",
		[ST_ENDED_BY_UNWATCHED] = ", until an unwatched task woke it",
		[ST_ENDED_BY_INTERRUPT] = ", until it timed out",
		[ST_ENDED_BY_NOTHING] = ", and still is",
	};

	fputs(cause->on_file.serves ? "waiting for a client" : st_path_reason_phrase(cause->reason), text);
	if (cause->files > 1)
		fprintf(text, " on %s %s", human_count(cause->files).text, things_of(cause->reason));
	else if (cause->on)
		fprintf(text, " on %s", cause->on_file.label);
	/* A peer is who woke it. */
	if (cause->ended_by != ST_ENDED_BY_UNWATCHED || !cause->on_file.peer)
		fputs(notes[cause->ended_by], text);
	if (cause->behind)
		fprintf(text, ", holding up %s", cause->behind_file.label);
	if (cause->siblings)
		fprintf(text, ", in %s processes", human_count(cause->processes).text);
}

int st_cause_describe(struct st_cause *cause)
{
	size_t size;
	FILE *text = open_memstream(&cause->what, &size);

	if (!text)
		return -ENOMEM;
	if (cause->processes > 1 && !cause->siblings)
		fprintf(text, "in %s serial processes (%s %s: %s)", human_count(cause->processes).text,
			cause->main_comm, st_path_reason_phrase(cause->reason),
			human_share(cause->main_ns, cause->ns).text);
	else
		put_wait(text, cause);
	return fclose(text) ? -ENOMEM : 0;
}
