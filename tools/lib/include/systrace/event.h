/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a timeline's visitors are given.
 *
 * An event has been checked: its enums are in range, its strings end with a NUL
 * and its lengths lie within its buffers. What the text says is still up to the
 * traced program. An event and all that it points to last only for the visit,
 * but for what is marked "kept", which lasts as long as the timeline.
 *
 * Times are nanoseconds on the source's clock; see systrace_info.begin.
 */
#ifndef SYSTRACE_EVENT_H
#define SYSTRACE_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "systrace_records.h"

struct systrace_context;

enum systrace_event_type {
	SYSTRACE_EVENT_LOST,
	SYSTRACE_EVENT_BEGIN,	/* a thread is born, or is first seen */
	SYSTRACE_EVENT_EXEC,
	SYSTRACE_EVENT_COMMAND,	/* soon after EXEC, or the BEGIN of an earlier process */
	SYSTRACE_EVENT_RENAME,
	SYSTRACE_EVENT_EXIT,
	SYSTRACE_EVENT_STATE,
	SYSTRACE_EVENT_NAME,
	SYSTRACE_EVENT_CALL,
	SYSTRACE_EVENT_ASYNC,	/* an io_uring or AIO request; uses "call" */
	SYSTRACE_EVENT_SIGNAL,
	SYSTRACE_EVENT_MAP,
	SYSTRACE_EVENT_UNMAP,	/* uses "map", of which only the range is set */
	SYSTRACE_EVENT_SWITCH,	/* from perf; the module's switches are STATE events */
	SYSTRACE_EVENT_UNKNOWN,	/* a record newer than this library */
	SYSTRACE_EVENT_TYPES
};

#define SYSTRACE_EVENT_BIT(type) (UINT64_C(1) << (type))
#define SYSTRACE_ALL_EVENTS UINT64_MAX

/* One thread's use of one file under one number. */
struct systrace_file {
	uint32_t id;		/* 0: no file */
	int32_t fd;		/* -1 if it is not a descriptor, or has no name yet */
	enum st_type type;
	uint32_t family;
	const char *name;	/* kept, and equal names are one pointer; NULL if not known */
};

enum systrace_lost_kind {
	SYSTRACE_LOST_RING,	/* "count" records, by "cause" */
	SYSTRACE_LOST_DAMAGE,	/* "count" bytes of "file" at "offset" are unreadable */
	SYSTRACE_LOST_CUT,	/* "file" lacks its end; it is whole up to "offset" */
	SYSTRACE_LOST_SIDEBAND,	/* perf dropped "count" records */
	SYSTRACE_LOST_TRACE,	/* perf cut its hardware trace short */
};

/* Something is missing between "since" and the event's time. */
struct systrace_lost {
	enum systrace_lost_kind kind;
	enum st_loss cause;
	uint64_t since;
	uint64_t count;
	const char *file;
	uint64_t offset;
};

struct systrace_begin {
	uint64_t parent;	/* a process id; 0 if it is not watched */
	uint32_t ppid;
	uint32_t creator_tid;	/* 0 if not known */
	bool thread;		/* it joins a known process */
	bool earlier;		/* not born now: older than the watch, or moved into it */
};

/* The event's process is the new one. It has no mappings now. */
struct systrace_exec {
	uint64_t parent;
	uint64_t replaced;	/* the process that ends here; 0 if the id is kept */
	uint32_t ppid;
	uint32_t old_tid;
};

/* Each is NULL if it was not captured. The vectors end with NULL. */
struct systrace_command {
	const char *exe;
	const char *cwd;
	const char *const *argv;
	const char *const *env;
	size_t argc;
	size_t envc;
	bool cut;		/* pieces were lost: some text stops short */
};

struct systrace_exit {
	uint32_t status;	/* as wait() gives it */
	bool last;		/* no other thread of the process is left */
	bool status_unknown;	/* perf and .upt files do not tell */
	bool killed;		/* by a signal, or by another thread's exit or exec; false if not known */
};

struct systrace_state {
	enum st_reason reason;	/* from now on; the same as "before" if "ended" */
	enum st_reason before;	/* what the time up to now counted as */
	enum st_waker waker;
	uint32_t waker_tid;
	uint32_t sequence;
	bool ended;		/* the thread is gone */
	bool gap;		/* STATE events of this thread were lost just before */
	bool displaced;		/* it is of the leader whose tid another thread's exec has taken */
	bool idle;		/* the time up to now was a wait for work or for children */
	struct systrace_file file;	/* the name may come later, or only with the totals */
	uint32_t neighbour;	/* as in struct st_rec_state */
};

/* Memory behind an argument. A NUL follows the bytes. */
struct systrace_data {
	const uint8_t *bytes;
	uint32_t length;
	uint8_t capture;	/* its index in the rule */
	uint8_t kind;		/* enum st_capture_kind */
	uint8_t arg;
	uint8_t flags;		/* enum st_capture_flags */
	bool cut;		/* there was more */
};

struct systrace_call {
	uint32_t nr;
	enum st_op op;
	bool compat;		/* a number of the 32-bit table */
	bool pending;		/* still in progress: "end" is now, and it will come again */
	bool continued;		/* it was shown as pending before */
	bool no_return;		/* the thread ended in it */
	bool reversed;		/* a copy from files[1] to files[0] */
	uint64_t begin;
	uint64_t end;
	uint64_t off_cpu_ns;
	int64_t ret;
	uint64_t bytes;		/* moved by a read, write or copy; else 0 */
	uint64_t args[6];
	struct systrace_file files[2];	/* of the descriptor arguments, as named then */
	struct systrace_file returned;
	uint32_t data_count;
	const struct systrace_data *data;	/* in the order of the rule's captures */
	const struct st_rec_stack *stack;	/* or NULL */
	const struct st_call_pages *pages;	/* NULL if nothing happened to memory */
	const struct st_call_waits *waits;	/* NULL unless it was long off the CPU */
	uint32_t facts;		/* enum st_call_facts */
};

struct systrace_signal {
	int32_t signo;
	int32_t code;
	int32_t sender_pid;
	int32_t status;		/* for SIGSYS, the number of the call that was denied */
	uint64_t address;
	bool compat;		/* that number is of the 32-bit table */
};

/* Code from "offset" of a file, at [start, end). */
struct systrace_map {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t inode;		/* these three identify the file; each is 0 if not known */
	uint64_t file_size;
	uint64_t mtime_ns;
	const char *name;	/* a path, "[vdso]", or empty */
	bool kernel;		/* it belongs to the kernel image */
};

struct systrace_switch {
	bool out;		/* the event's thread leaves the CPU, or else enters it */
	uint32_t other_pid;	/* the next or the previous; 0 if not known */
	uint32_t other_tid;
};

struct systrace_unknown {
	uint32_t type;
	uint32_t size;
};

struct systrace_event {
	uint32_t size;		/* sizeof(struct systrace_event) */
	enum systrace_event_type type;
	uint64_t time;		/* when it was recorded: the order of the timeline */
	uint64_t at;		/* when it happened, which can be earlier; a call's end */
	int32_t cpu;		/* -1 if there is none */
	uint32_t tid;		/* 0 for a loss */
	/*
	 * A source sets these three for BEGIN and EXEC, and comm for RENAME. Where it
	 * leaves them zero, the timeline fills them in from what it knows of the thread.
	 */
	uint32_t pid;		/* 0 if the thread's BEGIN was lost */
	uint64_t process;	/* as st_rec_process.id; likewise 0 */
	const char *comm;	/* kept; never NULL for a visitor */
	struct systrace_context *context;	/* the timeline's; NULL if pid is 0 */
	union {
		struct systrace_lost lost;
		struct systrace_begin begin;
		struct systrace_exec exec;
		struct systrace_command command;
		struct systrace_exit exit;
		struct systrace_state state;
		struct systrace_file name;
		struct systrace_call call;
		struct systrace_signal signal;
		struct systrace_map map;
		struct systrace_switch switched;
		struct systrace_unknown unknown;
	};
};

/* "begin", "call" and so on. */
const char *systrace_event_type_name(enum systrace_event_type type);

#endif /* SYSTRACE_EVENT_H */
