// SPDX-License-Identifier: GPL-2.0
/* Choosing calls by name, glob, number and class. */
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "calls/table.h"
#include "util/containers.h"

#define NUMBER_PREFIX "syscall_"

static const struct {
	const char *name;
	enum st_class class;
} classes[] = {
	{ "%file", ST_CLASS_FILE },
	{ "%desc", ST_CLASS_DESC },
	{ "%net", ST_CLASS_NET },
	{ "%network", ST_CLASS_NET },
	{ "%process", ST_CLASS_PROCESS },
	{ "%memory", ST_CLASS_MEMORY },
	{ "%signal", ST_CLASS_SIGNAL },
	{ "%ipc", ST_CLASS_IPC },
	{ "%creds", ST_CLASS_CREDS },
	{ "%clock", ST_CLASS_CLOCK },
};

/* Classes of strace's that a few names make up. */
static const struct {
	const char *name, *pattern;
} families[] = {
	{ "%stat", "@(stat|stat64|oldstat)" },
	{ "%lstat", "@(lstat|lstat64|oldlstat)" },
	{ "%fstat", "@(fstat|fstat64|oldfstat|newfstatat|fstatat64|statx)" },
	{ "%%stat", "?(old|new)?(l|f)stat?(at)?(64|x)" },
	{ "%statfs", "statfs?(64)" },
	{ "%fstatfs", "fstatfs?(64)" },
	{ "%%statfs", "@(?(f)statfs?(64)|ustat)" },
};

static const char *pattern_named(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (!strcmp(families[i].name, word))
			return families[i].pattern;
	return word;
}

/* The percent sign may be left out. "signal" and "ipc" are then calls of i386 as well, and of those classes. */
static unsigned int class_named(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		if (!strcmp(classes[i].name + (*word != '%'), word))
			return classes[i].class;
	return 0;
}

/* The N of "syscall_N", or -1. */
static long number_named(const char *word)
{
	const char *digits = word + strlen(NUMBER_PREFIX);

	if (strncmp(word, NUMBER_PREFIX, strlen(NUMBER_PREFIX)) != 0 || !*digits ||
	    digits[strspn(digits, "0123456789")])
		return -1;
	return strtol(digits, NULL, 10);
}

static void choose_all(struct st_call_set *set, bool chosen)
{
	memset(set->bits, chosen ? 0xff : 0, sizeof(set->bits));
	set->others = chosen;
}

/* Returns whether @word names any call. */
static bool choose(struct st_call_set *set, const char *word, bool chosen)
{
	unsigned int class = class_named(word);
	long number = number_named(word);
	const char *pattern = pattern_named(word);
	bool found = false;

	if (!strcmp(word, "all") || !strcmp(word, "none")) {
		choose_all(set, chosen == (*word == 'a'));
		return true;
	}
	for (enum st_call_abi abi = 0; abi < ST_CALLS_UNKNOWN; abi++) {
		for (uint32_t nr = 0; nr < ST_RULE_NR_MAX; nr++) {
			const struct st_call_type *type = st_call_type(abi, nr);
			uint64_t bit = 1ULL << nr % 64;

			if (nr != number &&
			    !(type && (type->classes & class || !fnmatch(pattern, type->name, FNM_EXTMATCH))))
				continue;
			found = true;
			if (chosen)
				set->bits[abi][nr / 64] |= bit;
			else
				set->bits[abi][nr / 64] &= ~bit;
		}
	}
	return found;
}

int st_call_set_add(struct st_call_set *set, const char *list, const char **bad)
{
	bool chosen = true;

	if (!set->narrowed)
		choose_all(set, *list == '!');
	set->narrowed = true;

	do {
		char word[ST_CALL_NAME_MAX] = "";
		size_t length;

		list += strspn(list, " ");
		if (*list == '!') {
			chosen = false;
			list++;
		}
		length = strcspn(list, ",");
		for (size_t i = 0; i < length && length < sizeof(word); i++)
			word[i] = (char)tolower((unsigned char)list[i]);
		/* strace's "?" marks a call that not every machine has. */
		if (!choose(set, word, chosen) && !(*word == '?' && choose(set, word + 1, chosen))) {
			*bad = list;
			return -ENOENT;
		}
		list += length;
	} while (*list++);
	return 0;
}

bool st_call_set_has(const struct st_call_set *set, enum st_call_abi abi, uint32_t nr)
{
	if (!set || !set->narrowed)
		return true;
	if (abi >= ST_CALLS_UNKNOWN || nr >= ST_RULE_NR_MAX)
		return set->others;
	return set->bits[abi][nr / 64] >> nr % 64 & 1;
}
