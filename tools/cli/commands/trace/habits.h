/* SPDX-License-Identifier: GPL-2.0 */
/* What people type because strace takes it. */
#ifndef CLI_TRACE_HABITS_H
#define CLI_TRACE_HABITS_H

#include "args/options.h"
#include "filter.h"

/* -e, with or without a qualifier such as "trace=". */
void habits_take_expression(struct trace_filter *filter, const char *expression);
/* -E NAME=VALUE, or -E NAME. */
void habits_take_variable(const char *assignment);
/* Fails with our spelling if the next word is a value for a flag that takes one only in strace. */
void habits_check_flag(const struct options *options, char letter);

#endif /* CLI_TRACE_HABITS_H */
