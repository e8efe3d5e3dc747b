// SPDX-License-Identifier: GPL-2.0
/* A sorted table, since libdw searches a symbol table from end to end for each address. */
#include <errno.h>
#include <gelf.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>
#include <sys/param.h>

#include "symbols/symbols.h"

#define DEMANGLED_MAX 4096

/* Prefers the name that a programmer wrote: "read" to "__read" and "__GI___libc_read". */
static unsigned int rank_of(const GElf_Sym *symbol, const char *name)
{
	size_t length = strcspn(name, "@"), underscores = strspn(name, "_");

	return (unsigned int)!symbol->st_size << 30 |
	       (unsigned int)(GELF_ST_BIND(symbol->st_info) == STB_LOCAL) << 29 |
	       (unsigned int)(underscores < 7 ? underscores : 7) << 16 |
	       (unsigned int)(length < 0xffff ? length : 0xffff);
}

/* Code written in assembly may give no size: it runs to the end of its section at most. */
static uint64_t end_of(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr section;

	if (symbol->st_size)
		return symbol->st_value + symbol->st_size;
	if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR))
		return 0;
	return section.sh_addr + section.sh_size;
}

typedef bool wanted_fn(const GElf_Sym *symbol);

static bool is_code(const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	return type == STT_FUNC || type == STT_GNU_IFUNC ||
	       (type == STT_NOTYPE && GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
}

static bool is_variable(const GElf_Sym *symbol)
{
	return GELF_ST_TYPE(symbol->st_info) == STT_OBJECT;
}

static int add_table(struct st_symbols *symbols, Elf *elf, Elf_Data *data, size_t names, wanted_fn *wanted)
{
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		struct st_symbol *slot;
		const char *name;

		if (symbol.st_shndx == SHN_UNDEF || !wanted(&symbol))
			continue;
		name = elf_strptr(elf, names, symbol.st_name);
		if (!name || !*name || end_of(elf, &symbol) <= symbol.st_value)
			continue;
		slot = st_array_push(symbols);
		if (!slot)
			return -ENOMEM;
		slot->address = symbol.st_value;
		slot->end = end_of(elf, &symbol);
		slot->name = name;
		slot->rank = rank_of(&symbol, name);
	}
	return 0;
}

static int add_file(struct st_symbols *symbols, Elf *elf, wanted_fn *wanted)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	int err = 0;

	while (elf && !err && (section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			err = add_table(symbols, elf, elf_getdata(section, NULL), header.sh_link, wanted);
	}
	return err;
}

static int by_address(const void *left, const void *right)
{
	const struct st_symbol *a = left, *b = right;

	return ST_COMPARE(a->address, b->address) ?: ST_COMPARE(a->rank, b->rank) ?:
	       strcmp(a->name, b->name);
}

static int load(struct st_symbols *symbols, Elf *elf, Elf *debug, wanted_fn *wanted)
{
	int err = add_file(symbols, elf, wanted) ?: add_file(symbols, debug, wanted);
	size_t kept = 0;

	if (err) {
		st_symbols_free(symbols);
		return err;
	}
	st_array_sort(symbols, by_address);
	st_array_for_each(symbol, symbols) {
		if (!kept || symbols->items[kept - 1].address != symbol->address)
			symbols->items[kept++] = *symbol;
	}
	symbols->count = kept;
	return 0;
}

int st_symbols_load(struct st_symbols *symbols, Elf *elf, Elf *debug)
{
	return load(symbols, elf, debug, is_code);
}

int st_symbols_load_data(struct st_symbols *symbols, Elf *elf, Elf *debug)
{
	return load(symbols, elf, debug, is_variable);
}

bool st_data_address(Elf *elf, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;
	bool found = false;

	/* Segments can share a page of the file. Variables are in the last. */
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_W && offset - segment.p_offset < segment.p_memsz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			found = true;
		}
	}
	return found;
}

struct demangled {
	jmp_buf full;
	size_t length;
	char text[DEMANGLED_MAX];
};

static void add_demangled(const char *text, size_t length, void *data)
{
	struct demangled *name = data;
	size_t kept = MIN(length, sizeof(name->text) - name->length);

	memcpy(name->text + name->length, text, kept);
	name->length += kept;
	if (kept < length)
		longjmp(name->full, 1);
}

/* A short name can stand for gigabytes, so only the beginning is made. */
static bool demangle(const char *plain, struct demangled *name)
{
	if (setjmp(name->full))
		return true;
	name->length = 0;
	if (rust_demangle_callback(plain, DMGL_AUTO, add_demangled, name))
		return true;
	name->length = 0;
	return cplus_demangle_v3_callback(plain, DMGL_AUTO, add_demangled, name);
}

static const char *shown_name(struct st_symbol *symbol)
{
	if (!symbol->prepared) {
		char *plain = strndup(symbol->name, MIN(strcspn(symbol->name, "@"), DEMANGLED_MAX));
		struct demangled name;

		symbol->prepared = true;
		if (plain && (!strncmp(plain, "_Z", 2) || !strncmp(plain, "_R", 2)) && demangle(plain, &name))
			symbol->shown = strndup(name.text, name.length);
		if (symbol->shown)
			free(plain);
		else
			symbol->shown = plain;
	}
	return symbol->shown ?: symbol->name;
}

const char *st_symbols_find(struct st_symbols *symbols, uint64_t address, uint64_t *offset)
{
	size_t low = 0, high = symbols->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->items[middle].address > address)
			high = middle;
		else
			low = middle + 1;
	}
	if (!low || address >= symbols->items[low - 1].end)
		return NULL;
	*offset = address - symbols->items[low - 1].address;
	return shown_name(&symbols->items[low - 1]);
}

void st_symbols_free(struct st_symbols *symbols)
{
	st_array_for_each(symbol, symbols)
		free(symbol->shown);
	st_array_free(symbols);
}
