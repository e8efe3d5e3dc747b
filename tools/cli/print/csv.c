// SPDX-License-Identifier: GPL-2.0
#include "csv.h"

#include <stdbool.h>
#include <string.h>

void csv_text(FILE *file, const char *text)
{
	char first = text[strspn(text, " ")];
	bool quoted = strpbrk(text, ",;\"");

	if (quoted)
		putc_unlocked('"', file);
	/* A spreadsheet runs such a cell as a formula, unless an apostrophe comes first. */
	if (first && strchr("=+-@", first))
		putc_unlocked('\'', file);
	for (; *text; text++) {
		if (*text == '"')
			putc_unlocked('"', file);
		putc_unlocked(*text, file);
	}
	if (quoted)
		putc_unlocked('"', file);
}
