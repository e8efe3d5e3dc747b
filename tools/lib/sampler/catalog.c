// SPDX-License-Identifier: GPL-2.0
#include "sampler/catalog.h"

#include <limits.h>
#include <string.h>

/* These keep a run of any length within about 250 MiB. */
#define FRAMES_MAX (1U << 19)
#define STACKS_MAX (1U << 21)
/* A thousand renewals later, ids come round. */
#define IDS_MAX (1U << 31)

static void write_frame(struct st_catalog *catalog, uint32_t id, const struct st_frame *frame)
{
	size_t file = strnlen(frame->file ?: "", PATH_MAX), symbol = strnlen(frame->symbol ?: "", ST_SYMBOL_MAX);
	char text[PATH_MAX + ST_SYMBOL_MAX];
	struct st_rec_frame *record;

	memcpy(mempcpy(text, frame->file ?: "", file), frame->symbol ?: "", symbol);
	record = st_records_add_with(&catalog->out, (enum st_record_type)ST_REC_FRAME, sizeof(*record), text, file + symbol);
	record->h.flags = frame->kind;
	record->address = frame->address;
	record->offset = frame->offset;
	record->id = id;
	record->file_length = file;
	record->symbol_length = symbol;
}

static uint32_t find_frame(struct st_catalog *catalog, const struct st_frame *frame, uint64_t owner)
{
	const uint64_t key[] = {
		frame->kind, owner, frame->symbol ? (uintptr_t)frame->symbol : frame->file ? frame->offset : frame->address,
	};
	uint32_t id = (uintptr_t)st_dict_get(&catalog->frames, key, sizeof(key));
	struct st_dict_entry *entry;

	if (id || catalog->frames.count == FRAMES_MAX)
		return id;
	entry = st_dict_add(&catalog->frames, key, sizeof(key));
	if (!entry) {
		catalog->out.error = -ENOMEM;
		return 0;
	}
	catalog->last_frame++;
	entry->value = (void *)(uintptr_t)catalog->last_frame;
	write_frame(catalog, catalog->last_frame, frame);
	return catalog->last_frame;
}

uint32_t st_catalog_frame(struct st_catalog *catalog, const struct st_frame *frame)
{
	return find_frame(catalog, frame, (uintptr_t)frame->file);
}

uint32_t st_catalog_late_frame(struct st_catalog *catalog, struct st_late_names *names, uint64_t owner,
			       enum st_frame_kind kind, uint64_t address)
{
	uint32_t known = catalog->last_frame;
	uint32_t id = find_frame(catalog, &(struct st_frame){ .address = address, .kind = kind }, owner);

	if (id > known && st_array_append(names, { address, id }))
		catalog->out.error = -ENOMEM;
	return id;
}

uint32_t st_catalog_stack(struct st_catalog *catalog, const uint32_t *frames, size_t count)
{
	struct st_rec_chain *record;
	uint32_t stack = 0, known;

	for (size_t i = 0; i < count; i++)
		if (!frames[i])
			return 0;
	for (; count && (known = (uintptr_t)st_map_get(&catalog->stacks, (uint64_t)stack << 32 | *frames)); count--, frames++)
		stack = known;
	if (!count)
		return stack;
	if (catalog->stacks.count + count > STACKS_MAX)
		return 0;
	record = st_records_add_with(&catalog->out, (enum st_record_type)ST_REC_CHAIN, sizeof(*record), frames,
				     count * sizeof(*frames));
	record->first = catalog->last_stack + 1;
	record->parent = stack;
	for (; count--; stack = catalog->last_stack) {
		catalog->last_stack++;
		if (st_map_put(&catalog->stacks, (uint64_t)stack << 32 | *frames++, (void *)(uintptr_t)catalog->last_stack))
			catalog->out.error = -ENOMEM;
	}
	return stack;
}

void st_catalog_name(struct st_catalog *catalog, struct st_late_names *names, enum st_frame_kind kind)
{
	st_array_for_each(name, names)
		if (name->symbol)
			write_frame(catalog, name->frame,
				    &(struct st_frame){ name->symbol, .address = name->address, .kind = kind });
	st_late_names_free(names);
}

void st_catalog_renew(struct st_catalog *catalog)
{
	st_dict_free(&catalog->frames);
	st_map_free(&catalog->stacks);
	catalog->last_frame %= IDS_MAX;
	catalog->last_stack %= IDS_MAX;
}

void st_catalog_free(struct st_catalog *catalog)
{
	st_records_free(&catalog->out);
	st_catalog_renew(catalog);
}
