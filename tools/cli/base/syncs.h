/* SPDX-License-Identifier: GPL-2.0 */
/* sync() and msync() take no descriptor, so their rows among the files are named for what they do. */
#ifndef CLI_SYNCS_H
#define CLI_SYNCS_H

#include <string.h>

#include "calls/calls.h"

/* NULL for any other call. */
static inline const char *name_of_sync(enum st_call_abi abi, uint32_t nr)
{
	char buf[ST_CALL_NAME_MAX];
	const char *call = st_call_name(abi, nr, 0, buf);

	if (!strcmp(call, "sync"))
		return "[all files]";
	return strcmp(call, "msync") ? NULL : "[mapped files]";
}

#endif /* CLI_SYNCS_H */
