// SPDX-License-Identifier: GPL-2.0
/*
 * What a finished syscall did to its files. Each family has its own rules for what
 * its arguments and its result mean.
 *
 * Context:  the exit probe. The memory that it reads was just used by the call, so
 *           it is present; if it is not, the request is counted as unattributed.
 */
#include <linux/socket.h>
#include <linux/uio.h>

#include "base/arch.h"
#include "base/clock.h"
#include "name/lookup.h"
#include "peek/socket.h"
#include "peek/user.h"
#include "probe/aio.h"
#include "probe/storage.h"
#include "probe/transfer.h"

/* Bounds the time spent with preemption off. */
#define MOST_COPIES (4 * UIO_MAXIOV)

void st_transfer_add(struct st_thread *thread, struct st_row *row, enum st_op op, long ret,
		     u64 begin, u64 ns)
{
	bool moves = op == ST_OP_READ || op == ST_OP_WRITE;

	if (unlikely(!row)) {
		if (moves && ret > 0)
			st_watch_lose(thread->watch, ST_LOSS_UNATTRIBUTED, 1);
		return;
	}
	if (moves && !IS_ERR_VALUE(ret)) {
		st_row_add_bytes(row, op, ret, begin, ns);
		return;
	}
	row->io.io_ns += ns;
	row->last = begin + ns;
	if (!IS_ERR_VALUE(ret)) {
		row->io.syncs += op == ST_OP_SYNC;
		row->io.opens += op == ST_OP_OPEN;
		row->io.closes += op == ST_OP_CLOSE;
		return;
	}
	row->io.errors++;
	if (thread->collect & ST_COLLECT_DETAIL &&
	    !st_tally_add(&row->counts, -ret, 1, ST_CTX_PROBE))
		st_watch_lose_memory(thread->watch);
}

void st_async_end(struct st_thread *thread, const struct st_async *async)
{
	u64 begin = min(async->begin, async->end);

	if (async->op)
		st_transfer_add(thread, async->row, async->op, async->ret - async->not_moved, begin,
				async->end - begin);
	st_write_async(thread, async);
}

/* A call that has ended. */
struct ended {
	struct st_thread *thread;
	const struct st_user *user;
	struct st_outcome *outcome;
	struct st_row *row;		/* of its first descriptor */
	unsigned long args[6];
	long ret;
	u64 ns;
	unsigned int copies;		/* of message lengths and iovecs */
};

static void count(const struct ended *call, struct st_row *row, enum st_op op, long ret)
{
	st_transfer_add(call->thread, row, op, ret, call->thread->call_begin, call->ns);
}

/* With MSG_TRUNC a receive returns the datagram's length, not what fitted. -1 if unreadable. */
static long fitted(struct ended *call, unsigned long message, long length)
{
	const struct st_user *user = call->user;
	unsigned long header[ST_MSG_IOV_COUNT + 1], iov[ST_IOV_WORDS], room = 0, i;

	if (!st_user_words(user, header, message, ARRAY_SIZE(header)))
		return -1;
	for (i = 0; i < min_t(unsigned long, header[ST_MSG_IOV_COUNT], UIO_MAXIOV); i++) {
		if (++call->copies > MOST_COPIES ||
		    !st_user_words(user, iov, header[ST_MSG_IOV] +
				   i * ST_IOV_WORDS * st_user_word_size(user), ST_IOV_WORDS))
			return -1;
		room += iov[ST_IOV_LENGTH];
		if (room >= length)
			return length;
	}
	return room;
}

/* An mmsghdr is a msghdr and the length moved, padded to a word. */
static long sum_messages(struct ended *call, bool truncated)
{
	unsigned int word = st_user_word_size(call->user);
	unsigned long message = call->args[1];
	long sum = 0, bytes, i;
	u32 length;

	for (i = 0; i < call->ret; i++, message += (ST_MSG_WORDS + 1) * word) {
		if (++call->copies > MOST_COPIES ||
		    !st_user_read(call->user, &length, message + ST_MSG_WORDS * word,
				  sizeof(length)))
			return -1;
		bytes = truncated ? fitted(call, message, length) : length;
		if (bytes < 0)
			return -1;
		sum += bytes;
	}
	return sum;
}

/* The bytes that a call which succeeded has moved, or -1. A peek takes none out. */
static long bytes_moved(struct ended *call, enum st_io_class io)
{
	unsigned long flags = call->args[st_transfer_flags_arg(io)];

	switch (io) {
	case ST_IO_RECV:
		return flags & MSG_PEEK ? 0 : min_t(unsigned long, call->ret, call->args[2]);
	case ST_IO_RECVMSG:
		if (flags & MSG_PEEK)
			return 0;
		return flags & MSG_TRUNC ? fitted(call, call->args[1], call->ret) : call->ret;
	case ST_IO_RECVMMSG:
		return flags & MSG_PEEK ? 0 : sum_messages(call, flags & MSG_TRUNC);
	case ST_IO_SENDMMSG:
		return sum_messages(call, false);
	case ST_IO_MQ_SEND:
		return call->args[2];
	default:
		return call->ret;
	}
}

static void count_bytes(struct ended *call, enum st_io_class io)
{
	struct file *pipe = io == ST_IO_VMSPLICE ? st_file_of_fd(call->args[0]) : NULL;
	long bytes = call->ret;

	if (pipe && !(READ_ONCE(pipe->f_mode) & FMODE_WRITE))
		call->outcome->flags = ST_OP_READ;
	if (bytes >= 0) {
		bytes = bytes_moved(call, io);
		if (bytes < 0)
			st_watch_lose(call->thread->watch, ST_LOSS_UNATTRIBUTED, 1);
		bytes = max(bytes, 0L);
	}
	if (bytes != call->ret) {
		call->outcome->flags |= ST_CALL_BYTES;
		call->outcome->bytes = bytes;
	}
	count(call, call->row, call->outcome->flags & ST_CALL_OP, bytes);
}

static struct st_row *use_new(const struct ended *call, enum st_use slot, int fd)
{
	struct st_row *row = st_row_of_fd(call->thread, fd);

	call->thread->uses[slot] = row;
	call->outcome->opened |= BIT(slot);
	return row;
}

static void count_pair(const struct ended *call, unsigned long address)
{
	int fds[2];

	if (call->ret)
		return;
	if (!st_user_read(call->user, fds, address, sizeof(fds))) {
		st_watch_lose(call->thread->watch, ST_LOSS_UNATTRIBUTED, 1);
		return;
	}
	count(call, use_new(call, ST_USE_FD0, fds[0]), ST_OP_OPEN, 0);
	st_transfer_add(call->thread, use_new(call, ST_USE_FD1, fds[1]), ST_OP_OPEN, 0,
			call->thread->call_begin + call->ns, 0);
}

/* Gives a socket's row the address that the call gave the socket, or else tried to. */
static void readdress(struct ended *call, bool failed_connect)
{
	struct sockaddr_storage peer = {};
	size_t length = min_t(size_t, (u32)call->args[2], sizeof(peer));
	struct st_socket socket;
	struct st_place place;

	if (!call->row || !call->row->family || !st_place_of_fd(current, call->args[0], &place) ||
	    !st_file_id_equal(&place.id, &call->row->key.file))
		return;
	st_socket_peek(place.file, &socket);
	if (failed_connect && st_user_read(call->user, &peer, call->args[1], length))
		st_socket_aim(&socket, &peer, length);
	call->row = st_row_readdress(call->thread, call->row, &place, &socket, ST_CTX_PROBE);
	call->thread->uses[ST_USE_FD0] = call->row;
}

static void count_connect(struct ended *call)
{
	bool under_way = call->ret == -EINPROGRESS || call->ret == -EALREADY;

	readdress(call, call->ret < 0 && !under_way);
	if (!under_way)
		count(call, call->row, ST_OP_NONE, call->ret);
}

/* This is how a program learns that a connect which did not block has failed. */
static void count_fetched_error(const struct ended *call)
{
	int error;

	if (!call->ret && (int)call->args[1] == SOL_SOCKET && (int)call->args[2] == SO_ERROR &&
	    st_user_read(call->user, &error, call->args[3], sizeof(error)) && error > 0 &&
	    error <= MAX_ERRNO)
		st_transfer_add(call->thread, call->row, ST_OP_NONE, -error, call->thread->call_begin, 0);
}

void st_transfer_check_socket(struct st_thread *thread, struct st_row *row)
{
	struct file *file = st_file_of_fd(row->key.fd);
	int error = file && file_count(file) == 1 ? st_socket_unfetched_error(file) : 0;

	if (error > 0 && error <= MAX_ERRNO)
		st_transfer_add(thread, row, ST_OP_NONE, -error, st_now(), 0);
}

void st_transfer_count_metadata(struct st_thread *thread, const struct st_call *call, long ret, u64 ns,
				struct st_outcome *outcome)
{
	struct st_row *row = thread->uses[ST_USE_METADATA];

	if (!row || row->last <= thread->call_begin ||
	    st_nr_of(st_call_nr(call), call->compat)->wait != ST_WAIT_METADATA)
		return;
	thread->uses[ST_USE_RET] = row;
	outcome->opened = BIT(ST_USE_RET);
	outcome->flags = ST_OP_METADATA;
	st_transfer_add(thread, row, ST_OP_METADATA, ret, thread->call_begin, ns);
}

static void count_plain(struct st_thread *thread, struct st_row *row, enum st_op op, long ret, u64 ns,
			struct st_outcome *outcome)
{
	outcome->flags = op;
	st_transfer_add(thread, row, op, ret, thread->call_begin, ns);
}

static void count_open(struct st_thread *thread, long ret, u64 ns, struct st_outcome *outcome)
{
	struct st_row *row = ret >= 0 ? st_row_of_fd(thread, ret) : NULL;

	thread->uses[ST_USE_RET] = row;
	outcome->opened = BIT(ST_USE_RET);
	if (st_storage_counts(thread, row))
		st_storage_opened(thread, row);
	count_plain(thread, row, ST_OP_OPEN, ret, ns, outcome);
}

static void count_class(struct ended *call, enum st_io_class io)
{
	struct st_row *second = call->thread->uses[ST_USE_FD1];

	call->outcome->flags = st_io_classes[io].call_flags;
	switch (io) {
	case ST_IO_WRITE:
	case ST_IO_SENDMMSG:
		if (call->row && call->row->naming)
			readdress(call, false);
		fallthrough;
	case ST_IO_READ:
	case ST_IO_RECV:
	case ST_IO_RECVMSG:
	case ST_IO_RECVMMSG:
	case ST_IO_MQ_SEND:
	case ST_IO_VMSPLICE:
		count_bytes(call, io);
		break;
	case ST_IO_COPY:
	case ST_IO_SENDFILE:
		count(call, io == ST_IO_COPY ? call->row : second, ST_OP_READ, call->ret);
		count(call, io == ST_IO_COPY ? second : call->row, ST_OP_WRITE, call->ret);
		break;
	case ST_IO_SYNC:
	case ST_IO_CLOSE:
		count_plain(call->thread, call->row, call->outcome->flags, call->ret, call->ns,
			    call->outcome);
		break;
	case ST_IO_OPEN:
		count_open(call->thread, call->ret, call->ns, call->outcome);
		break;
	case ST_IO_PIPE:
	case ST_IO_SOCKETPAIR:
		count_pair(call, call->args[io == ST_IO_PIPE ? 0 : 3]);
		break;
	case ST_IO_DUP:
		if (call->ret >= 0 && call->thread->events & ST_EVENTS_CALLS)
			use_new(call, ST_USE_RET, call->ret);
		break;
	case ST_IO_ADDRESS:
		readdress(call, false);
		count(call, call->row, ST_OP_NONE, call->ret);
		break;
	case ST_IO_CONNECT:
		count_connect(call);
		break;
	case ST_IO_SOCKET_OPTION:
		count_fetched_error(call);
		break;
	case ST_IO_AIO_SUBMIT:
		st_aio_submitted(call->thread, call->args, call->user->compat, call->ret);
		break;
	case ST_IO_AIO_REAP:
		st_aio_reaped(call->thread, call->args, call->ret);
		break;
	case ST_IO_NONE:
	case ST_IO_EPOLL_CTL:
	case ST_IO_URING:
		if (!ST_SEES_URING && call->ret > 0)
			st_watch_lose(call->thread->watch, ST_LOSS_UNATTRIBUTED, call->ret);
		break;
	case ST_IO_EXEC:
	case ST_IO_RESTART:
	case ST_IO_SOCKETCALL:
	case ST_IO_CLASSES:
		break;
	}
}

static noinline void count_by_args(struct st_thread *thread, const struct st_call *call,
				   const struct pt_regs *regs, long ret, u64 ns,
				   struct st_outcome *outcome)
{
	struct ended ended = {
		.thread = thread,
		.user = ST_USER_NOW(call->compat),
		.outcome = outcome,
		.ret = ret,
		.ns = ns,
	};
	const struct st_nr *nr = st_nr_of(st_call_nr(call), call->compat);

	st_arch_args(regs, call->compat, ended.args);
	if (nr->io == ST_IO_SOCKETCALL)
		nr = st_nr_inner(nr, ended.args, true);
	if (nr->io == ST_IO_SOCKETCALL && ret > 0)
		st_watch_lose(thread->watch, ST_LOSS_UNATTRIBUTED, 1);
	if (nr->fd[0] && st_io_classes[nr->io].on_files)
		ended.row = thread->uses[ST_USE_FD0];
	count_class(&ended, nr->io);
}

/* Most calls need only their result. */
void st_transfer_count(struct st_thread *thread, const struct st_call *call,
		       const struct pt_regs *regs, long ret, u64 ns, struct st_outcome *outcome)
{
	struct st_row *row = thread->uses[ST_USE_FD0];

	if (call->io == ST_IO_OPEN)
		count_open(thread, ret, ns, outcome);
	else if (call->io == ST_IO_CLOSE)
		count_plain(thread, row, ST_OP_CLOSE, ret, ns, outcome);
	else if (call->steps & ST_STEP_READ && !call->compat && st_transfer_read_all(call, regs))
		count_plain(thread, row, ST_OP_READ, ret, ns, outcome);
	else if (call->steps & ST_STEP_WRITE && row && !row->naming)
		count_plain(thread, row, ST_OP_WRITE, ret, ns, outcome);
	else
		count_by_args(thread, call, regs, ret, ns, outcome);
}
