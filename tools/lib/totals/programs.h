/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each process ran. Give st_programs_add() every event of a run with
 * ST_EVENTS_PROCESS, and look processes up once the totals are there.
 */
#ifndef ST_PROGRAMS_H
#define ST_PROGRAMS_H

#include <systrace/event.h>

#include "totals/totals.h"

/* The unit of getrusage's in_block and ou_block. */
#define ST_BLOCK_SIZE 512

/* Text is raw. What was not captured is NULL, with a count of 0. Vectors end with NULL. */
struct st_program {
	char *exe, *cwd;
	char **argv, **env;
	size_t argc, envc;
	uint64_t exec_time;	/* 0 if the exec was not seen */
	bool cut;		/* some text stops short */
};

/* Zeroed, it is empty. */
struct st_programs {
	bool keep_env;
	struct st_map by_key;
	struct st_arena arena;
};

/* Takes EXEC and COMMAND events, and ignores the rest. Returns 0 or -ENOMEM. */
int st_programs_add(struct st_programs *programs, const struct systrace_event *event);
/*
 * After the last event: gives each fork that never execs its creator's executable
 * and arguments, or the title that it wrote over them, as ps would show them. Returns 0 or -ENOMEM.
 */
int st_programs_finish(struct st_programs *programs, const struct systrace_totals *totals);
/* Never NULL: for a process of which nothing is known, it is empty. */
const struct st_program *st_programs_get(const struct st_programs *programs,
					 const struct systrace_process *process);
void st_programs_free(struct st_programs *programs);

/* It was born during the watch, and never called exec. */
static inline bool st_process_is_fork(const struct systrace_process *process)
{
	return !(process->flags & (ST_PROCESS_EXECED | ST_PROCESS_EARLIER | ST_PROCESS_KERNEL));
}

/* It began with an exec that ended its parent. */
static inline bool st_process_replaces(const struct systrace_process *process)
{
	return process->parent && process->parent->flags & ST_PROCESS_REPLACED &&
	       process->parent->pid == process->pid;
}

#endif /* ST_PROGRAMS_H */
