/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a program's memory, by its address, among what was copied for one argument. */
#ifndef CLI_DECODE_COPIES_H
#define CLI_DECODE_COPIES_H

#include "arg.h"

/* What the argument itself points to, if that was copied without leads; or NULL. */
const struct systrace_data *copies_plain(const struct arg *arg);
/* The longest copy from @address on, of records or else of bytes. No NUL follows it. */
bool copies_find(const struct arg *arg, uint64_t address, bool chain, struct systrace_data *found);
/* Whether any of them was filled in by the call. */
bool copies_have_output(const struct arg *arg);

#endif /* CLI_DECODE_COPIES_H */
