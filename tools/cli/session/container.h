/* SPDX-License-Identifier: GPL-2.0 */
/* --container: from a name to cgroups. */
#ifndef CLI_SESSION_CONTAINER_H
#define CLI_SESSION_CONTAINER_H

#include "totals/totals.h"

/*
 * The folder of the container's topmost cgroup under @mount, which the caller frees. @root is as
 * for st_container_name(). Fails unless @typed means just one.
 */
char *container_find(const char *typed, const char *mount, const char *root);
/* Adds to @cgroups those that the container's threads were in. Fails unless @typed means just one name. */
void container_find_recorded(const char *typed, const struct systrace_totals *totals, const char *file,
			     struct st_dict *cgroups);

#endif /* CLI_SESSION_CONTAINER_H */
