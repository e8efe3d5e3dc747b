// SPDX-License-Identifier: GPL-2.0
#include "util/window.h"

#include <sys/mman.h>

#include "kselftest_harness.h"

#define FILE_SIZE 3000001

/* Steps of every size, up to several times what is read at once. */
TEST(shows_the_bytes_at_its_offset)
{
	static uint8_t truth[FILE_SIZE];
	int fd = memfd_create("file", 0);
	struct st_window window = {};
	unsigned int seed = 1;
	size_t at = 0;

	for (size_t i = 0; i < FILE_SIZE; i++)
		truth[i] = rand_r(&seed);
	ASSERT_EQ(FILE_SIZE, pwrite(fd, truth, FILE_SIZE, 0));
	for (size_t size = 1; at + size <= FILE_SIZE; size += size / 2 + 1) {
		ASSERT_EQ(1, st_window_fill(&window, fd, size));
		ASSERT_EQ(at, window.offset);
		ASSERT_EQ(0, memcmp(truth + at, window.bytes, size));
		st_window_skip(&window, size - size / 3);
		at += size - size / 3;
	}
	EXPECT_EQ(0, st_window_fill(&window, fd, SIZE_MAX));
	ASSERT_EQ(FILE_SIZE - at, window.size);
	EXPECT_EQ(0, memcmp(truth + at, window.bytes, window.size));
	st_window_free(&window);
	EXPECT_EQ(-EBADF, st_window_fill(&window, -1, 1));
	st_window_free(&window);
}

TEST_HARNESS_MAIN
