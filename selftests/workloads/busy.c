// SPDX-License-Identifier: GPL-2.0
/*
 * busy COMMAND...: prints for how many nanoseconds the first CPU was not idle while the
 * command ran, and the command's peak RSS in KiB. The command's output is dropped.
 *
 * Under instruction counting that is every instruction of the machine, kernel threads
 * included, without the jumps that the clock makes while the CPU idles.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static long long after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	if (!found)
		errx(1, "/proc/timer_list has no \"%s\"", label);
	return strtoll(found + strcspn(found, "0123456789"), NULL, 10);
}

static long long busy_ns(void)
{
	static char text[1 << 16];
	FILE *file = fopen("/proc/timer_list", "r");

	if (!file)
		err(1, "/proc/timer_list");
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return after(text, "now at") - after(text, ".idle_sleeptime") -
	       after(text, ".iowait_sleeptime");
}

int main(int argc, char **argv)
{
	long long first, began;
	struct rusage usage;
	int status;
	pid_t pid;

	if (argc < 2)
		errx(2, "usage: busy COMMAND...");
	busy_ns();
	first = busy_ns();
	began = busy_ns();
	pid = fork();
	if (!pid) {
		dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	if (pid < 0 || wait4(pid, &status, 0, &usage) < 0)
		err(1, "%s", argv[1]);
	if (status)
		errx(1, "%s: wait status %#x", argv[1], status);
	/* Less the cost of one reading. */
	printf("%lld %ld\n", busy_ns() - began - (began - first), usage.ru_maxrss);
	return 0;
}
