/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as digits, two at a time. Inline, as a line of a trace has a dozen numbers. */
#ifndef ST_DIGITS_H
#define ST_DIGITS_H

#include <stdint.h>
#include <string.h>

#define ST_DIGITS_MAX 20

extern const char st_decimal_pairs[2 * 100 + 1], st_hex_pairs[2 * 256 + 1];
extern const uint64_t st_powers_of_ten[ST_DIGITS_MAX];

static inline unsigned int st_bit_count(uint64_t value)
{
	return 64 - __builtin_clzll(value | 1);
}

static inline unsigned int st_digit_count(uint64_t value)
{
	/* 1233 / 4096 is log10(2), so this is right or one too few. */
	unsigned int count = st_bit_count(value) * 1233 >> 12;

	return count + ((value | 1) >= st_powers_of_ten[count]);
}

static inline char *st_put_pairs(char *to, uint64_t value, size_t count, const char *pairs, unsigned int base)
{
	char *end = to + count;

	for (; count > 2; count -= 2, value /= base)
		memcpy(to + count - 2, pairs + 2 * (value % base), 2);
	to[0] = pairs[2 * value];
	to[count - 1] = pairs[2 * value + 1];
	return end;
}

/* Exactly @count digits, which must be enough, and no NUL. Returns their end. */
static inline char *st_put_digits(char *to, uint64_t value, unsigned int count)
{
	return st_put_pairs(to, value, count, st_decimal_pairs, 100);
}

/* Right-aligned in @width columns, or as many more as it takes. */
static inline char *st_put_padded(char *to, uint64_t value, unsigned int width, char fill)
{
	unsigned int count = value < 10 ? 1 : st_digit_count(value);

	for (; width > count; width--)
		*to++ = fill;
	return st_put_digits(to, value, count);
}

static inline char *st_put_hex(char *to, uint64_t value)
{
	return st_put_pairs(to, value, (st_bit_count(value) + 3) / 4, st_hex_pairs, 256);
}

#endif /* ST_DIGITS_H */
