// SPDX-License-Identifier: GPL-2.0
#include "util/procfs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>

static FILE *open_file(uint32_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%u/%s", tid, name);
	return fopen(path, "re");
}

bool st_proc_read(uint32_t tid, const char *name, char *text, size_t size)
{
	FILE *file = open_file(tid, name);
	size_t length = file ? fread(text, 1, size - 1, file) : 0;

	if (file)
		fclose(file);
	text[length] = '\0';
	return length;
}

bool st_proc_peek(uint32_t tid, unsigned long address, void *to, size_t size)
{
	const struct iovec own = { to, size }, its = { (void *)address, size };

	return process_vm_readv((pid_t)tid, &own, 1, &its, 1, 0) == (ssize_t)size;
}

struct st_proc_ids st_proc_ids(uint32_t tid)
{
	FILE *file = open_file(tid, "status");
	struct st_proc_ids ids = {};
	char *line = NULL, path[32];
	struct stat status;
	size_t room = 0;

	if (!file)
		return ids;
	while (getline(&line, &room, file) > 0) {
		const char *last = strrchr(line, '\t') ?: "";

		if (!strncmp(line, "Uid:", 4))
			ids.owner = strtoul(last, NULL, 10);
		else if (!strncmp(line, "NSpid:", 6))
			ids.own_tid = strtoul(last, NULL, 10);
	}
	free(line);
	fclose(file);
	snprintf(path, sizeof(path), "/proc/%u/ns/pid", tid);
	ids.pid_namespace = stat(path, &status) ? 0 : status.st_ino;
	return ids;
}
