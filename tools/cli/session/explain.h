/* SPDX-License-Identifier: GPL-2.0 */
/* Why the module cannot be used, and what to do about it. */
#ifndef CLI_SESSION_EXPLAIN_H
#define CLI_SESSION_EXPLAIN_H

#include "device/device.h"

/* Whether this process has the capability, and in the initial user namespace. */
bool has_privilege(int capability);
/* "cause\n  cure" for a failure of st_device_open() or st_module_find(). The caller frees it. */
char *explain_module(int err, const struct st_module *module);
/* st_device_open(), or fail() with cause and cure. */
void open_watch_or_explain(struct st_device *watch);

#endif /* CLI_SESSION_EXPLAIN_H */
