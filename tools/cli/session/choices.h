/* SPDX-License-Identifier: GPL-2.0 */
/* What a user could have named instead: a set of words, for an error to list. */
#ifndef CLI_SESSION_CHOICES_H
#define CLI_SESSION_CHOICES_H

#include "base/fail.h"
#include "util/containers.h"

void choices_add(struct st_dict *choices, const char *format, ...) __printf(2, 3);
/* "a, b and 3 more", or "none". It is escaped, and lasts until the next call. */
const char *choices_list(const struct st_dict *choices);

#endif /* CLI_SESSION_CHOICES_H */
