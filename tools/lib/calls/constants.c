// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "calls/calls.h"
#include "calls/constants.h"
#include "constant_values.h"
#include "util/containers.h"

#define SET_ROW(id, bits) \
	[ST_SET_##id] = { constants_##id, ARRAY_SIZE(constants_##id), bits },

const struct st_constants st_constants[ST_SETS] = { ST_SET_LIST(SET_ROW) };

const char *st_constant_name(enum st_set set, uint64_t value)
{
	const struct st_constants *all = &st_constants[set];
	size_t count = st_constants_upto(all, value);

	return count && all->items[count - 1].value == value ? all->items[count - 1].name : NULL;
}

const char *st_errno_name(unsigned int err, char buf[ST_ERRNO_NAME_MAX])
{
	const char *name = st_constant_name(ST_SET_ERRNO, err);

	if (name)
		return name;
	snprintf(buf, ST_ERRNO_NAME_MAX, "ERRNO_%u", err);
	return buf;
}

const char *st_errno_text(unsigned int err)
{
	/* A tracer sees these, which the kernel turns into a restart, EINTR or ENOTTY. */
	static const char *const internal[] = {
		"Interrupted; restarts unless a handler lacks SA_RESTART",
		"Interrupted; restarts",
		"Interrupted; restarts unless a handler runs",
		"No such ioctl command",
		"Interrupted; resumes unless a handler runs",
	};
	const unsigned int first = 512;

	if (err >= first && err - first < ARRAY_SIZE(internal))
		return internal[err - first];
	return strerrordesc_np((int)err);
}
