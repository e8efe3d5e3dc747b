// SPDX-License-Identifier: GPL-2.0
/* Processes: making, comparing, limiting and waiting for them. */
#include <linux/kcmp.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <sys/wait.h>

#include "arg.h"

#define KCMP_TYPE_ARG 2
#define KCMP_IDX1_ARG 3
#define UTSNAME_FIELD 65UL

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

#define CLONE_ARG(args, member) data_uint(args, offsetof(struct clone_args, member), 8)

void decode_clone_args(const struct arg *arg)
{
	const struct systrace_data *args = arg_memory(arg, CLONE_ARGS_SIZE_VER0);

	if (!args)
		return;
	put_named(arg->out, "{flags: ", ST_SET_CLONE, CLONE_ARG(args, flags));
	text_add(arg->out, ", exit_signal: ");
	decode_signal_name(arg->out, (int)CLONE_ARG(args, exit_signal));
	text_add(arg->out, ", stack: ");
	put_address(arg->out, CLONE_ARG(args, stack));
	put_int(arg->out, ", stack_size: ", (int64_t)CLONE_ARG(args, stack_size));
	text_char(arg->out, '}');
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

void decode_rusage(const struct arg *arg)
{
	const struct systrace_data *usage = arg_memory(arg, 5 * arg->word);

	if (!usage)
		return;
	text_add(arg->out, "{utime: ");
	put_time(arg->out, usage, 0, arg->word, 6);
	text_add(arg->out, ", stime: ");
	put_time(arg->out, usage, 2 * arg->word, arg->word, 6);
	put_int(arg->out, ", maxrss: ", data_int(usage, 4 * arg->word, arg->word));
	text_char(arg->out, '}');
}

static void put_limits(const struct arg *arg, size_t size)
{
	const struct systrace_data *limits = arg_memory(arg, 2 * size);

	if (!limits)
		return;
	for (size_t at = 0; at <= size; at += size) {
		text_add(arg->out, at ? ", max: " : "{cur: ");
		if (data_int(limits, at, size) == -1)
			text_add(arg->out, "INFINITY");
		else
			text_uint(arg->out, data_uint(limits, at, size));
	}
	text_char(arg->out, '}');
}

void decode_rlimit(const struct arg *arg)
{
	put_limits(arg, arg->word);
}

void decode_rlimit64(const struct arg *arg)
{
	put_limits(arg, 8);
}

/* How many arguments an option of prctl takes after itself; all four if that is not known. */
static unsigned int prctl_arg_count(uint32_t option)
{
	switch (option) {
	case PR_GET_DUMPABLE:
	case PR_GET_KEEPCAPS:
	case PR_GET_SECCOMP:
	case PR_GET_SECUREBITS:
	case PR_GET_TIMERSLACK:
	case PR_GET_NO_NEW_PRIVS:
		return 0;
	case PR_SET_PDEATHSIG:
	case PR_GET_PDEATHSIG:
	case PR_SET_DUMPABLE:
	case PR_SET_KEEPCAPS:
	case PR_SET_NAME:
	case PR_GET_NAME:
	case PR_CAPBSET_READ:
	case PR_CAPBSET_DROP:
	case PR_SET_SECUREBITS:
	case PR_SET_TIMERSLACK:
	case PR_SET_CHILD_SUBREAPER:
	case PR_GET_CHILD_SUBREAPER:
	case PR_SET_NO_NEW_PRIVS:
	case PR_SET_PTRACER:
		return 1;
	case PR_SET_SECCOMP:
		return 2;
	default:
		return 4;
	}
}

void decode_prctl_arg(const struct arg *arg)
{
	uint32_t option = arg_sibling(arg);

	if (arg->index > prctl_arg_count(option))
		return;
	if (option == PR_SET_NAME || option == PR_GET_NAME)
		decode_string(arg);
	else if (option == PR_SET_PDEATHSIG)
		decode_signal(arg);
	else if (option == PR_CAPBSET_READ || option == PR_CAPBSET_DROP)
		put_constant(arg->out, ST_SET_CAPABILITY, (uint32_t)arg->value);
	else if (arg->value <= INT32_MAX && prctl_arg_count(option) == 1)
		decode_size(arg);
	else
		decode_hex(arg);
}

/* The same, for an argument whose memory the module does not copy. */
void decode_prctl_rest(const struct arg *arg)
{
	decode_prctl_arg(arg);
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

void decode_utsname(const struct arg *arg)
{
	static const char *const labels[] = { "{sysname: ", ", nodename: ", ", release: " };
	const struct systrace_data *names = arg_memory(arg, 3 * UTSNAME_FIELD);

	if (!names)
		return;
	for (size_t i = 0; i < 3; i++) {
		const char *name = (const char *)names->bytes + i * UTSNAME_FIELD;

		text_add(arg->out, labels[i]);
		text_quoted(arg->out, name, strnlen(name, UTSNAME_FIELD));
	}
	text_char(arg->out, '}');
}
