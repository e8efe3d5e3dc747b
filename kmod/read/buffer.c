// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "read/buffer.h"

#define LONGEST_PRINT 256

/* Returns where up to "size" more bytes can be written. */
static char *make_room(struct st_buffer *buffer, size_t size)
{
	size_t room = roundup_pow_of_two(max(buffer->length + size, PAGE_SIZE));
	char *data;

	if (buffer->failed)
		return NULL;
	if (buffer->length + size > buffer->room) {
		data = room <= SZ_1G ? kvmalloc(room, GFP_KERNEL_ACCOUNT | __GFP_NOWARN) : NULL;
		buffer->failed = !data;
		if (!data)
			return NULL;
		if (buffer->length)
			memcpy(data, buffer->data, buffer->length);
		kvfree(buffer->data);
		buffer->data = data;
		buffer->room = room;
	}
	return buffer->data + buffer->length;
}

void st_buffer_add(struct st_buffer *buffer, const void *data, size_t size)
{
	char *to = size ? make_room(buffer, size) : NULL;

	if (!to)
		return;
	memcpy(to, data, size);
	buffer->length += size;
}

void st_buffer_print(struct st_buffer *buffer, const char *format, ...)
{
	char *to = make_room(buffer, LONGEST_PRINT);
	va_list args;

	if (!to)
		return;
	va_start(args, format);
	buffer->length += vscnprintf(to, LONGEST_PRINT, format, args);
	va_end(args);
}

void st_buffer_number(struct st_buffer *buffer, u64 number)
{
	char digits[24], *at = digits + sizeof(digits);

	*--at = ' ';
	do
		*--at = '0' + number % 10;
	while (number /= 10);
	st_buffer_add(buffer, at, digits + sizeof(digits) - at);
}

/* Names are hostile: whatever could split a row or reach a terminal is written in octal. */
void st_buffer_text(struct st_buffer *buffer, const char *text, size_t length)
{
	char *to = make_room(buffer, 4 * length + 2);
	size_t i;
	u8 byte;

	if (!to)
		return;
	if (!length)
		*to++ = '-';
	for (i = 0; i < length; i++) {
		byte = text[i];
		if (byte > ' ' && byte < 0x7f && byte != '\\' && (byte != '-' || length > 1)) {
			*to++ = byte;
			continue;
		}
		*to++ = '\\';
		*to++ = '0' + (byte >> 6);
		*to++ = '0' + (byte >> 3 & 7);
		*to++ = '0' + (byte & 7);
	}
	*to++ = ' ';
	buffer->length = to - buffer->data;
}

void st_buffer_end_row(struct st_buffer *buffer)
{
	if (!buffer->failed)
		buffer->data[buffer->length - 1] = '\n';
}

void st_buffer_free(struct st_buffer *buffer)
{
	kvfree(buffer->data);
	*buffer = (struct st_buffer){};
}
