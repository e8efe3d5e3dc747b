/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_PROCESS_H
#define ST_STREAM_PROCESS_H

#include "stream/stream.h"

/* From the probes. */
void st_post_begin(struct st_thread *thread, bool moved, enum st_ctx ctx);
void st_post_exec(struct st_thread *thread, u64 now, u32 old_tid, const char *path);
void st_post_rename(struct st_thread *thread, bool own);
void st_post_exit(struct st_thread *thread, u32 status, bool last);

/* A thread leaves one state for another. */
struct st_change {
	u8 ended;		/* what the time before counts as */
	u8 reason;
	bool idle;		/* that time was a wait for work */
};

void st_write_state(struct st_task *t, struct st_thread *thread, struct st_change change,
		    struct st_row *row, u64 now);

/* The jobs. */
bool st_write_begin(const struct st_writer *writer);
bool st_write_exec(const struct st_writer *writer);
bool st_write_texts(const struct st_writer *writer);
bool st_write_rename(const struct st_writer *writer);
bool st_write_signal(const struct st_writer *writer);
bool st_write_exit(const struct st_writer *writer);

#endif /* ST_STREAM_PROCESS_H */
