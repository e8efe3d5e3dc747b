/* SPDX-License-Identifier: GPL-2.0 */
/* UTF-8 text, measured in the columns of a terminal. */
#ifndef CLI_WIDTH_H
#define CLI_WIDTH_H

#include <stdbool.h>
#include <stddef.h>

size_t text_width(const char *text);
/* How many bytes of @text fit in @width columns. */
size_t text_prefix(const char *text, size_t width);
/*
 * A copy of @text that loses its middle if it is wider than @width. A path loses its folders
 * before any of its last component. The caller frees it.
 */
char *text_cut(const char *text, size_t width, bool unicode);

#endif /* CLI_WIDTH_H */
