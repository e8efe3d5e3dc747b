// SPDX-License-Identifier: GPL-2.0
#include "buckets.h"

#include <assert.h>
#include <curses.h>

#define INFO_ONCPU	{ "on-cpu",		"\033[32m", COLOR_GREEN,   '#', 5, true }
#define INFO_ULOCK	{ "userspace locking",	"\033[35m", COLOR_MAGENTA, 'U', 1, false }
#define INFO_UWAIT	{ "userspace wait",	"\033[34m", COLOR_BLUE,    '.', 2, false }
#define INFO_KLOCK	{ "kernel locking",	"\033[95m", COLOR_MAGENTA, 'K', 6, true }
#define INFO_KWAIT	{ "kernel wait",	"\033[33m", COLOR_YELLOW,  'Q', 4, true }
#define INFO_NET	{ "network i/o",	"\033[36m", COLOR_CYAN,    'N', 3, false }
#define INFO_DISK	{ "disk i/o",		"\033[31m", COLOR_RED,     'D', 6, true }
#define INFO_FAULTS	{ "page faults",	"\033[91m", COLOR_RED,     'F', 6, true }

/* A bucket without its line above does not compile. */
#define ROW(id, ...) INFO_##id,
const struct bucket_info bucket_info[ST_BUCKETS] = { ST_BUCKET_LIST(ROW) };

static const char *const sort_keys[][2] __attribute__((__unused__)) = { BUCKET_SORT_KEYS("") };
static_assert(sizeof(sort_keys) == ST_BUCKETS * sizeof(sort_keys[0]),
	      "each bucket needs a word in BUCKET_SORT_KEYS");
