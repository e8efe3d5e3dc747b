// SPDX-License-Identifier: GPL-2.0
/* Each step goes by the unwind tables if the code has any, and else by the frame pointer. */
#include <elf.h>
#include <string.h>

#include "timeline/unwind.h"
#include "timeline/frame.h"

struct architecture {
	unsigned int word, sp, fp;	/* the registers by their DWARF numbers */
	uint64_t address_mask;		/* arm64 signs return addresses in their top bits */
};

static const struct architecture *architecture_of(unsigned int machine, bool compat)
{
	static const struct architecture x86_64 = { 8, 7, 6, UINT64_MAX };
	static const struct architecture x86_32 = { 4, 4, 5, UINT32_MAX };
	static const struct architecture arm64 = { 8, 31, 29, (1ULL << 48) - 1 };

	if (machine == EM_X86_64)
		return compat ? &x86_32 : &x86_64;
	return machine == EM_AARCH64 && !compat ? &arm64 : NULL;
}

/* Steps over a saved frame pointer at @base, and a return address @words above it. */
static bool step_over(struct st_frame *frame, const struct architecture *arch, uint64_t base,
		      uint64_t words)
{
	bool overran = frame->overran;
	bool found = st_frame_read(frame, base, &frame->regs[arch->fp]) &&
		     st_frame_read(frame, base + words * arch->word, &frame->pc);

	/* The register may hold anything, so a miss does not show that the copy is short. */
	frame->overran = overran;
	frame->regs[arch->sp] = base + (words + 1) * arch->word;
	frame->interrupted = false;
	return found;
}

static bool in_vdso(struct systrace_image *image, uint64_t address)
{
	const struct systrace_map *map;

	for (size_t i = 0; (map = systrace_image_mapping(image, i)); i++)
		if (address >= map->start && address < map->end)
			return !strcmp(map->name, "[vdso]");
	return false;
}

static bool step(struct st_frame *frame, const struct architecture *arch,
		 struct systrace_image *image, bool first)
{
	uint64_t offset, address = frame->pc - !frame->interrupted;
	struct st_object *object = st_image_object(image, address, &offset);
	enum st_step result = object ? st_frame_step(frame, object, offset) : ST_STEP_NO_TABLE;

	if (result != ST_STEP_NO_TABLE)
		return result == ST_STEP_DONE;
	/* The 32-bit vDSO cannot be read from here, but its syscall stub saves three registers. */
	if (first && arch->word == 4 && in_vdso(image, address))
		return step_over(frame, arch, frame->regs[arch->sp], 3);
	return frame->regs[arch->fp] >= frame->regs[arch->sp] &&
	       step_over(frame, arch, frame->regs[arch->fp], 1);
}

void st_unwind(struct st_chain *chain, size_t max, const struct st_rec_stack *stack,
	       struct systrace_image *image, unsigned int machine)
{
	const struct architecture *arch = architecture_of(machine, stack->h.flags & ST_STACK_COMPAT);
	struct st_frame frame = { .stack = stack, .pc = stack->ip };

	chain->count = 0;
	chain->cut = false;
	if (max)
		chain->addresses[chain->count++] = stack->ip - 1;
	if (!arch || !image)
		return;
	frame.word = arch->word;
	frame.sp = arch->sp;
	memcpy(frame.regs, stack->regs, sizeof(frame.regs));

	while (chain->count < max && chain->count < ST_CHAIN_MAX) {
		uint64_t sp = frame.regs[arch->sp], pc = frame.pc, offset;

		frame.overran = false;
		if (!step(&frame, arch, image, chain->count == 1)) {
			chain->cut = frame.overran;
			return;
		}
		frame.pc &= arch->address_mask;
		if ((frame.pc == pc && frame.regs[arch->sp] == sp) ||
		    !st_image_object(image, frame.pc - !frame.interrupted, &offset))
			return;
		chain->addresses[chain->count++] = frame.pc - !frame.interrupted;
	}
}
