/* SPDX-License-Identifier: GPL-2.0 */
/* Quantities as people read them. */
#ifndef ST_UNITS_H
#define ST_UNITS_H

#include <stdint.h>

#define NS_PER_US	1000ULL
#define NS_PER_MS	1000000ULL
#define NS_PER_S	1000000000ULL

/* How far @a is above @b, or 0. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

uint64_t monotonic_ns(void);

/* Writes @value in at least @least digits, and a NUL, which it returns. Far cheaper than printf. */
char *write_digits(char *to, uint64_t value, unsigned int least);

/* Returned by value, so printf("%s", human_size(n).text) needs no buffer. */
struct words {
	char text[40];
};

struct words human_time(uint64_t ns);			/* "1.50 s", "312 ms", "2m 05s" */
struct words human_milliseconds(uint64_t ns);		/* "1500.00 ms" */
struct words human_instant(uint64_t ns);		/* "1.502400" */
struct words human_size(uint64_t bytes);		/* "512 B", "1.50 MiB" */
struct words human_count(uint64_t count);		/* "1,904" */
struct words human_share(uint64_t part, uint64_t whole);	/* "12.5%" */
struct words rfc3339(uint64_t realtime_ns);		/* in UTC, with nanoseconds */

#endif /* ST_UNITS_H */
