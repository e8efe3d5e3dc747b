// SPDX-License-Identifier: GPL-2.0
#include "base/latency.h"
#include "kselftest_harness.h"

static uint64_t percentile(const struct latency *latency, unsigned int percent)
{
	uint64_t ns = UINT64_MAX - 1;

	latency_percentile(latency, percent, &ns);
	return ns;
}

TEST(nothing_has_no_percentile)
{
	struct latency latency = { .precision = LATENCY_FINE };
	uint64_t ns;

	EXPECT_FALSE(latency_percentile(&latency, 50, &ns));
	EXPECT_EQ(0, latency_mean(&latency));
	EXPECT_EQ(0, latency_deviation(&latency));
}

TEST(small_values_are_exact)
{
	struct latency latency = { .precision = LATENCY_FINE };

	for (int ns = 200; ns > 0; ns--)
		latency_add(&latency, ns);
	EXPECT_EQ(1, latency.min_ns);
	EXPECT_EQ(200, latency.max_ns);
	EXPECT_EQ(100, percentile(&latency, 50));
	EXPECT_EQ(198, percentile(&latency, 99));
	EXPECT_EQ(58, latency_deviation(&latency));	/* sqrt(200 * 201 / 12) */
	latency_free(&latency);
}

static int ascending(const void *a, const void *b)
{
	return ST_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

TEST(percentiles_are_within_a_bin_of_a_sort)
{
	static const enum latency_precision precisions[] = { LATENCY_MODULE, LATENCY_FINE };
	static uint64_t values[5000];
	unsigned int seed = 5;

	for (int p = 0; p < 2; p++) {
		struct latency latency = { .precision = precisions[p] };

		for (int i = 0; i < 5000; i++) {
			values[i] = (uint64_t)rand_r(&seed) << 8 >> rand_r(&seed) % 36;
			latency_add(&latency, values[i]);
		}
		qsort(values, 5000, sizeof(*values), ascending);
		for (int percent = 1; percent <= 100; percent++) {
			uint64_t truth = values[50 * percent - 1];

			EXPECT_GE(truth >> precisions[p],
				  llabs((int64_t)(percentile(&latency, percent) - truth)));
		}
		latency_free(&latency);
	}
}

TEST(deviation_survives_a_large_mean)
{
	struct latency latency = { .precision = LATENCY_FINE };

	for (uint64_t i = 0; i < 3; i++)
		latency_add(&latency, 3600000000000ULL + 1000 * i);
	EXPECT_EQ(1000, latency_deviation(&latency));
	latency_free(&latency);
}

TEST(octaves_part_at_powers_of_two)
{
	static const uint64_t values[] = { 0, 1, 1023, 1024, 2047, 2048, UINT64_MAX };
	struct latency latency = { .precision = LATENCY_FINE };
	uint64_t counts[LATENCY_OCTAVES];
	const uint64_t expected[LATENCY_OCTAVES] = { 1, 1, [10] = 1, 2, 1, [64] = 1 };

	for (int i = 0; i < ARRAY_SIZE(values); i++)
		latency_add(&latency, values[i]);
	latency_octaves(&latency, counts);
	EXPECT_EQ(0, memcmp(expected, counts, sizeof(counts)));
	latency_free(&latency);
}

/* Bin 80 begins at (8 + 0) << 9, and bin 163 at (8 + 3) << 19. The last is no bin at all. */
TEST(the_modules_bins_are_read_as_it_fills_them)
{
	struct st_count counts[] = {
		{ EBADF, 0, 500 }, { ST_COUNT_BIN + 80, 0, 98 }, { ST_COUNT_BIN + 163, 0, 2 },
		{ UINT32_MAX, 0, 500 },
	};
	struct systrace_call_total total = { .calls = 100, .min_ns = 4096, .max_ns = 12 << 19,
				       .counts = { counts, ARRAY_SIZE(counts) } };
	struct latency latency = { .precision = LATENCY_MODULE };

	latency_add_total(&latency, &total);
	EXPECT_EQ(8, percentile(&latency, 50) >> 9);
	EXPECT_EQ(11, percentile(&latency, 99) >> 19);
	latency_free(&latency);
}

TEST_HARNESS_MAIN
