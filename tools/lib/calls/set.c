// SPDX-License-Identifier: GPL-2.0
/* Choosing calls by name, glob, number and class. */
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

static unsigned int class_named(const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		if (!strcmp(classes[i].name, word))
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
	bool found = false;

	if (!strcmp(word, "all")) {
		choose_all(set, chosen);
		return true;
	}
	for (enum st_call_abi abi = 0; abi < ST_CALLS_UNKNOWN; abi++) {
		for (uint32_t nr = 0; nr < ST_RULE_NR_MAX; nr++) {
			const struct st_call_type *type = st_call_type(abi, nr);
			uint64_t bit = 1ULL << nr % 64;

			if (nr != number &&
			    !(type && (type->classes & class || !fnmatch(word, type->name, 0))))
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

		if (*list == '!') {
			chosen = false;
			list++;
		}
		length = strcspn(list, ",");
		if (length < sizeof(word))
			memcpy(word, list, length);
		if (!choose(set, word, chosen)) {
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
