/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The vocabulary that the module and its readers share. A row's position is its
 * number in recordings, so rows are only ever added, at the end.
 */
#ifndef _UAPI_SYSTRACE_NAMES_H
#define _UAPI_SYSTRACE_NAMES_H

#define ST_BUCKET_LIST(X)	\
	X(ONCPU, "oncpu")	\
	X(ULOCK, "ulock")	\
	X(UWAIT, "uwait")	\
	X(KLOCK, "klock")	\
	X(KWAIT, "kwait")	\
	X(NET, "net")		\
	X(DISK, "disk")		\
	X(FAULTS, "faults")

/* The reason, its bucket, and its name there. */
#define ST_REASON_LIST(X)			\
	X(ONCPU, ONCPU, "running")		\
	X(RUNQUEUE, KWAIT, "runqueue")		\
	X(PREEMPTED, KWAIT, "preempted")	\
	X(THROTTLED, KWAIT, "throttled")	\
	X(FUTEX, ULOCK, "futex")		\
	X(FILELOCK, ULOCK, "filelock")		\
	X(SEMAPHORE, ULOCK, "semaphore")	\
	X(SLEEP, UWAIT, "sleep")		\
	X(CHILD, UWAIT, "child")		\
	X(PIPE, UWAIT, "pipe")			\
	X(TTY, UWAIT, "tty")			\
	X(POLL, UWAIT, "poll")			\
	X(SIGNAL, UWAIT, "signal")		\
	X(STOPPED, UWAIT, "stopped")		\
	X(UWAIT_OTHER, UWAIT, "other")		\
	X(MUTEX, KLOCK, "mutex")		\
	X(RWSEM, KLOCK, "rwsem")		\
	X(KSEMAPHORE, KLOCK, "semaphore")	\
	X(RTLOCK, KLOCK, "rtlock")		\
	X(RECLAIM, KWAIT, "reclaim")		\
	X(IDLE, KWAIT, "idle")			\
	X(TRACER, KWAIT, "tracer")		\
	X(OTHER, KWAIT, "other")		\
	X(TCP, NET, "tcp")			\
	X(UDP, NET, "udp")			\
	X(UNIX, NET, "unix")			\
	X(NET_OTHER, NET, "other")		\
	X(READ, DISK, "read")			\
	X(WRITE, DISK, "write")			\
	X(SYNC, DISK, "sync")			\
	X(METADATA, DISK, "metadata")		\
	X(DIRTY, DISK, "dirty")			\
	X(DISK_OTHER, DISK, "other")		\
	X(FAULT, FAULTS, "fault")

/* Files come first. "lock" and "stack" are things that are only waited on. */
#define ST_TYPE_LIST(X)		\
	X(NONE, "-")		\
	X(DISK, "disk")		\
	X(MEMORY, "memory")	\
	X(PSEUDO, "pseudo")	\
	X(NET, "net")		\
	X(UNIX, "unix")		\
	X(PIPE, "pipe")		\
	X(DEVICE, "device")	\
	X(ANON, "anon")		\
	X(LOCK, "lock")		\
	X(STACK, "stack")

/* The cause, its key, and what one count stands for. */
#define ST_LOSS_LIST(X)									\
	X(THREADS, "threads", "threads past max_threads, summed in [overflow]")		\
	X(FILES, "files", "uses of files past max_files, summed in [overflow]")		\
	X(MEMORY, "memory", "details not kept for lack of memory (see max_memory_mb)")	\
	X(UNTRACKED, "untracked", "threads not tracked for lack of memory")		\
	X(NAMES, "names", "files that were gone before they could be named")		\
	X(UNATTRIBUTED, "unattributed", "I/O requests whose size or file was not seen")	\
	X(CALL_EVENTS, "call_events", "syscall records dropped by a full ring")		\
	X(STATE_EVENTS, "state_events", "state changes dropped by a full ring")		\
	X(PROCESS_EVENTS, "process_events", "process records dropped by a full ring")	\
	X(PROCESS_DETAILS, "process_details", "arguments, paths or mappings not readable") \
	X(NO_ROOM, "no_room", "details that came faster than room could be made for them") \
	X(LATE, "late", "changes of cgroup that were followed a moment late")			\
	X(CUT_NAMES, "cut_names", "paths over 4,096 bytes, of which only the end is shown") \
	X(STACKS, "stacks", "stacks that were dropped before they could be unwound")

/* What a kernel may be unable to show, for want of a tracepoint or an option. Sets of these have a bit for each. */
#define ST_BLIND_LIST(X)								\
	X(LOCKS, "kernel_locks", "waits for kernel locks count as their calls' own, or as kwait.other")	\
	X(FAULTS, "faults", "any wait outside a syscall counts as a fault, and is charged to no file")	\
	X(READINESS, "readiness", "a poll that UDP or a new connection ends is not charged to that socket") \
	X(SOCKETS, "sockets", "a poll that a packet or an error ends may not be charged to its socket")	\
	X(URING, "io_uring", "io_uring's requests and their bytes are not seen")				\
	X(PAGES, "pages", "counts of pages, reclaim and device bytes may be short")			\
	X(RSS, "own_rss", "a process's own peak of memory is not known")				\
	X(NEIGHBOURS, "neighbours", "a wait for a CPU may be put down to the wrong neighbour")		\
	X(CGROUPS, "cgroups", "no cgroup can be watched")						\
	X(SIGNALS, "signals", "the delivery of signals is not seen")

#define ST_BLIND_ENUM(id, key, text) ST_BLIND_##id,
#define ST_BUCKET_ENUM(id, name) ST_BUCKET_##id,
#define ST_REASON_ENUM(id, bucket, name) ST_REASON_##id,
#define ST_TYPE_ENUM(id, name) ST_TYPE_##id,
#define ST_LOSS_ENUM(id, key, text) ST_LOSS_##id,

enum st_bucket { ST_BUCKET_LIST(ST_BUCKET_ENUM) ST_BUCKETS };
enum st_reason { ST_REASON_LIST(ST_REASON_ENUM) ST_REASONS };
enum st_type { ST_TYPE_LIST(ST_TYPE_ENUM) ST_TYPES };
enum st_loss { ST_LOSS_LIST(ST_LOSS_ENUM) ST_LOSSES };
enum st_blind { ST_BLIND_LIST(ST_BLIND_ENUM) ST_BLINDS };

/* Room in the records, so that the lists can grow. */
#define ST_REASON_SLOTS	48
#define ST_LOSS_SLOTS	24

/* Not a state: STATE's reason when a thread ends, and THREAD's after that. */
#define ST_REASON_ENDED	255

#endif /* _UAPI_SYSTRACE_NAMES_H */
