// SPDX-License-Identifier: GPL-2.0
#include "choices.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define LISTED_MAX 30

void choices_add(struct st_dict *choices, const char *format, ...)
{
	va_list arguments;
	char *word;
	int length;

	va_start(arguments, format);
	length = vasprintf(&word, format, arguments);
	va_end(arguments);
	if (length < 0)
		fail_no_memory();
	must(st_dict_add(choices, word, length));
	free(word);
}

const char *choices_list(const struct st_dict *choices)
{
	static struct text list;
	size_t listed = 0;

	list.length = 0;
	st_dict_for_each(entry, choices)
		if (listed < LISTED_MAX)
			text_printf(&list, "%s%s", listed++ ? ", " : "", safe(entry->key));
	if (listed < choices->count)
		text_printf(&list, " and %zu more", choices->count - listed);
	return listed ? list.bytes : "none";
}
