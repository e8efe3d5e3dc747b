/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PAGES_H
#define ST_PAGES_H

#include <linux/atomic.h>

/* Pages on the whole machine, while any watch collects them. Calls take differences. */
extern atomic_t st_pages_written_back;
extern atomic_t st_pages_kswapd_freed;

#endif /* ST_PAGES_H */
