// SPDX-License-Identifier: GPL-2.0
/* Descriptors, opening, and the attributes of files. */
#include <sys/stat.h>

#include "arg.h"
#include "util/containers.h"

/* As on x86 and in the generic headers, whatever this machine has. */
enum {
	OPEN_CREAT	= 0100,
	OPEN_DIRECT	= 040000,
	OPEN_LARGEFILE	= 0100000,
	OPEN_DIRECTORY	= 0200000,
	OPEN_NOFOLLOW	= 0400000,
	OPEN_TMPFILE	= 020000000,
	DIRFD_CWD	= -100,
};

void decode_fd(const struct arg *arg)
{
	put_descriptor(arg->out, (int)arg->value, arg_file(arg));
	if (arg->call->facts && arg_file_deleted(arg))
		text_add(arg->out, "(deleted)");
}

void decode_dirfd(const struct arg *arg)
{
	if ((int)arg->value == DIRFD_CWD)
		text_add(arg->out, "CWD");
	else
		decode_fd(arg);
}

void decode_fd_pair(const struct arg *arg)
{
	const struct systrace_data *data = arg_memory(arg, 8);

	if (!data)
		return;
	for (size_t i = 0; i < 2; i++) {
		text_add(arg->out, i ? ", " : "[");
		put_descriptor(arg->out, (int)data_int(data, 4 * i, 4), arg->call->files[i].name);
	}
	text_char(arg->out, ']');
}

/* arm64 gives the same four bits to these flags, in another order. */
static uint64_t generic_open_flags(const struct arg *arg, uint64_t flags)
{
	static const uint32_t by_arm64_bit[] = {
		OPEN_DIRECTORY, OPEN_NOFOLLOW, OPEN_DIRECT, OPEN_LARGEFILE,
	};
	uint64_t generic = flags & ~(0xfULL * OPEN_DIRECT);

	if (arg->abi != ST_CALLS_ARM64)
		return flags;
	for (size_t i = 0; i < ARRAY_SIZE(by_arm64_bit); i++)
		if (flags & (uint64_t)OPEN_DIRECT << i)
			generic |= by_arm64_bit[i];
	return generic;
}

void decode_open_flags(const struct arg *arg)
{
	put_constant(arg->out, ST_SET_OPEN, generic_open_flags(arg, (uint32_t)arg->value));
}

/* The O_ flags of a call that has no access mode. */
void decode_fd_flags(const struct arg *arg)
{
	put_constant(arg->out, ST_SET_FD_FLAGS, generic_open_flags(arg, (uint32_t)arg->value));
}

static void put_mode(struct text *out, uint16_t mode)
{
	const char *type = st_constant_name(ST_SET_FILE_TYPE, mode & S_IFMT);

	if (type) {
		text_add(out, type);
		text_char(out, '|');
	}
	text_octal(out, type ? mode & ~S_IFMT : mode);
}

void decode_mode(const struct arg *arg)
{
	put_mode(arg->out, arg->value);
}

void decode_create_mode(const struct arg *arg)
{
	if (arg_sibling(arg) & (OPEN_CREAT | OPEN_TMPFILE))
		decode_mode(arg);
}

void decode_device(const struct arg *arg)
{
	uint32_t device = arg->value;

	text_uint(arg->out, device >> 8 & 0xfff);
	put_int(arg->out, ":", (device & 0xff) | (device >> 12 & 0xfff00));
}

void decode_filesystem(const struct arg *arg)
{
	const char *name = st_constant_name(ST_SET_FILESYSTEM, (uint32_t)arg->value);

	if (name)
		text_add(arg->out, name);
	else
		text_hex(arg->out, (uint32_t)arg->value);
}
