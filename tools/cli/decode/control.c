// SPDX-License-Identifier: GPL-2.0
/* fcntl and ioctl. */
#include <linux/fcntl.h>
#include <linux/ioctl.h>

#include "arg.h"

#define COMMAND_ARG 1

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
