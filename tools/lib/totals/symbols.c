// SPDX-License-Identifier: GPL-2.0
/* The symbols of futexes that lie in a program's own data. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "symbols/file.h"
#include "symbols/symbols.h"
#include "totals/totals.h"

/* No more programs than this are read. */
#define IMAGES_MAX 32

struct image {
	Elf *elf;		/* NULL if the file is gone, or is another by now */
	Elf *debug;
	struct st_symbols symbols;
};

static int load(struct image *image, const struct st_file_use *use, uint64_t run_end)
{
	const char *path = use->file->host_name ?: use->file->name;
	char debug_path[PATH_MAX];
	struct stat status;

	/* A rebuilt program often gets the inode number of the one before. */
	if (stat(path, &status) || status.st_ino != use->inode ||
	    status.st_mtim.tv_sec > (time_t)(run_end / 1000000000) || st_elf_open(path, &image->elf))
		return 0;
	image->debug = st_debug_file_open(image->elf, path, debug_path);
	return st_symbols_load_data(&image->symbols, image->elf, image->debug);
}

static int give_symbol(struct systrace_totals *totals, struct systrace_file_total *file, const char *name,
		       uint64_t offset)
{
	const char *symbol;
	char *text;

	if ((offset ? asprintf(&text, "%s+0x%llx", name, (unsigned long long)offset) : asprintf(&text, "%s", name)) < 0)
		return -ENOMEM;
	symbol = st_totals_intern(totals, text, strlen(text));
	free(text);
	if (!symbol || asprintf(&text, "%s (%s)", symbol, file->name) < 0)
		return -ENOMEM;
	file->label = st_totals_intern(totals, text, strlen(text)) ?: file->label;
	free(text);
	return st_map_put(&totals->symbols, (uintptr_t)file, (void *)symbol);
}

static int name_futex(struct systrace_totals *totals, struct st_dict *images, const struct st_file_use *futex)
{
	const struct st_file_use *use = st_totals_find_use(totals, futex->image);
	const char *name = st_map_get(&totals->noted_symbols, futex->id);
	size_t known = images->count;
	uint64_t address, offset;
	struct image *image;

	if (name)
		return give_symbol(totals, futex->file, name, 0);
	if (!use || (known == IMAGES_MAX && !st_dict_get(images, use->file->label, strlen(use->file->label))))
		return 0;
	image = st_dict_value(images, use->file->label, strlen(use->file->label), sizeof(*image));
	if (!image || (images->count > known && load(image, use, totals->begin_realtime + (totals->end - totals->begin))))
		return -ENOMEM;
	if (!image->elf || !st_data_address(image->elf, futex->image_offset, &address))
		return 0;
	name = st_symbols_find(&image->symbols, address, &offset);
	return name ? give_symbol(totals, futex->file, name, offset) : 0;
}

int st_totals_name_futexes(struct systrace_totals *totals)
{
	struct st_dict images = {};
	int err = 0;

	elf_version(EV_CURRENT);
	st_array_for_each(use, &totals->uses)
		if (!err && use->image && !st_totals_symbol(totals, use->file))
			err = name_futex(totals, &images, use);
	st_dict_for_each(entry, &images) {
		struct image *image = entry->value;

		if (!image)
			continue;
		st_symbols_free(&image->symbols);
		elf_end(image->debug);
		elf_end(image->elf);
	}
	st_dict_free(&images);
	return err;
}
