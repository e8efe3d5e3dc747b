/* SPDX-License-Identifier: GPL-2.0 */
/* Errors in words. A message gives the cause, and after "\n  " the cure. */
#ifndef CLI_FAIL_H
#define CLI_FAIL_H

#include <stddef.h>

#ifndef __printf
#define __printf(a, b) __attribute__((__format__(__printf__, a, b)))
#endif

enum exit_status {
	EXIT_FAILED	= 125,	/* systrace itself */
	EXIT_CANNOT_RUN	= 126,
	EXIT_NOT_FOUND	= 127,
	EXIT_SIGNAL	= 128,	/* plus its number */
};

/* Prints "systrace: ..." on standard error. fail() then exits 125, and a watch is undone. */
_Noreturn void fail(const char *format, ...) __printf(1, 2);
void warning(const char *format, ...) __printf(1, 2);

/* For whatever allocates: must(calloc(...)), must(st_array_push(...)). */
_Noreturn void fail_no_memory(void);
#define must(pointer) ({ __auto_type must_ = (pointer); must_ ? must_ : (fail_no_memory(), must_); })

/* asprintf that cannot fail. The caller frees it. */
char *format_text(const char *format, ...) __printf(1, 2);
/* @text escaped for a terminal, for use in printf. Valid for the next seven calls. */
const char *safe(const char *text);

#endif /* CLI_FAIL_H */
