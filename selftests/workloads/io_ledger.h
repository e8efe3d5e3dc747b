/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For workloads that keep a ledger. Each thing done to a file is a line
 * on standard output, "CASE PID OP BYTES TYPE NAME", which a test sums and
 * compares with the report. Names come from the workload, never from systrace.
 */
#ifndef IO_LEDGER_H
#define IO_LEDGER_H

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

#define NAME_SIZE 400

enum ledger_op {
	OPENED = 'o',
	CLOSED = 'c',
	READ = 'r',
	WROTE = 'w',
	SYNCED = 's',
	FAILED = 'e',		/* BYTES is the errno */
};

struct file {
	int fd;
	char type[8];
	char name[NAME_SIZE];
};

struct io_case {
	const char *name;
	void (*run)(void);
};

#define CASE(function) { #function, function }

static const char *case_name = "-";
static _Alignas(4096) char buffer[1 << 16];

static inline void note(const struct file *file, enum ledger_op op, long bytes)
{
	char line[NAME_SIZE + 128];
	int length = snprintf(line, sizeof(line), "%s %d %c %ld %s %s\n", case_name, getpid(), op,
			      bytes, file->type, file->name);

	require(write(STDOUT_FILENO, line, length) == length);
}

/* The call must return "bytes", which then go in the ledger. */
#define READS(file, bytes, call) (require((call) == (bytes)), note(file, READ, bytes))
#define WRITES(file, bytes, call) (require((call) == (bytes)), note(file, WROTE, bytes))
#define COPIES(from, to, bytes, call) (READS(from, bytes, call), note(to, WROTE, bytes))
#define SYNCS(file, call) (require((call) == 0), note(file, SYNCED, 0))
#define FAILS(file, error, call) (require((call) < 0 && errno == (error)), note(file, FAILED, error))

static inline void name_file(struct file *file, const char *type, const char *name)
{
	require(snprintf(file->type, sizeof(file->type), "%s", type) < (int)sizeof(file->type));
	require(snprintf(file->name, sizeof(file->name), "%s", name) < (int)sizeof(file->name));
}

/* "leaf" is relative to the working directory, which is on a disk. */
static inline void name_on_disk(struct file *file, const char *leaf)
{
	size_t length;

	name_file(file, "disk", "");
	require(getcwd(file->name, NAME_SIZE - 100));
	length = strlen(file->name);
	snprintf(file->name + length, NAME_SIZE - length, "/%.90s", leaf);
}

static inline void name_by_inode(struct file *file, const char *type, const char *prefix)
{
	struct stat st;

	require(fstat(file->fd, &st) == 0);
	name_file(file, type, "");
	snprintf(file->name, NAME_SIZE, "%s:[%lu]", prefix, (unsigned long)st.st_ino);
}

static inline struct file opened(int fd, const char *type, const char *name)
{
	struct file file = { .fd = fd };

	require(fd >= 0);
	name_file(&file, type, name);
	note(&file, OPENED, 0);
	return file;
}

static inline struct file open_disk(const char *leaf, int flags)
{
	struct file file = { .fd = open(leaf, flags | O_CREAT, 0600) };

	require(file.fd >= 0);
	name_on_disk(&file, leaf);
	note(&file, OPENED, 0);
	return file;
}

/* A new file of "size" bytes, to be read from its start. */
static inline struct file open_filled(const char *leaf, long size)
{
	struct file file = open_disk(leaf, O_RDWR | O_TRUNC);

	WRITES(&file, size, pwrite(file.fd, buffer, size, 0));
	return file;
}

static inline void close_file(const struct file *file)
{
	require(close(file->fd) == 0);
	note(file, CLOSED, 0);
}

static inline void opened_pair(struct file ends[2], const int fds[2], const char *type)
{
	for (int i = 0; i < 2; i++) {
		ends[i].fd = fds[i];
		name_by_inode(&ends[i], type, type);
		note(&ends[i], OPENED, 0);
	}
}

static inline void open_pipe(struct file ends[2], int flags)
{
	int fds[2];

	require(pipe2(fds, flags) == 0);
	opened_pair(ends, fds, "pipe");
}

static inline void open_socketpair(struct file ends[2], int kind)
{
	int fds[2];

	require(socketpair(AF_UNIX, kind, 0, fds) == 0);
	opened_pair(ends, fds, "unix");
}

/* Each case is a process. An argument chooses one of them; SKIP_CASES leaves out those that begin so. */
static inline int run_cases(const struct io_case *cases, size_t count, int argc, char **argv)
{
	const char *skipped = getenv("SKIP_CASES");
	int failures = 0;

	for (size_t i = 0; i < count; i++) {
		int status;
		pid_t pid;

		if (argc > 1 && strcmp(argv[1], cases[i].name))
			continue;
		if (argc <= 1 && skipped && !strncmp(cases[i].name, skipped, strlen(skipped)))
			continue;
		case_name = cases[i].name;
		pid = fork();
		require(pid >= 0);
		if (!pid) {
			cases[i].run();
			_exit(0);
		}
		require(waitpid(pid, &status, 0) == pid);
		failures += status != 0;
	}
	return failures != 0;
}

#endif /* IO_LEDGER_H */
