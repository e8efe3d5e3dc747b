/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_BUFFER_H
#define ST_BUFFER_H

#include <linux/string.h>

/* Bytes on their way to a reader. After a failure, additions do nothing. May sleep. */
struct st_buffer {
	char *data;
	size_t length;
	size_t room;
	bool failed;
};

void st_buffer_add(struct st_buffer *buffer, const void *data, size_t size);
__printf(2, 3) void st_buffer_print(struct st_buffer *buffer, const char *format, ...);

/* These two add a table's field and a space. st_buffer_end_row() makes that a newline. */
void st_buffer_number(struct st_buffer *buffer, u64 number);
void st_buffer_text(struct st_buffer *buffer, const char *text, size_t length);
void st_buffer_end_row(struct st_buffer *buffer);

static inline void st_buffer_word(struct st_buffer *buffer, const char *word)
{
	st_buffer_text(buffer, word, strlen(word));
}

void st_buffer_free(struct st_buffer *buffer);

#endif /* ST_BUFFER_H */
