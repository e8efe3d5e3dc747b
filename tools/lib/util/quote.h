/* SPDX-License-Identifier: GPL-2.0 */
/* Words as a shell reads them, and safe for a terminal. */
#ifndef ST_QUOTE_H
#define ST_QUOTE_H

#include <stdio.h>

enum st_quote_flags {
	/* NAME='a b' in place of 'NAME=a b'. */
	ST_QUOTE_VALUES	= 1 << 0,
	/* Never $'...': control bytes stay raw, for a format that escapes them itself. */
	ST_QUOTE_POSIX	= 1 << 1,
};

/*
 * Bare if that is safe, else in '...', or in $'...' if it holds what a terminal must
 * not get. Returns 0 or -ENOMEM.
 */
int st_quote_word(FILE *file, const char *word, unsigned int flags);
/* The words, quoted and with spaces between them. The caller frees it. NULL without memory. */
char *st_quote_words(char *const *words, size_t count, unsigned int flags);
/* Where such a line goes on after the folder of its program, if that is bare and absolute. */
const char *st_skip_folder(const char *line);

#endif /* ST_QUOTE_H */
