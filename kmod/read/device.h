/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_READ_DEVICE_H
#define ST_READ_DEVICE_H

int st_device_init(void);
void st_device_exit(void);

#endif /* ST_READ_DEVICE_H */
