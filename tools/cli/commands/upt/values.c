// SPDX-License-Identifier: GPL-2.0
/*
 * uproctrace holds times as doubles, so the last digits that it prints of an
 * instant are not the file's. To print the same, the arithmetic here is in
 * doubles too, with each step rounded.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/fail.h"
#include "upt.h"
#include "util/quote.h"

/* One digit of a mixed radix. */
struct place {
	const char *unit;
	int64_t value;
};

static char *unknown(void)
{
	return must(strdup(UPT_UNKNOWN));
}

/* "2 MiB 0 KiB (...)": leading zeros are left out. */
static char *places_text(const struct place *places, size_t count, char *total)
{
	char text[256] = "", *result;
	int length = 0;

	for (size_t i = 0; i < count; i++)
		if (length || places[i].value > 0 || i == count - 1)
			length += snprintf(text + length, sizeof(text) - length, "%" PRId64 " %s ",
					   places[i].value, places[i].unit);
	result = format_text("%s(%s)", text, total);
	free(total);
	return result;
}

struct upt_number upt_add(struct upt_number a, struct upt_number b)
{
	a.known = a.known && b.known && !__builtin_add_overflow(a.value, b.value, &a.value);
	return a;
}

struct upt_number upt_ppid(const struct upt_process *process)
{
	const StUpt__Begin *begin = upt_begin_of(process);
	const StUpt__End *end = upt_end_of(process);

	return begin->has_ppid ? UPT_FIELD(begin, ppid) : (struct upt_number){ end->ppid, end->ppid };
}

double upt_seconds(const StUpt__Time *time)
{
	/* A fused multiply-add, as on arm64, would round once and not twice. */
	volatile double fraction = time->nsec * 1e-9;

	return (double)time->sec + fraction;
}

/* Returns false for what only a damaged file holds. */
static bool split_seconds(const StUpt__Time *time, int64_t *sec, int64_t *nsec)
{
	double whole, fraction = modf(upt_seconds(time), &whole);

	if (fabs(whole) > 1e15)
		return false;
	*sec = (int64_t)whole;
	*nsec = (int64_t)(fraction * 1e9);
	return true;
}

char *upt_number_text(struct upt_number number)
{
	return number.known ? format_text("%" PRId64, number.value) : unknown();
}

char *upt_memory_text(struct upt_number kib)
{
	const struct place places[] = {
		{ "GiB", kib.value / 1024 / 1024 },
		{ "MiB", kib.value / 1024 % 1024 },
		{ "KiB", kib.value % 1024 },
	};

	if (!kib.known)
		return unknown();
	return places_text(places, ARRAY_SIZE(places), format_text("%" PRId64 " KiB", kib.value));
}

char *upt_duration_text(const StUpt__Time *time)
{
	int64_t s = 0, ns = 0;
	const bool known = time && split_seconds(time, &s, &ns);
	const struct place places[] = {
		{ "d", s / 86400 }, { "h", s / 3600 % 24 }, { "m", s / 60 % 60 }, { "s", s % 60 },
		{ "ms", ns / 1000000 }, { "us", ns / 1000 % 1000 }, { "ns", ns % 1000 },
	};

	if (!known)
		return unknown();
	return places_text(places, ARRAY_SIZE(places), format_text("%f s", upt_seconds(time)));
}

char *upt_instant_text(const StUpt__Event *event)
{
	int64_t sec, nsec;
	struct tm local;
	char text[64];

	if (!event || !split_seconds(event->timestamp, &sec, &nsec) ||
	    !localtime_r(&(time_t){ sec }, &local) || !strftime(text, sizeof(text), "%F %T", &local))
		return unknown();
	return format_text("%s.%09" PRId64, text, nsec);
}

char *upt_command_text(const struct upt_process *process, unsigned int quote_flags)
{
	const StUpt__Strings *words = process ? upt_begin_of(process)->cmdline : NULL;

	return words ? must(st_quote_words(words->s, words->n_s, quote_flags | ST_QUOTE_VALUES)) : unknown();
}
