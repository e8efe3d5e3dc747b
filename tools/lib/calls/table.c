// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "calls/shapes.h"
#include "call_rows.h"
#include "shape_rows.h"

const struct st_call_type *st_call_type(enum st_call_abi abi, uint32_t nr)
{
	if (abi >= ST_CALLS_UNKNOWN || nr >= ST_RULE_NR_MAX || !row_of[abi][nr])
		return NULL;
	return &rows[row_of[abi][nr] - 1];
}

const char *st_call_name(enum st_call_abi abi, uint32_t nr, unsigned int op,
			 char buf[ST_CALL_NAME_MAX])
{
	const struct st_call_type *type = st_call_type(abi, nr);
	const char *op_name = op ? st_constant_name(ST_SET_EPOLL_CTL, op) : NULL;

	if (type && !op_name)
		return type->name;
	if (type)
		snprintf(buf, ST_CALL_NAME_MAX, "%s:%s", type->name, op_name);
	else
		snprintf(buf, ST_CALL_NAME_MAX, "syscall_%d", (int32_t)nr);
	return buf;
}

int st_call_number(enum st_call_abi abi, const char *name)
{
	for (int nr = 0; nr < ST_RULE_NR_MAX; nr++) {
		const struct st_call_type *type = st_call_type(abi, nr);

		if (type && !strcmp(type->name, name))
			return nr;
	}
	return -ENOENT;
}
