/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_READ_RECORD_H
#define ST_READ_RECORD_H

#include "read/cursor.h"

/* Begins a record that has a tail. Returns where it is in the buffer. */
size_t st_record_open(struct st_cursor *cursor, struct st_record *record, size_t size, u8 type);
/* Returns the record, or NULL if the buffer is full. */
void *st_record_close(struct st_cursor *cursor, size_t start);
void st_record_add(struct st_cursor *cursor, struct st_record *record, size_t size, u8 type);

void st_record_summary(struct st_cursor *cursor);
/* neighbours.c */
void st_record_neighbours(struct st_cursor *cursor);
void st_record_end(struct st_cursor *cursor);

#endif /* ST_READ_RECORD_H */
