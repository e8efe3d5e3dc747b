// SPDX-License-Identifier: GPL-2.0
#include "util/containers.h"

#include "kselftest_harness.h"

#define KEYS 500

/* A plain array is the truth. Few keys and many removals keep the map's chains colliding. */
TEST(map_agrees_with_an_array)
{
	static char values[KEYS];
	bool present[KEYS] = {};
	unsigned int seed = 1;
	struct st_map map = {};
	size_t count = 0, seen = 0;

	for (int step = 0; step < 100000; step++) {
		int i = rand_r(&seed) % KEYS;
		uint64_t key = (uint64_t)i << 55;

		ASSERT_EQ(present[i] ? &values[i] : NULL, st_map_get(&map, key));
		count -= present[i];
		if (rand_r(&seed) % 3) {
			*st_map_slot(&map, key) = &values[i];
			present[i] = true;
		} else {
			ASSERT_EQ(present[i] ? &values[i] : NULL, st_map_remove(&map, key));
			present[i] = false;
		}
		count += present[i];
		ASSERT_EQ(count, map.count);
	}
	st_map_for_each(entry, &map)
		seen += present[entry->key >> 55];
	EXPECT_EQ(count, seen);
	st_map_free(&map);
}

TEST(dict_keeps_keys_apart_and_in_order)
{
	static const char zeros[40000];
	struct st_dict dict = {};
	size_t size = 0;

	/* The keys differ only in length, and the last is larger than an arena's block. */
	for (size_t n = 0; n < 100; n++)
		*(size_t *)st_dict_value(&dict, zeros, n * n * 4, sizeof(n)) = n;
	ASSERT_EQ(100, dict.count);
	EXPECT_EQ(7, *(size_t *)st_dict_get(&dict, zeros, 196));
	EXPECT_EQ(NULL, st_dict_get(&dict, zeros, 5));
	st_dict_for_each(entry, &dict)
		EXPECT_EQ(size++, *(size_t *)entry->value);
	st_dict_free(&dict);
}

TEST(array_that_cannot_grow_stays_whole)
{
	ST_ARRAY(int) numbers = {};
	int sum = 0;

	for (int i = 1; i <= 1000; i++)
		*st_array_push(&numbers) += i;
	EXPECT_EQ(NULL, st_array_extend(&numbers, SIZE_MAX));
	st_array_for_each(number, &numbers)
		sum += *number;
	EXPECT_EQ(500500, sum);
	st_array_free(&numbers);
}

TEST_HARNESS_MAIN
