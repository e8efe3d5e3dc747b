/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_CONTROL_MACHINE_H
#define ST_CONTROL_MACHINE_H

/* A reference to the machine-wide watch, or NULL under watch=none. */
struct st_watch *st_machine_get(void);

int st_machine_init(void);
void st_machine_exit(void);

#endif /* ST_CONTROL_MACHINE_H */
