/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_AIO_H
#define ST_PROBE_AIO_H

#include "model/thread.h"

/* At the entry and the exit of io_submit, and the exit of io_getevents. */
void st_aio_submit(struct st_thread *thread, const unsigned long *args, bool compat);
void st_aio_submitted(struct st_thread *thread, const unsigned long *args, bool compat, long ret);
void st_aio_reaped(struct st_thread *thread, const unsigned long *args, long ret);

#endif /* ST_PROBE_AIO_H */
