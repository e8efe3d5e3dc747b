// SPDX-License-Identifier: GPL-2.0
/* Times and timeouts, and futexes. */
#include <linux/futex.h>
#include <sys/stat.h>

#include "arg.h"
#include "util/containers.h"

#define NANO 9
#define MICRO 6
#define FUTEX_VAL_ARG 2

/* Seconds, and their fraction in @digits digits, from two fields of one size. */
static void put_time(struct text *out, const struct systrace_data *data, unsigned int digits)
{
	const size_t size = data->length / 2;
	int64_t seconds = data_int(data, 0, size), part = data_int(data, size, size);

	if (seconds >= 0 && part >= 0 && part < (digits == NANO ? 1000000000 : 1000000)) {
		text_int(out, seconds);
		text_char(out, '.');
		text_padded(out, part, digits, '0');
		text_char(out, 's');
	} else if (digits == NANO && (part == UTIME_NOW || part == UTIME_OMIT)) {
		text_add(out, part == UTIME_NOW ? "NOW" : "OMIT");
	} else {
		put_int(out, "{sec: ", seconds);
		put_int(out, digits == NANO ? ", nsec: " : ", usec: ", part);
		text_char(out, '}');
	}
}

void show_nanoseconds(const struct arg *arg, const struct systrace_data *bytes)
{
	put_time(arg->out, bytes, NANO);
}

void show_microseconds(const struct arg *arg, const struct systrace_data *bytes)
{
	put_time(arg->out, bytes, MICRO);
}

/*
 * What an operation makes of val, uaddr2 and val3, a letter each: a number, a pointer,
 * hexadecimal bits, or nothing.
 */
static char futex_use(const struct arg *arg)
{
	static const char uses[][4] = {
		[FUTEX_WAIT] = "n--",
		[FUTEX_WAKE] = "n--",
		[FUTEX_FD] = "n--",
		[FUTEX_REQUEUE] = "np-",
		[FUTEX_CMP_REQUEUE] = "npn",
		[FUTEX_WAKE_OP] = "npx",
		[FUTEX_LOCK_PI] = "---",
		[FUTEX_UNLOCK_PI] = "---",
		[FUTEX_TRYLOCK_PI] = "---",
		[FUTEX_WAIT_BITSET] = "n-x",
		[FUTEX_WAKE_BITSET] = "n-x",
		[FUTEX_WAIT_REQUEUE_PI] = "np-",
		[FUTEX_CMP_REQUEUE_PI] = "npn",
		[FUTEX_LOCK_PI2] = "---",
	};
	uint32_t op = arg_sibling(arg) & FUTEX_CMD_MASK;

	return (op < ARRAY_SIZE(uses) ? uses[op] : "npx")[arg->index == FUTEX_VAL_ARG ? 0 : arg->index - 3];
}

void decode_futex_arg(const struct arg *arg)
{
	char use = futex_use(arg);

	if (use == 'n')
		decode_uint(arg);
	else if (use == 'p')
		decode_ptr(arg);
	else if (use == 'x')
		decode_xint(arg);
}
