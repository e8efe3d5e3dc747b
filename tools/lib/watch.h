/* SPDX-License-Identifier: GPL-2.0 */
/* The former names of device/device.h, for the commands and tests that still use them. */
#include "device/device.h"

#define st_watch		st_device
#define st_watch_open		st_device_open
#define st_watch_start		st_device_start
#define st_watch_stop		st_device_stop
#define st_watch_sync		st_device_sync
#define st_watch_snapshot	st_device_snapshot
#define st_watch_close		st_device_close
