/* SPDX-License-Identifier: GPL-2.0 */
/* The functions or variables of an ELF file, by address. Names point into the Elf, which must stay open. */
#ifndef ST_SYMBOLS_H
#define ST_SYMBOLS_H

#include <libelf.h>

#include "util/containers.h"

struct st_symbol {
	uint64_t address;
	uint64_t end;
	const char *name;
	char *shown;		/* demangled and without a version, once "prepared" */
	unsigned int rank;	/* of several names for one address, the lowest is used */
	bool prepared;
};

struct st_symbols {
	struct st_symbol *items;
	size_t count, room;
};

/* Either file may be NULL. */
int st_symbols_load(struct st_symbols *symbols, Elf *elf, Elf *debug);
/* The same, but its variables. */
int st_symbols_load_data(struct st_symbols *symbols, Elf *elf, Elf *debug);
/* The address of what is writable, and lies @offset from where the file's first byte would be mapped. */
bool st_data_address(Elf *elf, uint64_t offset, uint64_t *address);
/* NULL if no symbol holds the address. */
const char *st_symbols_find(struct st_symbols *symbols, uint64_t address, uint64_t *offset);
void st_symbols_free(struct st_symbols *symbols);

#endif /* ST_SYMBOLS_H */
