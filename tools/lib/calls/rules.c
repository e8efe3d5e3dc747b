// SPDX-License-Identifier: GPL-2.0
/* From the kinds of a call's arguments to the memory that the module copies for it. */
#include <stdlib.h>

#include <asm/ioctls.h>
#include <linux/fcntl.h>
#include <linux/futex.h>
#include <linux/kcmp.h>
#include <linux/prctl.h>

#include "calls/table.h"
#include "util/containers.h"

enum recipe_flags {
	ONLY_IN		= 1 << 0,
	ONLY_OUT	= 1 << 1,
	STRINGS		= 1 << 2,	/* as many bytes as --strings asks for */
	FILLED		= 1 << 3,	/* an output, whatever the table says */
};

/* One copy to make for an argument of some kind. A kind can have several. */
struct recipe {
	enum st_kind kind;
	enum st_capture_kind capture;
	uint16_t size[2];	/* the most to copy from a 64-bit task, and from a 32-bit one */
	uint16_t unit;
	uint16_t flags;
	uint32_t if_mask;	/* only if the sibling has if_value in these bits */
	uint32_t if_value;
};

#define COPY(id, how, bytes, ...) \
	{ .kind = ST_KIND_##id, .capture = ST_CAPTURE_##how, .size = { bytes, bytes }, __VA_ARGS__ }
#define STRUCT(id, bytes64, bytes32, ...) \
	{ .kind = ST_KIND_##id, .capture = ST_CAPTURE_FIXED, .size = { bytes64, bytes32 }, __VA_ARGS__ }
#define IF_BITS(mask, value) .if_mask = (mask), .if_value = (value)
#define IF(value) IF_BITS(~0U, value)
#define IF_FUTEX(op) IF_BITS((uint32_t)FUTEX_CMD_MASK, op)

/* epoll_event is packed on x86 alone. */
#define EPOLL_EVENT_SIZE (ST_MACHINE_NATIVE == EM_X86_64 ? 12 : 16)
#define LIST_MAX 32
#define KCMP_TYPE_ARG 2
#define COMPAT_F_GETLK64 12

static const struct recipe recipes[] = {
	COPY(PATH, STRING, ST_CAPTURE_MAX),
	COPY(STRING, STRING, ST_CAPTURE_MAX),
	COPY(STRINGS, STRINGS, ST_CAPTURE_MAX),
	COPY(NAME_OUT, RETURNED, ST_CAPTURE_MAX, .unit = 1),
	COPY(TEXT, ARRAY, 256, .unit = 1),
	COPY(BUFFER, ARRAY, 0, .unit = 1, .flags = STRINGS | ONLY_IN),
	COPY(BUFFER, RETURNED, 0, .unit = 1, .flags = STRINGS | ONLY_OUT),
	COPY(IOVEC, IOVEC, 0, .flags = STRINGS),
	STRUCT(INT_AT, 4, 4),
	STRUCT(LONG_AT, 8, 4),
	STRUCT(INT64_AT, 8, 8),

	STRUCT(FD_PAIR, 8, 8),
	STRUCT(OPEN_HOW, 24, 24),
	STRUCT(STAT, 56, 24),
	STRUCT(STAT64, 52, 52),
	STRUCT(STATX, 48, 48),
	STRUCT(STATFS, 16, 8),
	/* Each mask matches several commands: SETLK and SETLKW, with and without OFD_. */
	STRUCT(FCNTL_ARG, 32, 24, IF_BITS(~0x21U, F_SETLK)),
	STRUCT(FCNTL_ARG, 32, 24, IF_BITS(~0x20U, F_GETLK)),
	STRUCT(FCNTL_ARG, 32, 24, IF(F_OFD_GETLK)),
	STRUCT(FCNTL_ARG, 0, 24, IF_BITS(~3U, COMPAT_F_GETLK64)),
	STRUCT(IOCTL_ARG, 4, 4, IF(FIONREAD), .flags = FILLED),
	STRUCT(IOCTL_ARG, 4, 4, IF(FIONBIO)),
	STRUCT(IOCTL_ARG, 4, 4, IF(TIOCGPGRP), .flags = FILLED),
	STRUCT(IOCTL_ARG, 4, 4, IF(TIOCSPGRP)),
	STRUCT(IOCTL_ARG, 4, 4, IF(TIOCGWINSZ), .flags = FILLED),
	STRUCT(IOCTL_ARG, 4, 4, IF(TIOCSWINSZ)),

	COPY(POLLFDS, ARRAY, LIST_MAX * 8, .unit = 8),
	COPY(FD_SET, FDSET, 128),
	COPY(EPOLL_EVENT, FIXED, EPOLL_EVENT_SIZE, IF_BITS(1, 1)),	/* ADD and MOD */
	COPY(EPOLL_EVENTS, RETURNED, LIST_MAX * EPOLL_EVENT_SIZE, .unit = EPOLL_EVENT_SIZE),

	COPY(SOCKADDR, ARRAY, 128, .unit = 1, .flags = ONLY_IN),
	COPY(SOCKADDR, SIZED, 128, .flags = ONLY_OUT),
	COPY(OPTION_VALUE, ARRAY, 32, .unit = 1, .flags = ONLY_IN),
	COPY(OPTION_VALUE, SIZED, 32, .flags = ONLY_OUT),
	STRUCT(MSGHDR, 56, 28),
	COPY(MSGHDR, MSG_NAME, 128),
	COPY(MSGHDR, MSG_DATA, 0, .flags = STRINGS),
	STRUCT(MMSGHDRS, 56, 28),
	COPY(MMSGHDRS, MSG_NAME, 128),
	COPY(MMSGHDRS, MSG_DATA, 0, .flags = STRINGS),
	STRUCT(SOCKETCALL_ARGS, 24, 24),

	COPY(PID, COMM, ST_COMM_LEN),
	COPY(KCMP_INDEX, FD_NAME, ST_CAPTURE_MAX, IF(KCMP_FILE)),
	COPY(KCMP_INDEX, FD_NAME, ST_CAPTURE_MAX, IF(KCMP_EPOLL_TFD)),
	STRUCT(CLONE_ARGS, 64, 64),
	STRUCT(WAIT_STATUS, 4, 4),
	STRUCT(RUSAGE, 40, 20),
	STRUCT(RLIMIT, 16, 8),
	STRUCT(RLIMIT64, 16, 16),
	COPY(PRCTL_ARG, STRING, ST_COMM_LEN, IF(PR_SET_NAME)),
	COPY(PRCTL_ARG, STRING, ST_COMM_LEN, IF(PR_GET_NAME), .flags = FILLED),
	COPY(CPU_SET, ARRAY, 128, .unit = 1, .flags = ONLY_IN),
	COPY(CPU_SET, RETURNED, 128, .unit = 1, .flags = ONLY_OUT),
	STRUCT(UTSNAME, 195, 195),

	STRUCT(SIGSET, 8, 8),
	STRUCT(SIGACTION, 32, 20),
	STRUCT(SIGINFO, 28, 24),

	STRUCT(TIMESPEC, 16, 8),
	STRUCT(TIMESPEC64, 16, 16),
	STRUCT(TIMEVAL, 16, 8),
	STRUCT(TIMESPECS, 32, 16),
	STRUCT(TIMESPECS64, 32, 32),
	STRUCT(TIMEVALS, 32, 16),
	STRUCT(FUTEX_TIME, 16, 8, IF_FUTEX(FUTEX_WAIT)),
	STRUCT(FUTEX_TIME, 16, 8, IF_FUTEX(FUTEX_WAIT_BITSET)),
	STRUCT(FUTEX_TIME, 16, 8, IF_FUTEX(FUTEX_WAIT_REQUEUE_PI)),
	STRUCT(FUTEX_TIME, 16, 8, IF_FUTEX(FUTEX_LOCK_PI)),
	STRUCT(FUTEX_TIME, 16, 8, IF_FUTEX(FUTEX_LOCK_PI2)),
	STRUCT(FUTEX_TIME64, 16, 16, IF_FUTEX(FUTEX_WAIT)),
	STRUCT(FUTEX_TIME64, 16, 16, IF_FUTEX(FUTEX_WAIT_BITSET)),
	STRUCT(FUTEX_TIME64, 16, 16, IF_FUTEX(FUTEX_WAIT_REQUEUE_PI)),
	STRUCT(FUTEX_TIME64, 16, 16, IF_FUTEX(FUTEX_LOCK_PI)),
	STRUCT(FUTEX_TIME64, 16, 16, IF_FUTEX(FUTEX_LOCK_PI2)),
};

/* Returns false if @recipe has nothing to copy for this argument. */
static bool make_capture(struct st_capture *capture, const struct recipe *recipe,
			 const struct st_arg_type *arg, bool compat, unsigned int strings)
{
	bool out = arg->flow == ST_FLOW_OUT || recipe->flags & FILLED;

	if (recipe->flags & (out ? ONLY_IN : ONLY_OUT))
		return false;
	*capture = (struct st_capture){
		.kind = recipe->capture,
		.len_arg = arg->sibling,
		.unit = recipe->unit,
		.max = recipe->flags & STRINGS ? strings : recipe->size[compat],
		.if_arg = arg->kind == ST_KIND_KCMP_INDEX ? KCMP_TYPE_ARG : arg->sibling,
		.if_mask = recipe->if_mask,
		.if_value = recipe->if_value,
	};
	if (out)
		capture->flags |= ST_CAPTURE_OUTPUT;
	if (arg->flow == ST_FLOW_IN_OUT)
		capture->flags |= ST_CAPTURE_AT_ENTRY;
	if (arg->kind == ST_KIND_PATH)
		capture->flags |= ST_CAPTURE_PATH;
	return capture->max;
}

static void add_captures(struct st_rule *rule, const struct st_call_type *type,
			 unsigned int strings)
{
	unsigned int count = 0, first_copies;

	for (unsigned int i = 0; i < type->arg_count; i++) {
		for (size_t r = 0; r < ARRAY_SIZE(recipes); r++) {
			struct st_capture capture;

			if (recipes[r].kind != type->args[i].kind || count == ST_CAPTURES ||
			    !make_capture(&capture, &recipes[r], &type->args[i], rule->compat, strings))
				continue;
			capture.arg = i;
			rule->captures[count++] = capture;
		}
	}

	/*
	 * While there is room, copy again at exit what is copied at entry. That gives
	 * select's results, and a page that was untouched until the call read it.
	 */
	first_copies = count;
	for (unsigned int i = 0; i < first_copies && count < ST_CAPTURES; i++) {
		if (rule->captures[i].flags & ST_CAPTURE_AT_ENTRY) {
			rule->captures[count] = rule->captures[i];
			rule->captures[count++].flags &= ~ST_CAPTURE_AT_ENTRY;
		}
	}
}

static void describe(struct st_rule *rule, const struct st_call_type *type, unsigned int strings)
{
	rule->args = type ? type->arg_count : ST_CALL_ARGS;
	if (!type)
		return;
	for (unsigned int i = 0; i < type->arg_count; i++)
		if (st_arg_is_descriptor(&type->args[i]))
			rule->fd_args |= 1U << i;
	add_captures(rule, type, strings);
}

struct st_rule *st_call_rules(const struct st_call_set *set, unsigned int strings,
			      struct st_config *config)
{
	struct st_rule *rules = calloc(2UL * ST_RULE_NR_MAX, sizeof(*rules)), *rule = rules;
	bool others = st_call_set_has(set, ST_CALLS_UNKNOWN, 0);

	if (!rules)
		return NULL;
	for (int compat = 0; compat <= 1; compat++) {
		enum st_call_abi abi = st_call_abi(ST_MACHINE_NATIVE, compat);

		for (uint32_t nr = 0; nr < ST_RULE_NR_MAX; nr++) {
			const struct st_call_type *type = st_call_type(abi, nr);
			bool chosen = st_call_set_has(set, abi, nr);

			/* It needs no rule if it is treated as the calls without one are. */
			if (chosen == others && !(chosen && type))
				continue;
			rule->nr = nr;
			rule->compat = compat;
			rule->skip = !chosen;
			if (chosen)
				describe(rule, type, strings < ST_CAPTURE_MAX ? strings : ST_CAPTURE_MAX);
			rule++;
		}
	}
	config->rules = (uintptr_t)rules;
	config->rule_count = rule - rules;
	if (!others)
		config->flags |= ST_WATCH_ONLY_RULES;
	return rules;
}

uint32_t st_call_stack_size(unsigned int frames)
{
	/* Most frames are small, but a few hold a path or two. The copy ends with the stack. */
	const uint32_t least = 12U << 10, per_frame = 1U << 10;

	if (!frames)
		return 0;
	return frames < (ST_STACK_MAX - least) / per_frame ? least + frames * per_frame : ST_STACK_MAX;
}
