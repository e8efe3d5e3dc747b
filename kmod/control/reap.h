/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_CONTROL_REAP_H
#define ST_CONTROL_REAP_H

/* Runs the reaper in a second, or now. It goes on while there is a watch. */
void st_reap_start(void);
void st_reap_now(void);
void st_reap_cancel(void);

#endif /* ST_CONTROL_REAP_H */
