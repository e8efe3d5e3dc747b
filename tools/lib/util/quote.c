// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/escape.h"
#include "util/quote.h"

#define DIGITS "0123456789"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define BARE_BYTES NAME_BYTES "@%+=:,./-"

static void print_between_quotes(FILE *file, const char *text, const char *inner_quote)
{
	fputc('\'', file);
	for (; *text; text++) {
		if (*text == '\'')
			fputs(inner_quote, file);
		else
			fputc(*text, file);
	}
	fputc('\'', file);
}

static bool has_hex_escape(const char *escaped)
{
	while ((escaped = strchr(escaped, '\\'))) {
		if (escaped[1] != '\\')
			return true;
		escaped += 2;
	}
	return false;
}

int st_quote_word(FILE *file, const char *word, unsigned int flags)
{
	size_t name = strspn(word, NAME_BYTES);
	char *escaped;

	if (flags & ST_QUOTE_VALUES && name && word[name] == '=' && !strspn(word, DIGITS)) {
		fwrite(word, 1, name + 1, file);
		word += name + 1;
	}
	if (*word && !word[strspn(word, BARE_BYTES)]) {
		fputs(word, file);
		return 0;
	}

	/* The terminal's escapes, \xNN and \\, mean the same inside $'...'. */
	escaped = st_escape_alloc(word, strlen(word), ST_ESCAPE_TERMINAL);
	if (!escaped)
		return -ENOMEM;
	if (!(flags & ST_QUOTE_POSIX) && has_hex_escape(escaped)) {
		fputc('$', file);
		print_between_quotes(file, escaped, "\\'");
	} else {
		print_between_quotes(file, word, "'\"'\"'");
	}
	free(escaped);
	return 0;
}

char *st_quote_words(char *const *words, size_t count, unsigned int flags)
{
	char *text = NULL;
	size_t size;
	FILE *file = open_memstream(&text, &size);
	int err = 0;

	if (!file)
		return NULL;
	for (size_t i = 0; i < count && !err; i++) {
		if (i)
			fputc(' ', file);
		err = st_quote_word(file, words[i], flags);
	}
	if (!fclose(file) && !err)
		return text;
	free(text);
	return NULL;
}

const char *st_skip_folder(const char *line)
{
	return line[0] == '/' ? (const char *)memrchr(line, '/', strcspn(line, " ")) + 1 : line;
}
