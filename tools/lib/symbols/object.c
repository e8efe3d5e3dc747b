// SPDX-License-Identifier: GPL-2.0
/* The files behind mappings, and the symbols at their offsets. */
#include <errno.h>
#include <gelf.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "symbols/file.h"
#include "symbols/object.h"
#include "symbols/symbols.h"

struct identity {
	const char *name;	/* interned */
	uint64_t inode, size, mtime_ns;
	uint64_t low_vdso;	/* a 32-bit program has a vDSO of its own */
};

struct st_object {
	const struct st_objects *all;
	struct st_code_file file;
	bool low_vdso;
	int error;
	bool opened, debug_opened, symbols_loaded, reported;
	Elf *elf, *debug;
	char *path, *debug_path;	/* where those were found */
	void *vdso;
	struct st_symbols symbols;
};

struct st_object *st_object_find(struct st_objects *objects, const struct systrace_map *map,
				 uint32_t pid)
{
	const char *text = map->name ?: "";
	const struct st_dict_entry *name = st_dict_add(&objects->names, text, strlen(text));
	const struct identity id = {
		.name = name ? name->key : NULL,
		.inode = map->inode,
		.size = map->file_size,
		.mtime_ns = map->mtime_ns,
		.low_vdso = *text == '[' && map->start <= UINT32_MAX,
	};
	struct st_object *object;

	if (!name)
		return NULL;
	object = st_dict_value(&objects->by_identity, &id, sizeof(id), sizeof(*object));
	if (object) {
		object->all = objects;
		object->low_vdso = id.low_vdso;
		object->file.name = id.name;
		object->file.inode = id.inode;
		object->file.size = id.size;
		object->file.mtime_ns = id.mtime_ns;
		object->file.pid = pid ?: object->file.pid;
	}
	return object;
}

int st_object_set_location(struct st_object *object, const void *location, size_t size)
{
	struct st_code_file *file = &object->file;
	void *copy;

	if (object->elf || (size == file->location_size && !memcmp(location, file->location, size)))
		return 0;
	copy = realloc(file->location, size);
	if (!copy)
		return -ENOMEM;
	file->location = memcpy(copy, location, size);
	file->location_size = size;
	/* Another container of the same image may still be there. */
	object->opened = false;
	object->debug_opened = false;
	object->symbols_loaded = false;
	return 0;
}

void st_objects_free(struct st_objects *objects)
{
	st_dict_for_each(entry, &objects->by_identity) {
		struct st_object *object = entry->value;

		if (!object)
			continue;
		st_symbols_free(&object->symbols);
		elf_end(object->debug);
		elf_end(object->elf);
		free(object->file.location);
		free(object->path);
		free(object->debug_path);
		free(object->vdso);
	}
	st_dict_free(&objects->by_identity);
	st_dict_free(&objects->names);
}

const char *st_object_name(const struct st_object *object)
{
	return object->file.name;
}

static bool same_kernel(const struct systrace_info *info)
{
	struct utsname system;

	return info && !uname(&system) && !strcmp(info->kernel, system.release) &&
	       !strcmp(info->kernel_build, system.version);
}

int st_object_check(const struct st_object *object)
{
	return st_code_file_check(&object->file, object->all->info);
}

static int open_vdso(struct st_object *object)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;

	if (!header || object->low_vdso || !same_kernel(object->all->info))
		return -ESTALE;
	size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	object->vdso = malloc(size);
	if (!object->vdso)
		return -ENOMEM;
	object->elf = elf_memory(memcpy(object->vdso, header, size), size);
	return object->elf ? 0 : -ENOEXEC;
}

static int open_object(struct st_object *object)
{
	elf_version(EV_CURRENT);
	if (!strcmp(object->file.name, "[vdso]"))
		return open_vdso(object);
	return st_code_file_open(&object->file, object->all->info, &object->elf, &object->path);
}

Elf *st_object_elf(struct st_object *object)
{
	if (!object->opened) {
		object->opened = true;
		object->error = open_object(object);
	}
	return object->elf;
}

static Elf *debug_elf(struct st_object *object)
{
	char path[PATH_MAX];

	if (!object->debug_opened && st_object_elf(object)) {
		object->debug = st_debug_file_open(object->elf, object->path ?: object->file.name, path);
		object->debug_path = object->debug ? strdup(path) : NULL;
	}
	object->debug_opened = true;
	return object->debug;
}

/* libdw unpacks all the DWARF of a file that it is given, so first see that it would help. */
int st_object_open_debug_frame(struct st_object *object)
{
	Elf *debug = debug_elf(object);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (!object->debug_path || elf_getshdrstrndx(debug, &names))
		return -1;
	while ((section = elf_nextscn(debug, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(debug, names, header.sh_name);

		if (name && (!strcmp(name, ".debug_frame") || !strcmp(name, ".zdebug_frame")))
			return st_regular_open(object->debug_path);
	}
	return -1;
}

static bool address_of(struct st_object *object, uint64_t offset, uint64_t *address)
{
	Elf *elf = st_object_elf(object);
	GElf_Phdr segment;

	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

bool st_object_base(struct st_object *object, uint64_t offset, uint64_t address, uint64_t *base)
{
	uint64_t own;
	GElf_Phdr first;

	if (!address_of(object, offset, &own))
		return false;
	for (int i = 0; gelf_getphdr(object->elf, i, &first) && first.p_type != PT_LOAD; i++)
		;
	*base = address - own + (first.p_vaddr & -first.p_align);
	return true;
}

bool st_object_locate(struct st_object *object, struct systrace_location *location)
{
	uint64_t address;

	if (st_object_elf(object) && !object->symbols_loaded) {
		object->symbols_loaded = true;
		object->error = st_symbols_load(&object->symbols, object->elf, debug_elf(object));
	}
	location->file_error = object->error;
	if (address_of(object, location->offset, &address))
		location->symbol = st_symbols_find(&object->symbols, address,
						   &location->symbol_offset);

	if (!object->error || object->error == -ENOEXEC || object->reported || !*object->file.name)
		return false;
	object->reported = true;
	return true;
}
