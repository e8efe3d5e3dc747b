/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a save still needs of the records from before its window: the arguments and mappings of processes,
 * the calls and waits that go on, and frames. Start from zero. Functions return 0 or -ENOMEM.
 */
#ifndef ST_FLIGHT_PAST_H
#define ST_FLIGHT_PAST_H

#include "sources/record/records.h"
#include "stacks/records.h"
#include "totals/saved.h"

/* Of one process or one thread. */
struct st_remnant {
	uint32_t tid;
	uint64_t gone_at;		/* or 0 */
	struct st_records records;	/* a process's TEXT; or a thread's last pending CALL, after its DATA */

	ST_ARRAY(struct st_rec_map *) maps;
	bool execed;
	uint64_t call_time;		/* of that CALL; 0 until it has come */
	struct st_wait_sample wait;	/* the thread's last that was pending */
};

struct st_past {
	struct st_map processes;	/* by id */
	struct st_map threads;		/* by tid */
	struct st_records frames;	/* FRAME and CHAIN */
	struct st_rec_sampling sampling;
	uint64_t lost[ST_LOSS_SLOTS];	/* from the last SUMMARY */
	size_t tidied;			/* how many remnants were left last time */
};

bool st_past_takes(const struct st_record *record);
/* In time order. They are the module's own, or the tool's, and so are trusted. */
int st_past_take(struct st_past *past, const struct st_record *record);
/* Frees what ended before @floor, if there is enough to be worth it. */
int st_past_tidy(struct st_past *past, uint64_t floor, uint64_t now);
void st_past_free(struct st_past *past);

/* past_frames.c: keeps only those of the threads' pending waits. */
int st_past_forget_frames(struct st_past *past);

#endif /* ST_FLIGHT_PAST_H */
