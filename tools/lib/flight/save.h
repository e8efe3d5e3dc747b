/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that make a save share. Functions return 0 or a negative errno. */
#ifndef ST_FLIGHT_SAVE_H
#define ST_FLIGHT_SAVE_H

#include "flight/flight.h"
#include "flight/incident.h"
#include "flight/backlog.h"
#include "part/part.h"
#include "sources/record/rings.h"

struct st_flight {
	struct st_flight_options options;
	struct st_rings rings;
	struct st_sampler *sampler;	/* the watch's, until it has stopped; or NULL */
	struct st_backlog backlog;
	struct st_incidents incidents;
	pid_t pid;
	uint64_t first_until;		/* of the first round */
	uint64_t lost[ST_LOSS_SLOTS];	/* as last put in the window */
	uint64_t stalls_asked, chores_done, forgot;
};

struct st_save {
	struct st_flight *flight;
	const struct st_cut *cut;
	struct st_records rows;		/* those of the window, as if the run had begun with it */
	struct systrace_totals *whole;	/* of those. They go on a little past the cut's end */
	struct st_part *part;
};

/* rows.c: from the module's, with their annotations. */
int st_save_choose_rows(struct st_save *save, const struct st_mount_records *all);
/* prologue.c: the records of what was there when the window began. */
int st_save_prologue(const struct st_save *save, struct st_records *out);
/* figures.c: the save's snapshot, once the part has had every event. */
int st_save_figures(struct st_save *save, struct st_records *out);

/* The parts of a FILE record that follow its errnos. */
struct st_file_tail {
	const char *name;
	const char *location;	/* with the record's padding */
	size_t location_size;
};

static inline struct st_file_tail st_file_tail(const struct st_rec_file *file)
{
	const char *name = (const char *)(file->counts + file->count_count);
	const char *location = name + file->name_length + file->reason_count * sizeof(struct st_reason_waits);

	return (struct st_file_tail){ name, location, (const char *)file + file->h.size - location };
}

#endif /* ST_FLIGHT_SAVE_H */
