// SPDX-License-Identifier: GPL-2.0
/*
 * What each syscall waits for and how its I/O is counted. Calls are described by
 * name, so one list serves every table; the numbers are the kernel's own.
 */
#include <uapi/linux/futex.h>
#include <linux/ipc.h>
#include <linux/net.h>
#include <linux/nospec.h>
#include <linux/string.h>
#include <linux/unistd.h>

#include "peek/classify.h"
#include "peek/nr.h"
#include "peek/user.h"

struct st_nr st_nrs[2][ST_RULE_NR_MAX] __read_mostly;

#define ON_FILES(flags) { .call_flags = (flags), .on_files = true }

const struct st_io_info st_io_classes[ST_IO_CLASSES] = {
	[ST_IO_EPOLL_CTL]	= { .at_entry = true },
	[ST_IO_URING]		= { .at_entry = true },
	[ST_IO_AIO_SUBMIT]	= { .at_entry = true },
	[ST_IO_SOCKETCALL]	= { .at_entry = true },
	[ST_IO_READ]		= ON_FILES(ST_OP_READ),
	[ST_IO_WRITE]		= ON_FILES(ST_OP_WRITE),
	[ST_IO_RECV]		= ON_FILES(ST_OP_READ),
	[ST_IO_RECVMSG]		= ON_FILES(ST_OP_READ),
	[ST_IO_RECVMMSG]	= ON_FILES(ST_OP_READ),
	[ST_IO_SENDMMSG]	= ON_FILES(ST_OP_WRITE),
	[ST_IO_MQ_SEND]		= ON_FILES(ST_OP_WRITE),
	[ST_IO_VMSPLICE]	= ON_FILES(ST_OP_WRITE),
	[ST_IO_COPY]		= ON_FILES(ST_OP_COPY),
	[ST_IO_SENDFILE]	= ON_FILES(ST_OP_COPY | ST_CALL_REVERSED),
	[ST_IO_SYNC]		= ON_FILES(ST_OP_SYNC),
	[ST_IO_OPEN]		= ON_FILES(ST_OP_OPEN),
	[ST_IO_PIPE]		= ON_FILES(ST_OP_OPEN),
	[ST_IO_SOCKETPAIR]	= ON_FILES(ST_OP_OPEN),
	[ST_IO_DUP]		= ON_FILES(ST_OP_NONE),
	[ST_IO_CLOSE]		= ON_FILES(ST_OP_CLOSE),
	[ST_IO_ADDRESS]		= ON_FILES(ST_OP_NONE),
	[ST_IO_CONNECT]		= ON_FILES(ST_OP_NONE),
	[ST_IO_SOCKET_OPTION]	= ON_FILES(ST_OP_NONE),
};

#define CALLS(names, w, i, ...) \
	{ .name = names, .wait = ST_WAIT_##w, .io = ST_IO_##i, __VA_ARGS__ }
#define FD(...) .fd = { __VA_ARGS__ }
#define PATH(arg) .path = (arg)
#define PATH_AT(arg) .path = (arg), .flags = ST_NR_PATH_AT

/* Here "name" is a list of names. */
static const struct st_nr described[] = {
	CALLS("read readv pread64 preadv preadv2", READ, READ, FD(1)),
	CALLS("mq_timedreceive mq_timedreceive_time64", USER, READ, FD(1)),
	CALLS("write writev sendto sendmsg", WRITE, WRITE, FD(1)),
	CALLS("pwrite64 pwritev pwritev2", WRITE, WRITE, FD(1), .flags = ST_NR_AT_OFFSET),
	CALLS("mq_timedsend mq_timedsend_time64", USER, MQ_SEND, FD(1)),
	CALLS("recvfrom", READ, RECV, FD(1)),
	CALLS("recvmsg", READ, RECVMSG, FD(1)),
	CALLS("recvmmsg recvmmsg_time64", READ, RECVMMSG, FD(1)),
	CALLS("sendmmsg", WRITE, SENDMMSG, FD(1)),
	CALLS("vmsplice", FILE, VMSPLICE, FD(1)),
	CALLS("splice copy_file_range", COPY, COPY, FD(1, 3)),
	CALLS("tee", COPY, COPY, FD(1, 2)),
	CALLS("sendfile sendfile64", COPY, SENDFILE, FD(1, 2), .flags = ST_NR_TARGET_FIRST),
	CALLS("readahead fadvise64 fadvise64_64 finit_module", READ, NONE, FD(1)),
	CALLS("fsync fdatasync syncfs sync_file_range", SYNC, SYNC, FD(1)),
	CALLS("sync msync", SYNC, SYNC),

	CALLS("open creat", OPEN, OPEN, PATH(1)),
	CALLS("openat openat2", OPEN, OPEN, PATH_AT(2)),
	CALLS("open_by_handle_at", OPEN, OPEN),
	CALLS("socket memfd_create memfd_secret eventfd eventfd2 epoll_create", UNKNOWN, OPEN),
	CALLS("epoll_create1 timerfd_create signalfd signalfd4 inotify_init", UNKNOWN, OPEN),
	CALLS("inotify_init1 fanotify_init userfaultfd pidfd_open", UNKNOWN, OPEN),
	CALLS("perf_event_open io_uring_setup mq_open", UNKNOWN, OPEN),
	CALLS("accept accept4", FILE, OPEN, FD(1)),
	CALLS("pipe pipe2", UNKNOWN, PIPE),
	CALLS("socketpair", UNKNOWN, SOCKETPAIR),
	CALLS("dup dup2 dup3", UNKNOWN, DUP),
	CALLS("close", CLOSE, CLOSE, FD(1)),
	CALLS("bind listen", FILE, ADDRESS, FD(1)),
	CALLS("connect", FILE, CONNECT, FD(1)),
	CALLS("getsockopt", FILE, SOCKET_OPTION, FD(1)),
	CALLS("ioctl shutdown", FILE, NONE, FD(1)),
	CALLS("socketcall", UNKNOWN, SOCKETCALL, .flags = ST_NR_MULTIPLEXED),

	CALLS("stat lstat stat64 lstat64 statfs statfs64 access readlink", METADATA, NONE, PATH(1)),
	CALLS("chroot mkdir rmdir unlink rename link mknod chmod chown", METADATA, NONE, PATH(1)),
	CALLS("lchown chown32 lchown32 truncate truncate64 utime utimes", METADATA, NONE, PATH(1)),
	CALLS("getxattr lgetxattr setxattr lsetxattr listxattr llistxattr", METADATA, NONE, PATH(1)),
	CALLS("removexattr lremovexattr", METADATA, NONE, PATH(1)),
	CALLS("chdir", METADATA, NONE, PATH(1), .flags = ST_NR_MOVES_CWD),
	CALLS("symlink inotify_add_watch", METADATA, NONE, PATH(2)),
	CALLS("newfstatat fstatat64 statx faccessat faccessat2 readlinkat", METADATA, NONE, PATH_AT(2)),
	CALLS("mkdirat unlinkat renameat renameat2 linkat mknodat fchmodat", METADATA, NONE, PATH_AT(2)),
	CALLS("fchmodat2 fchownat futimesat utimensat utimensat_time64", METADATA, NONE, PATH_AT(2)),
	CALLS("getxattrat setxattrat listxattrat removexattrat", METADATA, NONE, PATH_AT(2)),
	CALLS("name_to_handle_at", METADATA, NONE, PATH_AT(2)),
	CALLS("symlinkat", METADATA, NONE, PATH_AT(3)),
	CALLS("fstat fstat64 fstatfs fstatfs64 getdents getdents64", METADATA, NONE, FD(1)),
	CALLS("ftruncate ftruncate64 fallocate fchmod fchown fchown32", METADATA, NONE, FD(1)),
	CALLS("fgetxattr fsetxattr flistxattr fremovexattr lseek", METADATA, NONE, FD(1)),
	CALLS("_llseek fchdir", METADATA, NONE, FD(1)),

	CALLS("nanosleep clock_nanosleep clock_nanosleep_time64", SLEEP, NONE),
	CALLS("wait4 waitid waitpid", CHILD, NONE),
	CALLS("fork vfork clone clone3", CLONE, NONE),
	CALLS("execve execveat", EXEC, EXEC, .flags = ST_NR_NEW_REGS),
	CALLS("sigreturn rt_sigreturn", UNKNOWN, NONE, .flags = ST_NR_NEW_REGS),
	CALLS("pause sigsuspend rt_sigsuspend rt_sigtimedwait rt_sigtimedwait_time64", SIGNAL,
	      NONE),
	CALLS("poll ppoll ppoll_time64", POLL, NONE, .flags = ST_NR_POLL_SET),
	CALLS("select _newselect pselect6 pselect6_time64", POLL, NONE),
	CALLS("epoll_wait epoll_pwait epoll_pwait2", POLL, NONE, FD(1)),
	CALLS("epoll_ctl", UNKNOWN, EPOLL_CTL),
	CALLS("io_uring_enter", POLL, URING, FD(1)),
	CALLS("io_submit", UNKNOWN, AIO_SUBMIT),
	CALLS("io_getevents io_pgetevents io_pgetevents_time64", AIO, AIO_REAP),
	CALLS("futex futex_time64", FUTEX, NONE, .flags = ST_NR_ARGS | ST_NR_FUTEX_COMMAND),
	CALLS("futex_wait futex_wake", FUTEX, NONE, .flags = ST_NR_ARGS),
	CALLS("futex_waitv", FUTEX, NONE, .flags = ST_NR_FUTEX_VECTOR),
	CALLS("flock fcntl fcntl64", FILELOCK, NONE, FD(1)),
	CALLS("semop semtimedop semtimedop_time64", SEMAPHORE, NONE, .flags = ST_NR_ARGS),
	CALLS("msgrcv msgsnd syslog", USER, NONE),
	CALLS("ipc", USER, NONE, .flags = ST_NR_MULTIPLEXED),
	CALLS("restart_syscall", UNKNOWN, RESTART),

	CALLS("mmap mmap2", UNKNOWN, NONE, .flags = ST_NR_MAPS_RESULT),
	CALLS("munmap mprotect pkey_mprotect", UNKNOWN, NONE, .flags = ST_NR_MAPS_RANGE),
	CALLS("mremap shmat shmdt", UNKNOWN, NONE, .flags = ST_NR_MAPS_ANY),
};

/* The calls behind i386's socketcall. */
static const char *const socket_calls[SYS_SENDMMSG + 1] = {
	[SYS_SOCKET] = "socket",	[SYS_BIND] = "bind",
	[SYS_CONNECT] = "connect",	[SYS_LISTEN] = "listen",
	[SYS_ACCEPT] = "accept",	[SYS_ACCEPT4] = "accept4",
	[SYS_SOCKETPAIR] = "socketpair", [SYS_SHUTDOWN] = "shutdown",
	[SYS_SEND] = "sendto",		[SYS_SENDTO] = "sendto",
	[SYS_RECV] = "recvfrom",	[SYS_RECVFROM] = "recvfrom",
	[SYS_SENDMSG] = "sendmsg",	[SYS_RECVMSG] = "recvmsg",
	[SYS_SENDMMSG] = "sendmmsg",	[SYS_RECVMMSG] = "recvmmsg",
	[SYS_GETSOCKOPT] = "getsockopt",
};

static struct st_nr socket_nrs[ARRAY_SIZE(socket_calls)] __read_mostly;

/* Replaces the arguments of socketcall or ipc with those of the call that it stands for. */
const struct st_nr *st_nr_inner(const struct st_nr *outer, unsigned long *args, bool is_current)
{
	unsigned int i, call = args[0];
	u32 words[6] = {};

	if (outer->io != ST_IO_SOCKETCALL) {
		args[0] = args[1];
		return (u16)call == SEMOP || (u16)call == SEMTIMEDOP ?
		       st_nr_of(__NR_semop, false) : outer;
	}
	if (!is_current || call >= ARRAY_SIZE(socket_nrs) ||
	    !st_user_copy(ST_USER_NOW(true), words, args[1], sizeof(words)))
		return outer;
	for (i = 0; i < ARRAY_SIZE(words); i++)
		args[i] = words[i];
	return &socket_nrs[array_index_nospec(call, ARRAY_SIZE(socket_nrs))];
}

/*
 * What restart_syscall goes on with: a futex, a poll or a sleep. The arguments are still the
 * first call's, and the kernel's notes for the restart repeat some of them.
 */
const struct st_nr *st_nr_restarted(const struct task_struct *task, const unsigned long *args)
{
	const struct restart_block *notes = &task->restart_block;
	u32 bitset = (args[1] & FUTEX_CMD_MASK) == FUTEX_WAIT ? FUTEX_BITSET_MATCH_ANY : args[5];
	bool same_address = (unsigned long)notes->futex.uaddr == args[0];

	/* futex_wait has its value and its mask one argument sooner. */
	if (same_address && notes->futex.bitset &&
	    ((notes->futex.val == (u32)args[2] && notes->futex.bitset == bitset) ||
	     (notes->futex.val == (u32)args[1] && notes->futex.bitset == (u32)args[2])))
		return st_nr_of(__NR_futex, false);
	if (same_address && notes->poll.nfds == (int)args[1] && (u32)notes->poll.has_timeout <= 1 &&
	    notes->poll.nfds)
		return st_nr_of(__NR_ppoll, false);
	/* Programs also sleep by polling nothing. */
	return st_nr_of(same_address && !args[1] && notes->poll.has_timeout == ((int)args[2] >= 0) ?
			__NR_ppoll : __NR_nanosleep, false);
}

static bool lists(const char *list, const char *name)
{
	size_t length = strlen(name);
	const char *at;

	for (at = list; (at = strstr(at, name)); at++)
		if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	return false;
}

static void describe(struct st_nr *nr, const char *name)
{
	unsigned int i;

	for (i = 0; name && i < ARRAY_SIZE(described); i++)
		if (lists(described[i].name, name))
			*nr = described[i];
	nr->name = name;
}

void st_nr_init(void)
{
#define ST_NATIVE(name) { __NR_##name, false, #name },
#define ST_COMPAT(name) { __NR_ia32_##name, true, #name },
	static const struct {
		u16 nr;
		bool compat;
		const char *name;
	} numbers[] = {
#include "syscall_names.inc"
	};
	struct st_nr *nr;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(numbers); i++) {
		if (numbers[i].nr >= ST_RULE_NR_MAX - 1)
			continue;
		nr = &st_nrs[numbers[i].compat][numbers[i].nr];
		describe(nr, numbers[i].name);
		/* i386's first mmap takes its arguments in memory. */
		if (numbers[i].compat && !strcmp(nr->name, "mmap"))
			nr->flags = ST_NR_MAPS_ANY;
	}
	for (i = 0; i < ARRAY_SIZE(socket_calls); i++)
		describe(&socket_nrs[i], socket_calls[i]);
}
