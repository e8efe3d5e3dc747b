// SPDX-License-Identifier: GPL-2.0
/* Whether this kernel can run the module, and build it. */
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <zlib.h>

#include "doctor.h"
#include "util/containers.h"

#define OLDEST_MAJOR 5
#define OLDEST_MINOR 10

static const struct {
	const char *name;
	const char *without;	/* what is missed; NULL if the module needs it */
} options[] = {
	{ "CONFIG_MODULES" },
	{ "CONFIG_TRACEPOINTS" },
	{ "CONFIG_HAVE_SYSCALL_TRACEPOINTS" },
	{ "CONFIG_BLOCK" },
	{ "CONFIG_INET" },
	{ "CONFIG_MODULE_UNLOAD", "the module stays loaded" },
	{ "CONFIG_DEBUG_FS", "there are no tables in debugfs" },
	{ "CONFIG_CGROUPS", "-G does not work" },
	{ "CONFIG_TASK_IO_ACCOUNTING", "block I/O is not counted by process" },
	{ "CONFIG_PERF_EVENTS", "profile has no stacks of running time" },
	{ "CONFIG_KALLSYMS", "kernel stacks have no names" },
};

struct finding check_kernel(const struct machine *machine)
{
	const struct utsname *kernel = &machine->kernel;
	char *rest;
	long major = strtol(kernel->release, &rest, 10), minor = strtol(rest + !!*rest, NULL, 10);

	if (strcmp(kernel->machine, "x86_64") != 0 && strcmp(kernel->machine, "aarch64") != 0)
		return FINDING(FAILED, "%s is not supported\n  use an x86-64 or arm64 machine",
			       kernel->machine);
	if (major < OLDEST_MAJOR || (major == OLDEST_MAJOR && minor < OLDEST_MINOR))
		return FINDING(FAILED, "Linux %s is too old\n  boot %d.%d or later", kernel->release,
			       OLDEST_MAJOR, OLDEST_MINOR);
	return FINDING(OK, "Linux %s on %s", kernel->release, kernel->machine);
}

/* zlib reads plain files too. */
static gzFile open_config(const char *release)
{
	char *boot = format_text("/boot/config-%s", release);
	char *build = format_text("/lib/modules/%s/build/.config", release);
	gzFile file = gzopen("/proc/config.gz", "re") ?: gzopen(boot, "re") ?: gzopen(build, "re");

	free(boot);
	free(build);
	return file;
}

struct finding check_config(const struct machine *machine)
{
	gzFile file = open_config(machine->kernel.release);
	bool set[ARRAY_SIZE(options)] = {}, fatal = false;
	char line[256], missing[1024] = "";

	if (!file)
		return FINDING(NOTE, "not found in /proc, /boot or the headers\n"
			       "  install the kernel's headers to have it checked");
	while (gzgets(file, line, sizeof(line)))
		for (size_t i = 0; line[0] == 'C' && i < ARRAY_SIZE(options); i++)
			set[i] |= !strncmp(line, options[i].name, strlen(options[i].name)) &&
				  !strncmp(line + strlen(options[i].name), "=y", 2);
	gzclose(file);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		size_t used = strlen(missing);

		if (set[i])
			continue;
		fatal |= !options[i].without;
		snprintf(missing + used, sizeof(missing) - used, "%s%s (%s)", used ? ", " : "",
			 options[i].name, options[i].without ?: "required");
	}
	if (!*missing)
		return FINDING(OK, "has all that the module uses");
	return (struct finding){ fatal ? VERDICT_FAILED : VERDICT_NOTE,
				 format_text("lacks %s\n  boot a kernel that has them, such as Debian's",
					     missing) };
}

struct finding check_headers(const struct machine *machine)
{
	const char *release = machine->kernel.release;
	char *path = format_text("/lib/modules/%s/build/Makefile", release);
	bool present = !access(path, F_OK), needed = machine->module_error && !machine->loaded;

	free(path);
	if (present)
		return FINDING(OK, "in /lib/modules/%s/build", release);
	return (struct finding){ needed ? VERDICT_FAILED : VERDICT_NOTE,
				 format_text("missing, so the module cannot be %s\n"
					     "  sudo apt install linux-headers-%s",
					     needed ? "built" : "rebuilt", release) };
}

struct finding check_debugfs(const struct machine *machine)
{
	struct statfs system;

	if (!statfs("/sys/kernel/debug", &system) && system.f_type == DEBUGFS_MAGIC)
		return FINDING(OK, "mounted at /sys/kernel/debug");
	return FINDING(NOTE, "not mounted: the commands work, but the tables cannot be read\n"
		       "  sudo mount -t debugfs none /sys/kernel/debug");
}
