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
void show_sigset(const struct arg *arg, const struct systrace_data *bytes)
{
	uint64_t set = data_uint(bytes, 0, bytes->length);

	if (__builtin_popcountll(set) > SIGNALS / 2) {
		text_char(arg->out, '~');
		set = ~set;
	}
	put_bits(arg->out, (const uint8_t *)&set, SIGNALS, 1, put_short_name);
}

void decode_handler(const struct arg *arg)
{
	if (arg->value > 1)
		text_hex(arg->out, arg->value);
	else
		text_add(arg->out, arg->value ? "IGN" : "DFL");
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
	case SIGSYS:
		return ST_SET_SI_SYS;
	default:
		return ST_SET_SI_CODE;
	}
}

/* Older recordings have neither the call nor its address. */
const char *decode_denied_call(const struct systrace_signal *signal, unsigned int machine, char name[ST_CALL_NAME_MAX])
{
	if (codes_of(signal) != ST_SET_SI_SYS || !signal->address)
		return NULL;
	return st_call_name(st_call_abi(machine, signal->compat), signal->status, 0, name);
}

void decode_signal_event(struct text *out, const struct systrace_signal *signal, unsigned int machine)
{
	enum st_set codes = codes_of(signal);
	char name[ST_CALL_NAME_MAX];
	const char *denied = decode_denied_call(signal, machine, name);

	decode_signal_name(out, signal->signo);
	put_named(out, " {code: ", codes, (uint32_t)signal->code);
	if (codes == ST_SET_SI_CHLD) {
		put_int(out, ", pid: ", signal->sender_pid);
		text_add(out, ", status: ");
		if (signal->code == CLD_EXITED)
			text_int(out, signal->status);
		else
			decode_signal_name(out, signal->status);
	} else if (denied) {
		text_printf(out, ", call: %s", denied);
		put_hex(out, ", addr: ", signal->address);
	} else if (codes != ST_SET_SI_CODE && codes != ST_SET_SI_SYS) {
		text_add(out, ", addr: ");
		put_address(out, signal->address);
	} else if (signal->code == SI_USER || signal->code == SI_TKILL || signal->code == SI_QUEUE) {
		put_int(out, ", pid: ", signal->sender_pid);
	}
	text_char(out, '}');
}

void show_siginfo(const struct arg *arg, const struct systrace_data *info)
{
	size_t fields = arg->word == 4 ? 12 : 16;
	const struct systrace_signal signal = {
		.signo = (int32_t)data_int(info, 0, 4),
		.code = (int32_t)data_int(info, 8, 4),
		.sender_pid = (int32_t)data_int(info, fields, 4),
		.status = (int32_t)data_int(info, fields + 8, 4),
		.address = data_uint(info, fields, arg->word),
		.compat = arg->call->compat,
	};

	if (signal.signo)
		decode_signal_event(arg->out, &signal, arg->abi == ST_CALLS_ARM64 ? EM_AARCH64 : EM_X86_64);
	else
		text_add(arg->out, "{}");
}
