/* SPDX-License-Identifier: GPL-2.0 */
/* What the program knows of each enum st_type, beyond its name. */
#ifndef CLI_TYPES_H
#define CLI_TYPES_H

#include <stdbool.h>

#include "util/names.h"

enum medium { MEDIUM_DISK, MEDIUM_NET, MEDIUM_OTHER, MEDIA };

struct type_info {
	bool file;		/* it can have I/O, and is not only waited on */
	bool listed;		/* its name says what was waited on, in one line */
	enum medium medium;
};

/* A type newer than this program counts as ST_TYPE_NONE. */
static inline const struct type_info *type_info(unsigned int type)
{
	static const struct type_info types[] = {
		[ST_TYPE_NONE]		= { true, true, MEDIUM_OTHER },
		[ST_TYPE_DISK]		= { true, true, MEDIUM_DISK },
		[ST_TYPE_MEMORY]	= { true, true, MEDIUM_OTHER },
		[ST_TYPE_PSEUDO]	= { true, true, MEDIUM_OTHER },
		[ST_TYPE_NET]		= { true, true, MEDIUM_NET },
		[ST_TYPE_UNIX]		= { true, true, MEDIUM_OTHER },
		[ST_TYPE_PIPE]		= { true, true, MEDIUM_OTHER },
		[ST_TYPE_DEVICE]	= { true, true, MEDIUM_OTHER },
		[ST_TYPE_ANON]		= { true, true, MEDIUM_OTHER },
		[ST_TYPE_LOCK]		= { false, true, MEDIUM_OTHER },
		[ST_TYPE_STACK]		= { false, false, MEDIUM_OTHER },
	};

	_Static_assert(sizeof(types) == ST_TYPES * sizeof(types[0]), "each type needs a row");
	return &types[type < ST_TYPES ? type : ST_TYPE_NONE];
}

#endif /* CLI_TYPES_H */
