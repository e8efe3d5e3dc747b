// SPDX-License-Identifier: GPL-2.0
#include "util/short_names.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/quote.h"

#define FILES_KEPT	3
#define EXTENSION_MAX	5

void st_pool_name(const char *comm, char pool[ST_COMM_LEN + 1])
{
	size_t length = strnlen(comm, ST_COMM_LEN), stem = length;

	while (stem && isdigit((unsigned char)comm[stem - 1]))
		stem--;
	memset(pool, 0, ST_COMM_LEN + 1);
	memcpy(pool, comm, stem);
	if (stem < length)
		pool[stem] = '*';
}

/* The values of these options are no inputs, in most programs that have them. */
static bool names_no_input(const char *option)
{
	return !strcmp(option, "-o") || !strncmp(option, "-M", 2) || !strncmp(option, "-i", 2) ||
	       !strncmp(option, "-dump", 5) || !strcmp(option, "-I") || !strcmp(option, "-L") ||
	       !strcmp(option, "-plugin") || !strcmp(option, "-dynamic-linker");
}

static bool has_extension(const char *word)
{
	const char *dot = strrchr(word, '.');

	return *word != '-' && !strpbrk(word, " =") && dot && dot > word && isalpha((unsigned char)dot[1]) &&
	       !strchr(dot, '/') && strlen(dot + 1) <= EXTENSION_MAX;
}

/* The program and the files that it reads, or for a linker's many the one that it writes. Returns how many. */
static size_t choose(char *const *words, size_t count, char *chosen[2 + FILES_KEPT])
{
	size_t inputs = 0, output = 0;

	chosen[0] = words[0];
	chosen[1] = "...";
	for (size_t i = 1; i < count; i++) {
		if (!strcmp(words[i - 1], "-o"))
			output = i;
		if (!has_extension(words[i]) || (names_no_input(words[i - 1]) && strcmp(words[i - 1], "-MD") != 0) ||
		    !strncmp(words[i], "/tmp/cc", 7) || !strcmp(strrchr(words[i], '.'), ".d"))
			continue;
		if (inputs < FILES_KEPT)
			chosen[2 + inputs] = words[i];
		inputs++;
	}
	if (inputs && inputs <= FILES_KEPT)
		return 2 + inputs;
	if (!output)
		return 0;
	chosen[2] = "-o";
	chosen[3] = words[output];
	return 4;
}

char *st_brief_command(char *const *words, size_t count, size_t width, unsigned int quote_flags)
{
	char *chosen[2 + FILES_KEPT], *line, *brief;
	size_t kept;

	if (count == 1 && quote_flags & ST_QUOTE_POSIX && strchr(words[0], ' ') && words[0][0] != '/')
		return strdup(words[0]);
	line = st_quote_words(words, count, quote_flags);
	kept = line && strlen(st_skip_folder(line)) > width ? choose(words, count, chosen) : 0;
	if (kept && kept < count) {
		free(line);
		line = st_quote_words(chosen, kept, quote_flags);
	}
	brief = line ? strdup(st_skip_folder(line)) : NULL;
	free(line);
	return brief;
}
