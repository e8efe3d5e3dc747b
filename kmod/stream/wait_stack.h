/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_STREAM_WAIT_STACK_H
#define ST_STREAM_WAIT_STACK_H

#include "stream/stream.h"

/* These are for a thread that has ST_EVENTS_STACKS. */

/* From the scheduler, once the wait is charged and before the task's "since" moves. */
void st_stack_after_wait(const struct st_task *t, struct st_thread *thread, u8 reason, bool idle, u64 now);
/* From the scheduler, as it is about to run a task whose stream wants a stack. */
void st_stack_when_running(void);
/* In the task that wakes "t". "mine" is that task's own thread in the same watch. */
void st_stack_of_waker(const struct st_task *t, const struct st_thread *thread, struct st_thread *mine);
/* In the reader, with the watch's mutex. What does not fit is tried again next time. */
void st_stack_while_blocked(struct st_thread *thread, u64 now);

int st_wait_stacks_init(void);
void st_wait_stacks_exit(void);

#endif /* ST_STREAM_WAIT_STACK_H */
