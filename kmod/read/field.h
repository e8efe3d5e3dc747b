/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of the debugfs tables. Each ends with a space, and the last with a newline instead. */
#ifndef ST_READ_FIELD_H
#define ST_READ_FIELD_H

#include <linux/seq_file.h>

#include "base/compat.h"

static inline void st_field_number(struct seq_file *out, u64 number)
{
	seq_put_decimal_ull(out, NULL, number);
	seq_putc(out, ' ');
}

/* Names are hostile: whatever could split a line or reach a terminal is written in octal. */
static inline void st_field_text(struct seq_file *out, const char *text, size_t length)
{
	if (!length)
		seq_putc(out, '-');
	st_seq_escape(out, text, length, length > 1 ? " \\" : " \\-");
	seq_putc(out, ' ');
}

static inline void st_field_end_line(struct seq_file *out)
{
	if (!seq_has_overflowed(out))
		out->buf[out->count - 1] = '\n';
}

#endif /* ST_READ_FIELD_H */
