/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface of /dev/systrace.
 *
 * One open file is one watch:
 *
 *   ST_IOC_START     names the scope and what to collect
 *   mmap, poll       give the event rings, if events were asked for
 *   ST_IOC_SNAPSHOT  begins a pass over the totals, which read() then returns
 *   ST_IOC_STOP      freezes the totals, which stay readable
 *   close            frees everything
 *
 * Opening needs CAP_SYS_ADMIN in the initial user namespace. Pids are those of
 * the pid namespace of the task that started the watch. Times are nanoseconds
 * on the module's clock, which st_summary ties to the system's clocks.
 *
 * Numbers, bits and fields are only ever added, and fields only at the end.
 */
#ifndef _UAPI_SYSTRACE_H
#define _UAPI_SYSTRACE_H

#include <linux/ioctl.h>
#include <linux/types.h>

#include "systrace_records.h"

#define ST_DEVICE_NAME	"systrace"
#define ST_ABI_VERSION	1

enum st_feature {
	/* Traced tasks can be made to wait for a full ring, so nothing is lost. */
	ST_FEATURE_TASK_WORK	= 1 << 0,
	/* A page fault's address is known, so its wait is charged to a file. */
	ST_FEATURE_FAULT_FILES	= 1 << 1,
	/* st_config has max_hold_ns and hold_until_ns. */
	ST_FEATURE_MAX_HOLD	= 1 << 2,
	/* Idle waits and servers' sockets are marked, and there is ST_COLLECT_NEIGHBOURS. */
	ST_FEATURE_SERVICES	= 1 << 3,
	/* There is ST_EVENTS_STACKS. */
	ST_FEATURE_WAIT_STACKS	= 1 << 4,
	/* There are ST_WATCH_AGES and st_config.stall_ns. */
	ST_FEATURE_FLIGHT	= 1 << 5,
	/* There are ST_CAPTURE_PIECES and _FDSETS. */
	ST_FEATURE_LEADS	= 1 << 6,
};

struct st_info {
	__u32 abi;		/* ST_ABI_VERSION; first in every version */
	__u32 features;		/* enum st_feature */
	__u32 rings;		/* one for each possible CPU */
	__u32 machine_collect;	/* what the machine-wide watch collects; 0 if none */
	char version[32];
};

enum st_scope {
	ST_SCOPE_ALL,
	ST_SCOPE_PIDS,		/* the processes, and descendants present and future */
	ST_SCOPE_COMMAND,	/* one process from its next exec on, and descendants */
	ST_SCOPE_CGROUP,	/* whatever cgroup v2 has this one's path, and those below */
};

/* Totals to keep. Each attaches only the probes that it needs. */
enum st_collect {
	ST_COLLECT_TIME		= 1 << 0,	/* buckets, waits, usage: always on */
	ST_COLLECT_CALLS	= 1 << 1,	/* syscall and descriptor counters */
	ST_COLLECT_DETAIL	= 1 << 2,	/* errnos, histograms, deviation; implies CALLS */
	ST_COLLECT_PAGES	= 1 << 3,	/* memory and writeback; implies DETAIL */
	ST_COLLECT_STACKS	= 1 << 4,	/* kernel stacks of kwait.other waits */
	ST_COLLECT_OWN_RSS	= 1 << 5,	/* st_rec_process.own_max_rss_kb */
	ST_COLLECT_NEIGHBOURS	= 1 << 6,	/* NEIGHBOUR and CGROUP records */
};

/* Records to stream. */
enum st_events {
	ST_EVENTS_PROCESS	= 1 << 0,	/* BEGIN, EXEC, TEXT, RENAME, EXIT */
	ST_EVENTS_ENV		= 1 << 1,	/* TEXT for the environment too */
	ST_EVENTS_STATE		= 1 << 2,	/* STATE, NAME */
	ST_EVENTS_CALLS		= 1 << 3,	/* CALL, ASYNC, DATA, STACK, PAGES, NAME */
	ST_EVENTS_SIGNALS	= 1 << 4,	/* SIGNAL */
	ST_EVENTS_MAPS		= 1 << 5,	/* MAP, UNMAP */
	ST_EVENTS_STACKS	= 1 << 6,	/* WAIT_STACK; implies STATE, and needs no syscall probe */
};

enum st_watch_flags {
	/* Drop records rather than wait. Always so for ST_SCOPE_ALL and _CGROUP. */
	ST_WATCH_LOSSY		= 1 << 0,
	/*
	 * For endless watches: fold ended threads and closed files into the
	 * overflow rows once they are old, as the machine-wide tables do, and
	 * keep one process across execs. Excludes ST_COLLECT_PAGES.
	 */
	ST_WATCH_RECENT		= 1 << 1,
	/* These three narrow the CALL records. Totals still count every call. */
	ST_WATCH_ONLY_RULES	= 1 << 2,	/* only calls that have a rule */
	ST_WATCH_ONLY_FAILED	= 1 << 3,
	ST_WATCH_ONLY_IO	= 1 << 4,	/* only calls with an st_op */
	ST_WATCH_GENERAL	= 1 << 5,	/* for tests: no call takes the probes' fast path */
	/*
	 * For an endless reader of events: ended threads and closed files keep their rows until
	 * ST_IOC_FORGET, and are then folded likewise. Excludes _RECENT and ST_COLLECT_PAGES.
	 */
	ST_WATCH_AGES		= 1 << 6,
};

/* What a DATA record is copied from. "arg" and "len_arg" index the arguments. */
enum st_capture_kind {
	ST_CAPTURE_NONE,
	ST_CAPTURE_STRING,	/* up to max bytes, without the NUL */
	ST_CAPTURE_STRINGS,	/* a NULL-ended vector; each string with its NUL */
	ST_CAPTURE_FIXED,	/* max bytes */
	ST_CAPTURE_ARRAY,	/* len_arg * unit bytes */
	ST_CAPTURE_RETURNED,	/* the return value * unit bytes */
	ST_CAPTURE_SIZED,	/* as many bytes as the u32 at len_arg says */
	ST_CAPTURE_FDSET,	/* len_arg bits */
	ST_CAPTURE_IOVEC,	/* the data of len_arg iovecs */
	ST_CAPTURE_MSG_NAME,	/* a msghdr's address */
	ST_CAPTURE_MSG_DATA,	/* a msghdr's data */
	ST_CAPTURE_COMM,	/* the command of the pid in arg */
	ST_CAPTURE_FD_NAME,	/* the name of descriptor arg in the process len_arg */
	ST_CAPTURE_PIECES,	/* what the lead number "unit" finds, as struct st_data_piece */
	ST_CAPTURE_FDSETS,	/* as _FDSET, from arg and the next two, in equal parts; zeros for NULL */
	ST_CAPTURE_KINDS
};

enum st_capture_flags {
	/*
	 * Copy at entry, for memory that the call overwrites. Only _FIXED, _ARRAY
	 * and _FDSET, and ST_ENTRY_BYTES for a call in all. The rest is copied at exit.
	 */
	ST_CAPTURE_AT_ENTRY	= 1 << 0,
	/* An output: only after success, and for iovecs no more than was returned. */
	ST_CAPTURE_OUTPUT	= 1 << 1,
	/* A path, to be matched against st_config.paths. */
	ST_CAPTURE_PATH		= 1 << 2,
};

#define ST_CAPTURES	6
#define ST_CAPTURE_MAX	4096
#define ST_PIECES_MAX	8192
#define ST_FDSETS	3
#define ST_ENTRY_BYTES	448
#define ST_ARG_RET	6	/* as "arg": the return value */

struct st_capture {
	__u8 kind;		/* enum st_capture_kind */
	__u8 flags;		/* enum st_capture_flags */
	__u8 arg;
	__u8 len_arg;
	__u16 unit;
	__u16 max;		/* at most ST_CAPTURE_MAX, or ST_PIECES_MAX */
	__u32 if_arg;		/* only if (args[if_arg] & if_mask) == if_value */
	__u32 if_mask;
	__u32 if_value;
};

enum st_operand_source {
	ST_FROM_NUMBER,		/* "at" itself */
	ST_FROM_ARG,		/* "size" bytes of that argument; an error in ST_ARG_RET is 0 */
	ST_FROM_BEHIND_ARG,	/* "size" bytes that it points to */
	ST_FROM_ELEMENT,	/* "size" bytes at that offset of the element that led here */
	ST_FROM_NETLINK,	/* as in enum st_call_facts */
	ST_SOURCES
};

/* An unsigned number. It is 0 if it cannot be read. */
struct st_operand {
	__u8 source;		/* enum st_operand_source */
	__u8 size;
	__u16 at;
};

enum st_lead_kind {
	ST_LEAD_NONE,
	ST_LEAD_STRING,		/* without the NUL */
	/* amount * scale bytes. Each "unit" of them is an element, from which the further leads start. */
	ST_LEAD_BYTES,
	/*
	 * "unit" bytes from "skip" on, of each of the records that fill "amount" bytes. In those,
	 * "pitch" gives the record's length, which is rounded up to a multiple of "scale".
	 */
	ST_LEAD_CHAIN,
	/* The first of the further leads for which (amount & if_mask) == if_value. */
	ST_LEAD_CHOICE,
	ST_LEAD_KINDS
};

#define ST_LEADS_MAX	8192
#define ST_LEAD_DEPTH	6	/* of pointers and choices */
#define ST_LEAD_STEPS	2048	/* leads tried and records read, for one capture */
#define ST_LEAD_UNIT	128	/* for ST_LEAD_CHAIN */

/* How to follow one pointer. */
struct st_lead {
	__u8 kind;		/* enum st_lead_kind */
	__u8 flags;		/* ST_PIECE_OUTPUT and ST_PIECE_BUFFER */
	__u16 max;		/* bytes to copy */
	__u16 first;		/* the further leads, which come after this one in the table */
	__u16 count;
	struct st_operand pointer;
	struct st_operand amount;
	struct st_operand pitch;
	__u16 scale;
	__u16 unit;
	__u16 skip;
	__u16 reserved;
	__u32 if_mask;
	__u32 if_value;
};

/*
 * What to record of one syscall. Without a rule a call has six arguments, no
 * DATA, and the files that the module counts its I/O on.
 *
 * After an exec that succeeded the caller's memory is gone: its ST_CAPTURE_PATH
 * is the kernel's copy, its first ST_CAPTURE_STRINGS is the new argument list,
 * and it has no other DATA.
 */
struct st_rule {
	__u16 nr;		/* below ST_RULE_NR_MAX */
	__u8 compat;		/* 1: a number of the 32-bit table */
	__u8 args;		/* how many to record */
	__u8 fd_args;		/* a bit for each descriptor argument; two at most */
	__u8 skip;		/* 1: record nothing of this call */
	__u16 reserved;
	struct st_capture captures[ST_CAPTURES];	/* ST_CAPTURES * ST_CAPTURE_MAX bytes in all */
};

#define ST_RULE_NR_MAX	1024
#define ST_PIDS_MAX	4096
#define ST_MUTED_MAX	32
#define ST_RING_MIN	(64U << 10)
#define ST_RING_MAX	(256U << 20)
#define ST_STACK_MAX	(32U << 10)
#define ST_WAIT_PERIOD_MIN (1U << 16)

/* Pointers are passed as __u64. Unused fields are zero. */
struct st_config {
	__u32 size;		/* sizeof(struct st_config) */
	__u32 scope;		/* enum st_scope */
	__u32 collect;		/* enum st_collect */
	__u32 events;		/* enum st_events */
	__u32 flags;		/* enum st_watch_flags */
	__s32 cgroup_fd;	/* an open cgroup directory */
	__u64 pids;		/* __s32[pid_count]; ESRCH if one does not exist */
	__u64 muted;		/* __s32[muted_count]: processes counted, but never streamed */
	__u64 rules;		/* struct st_rule[rule_count] */
	/*
	 * NUL-ended strings, paths_size bytes in all. If there are any, a call is
	 * recorded only if one of its files or paths is, or lies under, one of them.
	 */
	__u64 paths;
	__u32 pid_count;
	__u32 muted_count;
	__u32 rule_count;
	__u32 paths_size;	/* at most 16 KiB */
	__u32 ring_size;	/* bytes for each CPU: a power of two */
	__u32 stack_size;	/* user stack for each CALL; at most a quarter of a ring */
	__u64 min_duration_ns;	/* record only calls at least this long */
	/*
	 * A full ring holds a thread until there is room. These bound that, and 0 is no
	 * bound. A hold also ends when the thread gets a signal or is frozen, and when the
	 * process that started the watch is killed. What then finds no room is dropped.
	 */
	__u64 max_hold_ns;	/* while the reader makes no progress; see st_ring_page */
	__u64 hold_until_ns;	/* counted from the watch's beginning */
	/* With ST_EVENTS_STACKS. */
	__u32 wait_stack_size;	/* as stack_size, and a multiple of 8 */
	__u32 wait_period_ns;	/* a power of two, at least ST_WAIT_PERIOD_MIN */
	/* With ST_EVENTS_STATE: a wait this long gets STALL records. 0 for none. */
	__u64 stall_ns;
	__u64 leads;		/* struct st_lead[lead_count] */
	__u32 lead_count;
	__u32 reserved;
};

/*
 * Ring N is mapped at offset N * (page + 2 * ring_size), with that length and
 * MAP_SHARED: a page holding this struct, then the data twice in a row, so that
 * no record wraps. Both counters run freely. Load head with acquire, and store
 * tail with release ordering, then call ST_IOC_SYNC to let waiting tasks go on.
 *
 * A ring is in time order. So that one thread's records stay in order across
 * CPUs: take ST_IOC_SYNC's time, then load the heads, then consume only
 * records up to that time.
 *
 * A reader makes progress by storing any ring's tail, or by changing "progress" while
 * it works through what it has taken. Once max_hold_ns passes without either, nobody
 * is held until the reader has made progress and then calls ST_IOC_SYNC or poll().
 *
 * Pages are allocated as a ring is first written, or when the reader touches them.
 *
 * poll() gives POLLIN when a ring is a quarter full, and POLLHUP when the watch
 * is stopped, or is of pids or a command and all its threads have ended.
 */
struct st_ring_page {
	__u64 head;
	__u64 unused[15];
	__u64 tail;
	__u64 progress;
};

enum st_sync_flags {
	/*
	 * First record, once each, the calls in progress for over a quarter second, and the stacks
	 * of the waits that have lasted wait_period_ns.
	 */
	ST_SYNC_PENDING		= 1 << 0,
	/* Likewise the waits that have lasted stall_ns. */
	ST_SYNC_STALLS		= 1 << 1,
};

struct st_sync {
	__u32 flags;		/* in: enum st_sync_flags */
	__u32 reserved;
	__u64 now;		/* out: the module's clock */
	__u64 begin;		/* out: as st_summary.begin; 0 until a command's exec */
};

/* The argument of ST_IOC_SNAPSHOT, by value. */
enum st_snapshot_kind {
	/* This watch: SUMMARY, then each process's rows, the overflow rows and END. */
	ST_SNAPSHOT_WATCH,
	/* The machine-wide watch, in that form. ENODATA under watch=none. */
	ST_SNAPSHOT_MACHINE,
	/* The machine-wide watch as SUMMARY, SERIES and END. ENODATA likewise. */
	ST_SNAPSHOT_SERIES,
};

#define ST_IOC_TYPE	0xb9
#define ST_IOC_INFO	_IOR(ST_IOC_TYPE, 0x70, struct st_info)
#define ST_IOC_START	_IO(ST_IOC_TYPE, 0x71)	/* takes a struct st_config * */
#define ST_IOC_STOP	_IO(ST_IOC_TYPE, 0x72)
#define ST_IOC_SYNC	_IOWR(ST_IOC_TYPE, 0x73, struct st_sync)
#define ST_IOC_SNAPSHOT	_IO(ST_IOC_TYPE, 0x74)
/* With ST_WATCH_AGES: no record from before that time will be looked up any more. */
#define ST_IOC_FORGET	_IOW(ST_IOC_TYPE, 0x75, __u64)

#endif /* _UAPI_SYSTRACE_H */
