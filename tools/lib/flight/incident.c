// SPDX-License-Identifier: GPL-2.0
#include "flight/incident.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "util/names.h"
#include "util/units.h"

#define END_WITHIN_NS	(2 * NS_PER_S)
#define AFTERMATH_NS	(200 * NS_PER_MS)	/* for those that it woke to run */
#define LATE_NS		(5 * NS_PER_S)		/* a stall is told of at most this long after it is one */

struct st_member {
	struct st_rec_stall stall;
	uint64_t saved_until;		/* the end of its incident's save; 0 until then */
};

/* Each kind mostly waits for those before it. */
enum kind { DISK, KERNEL, CPU, LOCK, PEER, NO_STALL };

static enum kind kind_of(const struct st_rec_stall *stall)
{
	static const uint8_t kinds[] = {
		[ST_BUCKET_ONCPU] = NO_STALL,	[ST_BUCKET_ULOCK] = LOCK,
		[ST_BUCKET_UWAIT] = NO_STALL,	[ST_BUCKET_KLOCK] = KERNEL,
		[ST_BUCKET_KWAIT] = CPU,	[ST_BUCKET_NET] = PEER,
		[ST_BUCKET_DISK] = DISK,	[ST_BUCKET_FAULTS] = DISK,
	};
	enum kind kind = stall->reason == ST_REASON_POLL ? PEER : kinds[st_reason_bucket(stall->reason)];

	_Static_assert(ARRAY_SIZE(kinds) == ST_BUCKETS, "is a wait in this new bucket a stall?");
	if (stall->h.flags & ST_STALL_IDLE || stall->reason == ST_REASON_IDLE || stall->reason == ST_REASON_TRACER)
		return NO_STALL;
	if (stall->reason == ST_REASON_RECLAIM || stall->reason == ST_REASON_OTHER)
		return KERNEL;
	/* Nobody saw it ask for anything. */
	return kind == PEER && stall->h.flags & (ST_STALL_EARLIER | ST_STALL_PAIR) ? NO_STALL : kind;
}

static bool lasts(const struct st_rec_stall *stall)
{
	return stall->h.flags & ST_STALL_PENDING;
}

static bool awaits_save(const struct st_member *member)
{
	return !member->saved_until && kind_of(&member->stall) != NO_STALL;
}

static bool are_alike(const struct st_rec_stall *a, const struct st_rec_stall *b)
{
	if (kind_of(a) != kind_of(b))
		return false;
	return kind_of(a) < LOCK || (a->object && a->object == b->object) ||
	       (a->reason != ST_REASON_FILELOCK && !strncmp(a->comm, b->comm, sizeof(a->comm)));
}

static uint64_t save_that_covers(const struct st_incidents *incidents, const struct st_rec_stall *stall)
{
	st_array_for_each(member, &incidents->members) {
		const struct st_rec_stall *known = &member->stall;

		if (!member->saved_until || (!lasts(known) && stall->since > known->until))
			continue;
		if (stall->since + incidents->stall_ns <= member->saved_until || stall->since < known->since ||
		    (stall->since - known->since < incidents->keep_ns && are_alike(known, stall)))
			return member->saved_until;
	}
	return 0;
}

static int index_member(struct st_incidents *incidents, const struct st_member *member)
{
	return st_map_put(&incidents->latest, member->stall.h.tid, (void *)(member - incidents->members.items + 1));
}

int st_incidents_take(struct st_incidents *incidents, const struct st_rec_stall *stall)
{
	struct st_member *member = st_array_at(&incidents->members, (size_t)st_map_get(&incidents->latest, stall->h.tid) - 1);
	uint64_t saved_until;

	if (member && member->stall.since == stall->since) {
		if (lasts(&member->stall))
			member->stall = *stall;
		return 0;
	}
	/* The record of its end was lost. */
	if (member && lasts(&member->stall)) {
		member->stall.h.flags &= ~ST_STALL_PENDING;
		member->stall.until = stall->since;
	}
	if (kind_of(stall) == NO_STALL)
		return 0;
	saved_until = save_that_covers(incidents, stall);
	if (!saved_until && st_incidents_since(incidents) == UINT64_MAX)
		incidents->deadline = stall->until + END_WITHIN_NS + AFTERMATH_NS;
	return st_array_append(&incidents->members, { *stall, saved_until }) ?:
	       index_member(incidents, &incidents->members.items[incidents->members.count - 1]);
}

uint64_t st_incidents_since(const struct st_incidents *incidents)
{
	uint64_t since = UINT64_MAX;

	if (!incidents->deadline)
		return since;
	st_array_for_each(member, &incidents->members)
		if (awaits_save(member))
			since = MIN(since, member->stall.since);
	return since;
}

bool st_incidents_due(const struct st_incidents *incidents, uint64_t now)
{
	if (st_incidents_since(incidents) == UINT64_MAX)
		return false;
	st_array_for_each(member, &incidents->members)
		if (awaits_save(member) && (lasts(&member->stall) || now < member->stall.until + AFTERMATH_NS))
			return now >= incidents->deadline;
	return true;
}

static int by_beginning(const void *left, const void *right)
{
	const struct st_rec_stall *a = left, *b = right;

	return ST_COMPARE(a->since, b->since) ?: ST_COMPARE(a->h.tid, b->h.tid);
}

/* A client's wait begins just before that of the server which it waits for. */
static void put_cause_first(struct st_stalls *stalls, uint64_t stall_ns)
{
	struct st_rec_stall *first = stalls->items, *cause = first, copy;

	if (!first)
		return;
	st_array_for_each(stall, stalls)
		if (stall->since - first->since < stall_ns && kind_of(stall) < kind_of(cause))
			cause = stall;
	copy = *cause;
	memmove(first + 1, first, (cause - first) * sizeof(*first));
	*first = copy;
}

int st_incidents_close(struct st_incidents *incidents, uint64_t now, struct st_stalls *stalls)
{
	st_array_for_each(member, &incidents->members) {
		if (!awaits_save(member))
			continue;
		member->saved_until = now;
		if (lasts(&member->stall))
			member->stall.until = MAX(now, member->stall.since);
		if (st_array_append(stalls, member->stall))
			return -ENOMEM;
	}
	incidents->deadline = 0;
	st_array_sort(stalls, by_beginning);
	put_cause_first(stalls, incidents->stall_ns);
	return 0;
}

static bool is_needed(const struct st_incidents *incidents, const struct st_member *member, uint64_t now)
{
	const struct st_rec_stall *stall = &member->stall;

	if (awaits_save(member) || now < stall->until + incidents->stall_ns + LATE_NS)
		return true;
	/* Its end must not be taken for a new stall. */
	return lasts(stall) && (!kill((pid_t)stall->h.tid, 0) || errno != ESRCH);
}

int st_incidents_tidy(struct st_incidents *incidents, uint64_t now)
{
	size_t count = 0;
	int err = 0;

	if (st_incidents_since(incidents) == UINT64_MAX)
		incidents->deadline = 0;
	st_array_for_each(member, &incidents->members)
		if (is_needed(incidents, member, now))
			incidents->members.items[count++] = *member;
	if (count == incidents->members.count)
		return 0;
	incidents->members.count = count;
	st_map_free(&incidents->latest);
	st_array_for_each(member, &incidents->members)
		err = err ?: index_member(incidents, member);
	return err;
}

void st_incidents_free(struct st_incidents *incidents)
{
	st_array_free(&incidents->members);
	st_map_free(&incidents->latest);
}
