// SPDX-License-Identifier: GPL-2.0
/* From the kinds of a call's arguments to the memory that the module copies for it. */
#include <stdlib.h>
#include <string.h>

#include <linux/kcmp.h>

#include "calls/leads.h"
#include "util/containers.h"

enum recipe_flags {
	ONLY_IN		= 1 << 0,
	ONLY_OUT	= 1 << 1,
	STRINGS		= 1 << 2,	/* as many bytes as --strings asks for */
};

/* One copy to make for an argument of a kind that is not in structs.tbl. A kind can have several. */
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
#define IF(value) .if_mask = ~0U, .if_value = (value)

#define KCMP_TYPE_ARG 2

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
	COPY(FD_SET, FDSET, 128),
	STRUCT(SOCKETCALL_ARGS, 24, 24),
	COPY(PID, COMM, ST_COMM_LEN),
	COPY(KCMP_INDEX, FD_NAME, ST_CAPTURE_MAX, IF(KCMP_FILE)),
	COPY(KCMP_INDEX, FD_NAME, ST_CAPTURE_MAX, IF(KCMP_EPOLL_TFD)),
	STRUCT(WAIT_STATUS, 4, 4),
	COPY(CPU_SET, ARRAY, 128, .unit = 1, .flags = ONLY_IN),
	COPY(CPU_SET, RETURNED, 128, .unit = 1, .flags = ONLY_OUT),
};

/* Returns false if @recipe has nothing to copy for this argument. */
static bool make_capture(struct st_capture *capture, const struct recipe *recipe,
			 const struct st_arg_type *arg, bool compat, unsigned int strings)
{
	bool out = arg->flow == ST_FLOW_OUT;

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
			 struct st_lead_table *leads)
{
	const enum st_call_abi abi = st_call_abi(ST_MACHINE_NATIVE, rule->compat);
	unsigned int count = 0, first_copies;

	for (unsigned int i = 0; i < type->arg_count; i++) {
		for (size_t r = 0; r < ARRAY_SIZE(recipes); r++) {
			struct st_capture capture;

			if (recipes[r].kind != type->args[i].kind || count == ST_CAPTURES ||
			    !make_capture(&capture, &recipes[r], &type->args[i], rule->compat, leads->strings))
				continue;
			capture.arg = i;
			rule->captures[count++] = capture;
		}
		if (type->args[i].root && count < ST_CAPTURES)
			count += st_shape_capture(leads, type, i, abi, &rule->captures[count]);
	}

	/*
	 * While there is room, copy again at exit what is copied at entry. That gives what the call has
	 * changed, and a page that was untouched until the call read it. select's three sets share one copy.
	 */
	first_copies = count;
	for (unsigned int i = 0; i < first_copies && count < ST_CAPTURES; i++) {
		struct st_capture again = rule->captures[i];

		if (!(again.flags & ST_CAPTURE_AT_ENTRY))
			continue;
		again.flags &= ~ST_CAPTURE_AT_ENTRY;
		if (again.kind == ST_CAPTURE_FDSET) {
			again.kind = ST_CAPTURE_FDSETS;
			again.max *= ST_FDSETS;
			i += ST_FDSETS - 1;
		}
		rule->captures[count++] = again;
	}
}

static void describe(struct st_rule *rule, const struct st_call_type *type, struct st_lead_table *leads)
{
	rule->args = type ? type->arg_count : ST_CALL_ARGS;
	if (!type)
		return;
	for (unsigned int i = 0; i < type->arg_count; i++)
		if (st_arg_is_descriptor(&type->args[i]))
			rule->fd_args |= 1U << i;
	add_captures(rule, type, leads);
}

struct st_rule *st_call_rules(const struct st_call_set *set, unsigned int strings,
			      struct st_config *config)
{
	struct {
		struct st_rule rules[2 * ST_RULE_NR_MAX];
		struct st_lead leads[ST_LEADS_MAX];
	} *both = calloc(1, sizeof(*both));
	struct st_lead_table leads = { .strings = strings < ST_CAPTURE_MAX ? strings : ST_CAPTURE_MAX };
	bool others = st_call_set_has(set, ST_CALLS_UNKNOWN, 0);
	struct st_rule *rules, *rule;

	if (!both)
		return NULL;
	rule = rules = both->rules;
	leads.leads = both->leads;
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
				describe(rule, type, &leads);
			rule++;
		}
	}
	config->rules = (uintptr_t)rules;
	config->rule_count = rule - rules;
	config->leads = (uintptr_t)leads.leads;
	config->lead_count = leads.count;
	if (!others)
		config->flags |= ST_WATCH_ONLY_RULES;
	return rules;
}

void st_call_rules_without_leads(struct st_config *config)
{
	struct st_rule *rules = (struct st_rule *)(uintptr_t)config->rules;

	for (struct st_rule *rule = rules; rule < rules + config->rule_count; rule++) {
		const struct st_rule whole = *rule;
		unsigned int count = 0;

		memset(rule->captures, 0, sizeof(rule->captures));
		for (unsigned int i = 0; i < ST_CAPTURES; i++)
			if (whole.captures[i].kind < ST_CAPTURE_PIECES)
				rule->captures[count++] = whole.captures[i];
	}
	config->leads = 0;
	config->lead_count = 0;
}

uint32_t st_call_stack_size(unsigned int frames)
{
	/* Most frames are small, but a few hold a path or two. The copy ends with the stack. */
	const uint32_t least = 12U << 10, per_frame = 1U << 10;

	if (!frames)
		return 0;
	return frames < (ST_STACK_MAX - least) / per_frame ? least + frames * per_frame : ST_STACK_MAX;
}
