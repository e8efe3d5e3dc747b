/* SPDX-License-Identifier: GPL-2.0 */
/* Opening files of code. Their paths come from recordings, so only regular files are ever opened. */
#ifndef ST_SYMBOLS_FILE_H
#define ST_SYMBOLS_FILE_H

#include <libelf.h>
#include <limits.h>
#include <systrace/timeline.h>

/* What is known of a file that was mapped. */
struct st_code_file {
	const char *name;		/* as its process saw it */
	uint64_t inode, size, mtime_ns;	/* each is 0 if not known */
	uint32_t pid;			/* a process that mapped it */
	void *location;			/* a struct st_location with its head, or NULL */
	size_t location_size;
};

/* Of these two, @info is where the run took place, or NULL. As systrace_image_check(). */
int st_code_file_check(const struct st_code_file *file, const struct systrace_info *info);
/*
 * Looks under its name, its process's root, the present mounts and $SYSTRACE_SYMFS. Returns 0 with
 * a *@path to free, or a negative errno: -ESTALE if the file has changed.
 */
int st_code_file_open(const struct st_code_file *file, const struct systrace_info *info, Elf **elf,
		      char **path);

/* Returns a descriptor, or a negative errno. */
int st_regular_open(const char *path);
int st_elf_open(const char *path, Elf **elf);
/* debug_file.c: the debug file of @elf, which is at @name, or NULL. The caller ends it. */
Elf *st_debug_file_open(Elf *elf, const char *name, char path[PATH_MAX]);

#endif /* ST_SYMBOLS_FILE_H */
