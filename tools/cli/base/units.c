// SPDX-License-Identifier: GPL-2.0
#include "units.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "util/containers.h"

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
