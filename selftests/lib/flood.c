// SPDX-License-Identifier: GPL-2.0
/* The test's side of workloads/flood. */
#include <sys/mman.h>
#include <unistd.h>

#include "flood.h"

struct flood *t_flood_new(char **argument)
{
	int fd = (int)t_must(memfd_create("flood", 0));
	struct flood *flood;

	t_must(ftruncate(fd, sizeof(*flood)));
	flood = mmap(NULL, sizeof(*flood), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (flood == MAP_FAILED)
		t_die("mmap: %m");
	t_must(sem_init(&flood->orders, true, 0));
	*argument = t_format("/proc/self/fd/%d", fd);
	return flood;
}

struct flood *t_flood_start(void)
{
	char *argument;
	struct flood *flood = t_flood_new(&argument);
	pid_t pid = t_start(t_workload("flood"), argument).pid;

	t_pin(pid, 0);
	t_wait_until(flood->pid);
	t_wait_syscall(pid, SYS_futex);
	return flood;
}

void t_flood_order(struct flood *flood, long calls)
{
	flood->goal += calls;
	t_must(sem_post(&flood->orders));
}

void t_flood_await(const struct flood *flood)
{
	t_wait_until(flood->made == flood->goal);
}

void t_flood_dismiss(struct flood *flood)
{
	flood->leave = true;
	t_must(sem_post(&flood->orders));
}

bool t_flood_is_held(const struct flood *flood)
{
	long made = flood->made;

	if (!t_sleeps_in_module(flood->pid))
		return false;
	t_sleep(20 * T_MS);
	return t_sleeps_in_module(flood->pid) && flood->made == made;
}
