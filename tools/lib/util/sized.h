/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Public structs begin with their size, as a uint32_t, and grow only at the end. The
 * caller may have been compiled with a shorter or a longer one than the library.
 */
#ifndef ST_SIZED_H
#define ST_SIZED_H

#include <errno.h>
#include <stdint.h>
#include <string.h>

/* Copies what both have, and zeroes the rest of @to. */
static inline void st_copy_sized(void *to, size_t to_size, const void *from, size_t from_size)
{
	memset(to, 0, to_size);
	memcpy(to, from, from_size < to_size ? from_size : to_size);
}

/* From the caller. -EINVAL if its size is not set, -E2BIG if it uses a field past @size. */
static inline int st_sized_read(void *ours, size_t size, const void *theirs)
{
	uint32_t their_size = *(const uint32_t *)theirs;

	if (their_size < sizeof(their_size))
		return -EINVAL;
	for (size_t i = size; i < their_size; i++)
		if (((const char *)theirs)[i])
			return -E2BIG;
	st_copy_sized(ours, size, theirs, their_size);
	*(uint32_t *)ours = size;
	return 0;
}

/* To the caller, whose size stays as it is. -EINVAL if that is not set. */
static inline int st_sized_write(void *theirs, const void *ours, size_t size)
{
	uint32_t their_size = *(uint32_t *)theirs;

	if (their_size < sizeof(their_size))
		return -EINVAL;
	st_copy_sized(theirs, their_size, ours, size);
	*(uint32_t *)theirs = their_size;
	return 0;
}

#endif /* ST_SIZED_H */
