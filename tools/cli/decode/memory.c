// SPDX-License-Identifier: GPL-2.0
/* Mappings, and System V objects. */
#include <linux/mman.h>

#include "arg.h"

#define IPC_PERMISSIONS 0777U

void decode_prot(const struct arg *arg)
{
	put_constant(arg->out, arg->abi == ST_CALLS_ARM64 ? ST_SET_PROT_ARM64 : ST_SET_PROT,
		     arg->value);
}

void decode_map_flags(const struct arg *arg)
{
	put_constant(arg->out, arg->abi == ST_CALLS_ARM64 ? ST_SET_MAP : ST_SET_MAP_X86,
		     (uint32_t)arg->value);
}

void decode_remap_target(const struct arg *arg)
{
	if (arg_sibling(arg) & (MREMAP_FIXED | MREMAP_DONTUNMAP))
		decode_ptr(arg);
}

static void put_ipc_flags(const struct arg *arg, enum st_set set)
{
	uint32_t flags = arg->value & ~IPC_PERMISSIONS;

	if (flags) {
		put_constant(arg->out, set, flags);
		text_char(arg->out, '|');
	}
	text_octal(arg->out, arg->value & IPC_PERMISSIONS);
}

void decode_ipc_flags(const struct arg *arg)
{
	put_ipc_flags(arg, ST_SET_IPC_GET);
}

void decode_shm_flags(const struct arg *arg)
{
	put_ipc_flags(arg, ST_SET_SHMGET);
}
