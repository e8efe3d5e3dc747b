/* SPDX-License-Identifier: GPL-2.0 */
/* For made-up runs: the records that otherwise only the module writes. */
#ifndef SELFTESTS_STORY_RECORDS_H
#define SELFTESTS_STORY_RECORDS_H

#include "sources/record/records.h"
#include "sources/record/writer.h"

struct st_rec_exec *st_records_exec(struct st_records *records, uint64_t process, uint64_t parent,
				    uint32_t ppid, const char *comm);
/* With ST_EXIT_LAST. */
struct st_rec_exit *st_records_exit(struct st_records *records, uint64_t process, uint32_t status);
/* With sequence 0, which never counts as a gap. */
struct st_rec_state *st_records_state(struct st_records *records, unsigned int reason,
				      enum st_reason before);
struct st_rec_name *st_records_name(struct st_records *records, uint32_t file, int fd,
				    enum st_type type, const char *name);

/*
 * A CALL or an ASYNC, after DATA, STACK and PAGES records for what the call has
 * attached. Of its files only the ids count. "end" is at most records->time.
 */
void st_records_call(struct st_records *records, enum st_record_type type,
		     const struct systrace_call *call);

/* Writes the records as one CPU's, ends the round at records->time, and empties them. */
int st_writer_flush(struct st_file_writer *writer, int cpu, struct st_records *records);

#endif
