// SPDX-License-Identifier: GPL-2.0
/*
 * Which frames a programmer would not call their own. This goes by name, so it only ever chooses
 * the frame that stands for a stack in few words. No time is counted differently for it.
 */
#include <string.h>

#include "stacks/stacks.h"

static const char *const system_files[] = { "[vdso]", "ld-", "libc.", "libc-", "libpthread", "libgcc" };
static const char *const system_prefixes[] = { "__", "_IO_", "_dl_", "pthread_", "sem_", "futex_", "_rt0_" };

static const char *const runtime_files[] = {
	"libstdc++", "libc++", "libstd-", "libjvm.", "libjava.", "libjli.", "libnio.", "libnet.", "libuv.", "libnode.",
};

static const char *const runtime_prefixes[] = {
	"std::", "<std::", "core::", "<core::", "<alloc::",
	"runtime.", "runtime/", "syscall.", "internal/", "os.", "sync.", "time.", "net.",
	"v8::", "node::", "uv_", "Builtin", "BytecodeHandler:",
	"Interpreter", "StubRoutines", "I2C/C2I", "os::Platform", "Parker::",
};

/* Java's names begin with the type of the result, and its stubs' end so. */
static const char *const compiled_words[] = { " java.", " jdk.", " sun.", " stub", " node:" };

/* A static program has the C library in its own file. These are what blocks there. */
static const char *const wrappers[] = {
	"_start", "start_thread", "clone", "clone3", "syscall", "sleep", "usleep", "nanosleep", "clock_nanosleep",
	"clock_gettime", "pause", "read", "write", "pread", "pwrite", "pread64", "pwrite64", "readv", "writev", "open",
	"open64", "openat", "close", "fsync", "fdatasync", "poll", "ppoll", "select", "pselect", "epoll_wait",
	"epoll_pwait", "accept", "accept4", "connect", "recv", "recvfrom", "recvmsg", "send", "sendto", "sendmsg",
	"wait", "wait4", "waitpid", "flock", "fcntl", "fcntl64", "lockf", "semop", "semtimedop",
	"mmap", "munmap", "madvise", "mprotect",
};

#define ANY(list, item, test) ({					\
	bool any_ = false;						\
	for (size_t i_ = 0; i_ < ARRAY_SIZE(list) && !any_; i_++) {	\
		const char *item = (list)[i_];				\
									\
		any_ = test;						\
	}								\
	any_;								\
})

static bool begins(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Not in the types of its arguments. */
static bool names_runtime(const char *symbol, const char *word)
{
	const char *found = strstr(symbol, word);

	return found && found < strchrnul(symbol, '(');
}

enum st_plumbing st_frame_plumbing(const struct st_frame *frame)
{
	const char *symbol = frame->symbol ?: "", *name = frame->file ? basename(frame->file) : "";

	if (frame->kind >= ST_FRAME_KERNEL)
		return ST_OF_KERNEL;
	if (ANY(system_files, file, begins(name, file)) || ANY(system_prefixes, prefix, begins(symbol, prefix)) ||
	    ANY(wrappers, wrapper, !strcmp(symbol, wrapper)))
		return ST_OF_SYSTEM;
	if (ANY(runtime_files, file, begins(name, file)) || ANY(runtime_prefixes, prefix, begins(symbol, prefix)) ||
	    (frame->kind == ST_FRAME_JIT && ANY(compiled_words, word, names_runtime(symbol, word))))
		return ST_OF_RUNTIME;
	return ST_OWN;
}

uint32_t st_stack_own(const struct st_stacks *stacks, uint32_t stack)
{
	uint32_t best = stack;

	st_stack_for_each(at, stacks, stack) {
		if (st_stack_frame(stacks, at)->plumbing < st_stack_frame(stacks, best)->plumbing)
			best = at;
		if (st_stack_frame(stacks, best)->plumbing == ST_OWN)
			break;
	}
	return best;
}
