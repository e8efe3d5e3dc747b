// SPDX-License-Identifier: GPL-2.0
/* Finds the file behind a mapping, and makes sure that it is still the same. */
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "symbols/file.h"
#include "util/mounts.h"
#include "util/units.h"

/* A smaller file is copied, so that it does not matter if it is rewritten later. */
#define COPY_LIMIT (16 << 20)

struct search {
	const struct st_code_file *file;
	const struct systrace_info *info;
	bool copy;		/* a copy will do */
	Elf *elf;
	char *path;
};

int st_regular_open(const char *path)
{
	struct stat status;
	int fd;

	if (*path == '[')
		return -ENOENT;
	if (stat(path, &status))
		return -errno;
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return -ENOEXEC;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return fd < 0 ? -errno : fd;
}

/* Closes the descriptor, or passes on the error that it is. */
static int read_elf(int fd, Elf **elf)
{
	int err = 0;

	if (fd < 0)
		return fd;
	*elf = elf_begin(fd, lseek(fd, 0, SEEK_END) > COPY_LIMIT ? ELF_C_READ_MMAP : ELF_C_READ, NULL);
	if (elf_kind(*elf) != ELF_K_ELF || elf_cntl(*elf, ELF_C_FDREAD)) {
		elf_end(*elf);
		*elf = NULL;
		err = -ENOEXEC;
	}
	close(fd);
	return err;
}

int st_elf_open(const char *path, Elf **elf)
{
	return read_elf(st_regular_open(path), elf);
}

static bool other_host(const struct systrace_info *info)
{
	struct utsname system;

	return info && *info->host && !uname(&system) && strcmp(info->host, system.nodename) != 0;
}

static bool unchanged(const struct search *search, int fd)
{
	const struct st_code_file *file = search->file;
	struct statfs fs;
	struct stat now;

	if (fstat(fd, &now) || (file->size && file->size != (uint64_t)now.st_size))
		return false;
	/* Archives keep whole seconds. */
	if (search->copy)
		return file->mtime_ns / NS_PER_S == (uint64_t)now.st_mtim.tv_sec;
	if (file->mtime_ns && file->mtime_ns != now.st_mtim.tv_sec * NS_PER_S + now.st_mtim.tv_nsec)
		return false;
	if (!file->inode || file->inode == now.st_ino)
		return true;
	/* Overlays renumber inodes, and so does installing a package on another machine. */
	return file->size &&
	       (other_host(search->info) || (!fstatfs(fd, &fs) && fs.f_type == OVERLAYFS_SUPER_MAGIC));
}

static int open_unchanged(const struct search *search, const char *path)
{
	int fd = st_regular_open(path);

	if (fd < 0 || unchanged(search, fd))
		return fd;
	close(fd);
	return -ESTALE;
}

int st_code_file_check(const struct st_code_file *file, const struct systrace_info *info)
{
	int fd = open_unchanged(&(struct search){ file, info }, file->name);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

static int try_path(struct search *search, const char *root, const char *name)
{
	char *path;
	int err;

	if (asprintf(&path, "%s%s", root, name) < 0)
		return -ENOMEM;
	err = read_elf(open_unchanged(search, path), &search->elf);
	if (err)
		free(path);
	else
		search->path = path;
	return err;
}

/* The mounts are read afresh, since a container's come and go. */
static int try_location(struct search *search)
{
	const struct st_code_file *file = search->file;
	struct st_mounts mounts = {};
	struct st_place place;
	int err = st_mounts_read(&mounts, ST_OWN_MOUNTINFO), found = 0;

	if (!err)
		found = st_mounts_locate(&mounts, file->name, strlen(file->name), file->location,
					 file->location_size, &place);
	st_mounts_free(&mounts);
	if (err || found < 0)
		return -ENOMEM;
	return found && place.host[0] ? try_path(search, "", place.host) : -ENOENT;
}

static bool try_copies(struct search *search)
{
	char *roots = strdup(secure_getenv("SYSTRACE_SYMFS") ?: ""), *rest = roots, *root;

	search->copy = true;
	while (!search->elf && (root = strsep(&rest, ":")))
		if (*root)
			try_path(search, root, search->file->name);
	free(roots);
	return search->elf;
}

int st_code_file_open(const struct st_code_file *file, const struct systrace_info *info, Elf **elf,
		      char **path)
{
	struct search search = { file, info };
	int err = try_path(&search, "", file->name);
	char root[32];

	/* A process in a container names files from its own root, so another file may have the name here. */
	if (err && file->size && *file->name == '/') {
		snprintf(root, sizeof(root), "/proc/%u/root", file->pid);
		if (!try_path(&search, root, file->name))
			err = 0;
		else if (file->location && !other_host(info))
			err = try_location(&search);
		if (err && try_copies(&search))
			err = 0;
	}
	*elf = search.elf;
	*path = search.path;
	return err;
}
