/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Helpers for the tests written in C.
 *
 * A helper that cannot do its job says why and exits, which fails the case that
 * called it. The harness runs each case in a process of its own, so nothing that
 * a helper returns has to be freed.
 */
#ifndef SELFTESTS_TESTLIB_H
#define SELFTESTS_TESTLIB_H

#include <json-c/json.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define T_PRINTF(n) __attribute__((format(printf, n, n + 1)))
#define T_MS 1000000LL
#define T_SECOND (1000 * T_MS)
#define T_EXIT_SKIP 4

/* basics.c */

_Noreturn void t_die(const char *format, ...) T_PRINTF(1);
long t_checked(long result, const char *file, int line, const char *text);
/* The result of a call that fails by returning a negative number and setting errno. */
#define t_must(call) t_checked((long)(call), __FILE__, __LINE__, #call)

char *t_format(const char *format, ...) T_PRINTF(1);
/* The whole file and a NUL, or NULL with errno set. "size" may be NULL. */
char *t_read_file(const char *path, size_t *size);
char *t_read_fd(int fd, size_t *size);
/* Creates or truncates. Returns 0 or a negative errno. */
int t_write_file(const char *path, const char *format, ...) T_PRINTF(2);
/* The number after "key" at the start of a line, as in /proc/PID/status or cpu.stat. */
int64_t t_keyed_number(const char *path, const char *key);
/* Zeroed memory that forked children share. */
void *t_shared(size_t size);

/* A new empty folder on a disk file system. */
char *t_scratch(void);
/* The path of a program built from selftests/workloads/. */
char *t_workload(const char *name);

/* wait.c */

int64_t t_clock(clockid_t clock);
int64_t t_now(void);
void t_sleep(int64_t ns);
/* Uses at least this much of the calling thread's CPU time. */
void t_spin(int64_t ns);

void t_wait_step(int64_t began, const char *file, int line, const char *text);
/* Polls until the condition holds, and fails the case after $SYSTRACE_PATIENCE seconds (120). */
#define t_wait_until(condition)							\
	for (int64_t wait_began = t_now(); !(condition);)			\
		t_wait_step(wait_began, __FILE__, __LINE__, #condition)

/* The letter that ps shows, or 0 if there is no such thread. */
char t_task_state(pid_t tid);
/* The syscall that the thread is blocked in, or -1. */
long t_task_syscall(pid_t tid);
/* Whether the thread is blocked, with the module on its kernel stack. */
bool t_sleeps_in_module(pid_t tid);
void t_wait_state(pid_t tid, char state);
void t_wait_syscall(pid_t tid, long nr);

/* run.c */

/* Forks a child that is killed when the calling thread ends. */
pid_t t_fork(void);
/* Waits for a child. Returns its exit status, or 128 and the signal. */
int t_reap(pid_t pid);
/* Sends SIGKILL and waits. */
void t_kill(pid_t pid);
/* From now on this signal only makes a blocked call fail with EINTR. */
void t_interrupt_on(int signal);
void t_pin(pid_t tid, int cpu);

struct t_run {
	pid_t pid;
	int out_fd, err_fd;
	/* Set by t_finish(). */
	int status;
	char *out, *err;
};

#define T_ARGV(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Starts a program from PATH, capturing its output. */
struct t_run t_startv(const char *const argv[]);
struct t_run t_finish(struct t_run run);
/* The JSON document that a finished run printed. The run must have succeeded. */
json_object *t_json_of(struct t_run run);

#define t_start(...) t_startv(T_ARGV(__VA_ARGS__))
#define t_run(...) t_finish(t_start(__VA_ARGS__))
/* t_tool_json("time", "sleep", "1") runs "systrace time --json sleep 1". */
#define t_tool_json(command, ...) t_json_of(t_run("systrace", command, "--json", __VA_ARGS__))

/* json.c: a missing key or a wrong type fails the case. */

json_object *t_json_parse(const char *text);
/* An array of the documents in "text", one on each line. */
json_object *t_json_lines(const char *text);
/* NULL for JSON's null. */
json_object *t_json_get(json_object *object, const char *key);
int64_t t_json_int(json_object *object, const char *key);
const char *t_json_string(json_object *object, const char *key);
/* The first element whose "key" has this text or number, or NULL. */
json_object *t_json_find(json_object *array, const char *key, const char *format, ...) T_PRINTF(3);
/* Adds up "column" over the elements whose "key" is "value"; over all if "key" is NULL. */
int64_t t_json_sum(json_object *array, const char *column, const char *key, const char *value);

/* module.c */

#define T_DEVICE "/dev/systrace"
#define T_TABLES "/sys/kernel/debug/systrace/"
#define T_PARAMETERS "/sys/module/systrace/parameters/"

/* These two return 0 or a negative errno. */
int t_module_try_load(const char *parameters);
int t_module_try_unload(void);
/* Loads the module afresh, unloading it first if need be. */
void t_module_load(const char *parameters);
void t_module_unload(void);
bool t_module_loaded(void);
/* Before any output: skips the whole program unless it may load the module here. */
void t_require_module(void);
void t_parameter_set(const char *name, const char *value);
/* Whether the loaded module has this enum st_feature. */
bool t_has_feature(unsigned int feature);
/* Whether the running kernel is PREEMPT_RT. */
bool t_is_rt(void);
/* Whether it is a kernel of `make test-debug`, which is over ten times slower. */
bool t_is_debug(void);

/*
 * In place of TEST_HARNESS_MAIN: loads the module once for all cases, or skips them.
 * With NULL it only checks that loading is possible. The module is unloaded at the end.
 */
#define T_MAIN(parameters)					\
	int main(int argc, char **argv)				\
	{							\
		t_module_for_program(parameters);		\
		exit(test_harness_run(argc, argv));		\
	}
void t_module_for_program(const char *parameters);

/* table.c: the tables in debugfs. Cells are as printed, with their escapes. */

struct t_table {
	size_t rows, columns;
	char **cells;		/* the heading, then each row */
};

/* Each row must have as many fields as the heading. "text" is split in place. */
struct t_table t_table_parse(char *text);
struct t_table t_table_read(const char *name);
void t_table_free(struct t_table *table);
const char *t_cell(const struct t_table *table, long row, const char *column);
int64_t t_cell_int(const struct t_table *table, long row, const char *column);
/*
 * A filter is words of the form column=text, all of which must hold, as in
 * t_table_find(&fds, "pid=%d name=%s", pid, path). " " matches every row.
 */
long t_table_find(const struct t_table *table, const char *filter, ...) T_PRINTF(2); /* or -1 */
/* As t_table_find(), but exactly one row must match. */
long t_table_row(const struct t_table *table, const char *filter, ...) T_PRINTF(2);
long t_table_count(const struct t_table *table, const char *filter, ...) T_PRINTF(2);
int64_t t_table_sum(const struct t_table *table, const char *column, const char *filter, ...)
	T_PRINTF(3);
/* A counter of "stats", now. */
int64_t t_stat(const char *key);

#endif
