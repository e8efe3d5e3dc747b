/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes the recording of a made-up run, with the records and totals that the module
 * would give. Times are microseconds from the run's beginning, and never go back.
 */
#ifndef SELFTESTS_STORY_H
#define SELFTESTS_STORY_H

#include "systrace.h"

struct story;

struct story *story_begin(const char *path, enum st_scope scope);
/* The recording says that it has only these of enum st_events. */
struct story *story_begin_with(const char *path, enum st_scope scope, unsigned int events);
/* Stops the watch at @us, and closes the file. */
void story_end(struct story *story, unsigned long us);

/* What follows happens at @us. Returns @story. */
struct story *story_at(struct story *story, unsigned long us);

/* @words are the arguments, with a space between them. A new tid is the watched command. */
void story_exec(struct story *story, int tid, const char *words);
/* The child is born runnable. */
void story_fork(struct story *story, int tid, int child);
void story_thread(struct story *story, int tid, int child);
/* A process older than the watch, which only the totals will name. */
void story_earlier(struct story *story, int pid, const char *comm, enum st_reason reason,
		   const char *file);
void story_exit(struct story *story, int tid);
/* The last switch of the leader whose tid another thread's exec has taken. */
void story_exit_displaced(struct story *story);
/* It gets a CPU. Unlike that one, this record is marked as the module now marks both. */
void story_run_displaced(struct story *story);

void story_run(struct story *story, int tid);
/* The same, after @neighbour had that CPU for all of its wait. */
void story_run_after(struct story *story, int tid, const char *neighbour);
/* Where the totals say that it is. */
void story_cgroup(struct story *story, int tid, const char *path, const char *container);
/* @file may be NULL. */
void story_wait(struct story *story, int tid, enum st_reason reason, const char *file);
/* It becomes runnable. */
void story_wake(struct story *story, int tid, enum st_waker waker, int waker_tid);
/* The same for a server, whose wait was for the request that @client_tid has now sent. */
void story_request(struct story *story, int tid, int client_tid);
/* A call that began at @begin_us ends now. */
void story_call(struct story *story, int tid, int nr, unsigned long begin_us, long ret);
/* The next @count records of states or births find the ring full. */
void story_drop(struct story *story, unsigned int count);

/*
 * A whole run: "make" runs a serial configure script, and then compilers, @lanes at a
 * time, until there have been @processes and about @events.
 */
void story_build(const char *path, unsigned int processes, unsigned long events, unsigned int lanes);

#endif
