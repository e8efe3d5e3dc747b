// SPDX-License-Identifier: GPL-2.0
/* Times and timeouts, and futexes. */
#include <linux/futex.h>
#include <sys/stat.h>

#include "arg.h"
#include "util/containers.h"

#define NANO 9
#define MICRO 6

void put_time(struct text *out, const struct systrace_data *data, size_t offset, size_t size,
	      unsigned int digits)
{
	int64_t seconds = data_int(data, offset, size), part = data_int(data, offset + size, size);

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

static void put_one(const struct arg *arg, size_t size, unsigned int digits)
{
	const struct systrace_data *data = arg_memory(arg, 2 * size);

	if (data)
		put_time(arg->out, data, 0, size, digits);
}

/* A timer's interval and value, or a file's times of access and modification. */
static void put_two(const struct arg *arg, size_t size, unsigned int digits)
{
	const struct systrace_data *data = arg_memory(arg, 4 * size);
	bool of_file = arg->call_type->classes & ST_CLASS_FILE;

	if (!data)
		return;
	text_add(arg->out, of_file ? "{atime: " : "{interval: ");
	put_time(arg->out, data, 0, size, digits);
	text_add(arg->out, of_file ? ", mtime: " : ", value: ");
	put_time(arg->out, data, 2 * size, size, digits);
	text_char(arg->out, '}');
}

void decode_timespec(const struct arg *arg)
{
	put_one(arg, arg->word, NANO);
}

void decode_timespec64(const struct arg *arg)
{
	put_one(arg, 8, NANO);
}

void decode_timeval(const struct arg *arg)
{
	put_one(arg, arg->word, MICRO);
}

void decode_timespecs(const struct arg *arg)
{
	put_two(arg, arg->word, NANO);
}

void decode_timespecs64(const struct arg *arg)
{
	put_two(arg, 8, NANO);
}

void decode_timevals(const struct arg *arg)
{
	put_two(arg, arg->word, MICRO);
}

/*
 * What an operation makes of val, utime, uaddr2 and val3, a letter each: a number,
 * a time, a pointer, hexadecimal bits, or nothing.
 */
static char futex_use(const struct arg *arg)
{
	static const char uses[][5] = {
		[FUTEX_WAIT] = "nt--",
		[FUTEX_WAKE] = "n---",
		[FUTEX_FD] = "n---",
		[FUTEX_REQUEUE] = "nnp-",
		[FUTEX_CMP_REQUEUE] = "nnpn",
		[FUTEX_WAKE_OP] = "nnpx",
		[FUTEX_LOCK_PI] = "-t--",
		[FUTEX_UNLOCK_PI] = "----",
		[FUTEX_TRYLOCK_PI] = "----",
		[FUTEX_WAIT_BITSET] = "nt-x",
		[FUTEX_WAKE_BITSET] = "n--x",
		[FUTEX_WAIT_REQUEUE_PI] = "ntp-",
		[FUTEX_CMP_REQUEUE_PI] = "nnpn",
		[FUTEX_LOCK_PI2] = "-t--",
	};
	uint32_t op = arg_sibling(arg) & FUTEX_CMD_MASK;

	return (op < ARRAY_SIZE(uses) ? uses[op] : "nppx")[arg->index - 2];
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

void decode_futex_time(const struct arg *arg)
{
	if (futex_use(arg) == 't')
		put_one(arg, arg->type->kind == ST_KIND_FUTEX_TIME64 ? 8 : arg->word, NANO);
	else
		decode_futex_arg(arg);
}

void decode_futex_time64(const struct arg *arg)
{
	decode_futex_time(arg);
}
