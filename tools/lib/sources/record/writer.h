/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a recording; docs/format.md describes it. After the first failure nothing
 * more is written, and each function returns that same negative errno.
 */
#ifndef ST_RECORD_WRITER_H
#define ST_RECORD_WRITER_H

#include <systrace/timeline.h>

struct st_file_writer;

/*
 * The descriptor stays the caller's. "info" must outlast the writer, which takes
 * begin and begin_realtime from it at each round. Its strings may be NULL.
 */
int st_writer_open(struct st_file_writer **opened, int fd, const struct systrace_info *info,
		   bool compress);

/* Has a counter raised at each write, and keeps the writes to anything but a file small. */
void st_writer_show_progress(struct st_file_writer *writer, volatile __u64 *progress);

/* Whole records of one CPU (or -1), in time order, after those given before. */
int st_writer_events(struct st_file_writer *writer, int cpu, const void *records, size_t size);
/* Every record up to that time has been given. A reader holds one round in memory. */
int st_writer_round(struct st_file_writer *writer, uint64_t until);

/* The totals so far: SUMMARY to END. "last" says that they are those of the whole run. */
int st_writer_snapshot(struct st_file_writer *writer, const void *records, size_t size, bool last);

/* The bytes written so far. */
uint64_t st_writer_size(const struct st_file_writer *writer);

/* Marks the file as whole, and frees the writer. */
int st_writer_close(struct st_file_writer *writer);
/* Frees the writer, and leaves the file as one that was cut short. */
void st_writer_abandon(struct st_file_writer *writer);

#endif /* ST_RECORD_WRITER_H */
