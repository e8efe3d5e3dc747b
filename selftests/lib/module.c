// SPDX-License-Identifier: GPL-2.0
/*
 * Loading the module under test.
 *
 * The tests take CPUs offline, exhaust memory and lock the kernel down. So outside
 * a test guest they run only if SYSTRACE_TEST_THIS_KERNEL=1 asks for it.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <systrace.h>

#include "testlib.h"

static pid_t program_pid;

static const char *why_not_here(void)
{
	const char *path = getenv("SYSTRACE_MODULE");

	if (!getenv("SYSTRACE_GUEST") && !getenv("SYSTRACE_TEST_THIS_KERNEL"))
		return "not in a test guest, and SYSTRACE_TEST_THIS_KERNEL is not set";
	if (geteuid())
		return "loading the module needs root";
	if (!path || access(path, R_OK))
		return "SYSTRACE_MODULE does not name the module's file";
	return NULL;
}

void t_require_module(void)
{
	const char *why = why_not_here();

	if (!why)
		return;
	printf("1..0 # SKIP %s\n", why);
	exit(T_EXIT_SKIP);
}

bool t_module_loaded(void)
{
	return !access("/sys/module/systrace", F_OK);
}

int t_module_try_load(const char *parameters)
{
	const char *why = why_not_here();
	int fd, result;

	if (why)
		t_die("%s", why);
	fd = (int)t_must(open(getenv("SYSTRACE_MODULE") ?: "", O_RDONLY | O_CLOEXEC));
	result = syscall(SYS_finit_module, fd, parameters, 0) ? -errno : 0;
	close(fd);
	return result;
}

int t_module_try_unload(void)
{
	const char *why = why_not_here();

	if (why)
		t_die("%s", why);
	return syscall(SYS_delete_module, "systrace", O_NONBLOCK) ? -errno : 0;
}

/* A watch that was just closed holds the module until a worker has freed it. */
void t_module_unload(void)
{
	t_wait_until(!t_module_loaded() || !t_module_try_unload());
}

void t_module_load(const char *parameters)
{
	int result;

	t_module_unload();
	result = t_module_try_load(parameters);
	if (result)
		t_die("loading the module with \"%s\": %s", parameters, strerror(-result));
}

static void unload_at_exit(void)
{
	if (getpid() == program_pid)
		t_module_try_unload();
}

void t_module_for_program(const char *parameters)
{
	t_require_module();
	/* So that no watched child has to wait for its own code to be read. */
	t_must(mlockall(MCL_CURRENT));
	if (parameters)
		t_module_load(parameters);
	program_pid = getpid();
	atexit(unload_at_exit);
}

void t_parameter_set(const char *name, const char *value)
{
	char *path = t_format(T_PARAMETERS "%s", name);
	int result = t_write_file(path, "%s\n", value);

	if (result)
		t_die("writing %s to %s: %s", value, path, strerror(-result));
	free(path);
}

bool t_has_feature(unsigned int feature)
{
	int fd = (int)t_must(open(T_DEVICE, O_RDWR | O_CLOEXEC));
	struct st_info info = {};

	t_must(ioctl(fd, ST_IOC_INFO, &info));
	close(fd);
	return info.features & feature;
}

bool t_is_rt(void)
{
	struct utsname name;

	t_must(uname(&name));
	return strstr(name.version, "PREEMPT_RT");
}

bool t_is_debug(void)
{
	return strstr(getenv("SYSTRACE_KERNEL") ?: "", "debug");
}
