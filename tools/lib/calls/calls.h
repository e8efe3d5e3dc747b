/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The syscalls of every supported architecture, whichever one this runs on:
 * their names, their errors, and what the module should record of each.
 */
#ifndef ST_CALLS_H
#define ST_CALLS_H

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>

#include "systrace.h"

/* A machine is named by its ELF number. */
#if defined(__aarch64__)
#define ST_MACHINE_NATIVE EM_AARCH64
#else
#define ST_MACHINE_NATIVE EM_X86_64
#endif

enum st_call_abi {
	ST_CALLS_X86_64,
	ST_CALLS_I386,
	ST_CALLS_ARM64,
	ST_CALLS_UNKNOWN,	/* such as 32-bit arm: its calls go by number */
};

/* The table that a call with or without ST_CALL_COMPAT uses on @machine. */
static inline enum st_call_abi st_call_abi(unsigned int machine, bool compat)
{
	if (machine == EM_X86_64)
		return compat ? ST_CALLS_I386 : ST_CALLS_X86_64;
	return machine == EM_AARCH64 && !compat ? ST_CALLS_ARM64 : ST_CALLS_UNKNOWN;
}

#define ST_CALL_NAME_MAX 40

/*
 * Never NULL: a constant string, or @buf holding "syscall_N" for a number that the
 * table lacks, which may be negative. @op is st_rec_call_total.op,
 * which gives "epoll_ctl:ADD"; pass 0 for the plain name.
 */
const char *st_call_name(enum st_call_abi abi, uint32_t nr, unsigned int op,
			 char buf[ST_CALL_NAME_MAX]);

/* The number of the call with this name, or -ENOENT. */
int st_call_number(enum st_call_abi abi, const char *name);

#define ST_ERRNO_NAME_MAX 24

/* For a positive @err. Never NULL: "EBADF", "ERESTARTSYS", or @buf holding "ERRNO_N". */
const char *st_errno_name(unsigned int err, char buf[ST_ERRNO_NAME_MAX]);

/* "Bad file descriptor", or NULL for an unknown number. */
const char *st_errno_text(unsigned int err);

/* A choice of calls, as -e makes it. All zeros, like a NULL pointer, chooses every call. */
struct st_call_set {
	bool narrowed;		/* st_call_set_add() has been called */
	bool others;		/* calls beyond the tables are chosen */
	uint64_t bits[ST_CALLS_UNKNOWN][ST_RULE_NR_MAX / 64];
};

/*
 * Applies a comma-separated list of names, globs ("*stat*"), "syscall_N" and classes
 * ("%file" or "file"), in any case. From a "!" on, the rest of the list is taken away; if the first list
 * begins so, it is taken from all calls. Returns 0, or -ENOENT with *@bad pointing
 * into @list at the word, ended by a comma or NUL, that matches nothing.
 */
int st_call_set_add(struct st_call_set *set, const char *list, const char **bad);

bool st_call_set_has(const struct st_call_set *set, enum st_call_abi abi, uint32_t nr);

/*
 * Makes the rules of this machine for the calls in @set (NULL: all), copying the first
 * @strings bytes of buffers (0: none; at most ST_CAPTURE_MAX). Sets @config's rules and
 * leads, and adds ST_WATCH_ONLY_RULES to its flags if @set needs that.
 * Returns the array, for the caller to free() once the watch has started, or NULL
 * if there is no memory.
 */
struct st_rule *st_call_rules(const struct st_call_set *set, unsigned int strings,
			      struct st_config *config);

/* For a module without ST_FEATURE_LEADS: leaves out the captures that need them. */
void st_call_rules_without_leads(struct st_config *config);

/* The st_config.stack_size for call chains of @frames frames, which may be 0. */
uint32_t st_call_stack_size(unsigned int frames);

#endif /* ST_CALLS_H */
