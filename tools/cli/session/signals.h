/* SPDX-License-Identifier: GPL-2.0 */
/* The signals of a live run, and its time limit. There is one such run in a process. */
#ifndef CLI_SESSION_SIGNALS_H
#define CLI_SESSION_SIGNALS_H

#include "child.h"

enum stop_cause { STOP_NONE, STOP_SIGNAL, STOP_TIME };

/*
 * From here on, a signal that would end the program is passed on to @child while that
 * runs, and otherwise stops the watch; but for @except, unless that is 0. Returns a signalfd
 * for SIGCHLD and SIGWINCH.
 */
int signals_take_over(const struct child *child, int except);
/* The watch to stop, from its start until it is closed; then NULL. */
void signals_set_watch(struct systrace_watch *watch);
/* Stops the watch in @ns, as a signal would. */
void signals_stop_in(uint64_t ns);
enum stop_cause signals_stop_cause(void);
/* From here on Ctrl-C ends the program, as during a long report. */
void signals_give_back(void);

#endif /* CLI_SESSION_SIGNALS_H */
