// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the file behind a mapping, and makes sure that it is still the same.
 *
 * The paths come from recordings: only regular files are ever opened.
 */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "symbols/object.h"
#include "symbols/symbols.h"

/* A smaller file is copied, so that it does not matter if it is rewritten later. */
#define COPY_LIMIT (16 << 20)

struct identity {
	const char *name;	/* interned */
	uint64_t inode, size, mtime_ns;
	uint64_t low_vdso;	/* a 32-bit program has a vDSO of its own */
};

struct st_object {
	const struct st_objects *all;
	struct identity id;
	uint32_t pid;		/* a process that mapped it */
	int error;
	bool opened, debug_opened, symbols_loaded, reported;
	Elf *elf, *debug;
	char *debug_path;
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
		object->id = id;
		object->pid = pid;
	}
	return object;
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
		free(object->debug_path);
		free(object->vdso);
	}
	st_dict_free(&objects->by_identity);
	st_dict_free(&objects->names);
}

const char *st_object_name(const struct st_object *object)
{
	return object->id.name;
}

static bool same_kernel(const struct systrace_info *info)
{
	struct utsname system;

	return info && !uname(&system) && !strcmp(info->kernel, system.release) &&
	       !strcmp(info->kernel_build, system.version);
}

static bool other_host(const struct systrace_info *info)
{
	struct utsname system;

	return info && *info->host && !uname(&system) && strcmp(info->host, system.nodename) != 0;
}

static bool unchanged(const struct st_object *object, int fd, const struct stat *now)
{
	uint64_t mtime_ns = now->st_mtim.tv_sec * 1000000000ULL + now->st_mtim.tv_nsec;
	const struct identity *id = &object->id;
	struct statfs fs;

	if ((id->size && id->size != (uint64_t)now->st_size) ||
	    (id->mtime_ns && id->mtime_ns != mtime_ns))
		return false;
	if (!id->inode || id->inode == now->st_ino)
		return true;
	/* Overlays renumber inodes, and so does installing a package on another machine. */
	return id->size && (other_host(object->all->info) ||
			    (!fstatfs(fd, &fs) && fs.f_type == OVERLAYFS_SUPER_MAGIC));
}

/* Returns a descriptor. "object" is as for st_elf_open(). */
static int open_file(const char *path, const struct st_object *object, struct stat *status)
{
	int fd;

	if (*path == '[')
		return -ENOENT;
	if (stat(path, status))
		return -errno;
	if (!S_ISREG(status->st_mode) || !status->st_size)
		return -ENOEXEC;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return -errno;
	if (fstat(fd, status) || (object && !unchanged(object, fd, status))) {
		close(fd);
		return -ESTALE;
	}
	return fd;
}

int st_object_check(const struct st_object *object)
{
	struct stat status;
	int fd = open_file(object->id.name, object, &status);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

int st_elf_open(const char *path, const struct st_object *object, Elf **elf)
{
	struct stat status = {};
	int fd = open_file(path, object, &status), err = 0;

	if (fd < 0)
		return fd;
	*elf = elf_begin(fd, status.st_size > COPY_LIMIT ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
	if (elf_kind(*elf) != ELF_K_ELF || elf_cntl(*elf, ELF_C_FDREAD)) {
		elf_end(*elf);
		*elf = NULL;
		err = -ENOEXEC;
	}
	close(fd);
	return err;
}

static int open_vdso(struct st_object *object)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;

	if (!header || object->id.low_vdso || !same_kernel(object->all->info))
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
	const char *name = object->id.name;
	char path[PATH_MAX];
	int err;

	elf_version(EV_CURRENT);
	if (!strcmp(name, "[vdso]"))
		return open_vdso(object);
	err = st_elf_open(name, object, &object->elf);
	/* A process in a container names files from its own root. */
	if (err && object->id.size && *name == '/' &&
	    snprintf(path, sizeof(path), "/proc/%u/root%s", object->pid, name) < (int)sizeof(path) &&
	    !st_elf_open(path, object, &object->elf))
		return 0;
	return err;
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
		object->debug = st_debug_file_open(object->elf, object->id.name, path);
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
			return open_file(object->debug_path, NULL, &(struct stat){});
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

	if (!object->error || object->error == -ENOEXEC || object->reported || !*object->id.name)
		return false;
	object->reported = true;
	return true;
}
