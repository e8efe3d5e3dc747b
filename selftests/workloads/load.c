// SPDX-License-Identifier: GPL-2.0
/*
 * load KIND N: does one kind of operation N times, and prints the nanoseconds that each took.
 *
 * Under QEMU's instruction counting a nanosecond is an instruction, and the figure covers
 * all that the one CPU ran meanwhile: this program, the kernel, and a tracer's own process.
 *
 *   LOAD_FILE   the file for filewrite and openclose; default /mnt/disk/load.dat
 *   LOAD_TINY   the program for forkexec; default ./tiny
 *   LOAD_WARM   untimed operations done first; default 0, so that N is the true count
 *   LOAD_FILES  how many descriptors readmany reads in turn; default 10
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

enum { BLOCK = 4096, FILE_BLOCKS = 256, SHARERS = 8 };

static const char *file, *tiny;
static char block[BLOCK];
static int fd, ping[2], pong[2];
static long files;

static const char *env(const char *name, const char *fallback)
{
	const char *value = getenv(name);

	return value ? value : fallback;
}

/* 1 syscall that does next to nothing. */
static void op_getppid(void)
{
	syscall(SYS_getppid);
}

/* 1 syscall on a file descriptor. */
static void setup_read(void)
{
	fd = must(open("/dev/zero", O_RDONLY));
}

static void op_read(void)
{
	must(read(fd, block, 1));
}

/* 1 syscall, on each of many descriptors in turn. They are numbered from "fd" down. */
static void op_readmany(void)
{
	static long next;

	must(read(fd - (int)(next++ % files), block, 1));
}

static void setup_readmany(void)
{
	files = number_in(env("LOAD_FILES", "10"));
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files + 99, files + 99 }));
	setup_read();
	for (long i = 0; i < files; i++)
		fd = must(fcntl(fd, F_DUPFD, i ? fd : 90));
	for (long i = 0; i < files; i++)
		op_readmany();
}

/* 1 syscall: overwrite 4 KiB of a cached 1 MiB file, so that the disk is never waited for. */
static void op_filewrite(void)
{
	static unsigned int next;

	must(pwrite(fd, block, BLOCK, (off_t)(next++ % FILE_BLOCKS) * BLOCK));
}

static void setup_file(void)
{
	fd = must(open(file, O_WRONLY | O_CREAT, 0644));
	for (int i = 0; i < FILE_BLOCKS; i++)
		op_filewrite();
}

/* 2 syscalls. */
static void op_openclose(void)
{
	close(must(open(file, O_RDONLY)));
}

/*
 * 4 syscalls and, on one CPU, 2 context switches. The child echoes until this process exits.
 * SCHED_BATCH turns wake-up preemption off, so that every round trip takes the same path.
 */
static void setup_pingpong(void)
{
	must(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 }));
	must(pipe(ping));
	must(pipe(pong));
	if (must_fork())
		return;
	close(ping[1]);
	while (read(ping[0], block, 1) == 1)
		must(write(pong[1], block, 1));
	_exit(0);
}

static void op_pingpong(void)
{
	must(write(ping[1], block, 1));
	must(read(pong[0], block, 1));
}

/* One whole process life. */
static void op_forkexec(void)
{
	pid_t child = must_fork();
	int status;

	if (!child) {
		execve(tiny, (char *[]){ (char *)tiny, NULL }, (char *[]){ NULL });
		_exit(127);
	}
	must(waitpid(child, &status, 0));
	if (status)
		errx(1, "%s: wait status %#x", tiny, status);
}

static const struct kind {
	const char *name;
	void (*setup)(void);
	void (*op)(void);
	int more_threads;
} kinds[] = {
	{ "getppid", NULL, op_getppid, 0 },
	{ "read", setup_read, op_read, 0 },
	{ "readmany", setup_readmany, op_readmany, 0 },
	{ "readshared", setup_read, op_read, SHARERS - 1 },
	{ "filewrite", setup_file, op_filewrite, 0 },
	{ "openclose", setup_file, op_openclose, 0 },
	{ "pingpong", setup_pingpong, op_pingpong, 0 },
	{ "forkexec", NULL, op_forkexec, 0 },
	{}
}, *kind = kinds;

static void *repeat(void *times)
{
	void (*op)(void) = kind->op;

	for (long i = *(long *)times; i > 0; i--)
		op();
	return NULL;
}

int main(int argc, char **argv)
{
	long n = argc == 3 ? number_in(argv[2]) : 0, warm = number_in(env("LOAD_WARM", "0")), share;
	pthread_t threads[SHARERS];
	long long start;
	int others;

	while (n > 0 && kind->name && strcmp(kind->name, argv[1]) != 0)
		kind++;
	if (n <= 0 || !kind->name)
		errx(2, "usage: load getppid|read|readmany|readshared|filewrite|openclose|pingpong|forkexec N");
	file = env("LOAD_FILE", "/mnt/disk/load.dat");
	tiny = env("LOAD_TINY", "./tiny");
	others = kind->more_threads;
	share = n / (others + 1);

	if (kind->setup)
		kind->setup();
	repeat(&warm);

	start = now_ns();
	for (int i = 0; i < others; i++)
		must(-pthread_create(&threads[i], NULL, repeat, &share));
	repeat(&(long){ n - others * share });
	for (int i = 0; i < others; i++)
		pthread_join(threads[i], NULL);
	printf("%.1f\n", (double)(now_ns() - start) / (double)n);
	return 0;
}
