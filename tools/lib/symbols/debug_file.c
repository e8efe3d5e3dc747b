// SPDX-License-Identifier: GPL-2.0
/* Finds a program's separate debug file, where gdb would look: by build id, then by debug link. */
#include <elfutils/libdwelf.h>
#include <string.h>
#include <zlib.h>

#include "symbols/file.h"
#include "util/containers.h"

#define DEBUG_ROOT "/usr/lib/debug"
#define BUILD_ID_MAX 64

/* By the build id if the program has one, or else by the checksum in its link. */
static bool belongs_to(Elf *debug, Elf *elf, GElf_Word crc)
{
	const void *id, *debug_id;
	ssize_t length = dwelf_elf_gnu_build_id(elf, &id);
	const char *bytes;
	size_t size;

	if (length > 0)
		return dwelf_elf_gnu_build_id(debug, &debug_id) == length &&
		       !memcmp(id, debug_id, length);
	bytes = elf_rawfile(debug, &size);
	return bytes && crc32_z(0, (const Bytef *)bytes, size) == crc;
}

static Elf *try_path(Elf *elf, const char *path, GElf_Word crc)
{
	Elf *debug = NULL;

	if (!st_elf_open(path, &debug) && belongs_to(debug, elf, crc))
		return debug;
	elf_end(debug);
	return NULL;
}

static Elf *by_build_id(Elf *elf, char path[PATH_MAX])
{
	char hex[2 * BUILD_ID_MAX + 1];
	const void *id;
	ssize_t length = dwelf_elf_gnu_build_id(elf, &id);

	if (length <= 1 || length > BUILD_ID_MAX)
		return NULL;
	for (ssize_t i = 0; i < length; i++)
		snprintf(hex + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
	snprintf(path, PATH_MAX, DEBUG_ROOT "/.build-id/%.2s/%s.debug", hex, hex + 2);
	return try_path(elf, path, 0);
}

static Elf *by_link(Elf *elf, const char *name, char path[PATH_MAX])
{
	/* What goes before the program's folder, and after it. */
	static const char *const places[][2] = { { "", "" }, { "", ".debug/" }, { DEBUG_ROOT, "" } };
	GElf_Word crc = 0;
	const char *link = dwelf_elf_gnu_debuglink(elf, &crc), *slash = strrchr(name, '/');
	int folder = slash ? (int)(slash + 1 - name) : 0;
	Elf *debug = NULL;

	for (size_t i = 0; link && !debug && i < ARRAY_SIZE(places); i++) {
		if (snprintf(path, PATH_MAX, "%s%.*s%s%s", places[i][0], folder, name,
			     places[i][1], link) < PATH_MAX && strcmp(path, name) != 0)
			debug = try_path(elf, path, crc);
	}
	return debug;
}

Elf *st_debug_file_open(Elf *elf, const char *name, char path[PATH_MAX])
{
	return by_build_id(elf, path) ?: by_link(elf, name, path);
}
