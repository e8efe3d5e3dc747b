// SPDX-License-Identifier: GPL-2.0
#include "moment.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"
#include "base/units.h"

/* Keeps sums of nanoseconds within 63 bits. */
#define YEAR_MAX 2200

/* [YYYY-MM-DD(T| )]HH:MM[:SS[.fraction]][Z] */
static bool parse_clock(struct moment *moment, const char *text)
{
	const char *rest = strptime(text, "%Y-%m-%d", &moment->clock);
	char fraction[16];
	int length;

	moment->kind = rest && (*rest == 'T' || *rest == ' ') ? MOMENT_DATED : MOMENT_OF_DAY;
	if (moment->kind == MOMENT_DATED && (moment->clock.tm_year < 70 || moment->clock.tm_year > YEAR_MAX - 1900))
		return false;
	rest = strptime(moment->kind == MOMENT_DATED ? rest + 1 : text, "%H:%M", &moment->clock);
	if (rest && *rest == ':') {
		rest = strptime(rest + 1, "%S", &moment->clock);
		length = rest && *rest == '.' ? 1 + (int)strspn(rest + 1, "0123456789") : 0;
		snprintf(fraction, sizeof(fraction), "0%.*s", length, rest ?: "");
		parse_time(fraction, NS_PER_S, &moment->ns);
		rest = rest ? rest + length : NULL;
	}
	moment->utc = rest && *rest == 'Z';
	return rest && !rest[moment->utc];
}

struct moment moment_parse(const char *flag, const char *text)
{
	struct moment moment = { *text == '-' ? MOMENT_FROM_END : MOMENT_FROM_START, text };

	if (strchr(text, ':') ? !parse_clock(&moment, text) :
				!parse_time(text + (*text == '-'), NS_PER_S, &moment.ns) || moment.ns > INT64_MAX)
		fail("%s: '%s' is not a time\n"
		     "  give one into the run (10, 1.5s, 200ms), before its end (-10), or of day (14:05, 14:05:30.5)",
		     flag, safe(text));
	return moment;
}

static int64_t clock_offset(const struct moment *moment, struct tm day, uint64_t start_realtime)
{
	day.tm_hour = moment->clock.tm_hour;
	day.tm_min = moment->clock.tm_min;
	day.tm_sec = moment->clock.tm_sec;
	day.tm_isdst = -1;
	return (int64_t)((moment->utc ? timegm(&day) : mktime(&day)) * NS_PER_S + moment->ns - start_realtime);
}

static int64_t next_time_of_day(const struct moment *moment, uint64_t start_realtime, uint64_t length_ns,
				uint64_t from_ns)
{
	const time_t from = (time_t)((start_realtime + from_ns) / NS_PER_S);
	int64_t before, after;
	struct tm day = {};

	if (moment->utc)
		gmtime_r(&from, &day);
	else
		localtime_r(&from, &day);
	after = clock_offset(moment, day, start_realtime);
	day.tm_mday += after < (int64_t)from_ns ? 1 : -1;
	before = MIN(after, clock_offset(moment, day, start_realtime));
	after = MAX(after, clock_offset(moment, day, start_realtime));
	return (uint64_t)after <= length_ns || after - length_ns < from_ns - before ? after : before;
}

int64_t moment_offset(const struct moment *moment, uint64_t start_realtime, uint64_t length_ns, uint64_t from_ns)
{
	switch (moment->kind) {
	case MOMENT_FROM_END:
		return (int64_t)(length_ns - moment->ns);
	case MOMENT_OF_DAY:
		return next_time_of_day(moment, start_realtime, length_ns, from_ns);
	case MOMENT_DATED:
		return clock_offset(moment, moment->clock, start_realtime);
	case MOMENT_NONE:
	case MOMENT_FROM_START:
		break;
	}
	return (int64_t)moment->ns;
}
