/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds records in the module's own form: for what is learnt from /proc or from
 * a uproctrace file. Start from a zeroed struct st_records.
 *
 * A pointer that is returned holds until the next addition. For lack of memory
 * "error" is set and the pointer is to scratch space, so check once, at the end.
 */
#ifndef ST_RECORD_RECORDS_H
#define ST_RECORD_RECORDS_H

#include <systrace/event.h>

/* In a BEGIN that userspace made up: the thread is older than the watch. */
#define ST_BEGIN_EARLIER (1 << 7)

struct st_records {
	uint8_t *bytes;
	size_t size;
	size_t capacity;
	int error;
	/* Set these for the records that follow. */
	uint64_t time;
	uint32_t tid;
};

void st_records_free(struct st_records *records);

/* A zeroed record of any type, totals too, with its header filled in. */
void *st_records_add(struct st_records *records, enum st_record_type type, size_t size);
/* The same, with @length bytes of @tail after its @size. */
void *st_records_add_with(struct st_records *records, enum st_record_type type, size_t size,
			  const void *tail, size_t length);

/* Appends a copy, and returns it. */
struct st_record *st_records_copy(struct st_records *records, const struct st_record *record);

/* Declares @record, each of @length bytes of them in turn. */
#define st_records_for_each(record, bytes, length)							\
	for (struct st_record *record = (void *)(bytes); record && (char *)record < (char *)(bytes) + (length);	\
	     record = (void *)((char *)record + record->size))

/* A new process, or a thread if the tid is not the pid. */
struct st_rec_begin *st_records_begin(struct st_records *records, uint64_t process, uint32_t pid,
				      uint64_t parent, uint32_t ppid, const char *comm);
/* As many TEXT pieces as it takes. */
void st_records_text(struct st_records *records, uint64_t process, enum st_text_kind kind,
		     const void *text, size_t length);
void st_records_map(struct st_records *records, uint64_t process, const struct systrace_map *map);

struct st_place;
/* With the location that st_mounts_place() gave for its name. */
void st_records_placed_map(struct st_records *records, uint64_t process, const struct systrace_map *map,
			   const struct st_place *place);

#endif /* ST_RECORD_RECORDS_H */
