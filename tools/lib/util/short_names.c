// SPDX-License-Identifier: GPL-2.0
#include "util/short_names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "util/containers.h"
#include "util/quote.h"

#define FILES_KEPT	3
#define EXTENSION_MAX	5
/* The program, and the files between two "...". */
#define CHOSEN_MAX	(FILES_KEPT + 3)

void st_pool_name(const char *comm, char pool[ST_COMM_LEN + 1])
{
	size_t length = strnlen(comm, ST_COMM_LEN), stem = length;

	while (stem && isdigit((unsigned char)comm[stem - 1]))
		stem--;
	stem = stem ?: length;
	memset(pool, 0, ST_COMM_LEN + 1);
	memcpy(pool, comm, stem);
	if (stem < length)
		pool[stem] = '*';
}

/* NULL if the word does not look like a file's name. */
static const char *extension_of(const char *word)
{
	const char *dot = strrchr(word, '.');

	if (*word == '-' || strchr(word, '=') || strstr(word, " -") || !dot || dot == word)
		return NULL;
	return isalpha((unsigned char)dot[1]) && !strpbrk(dot, "/ ") && strlen(dot + 1) <= EXTENSION_MAX ? dot + 1 : NULL;
}

static bool is_file(const char *word)
{
	return extension_of(word);
}

/* What gcc hands its assembler is called ccXXXXXX.s. */
static bool is_source(const char *word)
{
	static const char *const extensions[] = {
		"c", "cc", "cpp", "cxx", "c++", "cu", "m", "mm", "i", "ii", "s", "asm", "f", "f90", "rs", "go",
		"java", "kt", "scala", "cs", "swift", "zig", "hs", "ml", "py", "pl", "rb", "sh", "js", "ts",
	};
	const char *extension = extension_of(word), *slash = strrchr(word, '/');

	if (!extension || (slash && !fnmatch("/cc??????.s", slash, 0)))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
		if (!strcasecmp(extension, extensions[i]))
			return true;
	return false;
}

/* The output, and what compilers call their other outputs after. */
static bool names_no_input(const char *option)
{
	return !strcmp(option, "-o") || !strcmp(option, "-dumpbase") || !strcmp(option, "-main-file-name");
}

/* These three fill in @chosen and return how many words it has, or 0 if they found none. */
static size_t choose_inputs(char *const *words, size_t count, bool (*wanted)(const char *), char **chosen)
{
	size_t found = 0;

	for (size_t i = 1; i < count && found <= FILES_KEPT; i++) {
		if (!wanted(words[i]) || names_no_input(words[i - 1]))
			continue;
		chosen[found] = found < FILES_KEPT ? words[i] : "...";
		found++;
	}
	return found;
}

static size_t choose_output(char *const *words, size_t count, char **chosen)
{
	for (size_t i = count - 1; i > 1; i--) {
		if (!strcmp(words[i - 1], "-o")) {
			chosen[0] = words[i - 1];
			chosen[1] = words[i];
			return 2;
		}
	}
	return 0;
}

static size_t choose(char *const *words, size_t count, char *chosen[CHOSEN_MAX])
{
	size_t found = choose_inputs(words, count, is_source, chosen + 2) ?:
		       choose_output(words, count, chosen + 2) ?: choose_inputs(words, count, is_file, chosen + 2);

	chosen[0] = words[0];
	chosen[1] = "...";
	return found ? 2 + found : 0;
}

char *st_brief_command(char *const *words, size_t count, size_t width, unsigned int quote_flags)
{
	char *chosen[CHOSEN_MAX], *line, *brief;
	size_t kept;

	if (count == 1 && quote_flags & ST_QUOTE_POSIX && strchr(words[0], ' '))
		return strdup(st_skip_folder(words[0]));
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
