/* SPDX-License-Identifier: GPL-2.0 */
/* Names that tell a thread or a process from its siblings, in little room. */
#ifndef ST_SHORT_NAMES_H
#define ST_SHORT_NAMES_H

#include <stddef.h>

#include "systrace_records.h"

/* What the threads of a pool have in common: "worker-*" for "worker-12". Other names stay as they are. */
void st_pool_name(const char *comm, char pool[ST_COMM_LEN + 1]);

/*
 * A command line as st_quote_words() gives it, without its program's folder. With ST_QUOTE_POSIX
 * a title is not quoted. A line longer than @width keeps its source files, or else its -o, or
 * else any files, and "..." stands for the other words.
 * There is at least one word. The caller frees it; NULL without memory.
 */
char *st_brief_command(char *const *words, size_t count, size_t width, unsigned int quote_flags);

#endif /* ST_SHORT_NAMES_H */
