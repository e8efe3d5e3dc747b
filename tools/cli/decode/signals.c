// SPDX-License-Identifier: GPL-2.0
/* Signals, their sets, handlers and causes. */
#include <signal.h>

#include "arg.h"

#define SIGNALS 64
#define FIRST_REALTIME 32

/* Without the "SIG". */
static void put_short_name(struct text *out, int signo)
{
	if (signo >= FIRST_REALTIME)
		put_int(out, "RT_", signo - FIRST_REALTIME);
	else
		put_constant(out, ST_SET_SIGNAL, signo);
}

void decode_signal_name(struct text *out, int signo)
{
	if (signo < 1 || signo > SIGNALS) {
		text_int(out, signo);
		return;
	}
	text_add(out, "SIG");
	put_short_name(out, signo);
}

void decode_signal(const struct arg *arg)
{
	decode_signal_name(arg->out, (int)arg->value);
}

/* A set that is mostly full is shown by what it lacks. */
static void put_sigset(struct text *out, uint64_t set)
{
	if (__builtin_popcountll(set) > SIGNALS / 2) {
		text_char(out, '~');
		set = ~set;
	}
	put_bits(out, (const uint8_t *)&set, SIGNALS, 1, put_short_name);
}

void decode_sigset(const struct arg *arg)
{
	const struct systrace_data *set = arg_memory(arg, 8);

	if (set)
		put_sigset(arg->out, data_uint(set, 0, 8));
}

static void put_handler(struct text *out, uint64_t handler)
{
	if (handler > 1)
		text_hex(out, handler);
	else
		text_add(out, handler ? "IGN" : "DFL");
}

void decode_handler(const struct arg *arg)
{
	put_handler(arg->out, arg->value);
}

void decode_sigaction(const struct arg *arg)
{
	const struct systrace_data *action = arg_memory(arg, 3 * arg->word + 8);

	if (!action)
		return;
	text_add(arg->out, "{handler: ");
	put_handler(arg->out, data_uint(action, 0, arg->word));
	text_add(arg->out, ", mask: ");
	put_sigset(arg->out, data_uint(action, 3 * arg->word, 8));
	put_named(arg->out, ", flags: ", ST_SET_SIGACTION, data_uint(action, arg->word, 4));
	text_char(arg->out, '}');
}

/* The codes that the kernel has for this signal alone, or else those common to all. */
static enum st_set codes_of(const struct systrace_signal *signal)
{
	if (signal->code <= 0 || signal->code == SI_KERNEL)
		return ST_SET_SI_CODE;
	switch (signal->signo) {
	case SIGCHLD:
		return ST_SET_SI_CHLD;
	case SIGSEGV:
		return ST_SET_SI_SEGV;
	case SIGBUS:
		return ST_SET_SI_BUS;
	case SIGILL:
		return ST_SET_SI_ILL;
	case SIGFPE:
		return ST_SET_SI_FPE;
	case SIGTRAP:
		return ST_SET_SI_TRAP;
	default:
		return ST_SET_SI_CODE;
	}
}

void decode_signal_event(struct text *out, const struct systrace_signal *signal)
{
	enum st_set codes = codes_of(signal);

	decode_signal_name(out, signal->signo);
	put_named(out, " {code: ", codes, (uint32_t)signal->code);
	if (codes == ST_SET_SI_CHLD) {
		put_int(out, ", pid: ", signal->sender_pid);
		text_add(out, ", status: ");
		if (signal->code == CLD_EXITED)
			text_int(out, signal->status);
		else
			decode_signal_name(out, signal->status);
	} else if (codes != ST_SET_SI_CODE) {
		text_add(out, ", addr: ");
		put_address(out, signal->address);
	} else if (signal->code == SI_USER || signal->code == SI_TKILL || signal->code == SI_QUEUE) {
		put_int(out, ", pid: ", signal->sender_pid);
	}
	text_char(out, '}');
}

void decode_siginfo(const struct arg *arg)
{
	size_t fields = arg->word == 4 ? 12 : 16;
	const struct systrace_data *info = arg_memory(arg, fields + 12);
	struct systrace_signal signal;

	if (!info)
		return;
	signal = (struct systrace_signal){
		.signo = (int32_t)data_int(info, 0, 4),
		.code = (int32_t)data_int(info, 8, 4),
		.sender_pid = (int32_t)data_int(info, fields, 4),
		.status = (int32_t)data_int(info, fields + 8, 4),
		.address = data_uint(info, fields, arg->word),
	};
	if (signal.signo)
		decode_signal_event(arg->out, &signal);
	else
		text_add(arg->out, "{}");
}
