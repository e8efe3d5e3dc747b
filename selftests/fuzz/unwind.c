// SPDX-License-Identifier: GPL-2.0
/* An ELF file's symbols and unwind tables. The input's last bytes are also the registers and the stack. */
#include <elf.h>
#include <string.h>

#include "fuzz.h"
#include "symbols/symbols.h"
#include "timeline/unwind.h"

#define BASE		0x400000
#define STACK_SIZE	512
#define PLACES		32

static void read_variables(const uint8_t *data, size_t size)
{
	char *copy = memcpy(malloc(size), data, size);
	struct st_symbols symbols = { 0 };
	uint64_t address, offset;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_memory(copy, size);
	if (elf && !st_symbols_load_data(&symbols, elf, NULL))
		for (size_t at = 0; at < size; at += size / PLACES)
			if (st_data_address(elf, at, &address))
				st_symbols_find(&symbols, address, &offset);
	st_symbols_free(&symbols);
	elf_end(elf);
	free(copy);
}

static void unwind_from(struct st_rec_stack *stack, struct systrace_image *image)
{
	struct st_chain chain;

	st_unwind(&chain, ST_CHAIN_MAX, stack, image, EM_X86_64);
	require(chain.count <= ST_CHAIN_MAX);
	for (size_t i = 0; i < chain.count; i++) {
		struct systrace_location place = { .size = sizeof(place) };

		if (!systrace_image_resolve(image, chain.addresses[i], &place))
			require(place.file && (!place.symbol || strlen(place.symbol) < 1 << 20));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const size_t record_size = sizeof(struct st_rec_stack) + STACK_SIZE;
	struct systrace_map map = { .start = BASE, .end = BASE + size };
	struct systrace_timeline *timeline;
	struct systrace_image *image;
	struct st_rec_stack *stack;

	if (size < record_size)
		return 0;
	read_variables(data, size);
	stack = memcpy(malloc(record_size), data + size - record_size, record_size);
	stack->length = STACK_SIZE;
	stack->reg_count = ST_STACK_REGS;
	map.name = fuzz_file(data, size);
	timeline = systrace_timeline_new();
	image = systrace_context_image(systrace_context_create(timeline, 1));
	require(!systrace_image_map(image, &map, sizeof(map)));
	for (stack->ip = map.start; stack->ip < map.end; stack->ip += size / PLACES)
		unwind_from(stack, image);
	systrace_timeline_free(timeline);
	free(stack);
	return 0;
}
