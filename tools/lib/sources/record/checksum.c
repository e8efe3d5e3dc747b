// SPDX-License-Identifier: GPL-2.0
/*
 * This is the largest part of what a recorder does for each record. Built here and
 * unrolled (see record.mk), it takes half the instructions of Debian's shared library.
 */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "sources/record/format.h"

uint64_t st_checksum(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}
