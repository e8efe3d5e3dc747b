/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of calls.tbl, which explains their fields. */
#ifndef ST_CALLS_TABLE_H
#define ST_CALLS_TABLE_H

#include "call_kinds.h"
#include "calls/calls.h"
#include "calls/constants.h"
#include "shape_names.h"

#define ST_KIND_ENUM(id, name) ST_KIND_##id,
enum st_kind { ST_KIND_LIST(ST_KIND_ENUM) ST_KINDS };

#define ST_ROOT_ENUM(id, name) ST_ROOT_##id,
enum st_root { ST_ROOT_NONE, ST_ROOT_LIST(ST_ROOT_ENUM) ST_ROOTS };

enum st_flow { ST_FLOW_IN, ST_FLOW_OUT, ST_FLOW_IN_OUT };

enum st_class {
	ST_CLASS_FILE		= 1 << 0,
	ST_CLASS_DESC		= 1 << 1,
	ST_CLASS_NET		= 1 << 2,
	ST_CLASS_PROCESS	= 1 << 3,
	ST_CLASS_MEMORY		= 1 << 4,
	ST_CLASS_SIGNAL		= 1 << 5,
	ST_CLASS_IPC		= 1 << 6,
	ST_CLASS_CREDS		= 1 << 7,
	ST_CLASS_CLOCK		= 1 << 8,
};

#define ST_CALL_ARGS 6

struct st_arg_type {
	char name[20];
	uint8_t name_length;
	uint8_t kind;		/* enum st_kind */
	uint8_t set;		/* enum st_set, for ST_KIND_CONSTANT */
	uint8_t root;		/* enum st_root: its row of structs.tbl */
	uint8_t flow;		/* enum st_flow */
	uint8_t sibling;
};

struct st_call_type {
	char name[32];
	uint8_t name_length;
	uint16_t classes;	/* enum st_class */
	uint8_t arg_count;
	struct st_arg_type result;
	struct st_arg_type args[ST_CALL_ARGS];
};

/* NULL for a number that the table lacks. */
const struct st_call_type *st_call_type(enum st_call_abi abi, uint32_t nr);

/* The module names the first two such arguments of a call. */
static inline bool st_arg_is_descriptor(const struct st_arg_type *arg)
{
	return arg->kind == ST_KIND_FD || arg->kind == ST_KIND_DIRFD;
}

#endif /* ST_CALLS_TABLE_H */
