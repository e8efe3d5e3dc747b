/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_DEBUGFS_H
#define ST_DEBUGFS_H

int st_debugfs_init(void);
void st_debugfs_exit(void);

#endif /* ST_DEBUGFS_H */
