// SPDX-License-Identifier: GPL-2.0
/*
 * A module that a tool loaded is unloaded by the last tool to close it. An open device
 * holds a reference to the module, so each tool simply tries, and only the last succeeds.
 *
 * A file in /run, the mark, says that a tool loaded the module. It holds the inode number
 * of the module's folder in sysfs, so that one left by a killed tool never matches a later
 * insmod. Tools lock it while they load or unload.
 */
#include "device/module.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "device/lazy_kmod.h"

#define MARK_PATH	"/run/systrace.loaded"
#define SYSFS_PATH	"/sys/module/" ST_MODULE_NAME
/* From build/bin/systrace or build/ARCH/bin/systrace up to the root of the tree. */
#define TREE_DEPTH	4
#define ATTEMPTS	200
#define PAUSE_US	10000

/* This process loaded the module, and could not say so in /run. */
static bool unmarked;

/* Returns the mark, locked, or -1 where /run cannot be written. */
static int lock_mark(int flags)
{
	struct stat status;
	int fd;

	while ((fd = open(MARK_PATH, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0600)) >= 0) {
		while (flock(fd, LOCK_EX) && errno == EINTR)
			;
		/* Whoever held it may have removed it. */
		if (fstat(fd, &status) || status.st_nlink)
			break;
		close(fd);
	}
	return fd;
}

static ino_t loaded_instance(void)
{
	struct stat status;

	return stat(SYSFS_PATH, &status) ? 0 : status.st_ino;
}

static bool marks_loaded_instance(int mark)
{
	ino_t marked;

	return pread(mark, &marked, sizeof(marked), 0) == sizeof(marked) && marked &&
	       marked == loaded_instance();
}

static void unlock_mark(int mark)
{
	if (mark < 0)
		return;
	if (!marks_loaded_instance(mark))
		unlink(MARK_PATH);
	close(mark);
}

/* Fills in @module from @file. Returns 0 if it fits the running kernel. */
static int describe(struct kmod_module *file, struct st_module *module)
{
	struct kmod_list *list = NULL, *item;
	struct utsname kernel;

	snprintf(module->path, sizeof(module->path), "%s", st_kmod.module_get_path(file));
	module->release[0] = '\0';
	if (st_kmod.module_get_info(file, &list) < 0)
		return -ENOEXEC;
	for (item = list; item; item = st_kmod.list_next(list, item)) {
		const char *key = st_kmod.module_info_get_key(item);
		const char *value = st_kmod.module_info_get_value(item);

		if (!strcmp(key, "vermagic"))
			snprintf(module->release, sizeof(module->release), "%.*s",
				 (int)strcspn(value, " "), value);
		else if (!strcmp(key, "sig_id"))
			module->has_signature = true;
		else if (!strcmp(key, "version"))
			snprintf(module->version, sizeof(module->version), "%s", value);
	}
	st_kmod.module_info_free_list(list);
	return uname(&kernel) || strcmp(kernel.release, module->release) != 0 ? -ENOEXEC : 0;
}

static int find_at(struct kmod_ctx *kmod, const char *path, struct st_module *module,
		   struct kmod_module **file)
{
	snprintf(module->path, sizeof(module->path), "%s", path);
	if (st_kmod.module_new_from_path(kmod, path, file) < 0)
		return -ENOENT;
	return describe(*file, module);
}

static bool find_installed(struct kmod_ctx *kmod, struct kmod_module **file)
{
	const char *path;

	if (st_kmod.module_new_from_name(kmod, ST_MODULE_NAME, file) < 0)
		return false;
	path = st_kmod.module_get_path(*file);
	if (path && !access(path, F_OK))
		return true;
	st_kmod.module_unref(*file);
	*file = NULL;
	return false;
}

/* Only a real build tree counts: a stray systrace.ko above an installed program does not. */
static bool find_in_tree(char path[PATH_MAX])
{
	ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof("/systrace.ko"));

	if (length <= 0)
		return false;
	path[length] = '\0';
	for (int depth = 0; depth < TREE_DEPTH; depth++) {
		char *slash = strrchr(path, '/');

		if (!slash)
			break;
		if (depth && !strncmp(slash, "/build", sizeof("/build"))) {
			memcpy(slash, "/systrace.ko", sizeof("/systrace.ko"));
			return !access(path, F_OK);
		}
		*slash = '\0';
	}
	return false;
}

static int find(struct kmod_ctx *kmod, struct st_module *module, struct kmod_module **file)
{
	const char *named = secure_getenv("SYSTRACE_MODULE");
	char path[PATH_MAX];

	if (named && *named)
		return find_at(kmod, named, module, file);
	if (find_installed(kmod, file)) {
		/* With modversions a distribution may share one file between its kernels. */
		describe(*file, module);
		return 0;
	}
	return find_in_tree(path) ? find_at(kmod, path, module, file) : -ENOENT;
}

static int insert(struct kmod_module *file, struct st_module *module)
{
	char *parameters;
	int err;

	/* Keep the options in modprobe.d, but start no machine-wide watch. */
	if (asprintf(&parameters, "%s watch=none", st_kmod.module_get_options(file) ?: "") < 0)
		return -ENOMEM;
	module->step = ST_MODULE_LOAD;
	err = st_kmod.module_insert_module(file, 0, parameters);
	free(parameters);
	return err;
}

static int find_and_load(struct st_module *module, bool load)
{
	struct kmod_module *file = NULL;
	int err = st_kmod_load();
	struct kmod_ctx *kmod;

	*module = (struct st_module){ .step = ST_MODULE_FIND };
	if (err)
		return err;
	kmod = st_kmod.new(NULL, NULL);
	if (!kmod)
		return -ENOMEM;
	st_kmod.set_log_fn(kmod, NULL, NULL);
	err = find(kmod, module, &file);
	if (!err && load)
		err = insert(file, module);
	st_kmod.module_unref(file);
	st_kmod.unref(kmod);
	return err;
}

int st_module_find(struct st_module *module)
{
	return find_and_load(module, false);
}

static int open_device(void)
{
	int fd = open(ST_DEVICE_PATH, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	/* is_shared() sees other tools by this lock. */
	while (flock(fd, LOCK_SH) && errno == EINTR)
		;
	return fd;
}

static bool is_absent(int err)
{
	return err == -ENOENT || err == -ENODEV || err == -ENXIO;
}

static bool is_shared(void)
{
	int fd = open(ST_DEVICE_PATH, O_RDWR | O_CLOEXEC);
	bool shared = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB);

	if (fd >= 0)
		close(fd);
	return shared;
}

/*
 * With the mark locked. Returns whether the module is gone. Work that it queued in
 * a traced task holds it until that task next runs, which is worth a short wait.
 */
static bool unload(void)
{
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		if (!syscall(SYS_delete_module, ST_MODULE_NAME, O_NONBLOCK))
			return true;
		if ((errno != EWOULDBLOCK && errno != EBUSY) || is_shared())
			break;
		usleep(PAUSE_US);
	}
	return false;
}

int st_module_open(struct st_module *module)
{
	bool loaded_here = false;
	int fd, mark;

	*module = (struct st_module){ .step = ST_MODULE_OPEN };
	fd = open_device();
	if (!is_absent(fd))
		return fd;

	mark = lock_mark(O_CREAT);
	/* An insmod or rmmod may be under way, or udev may have yet to make the node. */
	for (int attempt = 0; is_absent(fd = open_device()) && attempt < ATTEMPTS; attempt++) {
		ino_t instance;
		int err;

		if (loaded_here || loaded_instance()) {
			usleep(PAUSE_US);
			continue;
		}
		err = find_and_load(module, true);
		if (err && err != -EEXIST) {
			fd = err;
			break;
		}
		module->step = ST_MODULE_OPEN;
		loaded_here = !err;
		instance = loaded_instance();
		if (loaded_here && (mark < 0 || pwrite(mark, &instance, sizeof(instance), 0) <= 0))
			unmarked = true;
	}
	if (fd < 0 && loaded_here)
		unload();
	unlock_mark(mark);
	return fd;
}

void st_module_close(int fd)
{
	int mark = lock_mark(0);

	close(fd);
	if ((unmarked || (mark >= 0 && marks_loaded_instance(mark))) && unload())
		unmarked = false;
	unlock_mark(mark);
}
