/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module reports only what changes. For a process older than the watch, this
 * reads /proc, and makes the BEGIN, TEXT and MAP records that it would have had.
 */
#ifndef ST_RECORD_SURVEY_H
#define ST_RECORD_SURVEY_H

#include <systrace/timeline.h>

#include "sources/record/records.h"
#include "util/containers.h"

/* Start from zero, and set "events", "progress" and "unread". */
struct st_survey {
	uint32_t events;		/* enum st_events */
	volatile __u64 *progress;	/* raised for each process: see struct st_ring_page */
	uint64_t *unread;		/* raised for each whose memory is stuck */
	struct st_records records;	/* the result, in time order */
	struct st_map born;		/* tids that have a BEGIN of their own */

	ST_ARRAY(struct st_rec_begin) moved;
};

/* Takes what the rings hold after the snapshot, to leave out threads born meanwhile. */
int st_survey_exclude_born(struct st_survey *survey, const void *records, size_t size);
int st_survey_earlier(struct st_survey *survey, const void *snapshot, size_t size, uint64_t time);

/* Finds the processes that entered a cgroup; st_survey_moved() then describes them. */
int st_survey_note_moved(struct st_survey *survey, const void *records, size_t size);
int st_survey_moved(struct st_survey *survey);

void st_survey_free(struct st_survey *survey);

/* procfs.c: the TEXT and MAP records of the process whose pid is records->tid. False if its memory is stuck. */
bool st_procfs_describe(struct st_records *records, uint64_t process, uint32_t events);
/* Whether /proc is mounted, and for this pid namespace. */
bool st_procfs_usable(void);

#endif /* ST_RECORD_SURVEY_H */
