/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding, loading and unloading the module.
 *
 * The file is $SYSTRACE_MODULE if that is set, else what modprobe would load,
 * else the systrace.ko of the build tree that this program runs from. A module
 * that a tool loaded goes when the last tool does; one loaded by hand stays.
 */
#ifndef ST_MODULE_H
#define ST_MODULE_H

#include <limits.h>
#include <stdbool.h>

#define ST_MODULE_NAME	"systrace"
#define ST_DEVICE_PATH	"/dev/systrace"

enum st_module_step {
	ST_MODULE_OPEN,		/* opening the device */
	/* -ENOENT: no file; -ENOEXEC: for another kernel, or no module; -ELIBACC: no libkmod */
	ST_MODULE_FIND,
	ST_MODULE_LOAD,		/* the kernel's errno */
	ST_MODULE_ABI,		/* -EPROTO */
};

/* How far an attempt got, and what it saw: enough to tell the cause of a failure. */
struct st_module {
	enum st_module_step step;
	char path[PATH_MAX];	/* empty if no file was found */
	char release[65];	/* the kernel that it was built for */
	char version[32];
	unsigned int abi;	/* of the one that was opened */
	bool has_signature;
};

/* Looks for the file, and loads nothing. Returns 0 or as for ST_MODULE_FIND. */
int st_module_find(struct st_module *module);
/* Opens the device, first loading the module if need be. Returns it, or a negative errno. */
int st_module_open(struct st_module *module);
/* Closes the device, and unloads the module if a tool loaded it and none uses it now. */
void st_module_close(int fd);

#endif /* ST_MODULE_H */
