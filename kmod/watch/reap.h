/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_REAP_H
#define ST_REAP_H

void st_reap_start(void);
void st_reap_soon(void);

void st_reap_exit(void);

#endif /* ST_REAP_H */
