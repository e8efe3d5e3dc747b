/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The records of the event rings and of snapshots.
 *
 * Each begins with struct st_record and is a multiple of 8 bytes long, padded
 * with zeros. A reader skips types that it does not know. Text is raw bytes.
 */
#ifndef _UAPI_SYSTRACE_RECORDS_H
#define _UAPI_SYSTRACE_RECORDS_H

#include <linux/types.h>

#include "systrace_names.h"

#define ST_COMM_LEN 16

enum st_record_type {
	/* Events. The CPU is that of the ring. */
	ST_REC_LOST = 1,
	ST_REC_BEGIN,
	ST_REC_EXEC,
	ST_REC_TEXT,
	ST_REC_RENAME,
	ST_REC_EXIT,
	ST_REC_STATE,
	ST_REC_NAME,
	ST_REC_CALL,
	ST_REC_ASYNC,
	ST_REC_DATA,
	ST_REC_STACK,
	ST_REC_PAGES,
	ST_REC_SIGNAL,
	ST_REC_MAP,
	ST_REC_UNMAP,
	ST_REC_WAIT_STACK,
	ST_REC_STALL,
	ST_REC_WAITED,

	/* Totals. */
	ST_REC_SUMMARY = 64,
	ST_REC_PROCESS,
	ST_REC_THREAD,
	ST_REC_FILE,
	ST_REC_CALL_TOTAL,
	ST_REC_SERIES,
	ST_REC_END,		/* only the header: the snapshot is whole */
	ST_REC_FILE_MORE,
	ST_REC_SERIES_MORE,
	ST_REC_NEIGHBOUR,
	ST_REC_CGROUP,

	/* From here up the types belong to userspace. */
	ST_REC_USER = 128,
};

struct st_record {
	__u16 size;		/* in bytes, with this header */
	__u8 type;		/* enum st_record_type */
	__u8 flags;		/* by type */
	__u32 tid;
	/*
	 * When it was written. A record that can be held up, as by a full ring,
	 * also tells when the thing itself happened.
	 */
	__u64 time;
};

/* Records were dropped from this ring between "since" and this one's time. */
struct st_rec_lost {
	struct st_record h;
	__u64 since;
	__u64 count;
	__u32 cause;		/* enum st_loss */
	__u32 reserved;
};

enum st_begin_flags {
	ST_BEGIN_THREAD		= 1 << 0,	/* joins a known process */
	ST_BEGIN_MOVED		= 1 << 1,	/* not new: it entered the cgroup */
};

/*
 * A thread is born, runnable. Threads older than the watch have no BEGIN: take
 * a snapshot to learn them. A command's first record is its EXEC.
 */
struct st_rec_begin {
	struct st_record h;
	__u64 at;
	__u64 process;		/* as st_rec_process.id */
	__u64 parent;
	__u32 pid;
	__u32 ppid;
	__u32 creator_tid;	/* 0 if not known */
	__u32 reserved;
	char comm[ST_COMM_LEN];
};

/*
 * An exec succeeded. The first one after a fork keeps the process's id; a
 * later one begins a new process whose parent is the one it replaced. The
 * process has no mappings now. Its TEXT and MAP records follow.
 */
struct st_rec_exec {
	struct st_record h;	/* tid: the new one, which is the pid */
	__u64 at;
	__u64 process;
	__u64 parent;
	__u32 ppid;
	__u32 old_tid;
	char comm[ST_COMM_LEN];
};

enum st_text_kind { ST_TEXT_EXE, ST_TEXT_CWD, ST_TEXT_ARGV, ST_TEXT_ENV };

/* A piece of a process's text. In ARGV and ENV each string ends with a NUL. */
struct st_rec_text {
	struct st_record h;	/* flags: enum st_text_kind */
	__u64 process;
	__u32 total;		/* the length of all pieces */
	__u32 offset;
	__u32 length;
	__u32 reserved;
	char text[];
};

struct st_rec_rename {
	struct st_record h;
	char comm[ST_COMM_LEN];
};

#define ST_EXIT_LAST 1		/* no other thread of the process is left */
#define ST_EXIT_KILLED 2	/* a signal ended it, or another thread's exit or exec */

/* A thread began to exit. STATE records follow until ST_REASON_ENDED. */
struct st_rec_exit {
	struct st_record h;
	__u64 at;
	__u64 process;
	__u32 status;		/* as wait() gives it */
	__u32 reserved;
};

enum st_waker {
	ST_WAKER_NONE,		/* not a wake-up */
	ST_WAKER_TASK,		/* waker_tid, which is 0 if it is not visible */
	ST_WAKER_INTERRUPT,	/* a timer or a device */
	ST_WAKER_NETWORK,	/* a packet from elsewhere */
	ST_WAKER_LOOPBACK,	/* a packet that waker_tid sent */
	ST_WAKER_KERNEL,	/* a kernel thread, waker_tid */
};

enum st_state_flags {
	ST_STATE_DISPLACED	= 1 << 0,	/* a leader whose tid another thread's exec has taken */
	ST_STATE_WAS_IDLE	= 1 << 1,	/* the wait that ends here was a wait for work */
};

/* A thread changes state. */
struct st_rec_state {
	struct st_record h;	/* flags: enum st_state_flags */
	__u8 reason;		/* enum st_reason from now on, or ST_REASON_ENDED */
	__u8 ended;		/* what the time before counted as: only now is a poll known */
	__u8 waker;		/* enum st_waker */
	__u8 reserved;
	union {
		__u32 waker_tid;
		/* After a wait for a CPU: the id of the NEIGHBOUR that had it longest, or 0. */
		__u32 neighbour;
	};
	__u32 file;		/* what the wait that begins or ends is on; 0 if nothing */
	__u32 sequence;		/* counts this thread's STATE records from 1, to show gaps */
};

/* The same, if it was written after a record with a later time, which its header then has too. */
struct st_rec_late_state {
	struct st_rec_state state;
	__u64 at;		/* when the state changed */
};

enum st_location_flags {
	/* A call's path argument under its folder's path. Links and mounts were not followed. */
	ST_LOCATION_AS_GIVEN	= 1 << 0,
	ST_LOCATION_NO_PATH	= 1 << 1,	/* it is too long, or was never seen: only the device is known */
};

/*
 * Where a path leads, whatever the root and the mounts of the task that used it. The path in
 * the file system is the head, which follows this struct, and then the last "shared" bytes of the
 * name. This ends a NAME, MAP or FILE record that has room left for it, and is not aligned.
 */
struct st_location {
	__u32 device;		/* as stat() encodes it, for the superblock */
	/*
	 * Tells apart file systems that had that device one after another. With _AS_GIVEN it tells
	 * mount namespaces apart instead, and is 0 in the watcher's.
	 */
	__u32 tag;
	__u16 flags;		/* enum st_location_flags */
	__u16 shared;
	__u32 length;		/* of the head */
};

/*
 * A file's id gets its name, or a better one. It comes before the first CALL
 * that uses the id, but may come after a STATE, or only in the snapshot.
 * Several ids can stand for one file: there is one for each thread and number.
 */
struct st_rec_name {
	struct st_record h;	/* flags: ST_FILE_SERVER */
	__u32 file;
	__s32 fd;		/* -1 if it is not a descriptor */
	__u8 type;		/* enum st_type */
	__u8 family;		/* of a socket */
	__u16 length;
	union {
		__u32 inode;	/* a socket's, which tells apart connections of one name; else 0 */
		__u32 reserved;
	};
	char name[];
};

/* What a call did to its files. */
enum st_op {
	ST_OP_NONE,
	ST_OP_OPEN,		/* FILE_RET; for a pair of descriptors FILE0 and FILE1 */
	ST_OP_CLOSE,
	ST_OP_READ,
	ST_OP_WRITE,
	ST_OP_SYNC,
	ST_OP_COPY,		/* read one file and wrote the other */
	ST_OP_METADATA,		/* such as stat, if it waited for FILE_RET; else it has no op */
};

enum st_call_flags {
	ST_CALL_OP		= 7,		/* the mask of enum st_op */
	ST_CALL_COMPAT		= 1 << 3,	/* a number of the 32-bit table */
	/*
	 * Still in progress. The whole call follows, with the same beginning;
	 * if it came just before, ignore this.
	 */
	ST_CALL_PENDING		= 1 << 4,
	ST_CALL_NO_RETURN	= 1 << 5,	/* the thread ended in it */
	ST_CALL_BYTES		= 1 << 6,	/* BYTES were moved, not RET */
	ST_CALL_REVERSED	= 1 << 7,	/* a copy from FILE1 to FILE0 */
};

enum st_call_field {
	ST_FIELD_NR,
	ST_FIELD_DURATION,
	ST_FIELD_RET,		/* zigzag: (ret << 1) ^ (ret >> 63) */
	ST_FIELD_ARG0,		/* and five more */
	ST_FIELD_FILE0 = ST_FIELD_ARG0 + 6,	/* of the first descriptor argument */
	ST_FIELD_FILE1,		/* of the second */
	ST_FIELD_FILE_RET,	/* of the descriptor returned */
	ST_FIELD_OFF_CPU,	/* the part of the duration not spent running */
	ST_FIELD_DELAY,		/* the call ended this long before the record's time */
	ST_FIELD_BYTES,
	ST_FIELD_FACTS,		/* enum st_call_facts; only of a call that has a rule */
	ST_FIELDS
};

enum st_call_facts {
	ST_FACT_DELETED		= 1 << 0,	/* FILE0 was; the next two bits are for FILE1 and FILE_RET */
	ST_FACT_SIZED		= 1 << 3,	/* an ASYNC has ARG1 and ARG2 */
	ST_FACT_NETLINK		= 0xff << 8,	/* one more than FILE0's netlink protocol; or 0 */
};

#define ST_FACT_NETLINK_SHIFT 8

#define ST_ASYNC_AIO 0x100	/* in an ASYNC's NR: an IOCB_CMD_, not an IORING_OP_ */

/*
 * CALL: a syscall ended. Its DATA, STACK, PAGES and WAITED come just before it among
 * the thread's records, with times no earlier than the call's beginning.
 * ASYNC: an io_uring or AIO request completed. ARG0 is its descriptor, ARG1 its
 * length, or the number of its iovecs, and ARG2 its offset.
 *
 * "widths" has two bits for each enum st_call_field, lowest first: the field is
 * zero and left out, or takes 2, 4 or 8 bytes of "fields", little-endian.
 */
struct st_rec_call {
	struct st_record h;	/* flags: enum st_call_flags */
	__u32 widths;
	__u8 fields[];
};

#define ST_DATA_CUT 1		/* there was more */

/* Memory behind an argument. There is none if the pointer was bad. */
struct st_rec_data {
	struct st_record h;
	__u8 capture;		/* its index in the rule */
	__u8 kind;		/* enum st_capture_kind */
	__u8 arg;
	__u8 capture_flags;
	__u32 length;
	__u8 data[];
};

enum st_piece_flags {
	ST_PIECE_CUT	= 1 << 0,	/* there was more */
	ST_PIECE_CHAIN	= 1 << 1,	/* of an ST_LEAD_CHAIN */
	/* These two are its lead's. */
	ST_PIECE_OUTPUT	= 1 << 2,	/* it is copied only after success */
	ST_PIECE_BUFFER	= 1 << 3,	/* it is the program's own data; the module ignores this */
};

/* The DATA of ST_CAPTURE_PIECES is a series of these, each padded to 8 bytes. It is cut if some are missing. */
struct st_data_piece {
	__u64 address;
	__u32 length;
	__u32 flags;		/* enum st_piece_flags */
	__u8 bytes[];
};

#define ST_STACK_REGS 33
#define ST_STACK_COMPAT 1

/*
 * User registers and the stack from "sp" up. The registers are in DWARF's order
 * for the task's architecture: 17 for x86-64, 9 for i386, 32 and the pc for arm64.
 */
struct st_rec_stack {
	struct st_record h;
	__u64 ip;
	__u64 sp;
	__u64 regs[ST_STACK_REGS];
	__u32 reg_count;
	__u32 length;
	__u8 data[];
};

enum st_wait_stack_flags {
	ST_WAIT_FIRST	= 1 << 0,	/* taken only because it is the thread's first wait of its kind */
	ST_WAIT_PENDING	= 1 << 1,	/* it goes on; its end has a stack too */
	ST_WAIT_WAKER	= 1 << 2,	/* the stack is that of the thread that ends a wait for a lock */
	ST_WAIT_AGAIN	= 1 << 3,	/* no STACK follows: it is the last that this thread gave as a waker */
};

/*
 * Where a thread waited. One is taken each time that its waits for one reason, idle or not, have
 * added up to wait_period_ns. So a wait has one by a chance in proportion to its length, and a
 * longer wait always does. A struct st_rec_stack follows inside this record.
 */
struct st_rec_wait_stack {
	struct st_record h;	/* tid: whose stack it is; flags: enum st_wait_stack_flags */
	__u32 pid;
	__u32 waiter_tid;
	__u64 since;		/* the wait */
	__u64 until;
};

enum st_stall_flags {
	ST_STALL_PENDING	= 1 << 0,	/* it goes on; its end has a record too */
	ST_STALL_IDLE		= 1 << 1,	/* it was pending, but its end shows a wait for work */
	ST_STALL_EARLIER	= 1 << 2,	/* it began before the thread was watched */
	ST_STALL_PAIR		= 1 << 3,	/* it is on one end of a socketpair */
};

/* A thread that is not the kernel's has spent stall_ns off the CPU, in one state that is not idle. */
struct st_rec_stall {
	struct st_record h;	/* flags: enum st_stall_flags */
	__u64 since;
	__u64 until;		/* its end, or now */
	__u64 object;		/* the same for all that wait on one file or lock; or 0 */
	__u32 file;		/* as in a STATE */
	__u32 pid;
	__u8 reason;
	__u8 reserved[7];
	char comm[ST_COMM_LEN];
};

/* What happened to memory during a call, in pages. Left out if nothing did. */
struct st_call_pages {
	/* By this task. */
	__u32 allocated;
	__u32 freed;
	__u32 dirtied;
	__u32 cleaned;		/* dirty pages that it sent to the device */
	__u32 reclaimed;	/* in direct reclaim */
	__u32 woke_kswapd;	/* times */
	/* On the machine meanwhile. */
	__u32 kswapd_freed;	/* by kswapd, after this call woke it */
	__u32 written_back;
};

struct st_rec_pages {
	struct st_record h;
	struct st_call_pages pages;
};

#define ST_WAITED_REASONS	6
#define ST_WAITED_MIN_NS	1000000

/* Why a call was off the CPU: the first reasons that it met, each with all of its time. */
struct st_call_waits {
	__u64 ns[ST_WAITED_REASONS];	/* 0 where there is none */
	__u8 reasons[ST_WAITED_REASONS];
	__u8 reserved[2];
};

/* Of a call that has a rule, and was off the CPU for at least ST_WAITED_MIN_NS. */
struct st_rec_waited {
	struct st_record h;
	struct st_call_waits waits;
};

#define ST_SIGNAL_COMPAT 1	/* the call of a SIGSYS is of the 32-bit table */

/* A signal is delivered. */
struct st_rec_signal {
	struct st_record h;
	__s32 signo;
	__s32 code;
	__s32 sender_pid;	/* or the child, for SIGCHLD */
	__s32 status;		/* SIGCHLD's; or the number of the call that a SIGSYS denied */
	__u64 address;		/* a fault's, or that call's */
};

/* Code is mapped. It replaces whatever the process had in that range. */
struct st_rec_map {
	struct st_record h;
	__u64 process;
	__u64 start;
	__u64 end;
	__u64 offset;
	__u64 inode;		/* these three show whether the file has changed since */
	__u64 file_size;
	__u64 mtime_ns;
	__u32 length;
	__u32 reserved;
	char name[];		/* a path, "[vdso]", or empty */
};

/* The range holds no code, but for the MAP records that follow. */
struct st_rec_unmap {
	struct st_record h;
	__u64 process;
	__u64 start;
	__u64 end;
};

#define ST_SUMMARY_STOPPED 1

struct st_rec_summary {
	struct st_record h;
	__u64 begin;		/* for a command, its exec; 0 until then */
	__u64 end;		/* the stop, or now */
	__u64 begin_realtime;	/* "begin" on CLOCK_REALTIME */
	__u64 begin_monotonic;
	__u32 scope;
	__u32 collect;
	__u32 events;
	__u32 page_size;
	__u64 lost[ST_LOSS_SLOTS];
	/* An older module's record ends here. */
	__u64 held_ns;		/* how long full rings held threads, summed */
	__u64 holds;
	__u64 holds_cut;	/* those that a bound or a signal ended */
	__u64 blind;		/* a bit for each enum st_blind */
};

/* The kernel's own counters, over the time watched. */
struct st_usage {
	__s64 cpu_ns;		/* exact; getrusage splits it in the ratio of the next two */
	__s64 user_ticks_ns;
	__s64 sys_ticks_ns;
	__s64 min_flt;
	__s64 maj_flt;
	__s64 read_bytes;	/* getrusage's blocks are these over 512 */
	__s64 write_bytes;
	__s64 nvcsw;
	__s64 nivcsw;
	__s64 pages_allocated;	/* with ST_COLLECT_PAGES */
	__s64 pages_freed;
};

enum st_process_flags {
	ST_PROCESS_EXITED	= 1 << 0,	/* "status" holds */
	ST_PROCESS_REPLACED	= 1 << 1,	/* by an exec */
	ST_PROCESS_EXECED	= 1 << 2,	/* it has an EXEC record */
	ST_PROCESS_EARLIER	= 1 << 3,	/* older than the watch */
	ST_PROCESS_KERNEL	= 1 << 4,
};

/*
 * One exec, or a fork that never execs. A thread stays one row across execs, and
 * names its last process. So a process's own time and usage are the sum of the
 * threads that name it, plus "carried", which can be negative.
 */
struct st_rec_process {
	struct st_record h;	/* tid: the pid */
	__u64 id;		/* never 0, never reused, in no order */
	__u64 parent;		/* 0 if it is not watched */
	__u64 begin;
	__u64 end;		/* 0 while it runs */
	__u32 ppid;		/* when it began */
	__u32 status;
	__u64 max_rss_kb;
	char comm[ST_COMM_LEN];
	__s64 carried_ns[ST_BUCKETS];
	struct st_usage carried;
	/* An older module's record ends here. */
	__u64 own_max_rss_kb;	/* since its own exec or fork; 0 without ST_COLLECT_OWN_RSS */
	__u64 creator;		/* with CLONE_PARENT, the process that it is a copy of; else 0 */
};

#define ST_THREAD_IDLE 1	/* its present wait counts as a wait for work, so far */

/* The overflow row has tid, pid and process 0, and only sums. */
struct st_rec_thread {
	struct st_record h;	/* flags: ST_THREAD_IDLE */
	__u64 process;
	__u64 begin;
	__u64 lifetime_ns;
	__u64 since;		/* when the present state began */
	__u32 pid;
	__u32 ppid;		/* now, or when it exited */
	__u32 file;		/* what it waits on now */
	__u8 reason;		/* now, or ST_REASON_ENDED */
	char state;		/* as in ps; X once ended */
	__u16 reserved;
	char comm[ST_COMM_LEN];
	struct st_usage usage;
	__u64 reason_ns[ST_REASON_SLOTS];
	/* An older module's record ends here. */
	__u64 cgroup;		/* the id of its cgroup v2, now or when it exited */
	__u64 idle_ns[ST_REASON_SLOTS];	/* the part of each reason that was a wait for work */
};

/* One bin of a sparse table. */
struct st_count {
	__u32 key;
	__u32 reserved;
	__u64 count;
};

/*
 * Keys from ST_COUNT_BIN up are latency bins, and those below are errnos. Bin b
 * holds exactly b ns if b < 8, and otherwise begins at (8 + b % 8) << (b / 8 - 1).
 */
#define ST_COUNT_BIN 4096

/* A call that fails counts in "errors", and not as a read, write, open or sync. */
struct st_io {
	__u64 opens;
	__u64 closes;
	__u64 reads;
	__u64 read_bytes;
	__u64 writes;
	__u64 write_bytes;
	__u64 syncs;
	__u64 errors;
	__u64 io_ns;		/* inside I/O calls, running or blocked */
	__u64 waits;
	__u64 wait_ns;		/* blocked on it; needs only ST_COLLECT_TIME */
};

/* Pages are charged to whoever dirtied them. The rest of "dirtied" is still dirty. */
struct st_file_pages {
	__u64 dirtied;
	__u64 written;
	__u64 discarded;	/* truncated or deleted while dirty */
	__u64 device_read_bytes;
	__u64 device_write_bytes;
};

enum st_file_flags {
	ST_FILE_OPEN		= 1 << 0,	/* the number still refers to it */
	ST_FILE_CLOEXEC		= 1 << 1,
	/*
	 * A socket that had no peer when this thread last used it. If the process
	 * has a row with the same inode and without this flag, that name is better.
	 */
	ST_FILE_UNCONNECTED	= 1 << 2,
	ST_FILE_SERVER		= 1 << 3,	/* a socket that listens, or was accepted */
};

/* The waits on a file that had one reason. */
struct st_reason_waits {
	__u32 reason;		/* enum st_reason */
	__u32 reserved;
	__u64 waits;
	__u64 wait_ns;
};

/* In place of a FILE's process: block I/O that kernel threads sent for no one process. */
#define ST_NO_PROCESS (~0ULL)

/*
 * What one thread of a process did with one file under one number: sum them by
 * name. The overflow row has process 0. A stack's name has a function a line.
 * Errno counts follow the struct, and then the name. After that, unaligned, come
 * the waits by reason and the location.
 */
struct st_rec_file {
	struct st_record h;	/* flags: enum st_file_flags */
	__u64 process;
	__u64 inode;
	__u64 first;		/* the first and last use */
	__u64 last;
	__u32 id;
	__s32 fd;		/* -1 if it is not a descriptor */
	__u8 type;		/* enum st_type */
	__u8 family;
	__u8 reason;		/* for which it was waited on longest */
	union {
		__u8 reason_count;	/* of struct st_reason_waits; 0 if all had that one */
		__u8 reserved;
	};
	__u16 count_count;
	__u16 name_length;
	struct st_io io;
	struct st_file_pages pages;
	struct st_count counts[];
};

/* Follows a FILE, unless it would be all zeros. */
struct st_rec_file_more {
	struct st_record h;
	__u64 idle_ns;		/* the part of wait_ns that was a wait for work */
	/*
	 * For a futex in a program's or a library's own data: the id of that file's row, and
	 * the futex's distance from where the file's first byte would be mapped.
	 */
	__u64 image_offset;
	__u32 image;
	__u32 reserved;
};

/* In the overflow row, whose tid is 0. In a thread's row it is the number -1. */
#define ST_NR_OVERFLOW 0xffffffffU

/* A thread's totals for one syscall, after its THREAD. */
struct st_rec_call_total {
	struct st_record h;	/* flags: ST_CALL_COMPAT */
	__u64 process;
	__u32 nr;
	__u16 op;		/* epoll_ctl's operation, or 0 */
	__u16 count_count;
	__u64 calls;
	__u64 errors;
	__u64 total_ns;
	__u64 min_ns;
	__u64 max_ns;
	/* The rest needs ST_COLLECT_DETAIL. */
	__u64 off_cpu_ns;
	__u64 squares_low;	/* the sum of the squared durations */
	__u64 squares_high;
	struct st_count counts[];
};

/*
 * Totals by cgroup and command that never fall while the machine-wide watch
 * lasts. Past max_series they go to one whose cgroup and comm are "[overflow]".
 */
struct st_rec_series {
	struct st_record h;
	__u64 bucket_ns[ST_BUCKETS];
	__u64 read_bytes;
	__u64 write_bytes;
	char comm[ST_COMM_LEN];
	__u32 length;
	__u32 reserved;
	char cgroup[];
};

/* Follows a SERIES. */
struct st_rec_series_more {
	struct st_record h;
	__u64 idle_ns[ST_BUCKETS];
};

/*
 * A command of one cgroup had a CPU while watched threads waited for it. Several records
 * can be about one command. One without a name sums what could not be told apart.
 */
struct st_rec_neighbour {
	struct st_record h;
	__u64 cgroup;
	__u64 ns;		/* summed over the threads that waited */
	__u32 id;
	__u32 reserved;
	char comm[ST_COMM_LEN];
};

/* A cgroup that was removed during the watch. The kernel can still be asked about the others. */
struct st_rec_cgroup {
	struct st_record h;
	__u64 id;
	__u32 length;
	__u32 reserved;
	char path[];
};

#endif /* _UAPI_SYSTRACE_RECORDS_H */
