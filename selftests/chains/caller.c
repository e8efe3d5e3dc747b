// SPDX-License-Identifier: GPL-2.0
/* caller PLUGIN...: calls getppid through known chains of functions. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, noclone))

static KEPT void leaf(void)
{
	syscall(SYS_getppid);
}

/* As a C++ compiler names ledger::post(int). */
void mangled(void) asm("_ZN6ledger4postEi");
KEPT void mangled(void)
{
	leaf();
}

static KEPT void in_handler(int number)
{
	leaf();
}

static KEPT void signalled(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = in_handler }, NULL);
	kill(getpid(), SIGUSR1);
}

static KEPT void in_child(void)
{
	leaf();
	_exit(0);
}

static KEPT int huge_frame(void)
{
	volatile char room[100000];

	room[0] = 0;
	leaf();
	return room[0];
}

static KEPT void through_plugin(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*enter)(void (*back)(void)) = plugin ? dlsym(plugin, "plugin_enter") : NULL;

	if (!enter)
		exit(1);
	enter(leaf);
	dlclose(plugin);
}

int main(int argc, char **argv)
{
	mangled();
	signalled();
	if (!fork())
		in_child();
	wait(NULL);
	for (int i = 1; i < argc; i++)
		through_plugin(argv[i]);
	return huge_frame();
}
