// SPDX-License-Identifier: GPL-2.0
#include "successors.h"

#include "base/fail.h"
#include "base/units.h"

static const struct succession {
	const char *old, *new;
} successions[] = {
	{ "open", "openat" }, { "open", "openat2" }, { "creat", "openat" }, { "stat", "newfstatat" }, { "stat", "statx" },
	{ "lstat", "newfstatat" }, { "lstat", "statx" }, { "fstat", "newfstatat" }, { "fstat", "statx" },
	{ "access", "faccessat" }, { "access", "faccessat2" }, { "fork", "clone" }, { "fork", "clone3" }, { "fork", "vfork" },
	{ "clone", "clone3" }, { "unlink", "unlinkat" }, { "rmdir", "unlinkat" }, { "rename", "renameat" },
	{ "rename", "renameat2" }, { "mkdir", "mkdirat" }, { "link", "linkat" }, { "symlink", "symlinkat" },
	{ "readlink", "readlinkat" }, { "chmod", "fchmodat" }, { "chown", "fchownat" }, { "utime", "utimensat" },
	{ "getdents", "getdents64" }, { "pipe", "pipe2" }, { "dup2", "dup3" }, { "accept", "accept4" }, { "select", "pselect6" },
	{ "poll", "ppoll" }, { "epoll_wait", "epoll_pwait" }, { "nanosleep", "clock_nanosleep" }, { "waitpid", "wait4" },
	{ "exit", "exit_group" }, { "sigaction", "rt_sigaction" }, { "signal", "rt_sigaction" },
	{ "sigprocmask", "rt_sigprocmask" }, { "getrlimit", "prlimit64" }, { "setrlimit", "prlimit64" },
};

static bool has(const struct st_call_set *calls, const char *name)
{
	for (enum st_call_abi abi = 0; abi < ST_CALLS_UNKNOWN; abi++) {
		const int nr = st_call_number(abi, name);

		if (nr >= 0)
			return st_call_set_has(calls, abi, nr);
	}
	return false;
}

static bool is_left_out(const struct st_call_set *calls, const struct succession *row)
{
	return calls->narrowed && !calls->others && has(calls, row->old) && !has(calls, row->new);
}

bool successors_left_out(const struct st_call_set *calls)
{
	for (size_t i = 0; i < ARRAY_SIZE(successions); i++)
		if (is_left_out(calls, &successions[i]))
			return true;
	return false;
}

static uint64_t times_made(const struct systrace_totals *totals, const char *name)
{
	const int numbers[] = { st_call_number(st_call_abi(totals->machine, false), name),
				st_call_number(st_call_abi(totals->machine, true), name) };
	uint64_t count = 0;

	st_array_for_each(call, &totals->calls)
		if (numbers[call->compat] >= 0 && (uint32_t)numbers[call->compat] == call->nr)
			count += call->calls;
	return count;
}

void successors_tell(const struct st_call_set *calls, const struct systrace_totals *totals)
{
	for (const struct succession *row = successions; row < successions + ARRAY_SIZE(successions); row++) {
		const uint64_t count = is_left_out(calls, row) && !times_made(totals, row->old) ? times_made(totals, row->new) : 0;

		if (count)
			warning("%s was never called, but %s was, %s time%s\n  to see that too, give -e %s,%s", row->old, row->new,
				human_count(count).text, count == 1 ? "" : "s", row->old, row->new);
	}
}
