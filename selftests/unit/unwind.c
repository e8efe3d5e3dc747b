// SPDX-License-Identifier: GPL-2.0
/*
 * Unwinds copies of this program's own stack, and compares with the C library's unwinder.
 * The stacks of other architectures are made up.
 */
#include <elf.h>
#include <execinfo.h>
#include <pthread.h>
#include <systrace/timeline.h>
#include <ucontext.h>

#include "calls/calls.h"
#include "kselftest_harness.h"
#include "testlib.h"
#include "timeline/unwind.h"

#define COPY_MAX (1 << 17)

static struct st_rec_stack *stack;
static void *truth[ST_CHAIN_MAX];
static int depth;

static void take_registers(const mcontext_t *context)
{
#ifdef __x86_64__
	static const int order[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP,
				     REG_RSP, REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13,
				     REG_R14, REG_R15, REG_RIP };

	for (stack->reg_count = 0; stack->reg_count < ARRAY_SIZE(order); stack->reg_count++)
		stack->regs[stack->reg_count] = context->gregs[order[stack->reg_count]];
	stack->ip = context->gregs[REG_RIP];
	stack->sp = context->gregs[REG_RSP];
#else
	memcpy(stack->regs, context->regs, sizeof(context->regs));
	stack->sp = context->sp;
	stack->ip = context->pc;
	stack->regs[31] = stack->sp;
	stack->reg_count = ST_STACK_REGS;
#endif
}

static __attribute__((noinline, no_sanitize_address)) void take_stack(int unused)
{
	pthread_attr_t attributes;
	ucontext_t context;
	size_t size;
	void *base;

	pthread_getattr_np(pthread_self(), &attributes);
	pthread_attr_getstack(&attributes, &base, &size);
	pthread_attr_destroy(&attributes);
	stack = calloc(1, sizeof(*stack) + COPY_MAX);
	getcontext(&context);
	take_registers(&context.uc_mcontext);
	for (const volatile char *from = (char *)base + (stack->sp - (uintptr_t)base);
	     from < (char *)base + size && stack->length < COPY_MAX; from++)
		stack->data[stack->length++] = *from;
	depth = backtrace(truth, ST_CHAIN_MAX);
}

static int compare(const void *left, const void *right)
{
	return raise(SIGUSR1);
}

FIXTURE(own) {
	struct systrace_timeline *timeline;
	struct systrace_image *image;
};

/* The stack passes through the C library, which has no frame pointers, and a signal frame. */
FIXTURE_SETUP(own)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4400];
	int pair[2] = {};

	self->timeline = systrace_timeline_new();
	self->image = systrace_context_image(systrace_context_create(self->timeline, 1));
	while (fgets(line, sizeof(line), maps)) {
		struct systrace_map map = { .name = strpbrk(line, "/[") ?: "" };
		char *next;

		line[strcspn(line, "\n")] = '\0';
		map.start = strtoull(line, &next, 16);
		map.end = strtoull(next + 1, &next, 16);
		map.offset = strtoull(next + 5, NULL, 16);
		if (next[3] == 'x')
			ASSERT_EQ(0, systrace_image_map(self->image, &map, sizeof(map)));
	}
	fclose(maps);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = take_stack }, NULL);
	qsort(pair, 2, sizeof(pair[0]), compare);
}

FIXTURE_TEARDOWN(own)
{
	systrace_timeline_free(self->timeline);
	free(stack);
}

TEST_F(own, agrees_with_backtrace)
{
	struct st_chain chain;

	st_unwind(&chain, ST_CHAIN_MAX, stack, self->image, ST_MACHINE_NATIVE);
	EXPECT_FALSE(chain.cut);
	ASSERT_LT(8, chain.count);
	/* From the outside in, as a sanitizer puts a frame of its own before backtrace(). */
	ASSERT_TRUE(depth == chain.count || depth == chain.count + 1);
	for (size_t i = 1; i < chain.count; i++)
		EXPECT_GE(1, (uintptr_t)truth[depth - i] - chain.addresses[chain.count - i]);
	st_unwind(&chain, 3, stack, self->image, ST_MACHINE_NATIVE);
	EXPECT_EQ(3, chain.count);
}

TEST_F(own, a_short_copy_is_told)
{
	struct st_chain chain;

	stack->length = 0;
	st_unwind(&chain, ST_CHAIN_MAX, stack, self->image, ST_MACHINE_NATIVE);
	EXPECT_TRUE(chain.cut);
	EXPECT_EQ(1, chain.count);
}

TEST_F(own, a_trampled_stack_ends)
{
	struct st_chain chain;

	for (int i = 0; i < 3000; i++) {
		stack->data[random() % stack->length] = random();
		st_unwind(&chain, ST_CHAIN_MAX, stack, self->image, ST_MACHINE_NATIVE);
		ASSERT_EQ(stack->ip - 1, chain.addresses[0]);
	}
}

/* A damaged recording can put any part of any file anywhere, and one file across another. */
TEST_F(own, forged_mappings_end)
{
	struct systrace_map maps[64];
	struct st_chain chain;
	size_t count = 0;

	for (; count < ARRAY_SIZE(maps) && systrace_image_mapping(self->image, count); count++)
		maps[count] = *systrace_image_mapping(self->image, count);
	for (int i = 0; i < 1000; i++) {
		struct systrace_map map = maps[random() % count];
		uint64_t *words = (uint64_t *)stack->data;

		map.start = (i % 2 ? 0 : -(1ULL << 22)) + random() % (1 << 21);
		map.end = map.start + 1 + random() % (1 << 18);
		map.offset += random() % (1 << 20);
		ASSERT_EQ(0, systrace_image_map(self->image, &map, sizeof(map)));
		for (size_t word = 0; word < 256; word++)
			words[word] = (random() % 2 ? 0 : -(1ULL << 22)) + random() % (1 << 21);
		stack->ip = map.start + 1;
		st_unwind(&chain, 16, stack, self->image, ST_MACHINE_NATIVE);
		ASSERT_EQ(map.start, chain.addresses[0]);
		ASSERT_GE(16, chain.count);
	}
}

#define CODE	0x400000	/* where arm64.so has its functions */
#define SP	0x7000

FIXTURE(made_up) {
	struct systrace_timeline *timeline;
	struct systrace_image *image;
	struct st_chain chain;
};

FIXTURE_SETUP(made_up)
{
	struct systrace_map map = { .start = CODE, .end = CODE + 48, .offset = 0x1000 };
	const char *folder = t_scratch();
	FILE *file;

	map.name = t_format("%s/arm64.so", folder);
	ASSERT_EQ(0, system(t_format("cp $SYSTRACE_BUILD/selftests/chains/arm64.so* %s", folder)));
	file = fopen(map.name, "r+");

	fseek(file, offsetof(Elf64_Ehdr, e_machine), SEEK_SET);
	fputc(EM_AARCH64, file);
	fclose(file);
	self->timeline = systrace_timeline_new();
	self->image = systrace_context_image(systrace_context_create(self->timeline, 1));
	ASSERT_EQ(0, systrace_image_map(self->image, &map, sizeof(map)));
	stack = calloc(1, sizeof(*stack) + COPY_MAX);
	stack->sp = SP;
}

FIXTURE_TEARDOWN(made_up)
{
	systrace_timeline_free(self->timeline);
	free(stack);
}

static const char *chain_text(const struct st_chain *chain)
{
	const char *text = "";

	for (size_t i = 0; i < chain->count; i++)
		text = t_format("%s%d ", text, (int)(chain->addresses[i] + 1 - CODE));
	return t_format("%s%s", text, chain->cut ? "cut" : "end");
}

/* By the link register, twice by the debug file's table, and then twice by frame pointer. */
TEST_F(made_up, arm64_with_signed_return_addresses)
{
	const uint64_t signature = 0x5aULL << 48;
	const uint64_t words[] = {
		SP + 32, signature | (CODE + 24), 0, 0,
		SP + 64, signature | (CODE + 36), 0, 0,
		SP + 80, signature | (CODE + 40),
		SP + 96, signature | (CODE + 44),
		0, 0,
	};

	stack->length = sizeof(words);
	memcpy(stack->data, words, sizeof(words));
	stack->ip = CODE + 4;
	stack->regs[29] = SP;
	stack->regs[30] = signature | (CODE + 20);
	stack->regs[31] = SP;
	st_unwind(&self->chain, ST_CHAIN_MAX, stack, self->image, EM_AARCH64);
	EXPECT_STREQ("4 20 24 36 40 44 end", chain_text(&self->chain));
	stack->length = 32;
	st_unwind(&self->chain, ST_CHAIN_MAX, stack, self->image, EM_AARCH64);
	EXPECT_STREQ("4 20 24 cut", chain_text(&self->chain));
}

TEST_F(made_up, a_frame_that_returns_to_itself_ends)
{
	stack->ip = CODE + 4;
	stack->regs[30] = CODE + 8;
	stack->regs[31] = SP;
	st_unwind(&self->chain, ST_CHAIN_MAX, stack, self->image, EM_AARCH64);
	EXPECT_STREQ("4 8 end", chain_text(&self->chain));
}

/* The last frame pointer leads out of the copy, which says nothing of the copy. */
TEST_F(made_up, i386_through_the_vdso_and_by_frame_pointer)
{
	const struct systrace_map maps[] = {
		{ .start = CODE, .end = CODE + 48, .name = "/gone" },
		{ .start = CODE + 96, .end = CODE + 128, .name = "[vdso]" },
	};
	const uint32_t words[] = {
		SP + 16, 0, 0, CODE + 8,
		SP + 28, CODE + 12, 0,
		SP + 999, CODE + 16,
	};

	ASSERT_EQ(0, systrace_image_map(self->image, &maps[0], sizeof(maps[0])));
	ASSERT_EQ(0, systrace_image_map(self->image, &maps[1], sizeof(maps[1])));
	stack->h.flags = ST_STACK_COMPAT;
	stack->length = sizeof(words);
	memcpy(stack->data, words, sizeof(words));
	stack->ip = CODE + 100;
	stack->regs[4] = SP;
	st_unwind(&self->chain, ST_CHAIN_MAX, stack, self->image, EM_X86_64);
	EXPECT_STREQ("100 8 12 16 end", chain_text(&self->chain));
}

TEST_HARNESS_MAIN
