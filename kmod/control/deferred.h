/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_CONTROL_DEFERRED_H
#define ST_CONTROL_DEFERRED_H

int st_deferred_init(void);
void st_deferred_exit(void);

#endif /* ST_CONTROL_DEFERRED_H */
