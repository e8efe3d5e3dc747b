// SPDX-License-Identifier: GPL-2.0
#include "explain.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/fail.h"

/* The kernel gives the initial user namespace this inode. */
#define INITIAL_USER_NAMESPACE 0xeffffffdU

#define REBUILD "install the kernel's headers, then systrace-dkms; or in the source tree run 'make && sudo make install'"

bool has_privilege(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
	struct stat namespace;

	if (!stat("/proc/self/ns/user", &namespace) && namespace.st_ino != INITIAL_USER_NAMESPACE)
		return false;
	return !syscall(SYS_capget, &header, sets) &&
	       (sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}

static char *explain_find(int err, const struct st_module *module, const char *release)
{
	const char *path = safe(module->path);

	if (err == -ELIBACC)
		return format_text("cannot load the module without libkmod.so.2\n"
				   "  install libkmod2, or run 'modprobe systrace watch=none'");
	if (err == -ENOEXEC && *module->release)
		return format_text("%s was built for kernel %s, but this is %s\n  " REBUILD, path,
				   safe(module->release), release);
	if (err == -ENOEXEC)
		return format_text("%s is not a kernel module\n  " REBUILD, path);
	if (*module->path)
		return format_text("SYSTRACE_MODULE names %s, which does not exist\n"
				   "  correct it or unset it", path);
	return format_text("there is no systrace module for kernel %s\n  " REBUILD, release);
}

static char *explain_load(int err, const struct st_module *module)
{
	const char *cure = "'dmesg | tail' has the kernel's reason, and 'systrace doctor' checks the rest";

	if (err == -EKEYREJECTED || err == -ENOKEY)
		cure = "the kernel takes only signed modules: 'systrace doctor' tells how to sign it";
	else if (err == -EPERM && !has_privilege(CAP_SYS_MODULE))
		cure = "that needs CAP_SYS_MODULE: have root run 'modprobe systrace watch=none'";
	else if (err == -EPERM)
		cure = "lockdown or kernel.modules_disabled forbids it: 'systrace doctor' tells which";
	else if (err == -ENOEXEC || err == -ENOENT)
		cure = "it does not fit this kernel: " REBUILD;
	return format_text("cannot load %s: %s\n  %s", safe(module->path), strerror(-err), cure);
}

static char *explain_open(int err)
{
	const char *cure = "'systrace doctor' checks what the module needs";

	if (err == -ENOENT || err == -ENODEV || err == -ENXIO)
		cure = "the module is loaded, but its device is not here: mount devtmpfs, or pass the device to the container";
	else if (err == -EACCES || err == -EPERM)
		cure = "run as root, where no container, security policy or confidentiality lockdown withholds it";
	else if (err == -EBUSY)
		cure = "too many watches are open: end one of the other systrace commands";
	return format_text("cannot open " ST_DEVICE_PATH ": %s\n  %s", strerror(-err), cure);
}

char *explain_module(int err, const struct st_module *module)
{
	struct utsname kernel = {};

	uname(&kernel);
	switch (module->step) {
	case ST_MODULE_FIND:
		return explain_find(err, module, kernel.release);
	case ST_MODULE_LOAD:
		return explain_load(err, module);
	case ST_MODULE_ABI:
		return format_text("the module (version %s) speaks ABI %u, but this program (version %s) needs ABI %u\n"
				   "  install both from one source, then run 'rmmod systrace'",
				   *module->version ? safe(module->version) : "unknown", module->abi,
				   SYSTRACE_VERSION, ST_ABI_VERSION);
	default:
		return explain_open(err);
	}
}

void open_watch_or_explain(struct st_device *watch)
{
	struct st_module module;
	int err;

	if (!has_privilege(CAP_SYS_ADMIN))
		fail("watching needs root (CAP_SYS_ADMIN, outside any user namespace)\n"
		     "  run it with sudo, and add '-u $USER' to keep a command unprivileged");
	err = st_device_open(watch, &module);
	if (err)
		fail("%s", explain_module(err, &module));
}
