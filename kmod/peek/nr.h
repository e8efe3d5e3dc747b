/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PEEK_NR_H
#define ST_PEEK_NR_H

#include <linux/minmax.h>

#include "uapi/systrace.h"

struct task_struct;

/* How a syscall's result is counted. */
enum st_io_class {
	ST_IO_NONE,
	ST_IO_EPOLL_CTL,
	ST_IO_EXEC,
	ST_IO_RESTART,
	ST_IO_URING,
	ST_IO_AIO_SUBMIT,
	ST_IO_AIO_REAP,
	ST_IO_SOCKETCALL,

	ST_IO_READ,		/* it returns the bytes moved */
	ST_IO_WRITE,
	ST_IO_RECV,		/* the same, unless its flags say otherwise */
	ST_IO_RECVMSG,
	ST_IO_RECVMMSG,		/* it returns messages */
	ST_IO_SENDMMSG,
	ST_IO_MQ_SEND,
	ST_IO_VMSPLICE,
	ST_IO_COPY,
	ST_IO_SENDFILE,
	ST_IO_SYNC,
	ST_IO_OPEN,		/* it returns a new descriptor */
	ST_IO_PIPE,		/* it stores two */
	ST_IO_SOCKETPAIR,
	ST_IO_DUP,
	ST_IO_CLOSE,
	ST_IO_ADDRESS,		/* it gives a socket an address */
	ST_IO_CONNECT,
	ST_IO_SOCKET_OPTION,	/* it may fetch a socket's error */
	ST_IO_CLASSES
};

struct st_io_info {
	u8 call_flags;		/* its enum st_op and direction, as far as its entry shows */
	bool on_files;		/* it counts on the files of its descriptor arguments */
	bool at_entry;		/* there is more to do at its entry than finding those */
};

extern const struct st_io_info st_io_classes[ST_IO_CLASSES];

enum st_nr_flags {
	ST_NR_ARGS		= 1 << 0,	/* its first argument names a lock */
	ST_NR_MULTIPLEXED	= 1 << 1,	/* its first argument says which call it is */
	ST_NR_POLL_SET		= 1 << 2,
	ST_NR_TARGET_FIRST	= 1 << 3,	/* a copy to fd[0] from fd[1] */
	ST_NR_MAPS_RESULT	= 1 << 4,	/* maps args[1] bytes at the result */
	ST_NR_MAPS_RANGE	= 1 << 5,	/* changes args[1] bytes at args[0] */
	ST_NR_MAPS_ANY		= 1 << 6,	/* may change any mapping */
	ST_NR_NEW_REGS		= 1 << 7,	/* its arguments are gone when it ends */
	ST_NR_FUTEX_VECTOR	= 1 << 8,
	ST_NR_PATH_AT		= 1 << 9,	/* the argument before its path is a folder */
	ST_NR_MOVES_CWD		= 1 << 10,
	ST_NR_AT_OFFSET		= 1 << 11,	/* it writes at args[3] */
	ST_NR_FUTEX_COMMAND	= 1 << 12,	/* args[1] is a futex's operation */
};

#define ST_NR_MAPS (ST_NR_MAPS_RESULT | ST_NR_MAPS_RANGE | ST_NR_MAPS_ANY)

/* What the module knows of a syscall. */
struct st_nr {
	const char *name;	/* NULL if this kernel has none by that number */
	u8 wait;		/* enum st_wait_class */
	u8 io;			/* enum st_io_class */
	u8 fd[2];		/* which arguments are descriptors, counting from 1 */
	u8 path;		/* which argument is its first path, likewise */
	u16 flags;
};

extern struct st_nr st_nrs[2][ST_RULE_NR_MAX];

/* The last number is never a call's, and stands for all that are unknown. */
static inline const struct st_nr *st_nr_of(unsigned int nr, bool compat)
{
	return &st_nrs[compat][min(nr, ST_RULE_NR_MAX - 1U)];
}

const struct st_nr *st_nr_inner(const struct st_nr *outer, unsigned long *args, bool is_current);
const struct st_nr *st_nr_restarted(const struct task_struct *task, const unsigned long *args);
void st_nr_init(void);

#endif /* ST_PEEK_NR_H */
