// SPDX-License-Identifier: GPL-2.0
/* Failing, formatting, and files. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "testlib.h"

void t_die(const char *format, ...)
{
	va_list args;

	fflush(stdout);
	va_start(args, format);
	fputs("# ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
	_exit(EXIT_FAILURE);
}

long t_checked(long result, const char *file, int line, const char *text)
{
	if (result < 0)
		t_die("%s:%d: %s: returned %ld (%m)", file, line, text, result);
	return result;
}

char *t_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	t_must(vasprintf(&text, format, args));
	va_end(args);
	return text;
}

char *t_read_fd(int fd, size_t *size)
{
	size_t used = 0, room = 0;
	char *text = NULL;
	ssize_t got;

	do {
		if (used + 1 >= room) {
			char *larger = realloc(text, room = 2 * room + 4096);

			if (!larger)
				t_die("out of memory");
			text = larger;
		}
		got = read(fd, text + used, room - used - 1);
		if (got < 0) {
			free(text);
			return NULL;
		}
		used += got;
	} while (got);
	text[used] = '\0';
	if (size)
		*size = used;
	return text;
}

char *t_read_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char *text;

	if (fd < 0)
		return NULL;
	text = t_read_fd(fd, size);
	close(fd);
	return text;
}

int t_write_file(const char *path, const char *format, ...)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	va_list args;
	int result;

	if (fd < 0)
		return -errno;
	va_start(args, format);
	result = vdprintf(fd, format, args) < 0 ? -errno : 0;
	va_end(args);
	close(fd);
	return result;
}

int64_t t_keyed_number(const char *path, const char *key)
{
	char *text = t_read_file(path, NULL), *rest = text;
	size_t length = strlen(key);

	if (!text)
		t_die("%s: %m", path);
	while (rest) {
		const char *line = strsep(&rest, "\n");

		if (!strncmp(line, key, length) && line[length] && strchr(": \t", line[length])) {
			int64_t number = strtoll(line + length + 1, NULL, 10);

			free(text);
			return number;
		}
	}
	t_die("%s has no %s", path, key);
}

void *t_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		t_die("mmap: %m");
	return memory;
}

char *t_scratch(void)
{
	char *path = t_format("%s/test.XXXXXX", getenv("SYSTRACE_SCRATCH") ?: "/var/tmp");

	if (!mkdtemp(path))
		t_die("%s: %m", path);
	t_must(chmod(path, 0755));
	return path;
}

char *t_workload(const char *name)
{
	char *path = t_format("%s/%s", getenv("SYSTRACE_WORKLOADS") ?: "workloads", name);

	if (access(path, X_OK))
		t_die("%s: %m", path);
	return path;
}
