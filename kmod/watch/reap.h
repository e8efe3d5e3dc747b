/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_REAP_H
#define ST_REAP_H

#include <linux/types.h>

void st_reap_start(void);
void st_reap_soon(void);
void st_reap_tasks(bool always_wait);

void st_reap_exit(void);

#endif /* ST_REAP_H */
