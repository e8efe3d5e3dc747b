// SPDX-License-Identifier: GPL-2.0
/* Processes: making, comparing, limiting and waiting for them. */
#include <linux/kcmp.h>
#include <linux/sched.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "arg.h"
#include "util/containers.h"

#define KCMP_TYPE_ARG 2
#define KCMP_IDX1_ARG 3

void decode_pid(const struct arg *arg)
{
	const struct systrace_data *comm = arg_copy(arg, ST_CAPTURE_COMM);

	decode_int(arg);
	if (!comm)
		return;
	text_add(arg->out, " (");
	text_name(arg->out, (const char *)comm->bytes);
	text_char(arg->out, ')');
}

void decode_kcmp_index(const struct arg *arg)
{
	const struct systrace_data *name = arg_copy(arg, ST_CAPTURE_FD_NAME);
	uint32_t type = arg_at(arg, KCMP_TYPE_ARG);

	if (type == KCMP_FILE || (type == KCMP_EPOLL_TFD && arg->index == KCMP_IDX1_ARG))
		put_descriptor(arg->out, (int)arg->value, name ? (const char *)name->bytes : NULL);
	else if (type >= KCMP_EPOLL_TFD)
		decode_hex(arg);
}

void decode_clone_flags(const struct arg *arg)
{
	uint32_t flags = arg->value & ~CSIGNAL;
	int signo = (int)(arg->value & CSIGNAL);

	if (flags || !signo)
		put_constant(arg->out, ST_SET_CLONE, flags);
	if (flags && signo)
		text_char(arg->out, '|');
	if (signo)
		decode_signal_name(arg->out, signo);
}

void decode_status(struct text *out, uint32_t status)
{
	if (WIFEXITED(status)) {
		put_int(out, "exited with ", WEXITSTATUS(status));
	} else if (WIFCONTINUED(status)) {
		text_add(out, "continued");
	} else if (WIFSTOPPED(status)) {
		text_add(out, "stopped by ");
		decode_signal_name(out, (int)WSTOPSIG(status));
		if (status >> 16)
			put_int(out, ", event ", status >> 16);
	} else {
		text_add(out, "killed by ");
		decode_signal_name(out, (int)WTERMSIG(status));
		if (WCOREDUMP(status))
			text_add(out, " (core dumped)");
	}
}

void decode_wait_status(const struct arg *arg)
{
	const struct systrace_data *status = arg_memory(arg, 4);

	if (!status)
		return;
	text_char(arg->out, '[');
	decode_status(arg->out, data_uint(status, 0, 4));
	text_char(arg->out, ']');
}

void decode_limit(const struct arg *arg)
{
	if (arg->value == UINT64_MAX)
		text_add(arg->out, "INFINITY");
	else
		text_uint(arg->out, arg->word == 4 && (int64_t)arg->value == (int32_t)arg->value ? (uint32_t)arg->value : arg->value);
}

static void put_capability(struct text *out, int number)
{
	put_constant(out, ST_SET_CAPABILITY, number);
}

/* The low halves of the three sets, and perhaps then the high ones. One that is mostly full is shown by what it lacks. */
void show_capabilities(const struct arg *arg, const struct systrace_data *bytes)
{
	static const char *const labels[] = { "{effective: ", ", permitted: ", ", inheritable: " };
	const uint64_t known = (1ULL << MIN(st_constants[ST_SET_CAPABILITY].count, 8UL * bytes->length / 3)) - 1;

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
		uint64_t set = data_uint(bytes, 4 * i, 4) | data_uint(bytes, 4 * (i + ARRAY_SIZE(labels)), 4) << 32;
		const bool full = !(set & ~known) && __builtin_popcountll(set) > __builtin_popcountll(known) / 2;

		text_add(arg->out, labels[i]);
		text_add(arg->out, full ? "~" : "");
		set ^= full ? known : 0;
		put_bits(arg->out, (const uint8_t *)&set, 64, 0, put_capability);
	}
	text_char(arg->out, '}');
}

void decode_cpu_set(const struct arg *arg)
{
	const struct systrace_data *set = arg_memory(arg, 0);

	if (!set)
		return;
	put_bits(arg->out, set->bytes, 8UL * set->length, 0, NULL);
	if (set->cut)
		text_add(arg->out, "...");
}
