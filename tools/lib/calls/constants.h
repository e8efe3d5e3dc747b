/* SPDX-License-Identifier: GPL-2.0 */
/* The names of flags and other constants: the sets of constants.tbl. */
#ifndef ST_CALLS_CONSTANTS_H
#define ST_CALLS_CONSTANTS_H

#include <stddef.h>
#include <stdint.h>

#include "constant_sets.h"

#define ST_SET_ENUM(id, mask) ST_SET_##id,
enum st_set { ST_SET_LIST(ST_SET_ENUM) ST_SETS };

struct st_constant {
	uint64_t value;
	const char *name;
};

struct st_constants {
	const struct st_constant *items;	/* by rising value, each value once */
	size_t count;
	uint64_t mask;				/* these bits hold one value; the rest are flags */
};

extern const struct st_constants st_constants[ST_SETS];

/* How many of the set's items are at most @value. */
static inline size_t st_constants_upto(const struct st_constants *set, uint64_t value)
{
	size_t low = 0, high = set->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (set->items[middle].value <= value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The name of exactly @value, or NULL. */
const char *st_constant_name(enum st_set set, uint64_t value);

#endif /* ST_CALLS_CONSTANTS_H */
