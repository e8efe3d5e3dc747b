// SPDX-License-Identifier: GPL-2.0
/* The numbers, struct layouts and prototypes that a program built against the release relies on. */
#include <stddef.h>
#include <systrace.h>
#include <systrace/image.h>
#include <systrace/ipt.h>
#include <systrace/timeline.h>

#include "kselftest_harness.h"

struct fact {
	const char *what;
	unsigned long long released, now;
};

#define VALUE(name, value) { #name, value, name },
#define PLACE(type, member, offset) \
	{ "the offset of " #type "." #member, offset, offsetof(struct type, member) },
#define FIELD(type, member, offset, size) PLACE(type, member, offset) \
	{ "the size of " #type "." #member, size, sizeof(__typeof__(((struct type *)0)->member)) },
#define FUNCTION(name, type) \
	{ "the prototype of " #name, 1, __builtin_types_compatible_p(__typeof__(&(name)), type) },

static const struct fact facts[] = {
#include "data/release/abi.inc"
};

TEST(headers_keep_what_was_released)
{
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		EXPECT_EQ(facts[i].released, facts[i].now)
			TH_LOG("%s has changed", facts[i].what);
	}
}

TEST_HARNESS_MAIN
