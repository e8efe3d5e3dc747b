// SPDX-License-Identifier: GPL-2.0
/* trace_mix FOLDER [FIFO]: a few calls of each kind for filters to tell apart, or one that blocks. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const struct timespec nap = { 0, 50000000 };
	char inside[4096], file[4200], beside[4200];
	int fd;

	if (argc == 3)
		return close_range(3, ~0U, 0) || open(argv[2], O_RDONLY | O_NOCTTY) < 0;
	snprintf(inside, sizeof(inside), "%s/in", argv[1]);
	snprintf(file, sizeof(file), "%s/file", inside);
	snprintf(beside, sizeof(beside), "%sside", inside);

	mkdirat(AT_FDCWD, inside, 0700);
	fd = open(file, O_WRONLY | O_CREAT, 0600);
	if (write(fd, "x", 1) != 1 || close(fd) || open(beside, O_RDONLY) >= 0)
		return 1;
	unlinkat(open(argv[1], O_PATH), "in", 0);
	close(socket(AF_UNIX, SOCK_STREAM, 0));
	syscall(SYS_nanosleep, &nap, NULL);
	getppid();
	return 0;
}
