/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_BASE_SECRET_H
#define ST_BASE_SECRET_H

#include <linux/types.h>

/* Tells kernel objects apart without giving their addresses away. "data" is aligned as a long. */
u32 st_secret_hash(const void *data, size_t size);
void st_secret_init(void);

#endif /* ST_BASE_SECRET_H */
