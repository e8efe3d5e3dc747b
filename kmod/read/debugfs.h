/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_READ_DEBUGFS_H
#define ST_READ_DEBUGFS_H

int st_debugfs_init(void);
void st_debugfs_exit(void);

#endif /* ST_READ_DEBUGFS_H */
