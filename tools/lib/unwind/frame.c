// SPDX-License-Identifier: GPL-2.0
/* Steps by .eh_frame and .debug_frame. libdw finds the rules, once for each call site. */
#include <gelf.h>
#include <string.h>

#include "containers.h"
#include "unwind/frame.h"

/* What is kept with each object. */
struct tables {
	struct Dwarf_CFI_s *eh_frame;
	bool debug_sought;
	struct Dwarf *debug[2];	/* of the file itself, and of its separate debug file */
	struct st_map sites;	/* a file offset to its Dwarf_Frame, or to NULL */
};

static void free_tables(void *data)
{
	struct tables *tables = data;

	st_map_for_each(entry, &tables->sites)
		free(entry->value);
	st_map_free(&tables->sites);
	if (tables->eh_frame)
		dwarf_cfi_end(tables->eh_frame);
	dwarf_end(tables->debug[0]);
	dwarf_end(tables->debug[1]);
	free(tables);
}

static struct tables *tables_of(struct st_object *object, Elf *elf)
{
	struct tables *tables = st_object_data(object);

	if (tables)
		return tables;
	tables = calloc(1, sizeof(*tables));
	if (!tables)
		return NULL;
	tables->eh_frame = dwarf_getcfi_elf(elf);
	st_object_set_data(object, tables, free_tables);
	return tables;
}

/* Opening DWARF unpacks all of it, which is slow, so first see that it would help. */
static Dwarf *open_debug_frame(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (name && (!strcmp(name, ".debug_frame") || !strcmp(name, ".zdebug_frame")))
			return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	}
	return NULL;
}

static Dwarf_Frame *look_up(struct tables *tables, struct st_object *object, uint64_t offset)
{
	Dwarf_Frame *rules;
	uint64_t address;

	if (!st_object_address(object, offset, &address))
		return NULL;
	if (!dwarf_cfi_addrframe(tables->eh_frame, address, &rules))
		return rules;
	if (!tables->debug_sought) {
		tables->debug_sought = true;
		tables->debug[0] = open_debug_frame(st_object_elf(object));
		tables->debug[1] = open_debug_frame(st_object_debug_elf(object));
	}
	for (size_t i = 0; i < ARRAY_SIZE(tables->debug); i++)
		if (!dwarf_cfi_addrframe(dwarf_getcfi(tables->debug[i]), address, &rules))
			return rules;
	return NULL;
}

static Dwarf_Frame *rules_at(struct st_object *object, uint64_t offset, unsigned int word)
{
	Elf *elf = st_object_elf(object);
	struct tables *tables;
	size_t known;
	void **slot;

	if (!elf || gelf_getclass(elf) != (word == 4 ? ELFCLASS32 : ELFCLASS64))
		return NULL;
	tables = tables_of(object, elf);
	if (!tables)
		return NULL;
	known = tables->sites.count;
	slot = st_map_slot(&tables->sites, offset);
	if (slot && tables->sites.count > known)
		*slot = look_up(tables, object, offset);
	return slot ? *slot : NULL;
}

enum st_step st_frame_step(struct st_frame *frame, struct st_object *object, uint64_t offset)
{
	Dwarf_Frame *rules = rules_at(object, offset, frame->word);
	uint64_t caller[ST_STACK_REGS], cfa;
	Dwarf_Op room[3], *ops;
	int return_reg;
	size_t count;

	if (!rules)
		return ST_STEP_NO_TABLE;
	return_reg = dwarf_frame_info(rules, NULL, NULL, &frame->interrupted);
	if (return_reg < 0 || (unsigned int)return_reg >= frame->stack->reg_count ||
	    return_reg >= ST_STACK_REGS || dwarf_frame_cfa(rules, &ops, &count) ||
	    !st_frame_evaluate(frame, ops, count, NULL, &cfa))
		return ST_STEP_LAST;

	/* A register without a rule keeps its value, whatever libdw's defaults for the ABI say. */
	memcpy(caller, frame->regs, sizeof(caller));
	caller[frame->sp] = cfa;
	for (int reg = 0; reg <= return_reg || reg <= (int)frame->sp; reg++) {
		uint64_t value;

		if (dwarf_frame_register(rules, reg, room, &ops, &count))
			return ST_STEP_LAST;
		if (count && st_frame_evaluate(frame, ops, count, &cfa, &value))
			caller[reg] = value;
		else if (reg == return_reg && ops)
			return ST_STEP_LAST;
	}
	memcpy(frame->regs, caller, sizeof(caller));
	frame->pc = caller[return_reg];
	return ST_STEP_DONE;
}
