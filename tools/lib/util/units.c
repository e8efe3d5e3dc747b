// SPDX-License-Identifier: GPL-2.0
#include "util/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "util/digits.h"

char *write_digits(char *to, uint64_t value, unsigned int least)
{
	to = st_put_padded(to, value, least, '0');
	*to = '\0';
	return to;
}

/* @value in @unit, to three significant digits; in a unit of 1, whole. */
static struct words rounded(uint64_t value, uint64_t unit, const char *name)
{
	unsigned int scale = unit == 1 ? 1 : 100;
	struct words words;
	uint64_t scaled;
	char *to;

	while ((scaled = ((__uint128_t)value * scale + unit / 2) / unit) >= 1000 && scale > 1)
		scale /= 10;
	to = write_digits(words.text, scaled / scale, 1);
	if (scale > 1)
		to = write_digits(stpcpy(to, "."), scaled % scale, scale == 100 ? 2 : 1);
	stpcpy(stpcpy(to, " "), name);
	return words;
}

struct words human_time(uint64_t ns)
{
	uint64_t seconds = ns / NS_PER_S + (ns % NS_PER_S >= NS_PER_S / 2);
	struct words words;

	if (ns < 1000)
		return rounded(ns, 1, "ns");
	if (ns < 999500)
		return rounded(ns, NS_PER_US, "us");
	if (ns < 999500 * NS_PER_US)
		return rounded(ns, NS_PER_MS, "ms");
	if (seconds < 120)
		return rounded(ns, NS_PER_S, "s");
	if (seconds < 3600)
		snprintf(words.text, sizeof(words.text), "%" PRIu64 "m %02" PRIu64 "s",
			 seconds / 60, seconds % 60);
	else
		snprintf(words.text, sizeof(words.text), "%" PRIu64 "h %02" PRIu64 "m",
			 (seconds + 30) / 3600, (seconds + 30) / 60 % 60);
	return words;
}

struct words human_instant(uint64_t ns)
{
	struct words words;
	char *point = write_digits(words.text, ns / NS_PER_S, 1);

	write_digits(stpcpy(point, "."), ns % NS_PER_S / NS_PER_US, 6);
	return words;
}

struct words human_size(uint64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	uint64_t unit = 1;
	size_t i = 0;

	/* What would round to 1024 is one of the next unit. */
	for (; ((__uint128_t)bytes + unit / 2) >> 10 >= unit; i++)
		unit <<= 10;
	return rounded(bytes, unit, names[i]);
}

struct words human_count(uint64_t count)
{
	char digits[24];
	size_t length = write_digits(digits, count, 1) - digits;
	struct words words = {};
	char *to = words.text;

	for (size_t i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits[i];
	}
	return words;
}

struct words human_share(uint64_t part, uint64_t whole)
{
	struct words words;

	snprintf(words.text, sizeof(words.text), "%.1f%%",
		 whole ? 100 * (double)part / (double)whole : 0);
	return words;
}

struct words rfc3339(uint64_t realtime_ns)
{
	time_t seconds = (time_t)(realtime_ns / NS_PER_S);
	struct words words;
	struct tm date;
	size_t length;

	gmtime_r(&seconds, &date);
	length = strftime(words.text, sizeof(words.text), "%Y-%m-%dT%H:%M:%S", &date);
	snprintf(words.text + length, sizeof(words.text) - length, ".%09uZ",
		 (unsigned int)(realtime_ns % NS_PER_S));
	return words;
}

struct words human_milliseconds(uint64_t ns)
{
	struct words words;

	snprintf(words.text, sizeof(words.text), "%.2f ms", (double)ns / NS_PER_MS);
	return words;
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
