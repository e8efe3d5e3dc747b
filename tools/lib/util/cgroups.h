/* SPDX-License-Identifier: GPL-2.0 */
/* The paths of cgroups, and the names of the containers that they are for. No daemon is asked. */
#ifndef ST_CGROUPS_H
#define ST_CGROUPS_H

#include <stdbool.h>
#include <stdint.h>

/* Where the cgroup v2 hierarchy is mounted, or NULL. */
const char *st_cgroup_mount(void);

/* The caller frees what these two return. They give NULL for lack of memory too. */

/* As /proc/PID/cgroup has it. NULL if there is no such cgroup any more. Needs root. */
char *st_cgroup_path(uint64_t id);
/*
 * The name that Docker, Kubernetes or Podman has for it, or else its systemd unit, or else its
 * last folder. NULL for the top cgroup. The runtimes' files are looked for under @root, such as "".
 */
char *st_container_name(const char *cgroup, const char *root);

/* Whether a user who types @typed means that container. A pod's or its container's name will do. */
bool st_container_matches(const char *name, const char *typed);
/* Whether @cgroup is @top or lies below it. */
bool st_cgroup_within(const char *cgroup, const char *top);

#endif /* ST_CGROUPS_H */
