// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/lock_kinds.h"
#include "util/short_names.h"
#include "util/units.h"

/* How far perf's clock and the module's can differ. */
#define SKEW_NS (50 * NS_PER_US)

/* What is looked up once for each track. */
struct member {
	const char *pool;		/* and then its process's name; equal ones are one pointer */
	struct st_samples samples[ST_SAMPLE_KINDS];
	size_t next_run;
};

static struct member *member_of(struct st_profile *profile, const struct st_track *track)
{
	struct member *member = st_map_get(&profile->tracks, track->index);
	char names[2][ST_COMM_LEN + 1] = {};
	struct st_dict_entry *entry;

	if (member)
		return member;
	st_pool_name(track->comm, names[0]);
	memset(strchr(names[0], 0), 0, sizeof(names[0]) - strlen(names[0]));
	strncpy(names[1], track->process->comm, sizeof(names[1]));
	entry = st_dict_add(&profile->names, names, sizeof(names));
	member = entry ? st_arena_alloc(&profile->names.arena, sizeof(*member)) : NULL;
	if (!member || st_map_put(&profile->tracks, track->index, member))
		return NULL;
	member->pool = entry->key;
	for (int kind = 0; kind < ST_SAMPLE_KINDS; kind++)
		member->samples[kind] = st_stacks_samples(profile->stacks, track->tid, kind);
	return member;
}

/* Counts a thread, unless it has been for that crew or weight. */
static int count_thread(struct st_profile *profile, uint64_t of, const struct st_track *track, uint32_t *threads)
{
	const uint64_t pair[] = { of, track->tid };
	size_t known = profile->members.count;

	if (!st_dict_add(&profile->members, pair, sizeof(pair)))
		return -ENOMEM;
	*threads += profile->members.count > known;
	return 0;
}

static struct st_crew *crew_of(struct st_profile *profile, uint32_t tag, const struct st_piece *piece)
{
	const struct st_track *track = piece->track;
	const struct member *member = member_of(profile, track);
	const uint64_t key[] = { member ? (uintptr_t)member->pool : 0, (uint64_t)tag << 16 | piece->reason << 8 | piece->idle };
	struct st_crew *crew = member ? st_dict_value(&profile->crews, key, sizeof(key), sizeof(*crew)) : NULL;

	if (!crew || crew->last == track)
		return crew;
	if (!crew->first)
		*crew = (struct st_crew){ tag, piece->reason, piece->idle, track, track->comm, .number = profile->crews.count };
	if (strcmp(crew->comm, track->comm) != 0)
		crew->comm = member->pool;
	crew->last = track;
	return count_thread(profile, crew->number, track, &crew->threads) ? NULL : crew;
}

static struct st_weight *weight_of(struct st_profile *profile, const struct st_crew *crew, uint32_t stack)
{
	void **place = st_map_slot(&profile->places, (uint64_t)crew->number << 32 | stack);

	if (!place || (!*place && st_array_append(&profile->weights, { crew, stack, 0, crew->last })))
		return NULL;
	*place = *place ?: (void *)profile->weights.count;
	return &profile->weights.items[(uintptr_t)*place - 1];
}

static int give(struct st_profile *profile, struct st_crew *crew, uint32_t stack, uint64_t ns, uint64_t votes)
{
	struct st_weight *weight = weight_of(profile, crew, stack);

	if (!weight)
		return -ENOMEM;
	weight->ns += ns;
	weight->votes += votes;
	crew->own_ns += ns;
	crew->votes += votes;
	return count_thread(profile, (uint64_t)crew->number << 32 | stack, crew->last, &weight->threads);
}

static int add_running(struct st_profile *profile, struct st_crew *crew, const struct st_piece *piece)
{
	struct member *member = member_of(profile, piece->track);
	const struct st_samples samples = member->samples[ST_SAMPLE_RUN];
	const uint64_t begin = profile->history->begin, period_ns = NS_PER_S / (profile->stacks->sampling.rate_hz ?: 1);
	uint64_t last = begin + piece->from;

	crew->rest_ns += piece->to - piece->from;
	for (; member->next_run < samples.count; member->next_run++) {
		const struct st_sample *sample = &samples.items[member->next_run];

		if (sample->since >= begin + piece->to + SKEW_NS)
			break;
		if (sample->since + SKEW_NS < begin + piece->from)
			continue;
		profile->run_samples++;
		/* One that came late, as when a hypervisor had the CPU, stands for all that time. */
		if (give(profile, crew, sample->stack, 0, MAX(period_ns, excess(sample->since, last))))
			return -ENOMEM;
		last = sample->since;
	}
	return 0;
}

/* A thread that was preempted was where it was seen running at about that time. */
static const struct st_sample *nearest_run(struct st_profile *profile, const struct st_piece *piece)
{
	const struct st_samples samples = member_of(profile, piece->track)->samples[ST_SAMPLE_RUN];
	const uint64_t begin = profile->history->begin, from = begin + piece->from, to = begin + piece->to;
	size_t next = st_samples_before(samples, from);
	const struct st_sample *before = next ? &samples.items[next - 1] : NULL;
	const struct st_sample *after = next < samples.count ? &samples.items[next] : NULL;

	if (before && before->since < begin + st_track_begin(piece->track))
		before = NULL;
	if (after && after->since > begin + piece->track->end)
		after = NULL;
	return !before || (after && excess(after->since, to) < from - before->since) ? after : before;
}

/* The one of that kind for the wait that the piece is in, or that it follows as a wait for a CPU. */
static const struct st_sample *sample_of(struct st_profile *profile, const struct st_piece *piece, enum st_sample_kind kind)
{
	const struct member *member = member_of(profile, piece->track);
	const uint64_t begin = profile->history->begin;
	size_t count = member ? st_samples_before(member->samples[kind], begin + piece->to) : 0;
	const struct st_sample *sample = count ? &member->samples[kind].items[count - 1] : NULL;
	const struct st_span *span;

	if (!sample || sample->until + (piece->reason == ST_REASON_RUNQUEUE) > begin + piece->from)
		return sample;
	if (!(sample->flags & ST_WAIT_PENDING))
		return NULL;
	/* It was taken early in a wait that went on. A window may have cut off that beginning. */
	span = st_track_span_before(piece->track, piece->to);
	return span == piece->track->spans.items || sample->until > begin + span->start ? sample : NULL;
}

uint32_t st_profile_stack_of(struct st_profile *profile, const struct st_piece *wait)
{
	const struct st_sample *sample = sample_of(profile, wait, ST_SAMPLE_WAIT);

	return sample ? sample->stack : 0;
}

uint32_t st_profile_waker_of(struct st_profile *profile, const struct st_piece *wait)
{
	const struct st_sample *sample = sample_of(profile, wait, ST_SAMPLE_WAKER);

	return sample ? sample->stack : 0;
}

static int add_wait(struct st_profile *profile, struct st_crew *crew, const struct st_sample *sample, uint64_t ns)
{
	bool alone = sample && (sample->flags & ST_WAIT_FIRST || sample->kind == ST_SAMPLE_RUN ||
				sample->until - sample->since >= profile->stacks->sampling.wait_period_ns);

	crew->rest_ns += alone ? 0 : ns;
	return sample ? give(profile, crew, sample->stack, alone ? ns : 0, !alone) : 0;
}

int st_profile_add(struct st_profile *profile, uint32_t tag, const struct st_piece *piece)
{
	const struct st_sample *sample;
	struct st_crew *crew;

	if (piece->reason >= ST_REASONS || piece->from >= piece->to)
		return 0;
	crew = crew_of(profile, tag, piece);
	if (!crew)
		return -ENOMEM;
	if (piece->dying)
		return give(profile, crew, 0, piece->to - piece->from, 0);
	if (piece->reason == ST_REASON_ONCPU)
		return add_running(profile, crew, piece);
	if (piece->reason == ST_REASON_PREEMPTED || piece->reason == ST_REASON_THROTTLED)
		sample = nearest_run(profile, piece);
	else
		sample = sample_of(profile, piece, ST_SAMPLE_WAIT);
	profile->wait_samples += sample && !st_reason_is_active(piece->reason);
	return add_wait(profile, crew, sample, piece->to - piece->from);
}

/* Java's monitors look like conditions to the kernel, and its short sleeps like locks. */
static bool is_idle(struct st_profile *profile, const struct st_piece *wait)
{
	uint32_t stack = wait->reason == ST_REASON_FUTEX ? st_profile_stack_of(profile, wait) : 0;

	if (!stack || wait->to - wait->from < profile->stacks->sampling.wait_period_ns)
		return wait->idle;
	return st_lock_wait_is_idle(st_lock_kind_of(profile->stacks, stack, wait->idle), wait->idle);
}

int st_profile_add_all(struct st_profile *profile)
{
	st_array_for_each(track, &profile->history->tracks) {
		st_array_for_each(span, &(*track)->spans) {
			struct st_piece piece = st_piece_of(profile->history, *track, span);

			if ((*track)->hidden)
				break;
			piece.idle = is_idle(profile, &piece);
			if (st_profile_add(profile, 0, &piece))
				return -ENOMEM;
		}
	}
	return 0;
}

int st_profile_add_holder(struct st_profile *profile, uint32_t tag, const struct st_track *holder, uint32_t stack,
			  uint64_t ns)
{
	struct st_crew *crew = crew_of(profile, tag, &(struct st_piece){ holder });

	if (!crew)
		return -ENOMEM;
	crew->rest_ns += stack ? 0 : ns;
	return stack ? give(profile, crew, stack, ns, 0) : 0;
}

/* Each share is of what is left, so that the shares sum to the whole. */
static uint64_t take_share(uint64_t *whole, uint64_t *parts, uint64_t part)
{
	uint64_t share = *parts ? (__uint128_t)*whole * part / *parts : 0;

	*whole -= share;
	*parts -= part;
	return share;
}

static int by_tag(const void *left, const void *right)
{
	const struct st_weight *a = left, *b = right;

	return ST_COMPARE(a->crew->tag, b->crew->tag) ?: ST_COMPARE(b->ns, a->ns) ?:
	       ST_COMPARE(a->crew->number, b->crew->number) ?: ST_COMPARE(a->stack, b->stack);
}

int st_profile_finish(struct st_profile *profile)
{
	st_array_for_each(weight, &profile->weights) {
		struct st_crew *crew = (struct st_crew *)weight->crew;

		crew->voted |= crew->votes != 0;
		weight->ns += crew->voted ? take_share(&crew->rest_ns, &crew->votes, weight->votes) :
					    take_share(&crew->rest_ns, &crew->own_ns, weight->ns);
	}
	st_dict_for_each(entry, &profile->crews) {
		const struct st_crew *crew = entry->value;
		struct st_weight *rest = crew->rest_ns ? weight_of(profile, crew, 0) : NULL;

		if (crew->rest_ns && !rest)
			return -ENOMEM;
		if (rest)
			*rest = (struct st_weight){ crew, 0, rest->ns + crew->rest_ns, crew->first, crew->threads };
	}
	st_array_sort(&profile->weights, by_tag);
	st_map_free(&profile->places);
	return 0;
}

static size_t tags_below(const struct st_profile *profile, uint64_t tag)
{
	size_t low = 0, high = profile->weights.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (profile->weights.items[middle].crew->tag < tag)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct st_weights st_profile_tagged(const struct st_profile *profile, uint32_t tag)
{
	size_t first = tags_below(profile, tag), count = tags_below(profile, tag + 1ULL) - first;

	return (struct st_weights){ count ? profile->weights.items + first : NULL, count };
}

void st_profile_free(struct st_profile *profile)
{
	st_array_free(&profile->weights);
	st_dict_free(&profile->crews);
	st_dict_free(&profile->names);
	st_dict_free(&profile->members);
	st_map_free(&profile->places);
	st_map_free(&profile->tracks);
	*profile = (struct st_profile){ profile->history, profile->stacks };
}
