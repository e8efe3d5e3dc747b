/* SPDX-License-Identifier: GPL-2.0 */
/* A run, as a uproctrace file. */
#ifndef ST_UPT_EXPORT_H
#define ST_UPT_EXPORT_H

#include "totals/programs.h"

/*
 * Writes a run as uproctrace would have: a begin for each exec, and for each exit
 * an end with the usage of all the execs of that pid. Returns 0 or a negative errno.
 */
int st_upt_export(int fd, const struct systrace_totals *totals, const struct st_programs *programs);

#endif /* ST_UPT_EXPORT_H */
