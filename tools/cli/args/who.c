// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"
#include "base/units.h"
#include "options.h"
#include "systrace.h"
#include "who.h"

struct change {
	uint64_t at;
	bool wanted;
};

struct history {
	ST_ARRAY(struct change) changes;	/* in order; the first also holds before its time */
	uint64_t exec_at;
	uint64_t named_at;			/* when a forked child first had a name of its own */
	bool forked;
};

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
		if (!parse_count(*word, &tid) || !tid || tid > INT32_MAX) {
			const char *bad = safe(*word);

			free(words);
			fail("%s: '%s' is not a thread id\n  give numbers such as: %s 812,813",
			     options->flag, bad, options->flag);
		}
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
	who_forget(who);
}

void who_forget(struct who *who)
{
	st_dict_for_each(entry, &who->histories)
		st_array_free(&((struct history *)entry->value)->changes);
	st_dict_free(&who->histories);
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

void who_follow(struct who *who, const struct systrace_event *event)
{
	const uint64_t key[] = { event->process, event->tid };
	struct change change = { .at = event->at };
	struct history *history;

	if (event->type != SYSTRACE_EVENT_BEGIN && event->type != SYSTRACE_EVENT_EXEC &&
	    event->type != SYSTRACE_EVENT_RENAME)
		return;
	history = must(st_dict_value(&who->histories, key, sizeof(key), sizeof(*history)));
	change.wanted = has_name(who, event->comm);
	if (event->type == SYSTRACE_EVENT_BEGIN)
		history->forked = !event->begin.thread && !event->begin.earlier;
	else if (history->forked && !history->named_at)
		history->named_at = event->at;
	if (event->type == SYSTRACE_EVENT_EXEC)
		history->exec_at = event->at;
	if (history->changes.count) {
		const struct change *latest = &history->changes.items[history->changes.count - 1];

		if (latest->wanted == change.wanted)
			return;
		change.at = MAX(change.at, latest->at);
	}
	*must(st_array_push(&history->changes)) = change;
}

static const struct history *history_of(const struct who *who, uint64_t process, uint32_t tid)
{
	const uint64_t key[] = { process, tid };

	return st_dict_get(&who->histories, key, sizeof(key));
}

/* Whether a thread had one of the names at @time. Lowers *@until to when that changes. */
static bool wanted_at(const struct history *history, uint64_t time, uint64_t *until)
{
	size_t low = 1, high = history->changes.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (history->changes.items[middle].at > time)
			high = middle;
		else
			low = middle + 1;
	}
	if (low < history->changes.count)
		*until = MIN(*until, history->changes.items[low].at);
	return history->changes.items[low - 1].wanted;
}

enum who_match who_had(const struct who *who, const struct who_span *span)
{
	const struct history *own = history_of(who, span->process, span->tid);
	const struct history *leader = history_of(who, span->process, span->pid);
	bool with = false, without = false;
	uint64_t time = span->first;

	if (!has_tid(who, span->tid))
		return WHO_NEVER;
	if (leader && leader->exec_at > time && leader->exec_at <= span->last)
		time = leader->exec_at;
	do {
		uint64_t until = UINT64_MAX;
		bool wanted = (leader ? wanted_at(leader, time, &until) : has_name(who, span->process_name)) ||
			      (own ? wanted_at(own, time, &until) : has_name(who, span->thread_name));

		with |= wanted;
		without |= !wanted;
		time = until;
	} while (time < span->last && !(with && without));
	if (with)
		return without ? WHO_AT_TIMES : WHO_ALWAYS;
	/* Tables show what a child did to set itself up under its own name, so that name finds it. */
	if (!leader || span->first >= leader->named_at || !wanted_at(leader, leader->named_at, &time))
		return WHO_NEVER;
	return leader->named_at == leader->exec_at ? WHO_ALWAYS : WHO_AT_TIMES;
}
