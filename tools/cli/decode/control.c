// SPDX-License-Identifier: GPL-2.0
/* fcntl and ioctl. */
#include <asm/ioctls.h>
#include <linux/fcntl.h>
#include <linux/ioctl.h>

#include "arg.h"

#define COMMAND_ARG 1
#define COMPAT_F_GETLK64 12
#define COMPAT_F_SETLKW64 14

/* @size is that of an offset. i386 aligns nothing beyond four bytes. */
static void put_lock(const struct arg *arg, size_t size)
{
	const struct systrace_data *lock = arg_memory(arg, arg->word + 2 * size);

	if (!lock)
		return;
	put_named(arg->out, "{type: ", ST_SET_LOCK_TYPE, data_uint(lock, 0, 2));
	put_named(arg->out, ", whence: ", ST_SET_SEEK, data_uint(lock, 2, 2));
	put_int(arg->out, ", start: ", data_int(lock, arg->word, size));
	put_int(arg->out, ", len: ", data_int(lock, arg->word + size, size));
	text_char(arg->out, '}');
}

void decode_fcntl_arg(const struct arg *arg)
{
	switch ((uint32_t)arg_sibling(arg)) {
	case F_GETFD:
	case F_GETFL:
	case F_GETOWN:
	case F_GETSIG:
	case F_GETLEASE:
	case F_GETPIPE_SZ:
	case F_GET_SEALS:
		break;
	case F_DUPFD:
	case F_DUPFD_CLOEXEC:
	case F_SETOWN:
	case F_SETPIPE_SZ:
		decode_int(arg);
		break;
	case F_SETFD:
		put_constant(arg->out, ST_SET_FD, (uint32_t)arg->value);
		break;
	case F_SETFL:
		decode_open_flags(arg);
		break;
	case F_SETSIG:
		decode_signal(arg);
		break;
	case F_SETLEASE:
		put_constant(arg->out, ST_SET_LOCK_TYPE, (uint32_t)arg->value);
		break;
	case F_ADD_SEALS:
		put_constant(arg->out, ST_SET_SEAL, (uint32_t)arg->value);
		break;
	case F_GETLK ... F_SETLKW:
		put_lock(arg, arg->word);
		break;
	case COMPAT_F_GETLK64 ... COMPAT_F_SETLKW64:
	case F_OFD_GETLK ... F_OFD_SETLKW:
		put_lock(arg, 8);
		break;
	default:
		decode_hex(arg);
	}
}

void decode_fcntl_result(const struct arg *arg)
{
	uint32_t command = arg_at(arg, COMMAND_ARG);
	bool copied = command == F_DUPFD || command == F_DUPFD_CLOEXEC;

	put_descriptor(arg->out, (int)arg->value, copied ? arg->call->files[0].name : NULL);
	if (command == F_GETFL) {
		text_add(arg->out, " (");
		decode_open_flags(arg);
	} else if (command == F_GETFD && arg->value) {
		put_named(arg->out, " (", ST_SET_FD, arg->value);
	} else if (command == F_GET_SEALS && arg->value) {
		put_named(arg->out, " (", ST_SET_SEAL, arg->value);
	} else {
		return;
	}
	text_char(arg->out, ')');
}

void decode_ioctl_cmd(const struct arg *arg)
{
	uint32_t command = arg->value;
	const char *name = st_constant_name(ST_SET_IOCTL, command);

	/* Request numbers encode the size of a long, and the table has those of 64-bit tasks. */
	if (!name && arg->word == 4 && _IOC_SIZE(command) == 4)
		name = st_constant_name(ST_SET_IOCTL, command + (4U << _IOC_SIZESHIFT));
	if (name)
		text_add(arg->out, name);
	else
		text_hex(arg->out, command);
}

static void put_window(const struct arg *arg)
{
	const struct systrace_data *size = arg_memory(arg, 4);

	if (!size)
		return;
	put_int(arg->out, "{rows: ", (int64_t)data_uint(size, 0, 2));
	put_int(arg->out, ", columns: ", (int64_t)data_uint(size, 2, 2));
	text_char(arg->out, '}');
}

void decode_ioctl_arg(const struct arg *arg)
{
	switch ((uint32_t)arg_sibling(arg)) {
	case FIOCLEX:
	case FIONCLEX:
	case TIOCNOTTY:
		break;
	case FIONREAD:
	case FIONBIO:
	case TIOCGPGRP:
	case TIOCSPGRP:
		decode_int_at(arg);
		break;
	case TIOCGWINSZ:
	case TIOCSWINSZ:
		put_window(arg);
		break;
	default:
		decode_hex(arg);
	}
}
