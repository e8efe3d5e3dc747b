// SPDX-License-Identifier: GPL-2.0
/*
 * libdw does the unwinding: by .eh_frame or .debug_frame, or else by the frame pointer.
 * This file shows it the copied stack as a thread's memory, and each mapped file as
 * a module once a frame lies in it. libdw looks for no file, and asks no server.
 */
#include <elfutils/libdwfl.h>
#include <gelf.h>
#include <sys/param.h>

#include "timeline/internal.h"
#include "timeline/unwind.h"

/* In arm64's signal frame: x0 to x30, sp and pc, after a siginfo, the head of a ucontext and a fault address. */
#define ARM64_SAVED_REGISTERS (128 + 176 + 8)

struct architecture {
	unsigned int machine, word;
	unsigned int registers, sp, fp;	/* by their DWARF numbers */
	uint64_t address_mask;		/* arm64 signs return addresses in their top bits */
};

/* Kept with an image, for as long as that does not change. */
struct st_unwinder {
	Dwfl *dwfl;
	Elf *elf;		/* of "header", from which libdw learns the architecture */
	Elf64_Ehdr header;
	const struct architecture *arch;
	struct systrace_image *image;
	uint64_t version;

	/* Of the chain in progress. */
	const struct st_rec_stack *stack;
	struct st_chain *chain;
	size_t max;
	uint64_t pc, sp;	/* of the last frame that libdw gave, or 0 */
	uint64_t saved_at;	/* where the next registers are in the stack; 0 for the record's own */
	bool resumes;		/* that has just been set */
	bool skipped;		/* that frame was not added */
	bool overran;		/* since then, a word beyond the copy was wanted */
};

static const struct architecture *architecture_of(unsigned int machine, bool compat)
{
	static const struct architecture x86_64 = { EM_X86_64, 8, 17, 7, 6, UINT64_MAX };
	static const struct architecture x86_32 = { EM_386, 4, 9, 4, 5, UINT32_MAX };
	static const struct architecture arm64 = { EM_AARCH64, 8, 32, 31, 29, (1ULL << 48) - 1 };

	if (machine == EM_X86_64)
		return compat ? &x86_32 : &x86_64;
	return machine == EM_AARCH64 && !compat ? &arm64 : NULL;
}

static int find_elf(Dwfl_Module *module, void **object, const char *name, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	*elf = elf_begin(-1, ELF_C_READ, st_object_elf(*object));
	return -1;
}

static int find_debug_file(Dwfl_Module *module, void **object, const char *name, Dwarf_Addr base,
			   const char *file_name, const char *link, GElf_Word crc, char **found)
{
	return st_object_open_debug_frame(*object);
}

/* Returns whether anything is mapped there. */
static bool add_module(struct st_unwinder *unwinder, uint64_t address)
{
	const struct st_section *section = st_image_section(unwinder->image, address);
	Dwfl_Module *module;
	uint64_t start;
	void **object;

	if (!section || dwfl_addrmodule(unwinder->dwfl, address) ||
	    !st_object_base(section->object, st_section_offset(section, address), address, &start))
		return section;
	dwfl_report_begin_add(unwinder->dwfl);
	module = dwfl_report_module(unwinder->dwfl, section->map.name, start, section->map.end);
	dwfl_report_end(unwinder->dwfl, NULL, NULL);
	if (dwfl_module_info(module, &object, NULL, NULL, NULL, NULL, NULL, NULL))
		*object = section->object;
	return true;
}

enum rules { NO_RULES, CALL_RULES, SIGNAL_RULES };

/* What the tables have for the frame that is @back from the end of the chain. */
static enum rules rules_of(const struct st_unwinder *unwinder, size_t back)
{
	uint64_t address = unwinder->chain->addresses[unwinder->chain->count - back];
	Dwfl_Module *module = dwfl_addrmodule(unwinder->dwfl, address);
	Dwarf_Addr bias = 0;
	Dwarf_CFI *table = dwfl_module_eh_cfi(module, &bias);
	Dwarf_Frame *rules;
	bool signal;

	if (dwarf_cfi_addrframe(table, address - bias, &rules)) {
		table = dwfl_module_dwarf_cfi(module, &bias);
		if (dwarf_cfi_addrframe(table, address - bias, &rules))
			return NO_RULES;
	}
	dwarf_frame_info(rules, NULL, NULL, &signal);
	free(rules);
	return signal ? SIGNAL_RULES : CALL_RULES;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *value, void *data)
{
	struct st_unwinder *unwinder = data;
	const struct st_rec_stack *stack = unwinder->stack;
	uint64_t offset = address - stack->sp;

	if (offset > stack->length || stack->length - offset < unwinder->arch->word) {
		unwinder->overran |= address >= stack->sp;
		return false;
	}
	*value = 0;
	memcpy(value, stack->data + offset, unwinder->arch->word);
	*value &= unwinder->arch->address_mask;
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *data)
{
	struct st_unwinder *unwinder = data;
	const struct architecture *arch = unwinder->arch;
	struct st_chain *chain = unwinder->chain;
	const struct st_section *section = st_image_section(unwinder->image, chain->addresses[0]);
	Dwarf_Word regs[ST_STACK_REGS], pc;

	for (unsigned int i = 0; i < arch->registers; i++)
		regs[i] = unwinder->stack->regs[i] & arch->address_mask;
	for (unsigned int i = 0; unwinder->saved_at && i < arch->registers; i++)
		read_word(NULL, unwinder->saved_at + 8ULL * i, &regs[i], data);
	add_module(unwinder, chain->addresses[chain->count - 1]);
	/* The 32-bit vDSO cannot be read from here, but its syscall stub saves three registers. */
	if (arch->machine == EM_386 && section && !strcmp(section->map.name, "[vdso]")) {
		if (!read_word(NULL, regs[arch->sp], &regs[arch->fp], data) ||
		    !read_word(NULL, regs[arch->sp] + 12, &pc, data) || !add_module(unwinder, pc - 1))
			return false;
		regs[arch->sp] += 16;
		chain->addresses[chain->count++] = pc - 1;
	}
	dwfl_thread_state_register_pc(thread, chain->addresses[chain->count - 1]);
	return chain->count < unwinder->max &&
	       dwfl_thread_state_registers(thread, 0, arch->registers, regs);
}

/* On arm64, libdw's first step by frame pointer after one by table leads to the same place. */
static bool is_repeat(const struct st_unwinder *unwinder)
{
	return unwinder->arch->machine == EM_AARCH64 && unwinder->chain->count > 1 &&
	       !unwinder->skipped && rules_of(unwinder, 1) == NO_RULES && rules_of(unwinder, 2);
}

/* arm64's vDSO has no table for the return from a handler, so the walk begins anew where the signal came. */
static bool resume_after_signal(struct st_unwinder *unwinder)
{
	const struct st_section *section = st_image_section(unwinder->image, unwinder->pc);
	const uint64_t saved_at = unwinder->sp + ARM64_SAVED_REGISTERS;
	Dwarf_Word pc;

	if (unwinder->arch->machine != EM_AARCH64 || !section || strcmp(section->map.name, "[vdso]") ||
	    unwinder->chain->count >= unwinder->max ||
	    !read_word(NULL, saved_at + 8ULL * unwinder->arch->registers, &pc, unwinder) || !add_module(unwinder, pc))
		return false;
	unwinder->chain->addresses[unwinder->chain->count++] = pc;
	unwinder->saved_at = saved_at;
	unwinder->resumes = true;
	return true;
}

static int add_frame(Dwfl_Frame *frame, void *data)
{
	struct st_unwinder *unwinder = data;
	struct st_chain *chain = unwinder->chain;
	Dwarf_Word pc = 0, sp = 0, last_pc = unwinder->pc, last_sp = unwinder->sp;
	bool by_signal = false;

	dwfl_frame_pc(frame, &pc, NULL);
	dwfl_frame_reg(frame, unwinder->arch->sp, &sp);
	unwinder->pc = pc;
	unwinder->sp = sp;
	unwinder->overran = false;
	if (pc == last_pc && sp == last_sp)
		return DWARF_CB_ABORT;
	/* The chain has the first frame already. */
	unwinder->skipped = !last_pc || (pc == last_pc && is_repeat(unwinder));
	if (unwinder->skipped)
		return DWARF_CB_OK;
	if (!add_module(unwinder, pc - 1))
		return DWARF_CB_ABORT;
	/* libdw says so both of a signal's own frame and of the one that it interrupted. */
	dwfl_frame_pc(frame, &pc, &by_signal);
	chain->addresses[chain->count] = by_signal && rules_of(unwinder, 1) == SIGNAL_RULES ? pc : pc - 1;
	return ++chain->count < unwinder->max && !resume_after_signal(unwinder) ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static pid_t next_thread(Dwfl *dwfl, void *data, void **thread_data)
{
	*thread_data = data;
	return 1;
}

static const Dwfl_Callbacks file_callbacks = {
	.find_elf = find_elf,
	.find_debuginfo = find_debug_file,
};

static const Dwfl_Thread_Callbacks thread_callbacks = {
	.next_thread = next_thread,
	.memory_read = read_word,
	.set_initial_registers = set_registers,
};

void st_unwinder_free(struct st_unwinder *unwinder)
{
	if (!unwinder)
		return;
	dwfl_end(unwinder->dwfl);
	elf_end(unwinder->elf);
	free(unwinder);
}

static struct st_unwinder *unwinder_new(struct systrace_image *image, const struct architecture *arch)
{
	struct st_unwinder *unwinder = calloc(1, sizeof(*unwinder));

	if (!unwinder)
		return NULL;
	*unwinder = (struct st_unwinder){
		.dwfl = dwfl_begin(&file_callbacks), .arch = arch,
		.image = image, .version = image->version,
		.header.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,
				    arch->word == 4 ? ELFCLASS32 : ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		.header.e_machine = arch->machine,
	};
	unwinder->elf = elf_memory((char *)&unwinder->header, sizeof(unwinder->header));
	if (unwinder->dwfl && unwinder->elf &&
	    dwfl_attach_state(unwinder->dwfl, unwinder->elf, 1, &thread_callbacks, unwinder))
		return unwinder;
	st_unwinder_free(unwinder);
	return NULL;
}

void st_unwind(struct st_chain *chain, size_t max, const struct st_rec_stack *stack,
	       struct systrace_image *image, unsigned int machine)
{
	const struct architecture *arch = architecture_of(machine, stack->h.flags & ST_STACK_COMPAT);
	struct st_unwinder *unwinder = image ? image->unwinder : NULL;

	chain->count = 0;
	chain->cut = false;
	chain->whole = false;
	if (max)
		chain->addresses[chain->count++] = stack->ip - 1;
	if (!arch || !image || max < 2)
		return;
	if (!unwinder || unwinder->arch != arch || unwinder->version != image->version) {
		st_unwinder_free(unwinder);
		unwinder = unwinder_new(image, arch);
		image->unwinder = unwinder;
		if (!unwinder)
			return;
	}
	unwinder->stack = stack;
	unwinder->chain = chain;
	unwinder->max = MIN(max, ST_CHAIN_MAX);
	unwinder->saved_at = 0;
	do {
		unwinder->pc = 0;
		unwinder->sp = 0;
		unwinder->overran = false;
		unwinder->resumes = false;
		chain->whole = !dwfl_getthread_frames(unwinder->dwfl, 1, add_frame, unwinder) && !unwinder->overran;
	} while (unwinder->resumes);
	/* A frame pointer may hold anything, so a miss by that does not show that the copy is short. */
	chain->cut = chain->count < unwinder->max && unwinder->overran && rules_of(unwinder, 1);
}
