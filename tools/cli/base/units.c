// SPDX-License-Identifier: GPL-2.0
#include "units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "args/options.h"

/* A decimal number, exactly: digits over scale. */
struct decimal {
	__uint128_t digits;
	uint64_t scale;
};

/* Returns what follows the number, or NULL if there is none. */
static const char *read_decimal(const char *text, struct decimal *number)
{
	bool point = false, any = false;

	*number = (struct decimal){ .scale = 1 };
	for (; isdigit((unsigned char)*text) || (*text == '.' && !point); text++) {
		if (*text == '.') {
			point = true;
			continue;
		}
		any = true;
		if (point && number->scale == 1000 * NS_PER_S)
			continue;
		number->digits = number->digits * 10 + (*text - '0');
		number->scale *= point ? 10 : 1;
		if (number->digits / number->scale > UINT64_MAX)
			return NULL;
	}
	return any ? text : NULL;
}

static bool multiply(struct decimal number, uint64_t unit, uint64_t *value)
{
	__uint128_t product;

	if (__builtin_mul_overflow(number.digits, unit, &product) ||
	    product / number.scale > UINT64_MAX)
		return false;
	*value = product / number.scale;
	return true;
}

bool parse_time(const char *text, uint64_t unit_ns, uint64_t *ns)
{
	const struct {
		const char *suffix;
		uint64_t ns;
	} units[] = {
		{ "", unit_ns }, { "ns", 1 }, { "us", NS_PER_US }, { "µs", NS_PER_US },
		{ "ms", NS_PER_MS }, { "s", NS_PER_S }, { "m", 60 * NS_PER_S },
		{ "min", 60 * NS_PER_S }, { "h", 3600 * NS_PER_S }, { "d", 86400 * NS_PER_S },
	};
	struct decimal number;

	text = read_decimal(text, &number);
	for (size_t i = 0; text && i < ARRAY_SIZE(units); i++)
		if (!strcmp(text, units[i].suffix))
			return multiply(number, units[i].ns, ns);
	return false;
}

bool parse_size(const char *text, uint64_t *bytes)
{
	static const char prefixes[] = "kmgt";
	struct decimal number;
	const char *prefix;
	uint64_t unit = 1;

	text = read_decimal(text, &number);
	if (!text)
		return false;
	prefix = *text ? strchr(prefixes, tolower((unsigned char)*text)) : NULL;
	if (prefix) {
		unit <<= 10 * (prefix - prefixes + 1);
		text += strcasecmp(text + 1, "ib") ? 1 : 2;
	}
	return (!*text || !strcasecmp(text, "b")) && multiply(number, unit, bytes);
}

bool parse_count(const char *text, uint64_t *count)
{
	struct decimal number;
	const char *rest = read_decimal(text, &number);

	return rest && !*rest && !strchr(text, '.') && multiply(number, 1, count);
}

/* Three significant digits. */
static struct words rounded(double value, const char *unit)
{
	struct words words;

	snprintf(words.text, sizeof(words.text), "%.*f %s",
		 value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, unit);
	return words;
}

struct words human_time(uint64_t ns)
{
	uint64_t seconds = ns / NS_PER_S + (ns % NS_PER_S >= NS_PER_S / 2);
	struct words words;

	if (ns < 1000)
		snprintf(words.text, sizeof(words.text), "%" PRIu64 " ns", ns);
	else if (ns < 999500)
		return rounded((double)ns / NS_PER_US, "us");
	else if (ns < 999500 * NS_PER_US)
		return rounded((double)ns / NS_PER_MS, "ms");
	else if (seconds < 120)
		return rounded((double)ns / NS_PER_S, "s");
	else if (seconds < 3600)
		snprintf(words.text, sizeof(words.text), "%" PRIu64 "m %02" PRIu64 "s",
			 seconds / 60, seconds % 60);
	else
		snprintf(words.text, sizeof(words.text), "%" PRIu64 "h %02" PRIu64 "m",
			 (seconds + 30) / 3600, (seconds + 30) / 60 % 60);
	return words;
}

struct words human_size(uint64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	double value = (double)bytes / 1024;
	struct words words;
	size_t unit = 0;

	if (bytes < 1024) {
		snprintf(words.text, sizeof(words.text), "%" PRIu64 " B", bytes);
		return words;
	}
	for (; value >= 1023.5; unit++)
		value /= 1024;
	return rounded(value, units[unit]);
}

struct words human_count(uint64_t count)
{
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	struct words words = {};
	char *to = words.text;

	for (int i = 0; i < length; i++) {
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
