/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names come from the traced programs, and may hold any bytes. In every style a
 * byte that is not UTF-8 becomes \xNN and a backslash is doubled, so that the
 * name can be recovered.
 */
#ifndef ST_ESCAPE_H
#define ST_ESCAPE_H

#include <stddef.h>
#include <stdio.h>

enum st_escape {
	/* For people: controls, and characters that reorder or hide text, are \xNN too. */
	ST_ESCAPE_TERMINAL,
	/* Nothing more: for a format with its own quoting, such as JSON. */
	ST_ESCAPE_UTF8,
};

/* The most room that @length bytes need, with the NUL. */
#define ST_ESCAPED_SIZE(length) (4 * (size_t)(length) + 1)

/* Fills @to, which has ST_ESCAPED_SIZE(@length) bytes. Returns the length without the NUL. */
size_t st_escape(char *to, const char *text, size_t length, enum st_escape style);
/* A new string that the caller frees, or NULL. */
char *st_escape_alloc(const char *text, size_t length, enum st_escape style);
/* Writes a string in ST_ESCAPE_TERMINAL. */
void st_escape_print(FILE *file, const char *text);

#endif /* ST_ESCAPE_H */
