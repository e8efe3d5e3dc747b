// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "base/fail.h"
#include "base/units.h"
#include "systrace.h"
#include "who.h"

void who_add_names(struct who *who, const struct options *options)
{
	char **names = option_list(options, ",");

	/* The kernel cuts a name short, so a longer one would never match. */
	for (char **name = names; *name; name++)
		*must(st_array_push(&who->names)) =
			must(strndup(*name, strpbrk(*name, "*?[\\") ? strlen(*name) : ST_COMM_LEN - 1));
	free(names);
}

void who_add_tids(struct who *who, const struct options *options)
{
	char **words = option_list(options, "\n, ");
	uint64_t tid;

	for (char **word = words; *word; word++) {
		if (!parse_count(*word, &tid) || !tid || tid > INT32_MAX)
			fail("%s: '%s' is not a thread id\n  give numbers such as: %s 812,813",
			     options->flag, safe(*word), options->flag);
		*must(st_array_push(&who->tids)) = tid;
	}
	free(words);
}

void who_free(struct who *who)
{
	st_array_for_each(name, &who->names)
		free(*name);
	st_array_free(&who->names);
	st_array_free(&who->tids);
}

static bool has_tid(const struct who *who, uint32_t tid)
{
	st_array_for_each(wanted, &who->tids) {
		if (*wanted == tid)
			return true;
	}
	return !who->tids.count;
}

static bool has_name(const struct who *who, const char *comm)
{
	st_array_for_each(name, &who->names) {
		if (comm && (!strcmp(*name, comm) || !fnmatch(*name, comm, 0)))
			return true;
	}
	return !who->names.count;
}

bool who_has(const struct who *who, uint32_t tid, const char *thread, const char *process)
{
	return has_tid(who, tid) && (has_name(who, thread) || has_name(who, process));
}
