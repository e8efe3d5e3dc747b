/* SPDX-License-Identifier: GPL-2.0 */
/* For workloads that make a call, and print the line that a trace must have for it. */
#ifndef WORKLOADS_TRACE_EXPECT_H
#define WORKLOADS_TRACE_EXPECT_H

#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static long result;
static int result_errno;

static int touch_constants(struct dl_phdr_info *program, size_t size, void *data)
{
	for (int i = 0; i < program->dlpi_phnum; i++)
		for (size_t at = 0; program->dlpi_phdr[i].p_type == PT_LOAD && at < program->dlpi_phdr[i].p_filesz; at += 8)
			(void)*(const _Atomic char *)(program->dlpi_addr + program->dlpi_phdr[i].p_vaddr + at);
	return 1;
}

/* A call may fail before it reads a string, and the module copies only what is present. */
static __attribute__((constructor)) void make_constants_present(void)
{
	dl_iterate_phdr(touch_constants, NULL);
}

static inline long keep_result(long value)
{
	result_errno = errno;
	return result = value;
}

#define CALL(name, ...) keep_result(syscall(SYS_##name, ##__VA_ARGS__))

/* The line of the last CALL. Its result is added, unless @format has one. */
static inline __attribute__((format(printf, 1, 2))) void expect(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	if (strstr(format, ") = "))
		putchar('\n');
	else if (result == -1)
		printf(" = -1 %s %s\n", strerrorname_np(result_errno), strerrordesc_np(result_errno));
	else
		printf(" = %ld\n", result);
}

#endif
