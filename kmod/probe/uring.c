// SPDX-License-Identifier: GPL-2.0
/*
 * io_uring. A request is counted when it completes, by whichever thread of its
 * process completes it: the submitter, a worker or the polling thread. A note from
 * its submission gives its descriptor, its beginning and what its result means.
 * One that does no I/O, such as a timeout, is followed only for its record.
 *
 * Some results pass no tracepoint: those of multishot requests, of requests that
 * ask for none, and those that overflow the queue. Nor is a splice's source
 * visible, nor the room for a truncated message. Each of these is counted as
 * unattributed.
 *
 * Context:  preemption off, perhaps under the ring's completion lock.
 */
#include "base/compat.h"

#if ST_SEES_URING
#include <linux/io_uring_types.h>
#include <linux/sched/signal.h>
#include <linux/socket.h>

#include "base/clock.h"
#include "model/note.h"
#include "name/lookup.h"
#include "probe/probes.h"
#include "probe/storage.h"
#include "probe/transfer.h"
#include "stream/call.h"

/* Opcodes newer than the oldest kernel's headers. */
enum { READ_MULTISHOT = 49, RECV_ZC = 58, READV_FIXED = 60, WRITEV_FIXED = 61 };

static enum st_op op_of(const struct io_kiocb *req)
{
	switch (req->opcode) {
	case IORING_OP_READ:
	case IORING_OP_READV:
	case IORING_OP_READ_FIXED:
	case IORING_OP_RECV:
	case IORING_OP_RECVMSG:
	case READ_MULTISHOT:
	case RECV_ZC:
	case READV_FIXED:
		return ST_OP_READ;
	case IORING_OP_WRITE:
	case IORING_OP_WRITEV:
	case IORING_OP_WRITE_FIXED:
	case IORING_OP_SEND:
	case IORING_OP_SENDMSG:
	case IORING_OP_SEND_ZC:
	case IORING_OP_SENDMSG_ZC:
	case IORING_OP_SPLICE:
	case IORING_OP_TEE:
	case WRITEV_FIXED:
		return ST_OP_WRITE;
	case IORING_OP_FSYNC:
	case IORING_OP_SYNC_FILE_RANGE:
		return ST_OP_SYNC;
	case IORING_OP_OPENAT:
	case IORING_OP_OPENAT2:
	case IORING_OP_ACCEPT:
	case IORING_OP_SOCKET:
		return ST_OP_OPEN;
	case IORING_OP_CLOSE:
		return ST_OP_CLOSE;
	default:
		return ST_OP_NONE;
	}
}

/*
 * The entry that a request is being made from, which holds what the request keeps
 * private. The program can change it at any time. NULL if it is not where it should be.
 */
static const struct io_uring_sqe *entry_of(const struct io_kiocb *req)
{
	const struct io_ring_ctx *ring = req->ctx;
	u32 at = (ring->cached_sq_head - 1) & (ring->sq_entries - 1);
	const struct io_uring_sqe *sqe;

	if (ring->sq_array)
		at = READ_ONCE(ring->sq_array[at]);
	if (at >= ring->sq_entries)
		return NULL;
	at = array_index_nospec(at, ring->sq_entries);
	sqe = &ring->sq_sqes[ring->flags & IORING_SETUP_SQE128 ? 2 * at : at];
	return READ_ONCE(sqe->opcode) == req->opcode &&
	       READ_ONCE(sqe->user_data) == req->cqe.user_data ? sqe : NULL;
}

/* A peek takes nothing out, and MSG_TRUNC returns more than fitted. False if that is unknown. */
static bool describe_receive(const struct io_kiocb *req, struct st_request *request)
{
	const struct io_uring_sqe *sqe = entry_of(req);
	u32 flags = sqe ? READ_ONCE(sqe->msg_flags) : 0;

	if (flags & MSG_PEEK)
		request->most_bytes = 0;
	else if (flags & MSG_TRUNC && req->opcode == IORING_OP_RECV &&
		 !(req->flags & REQ_F_BUFFER_SELECT))
		request->most_bytes = READ_ONCE(sqe->len);
	else if (flags & MSG_TRUNC)
		return false;
	return sqe;
}

/* A slot in the ring's own table of files is no descriptor. */
static bool describe_open_or_close(const struct io_kiocb *req, struct st_request *request)
{
	const struct io_uring_sqe *sqe = entry_of(req);

	request->in_slot = !sqe || READ_ONCE(sqe->file_index);
	request->fd = !request->in_slot && req->opcode == IORING_OP_CLOSE ? READ_ONCE(sqe->fd) : -1;
	return sqe;
}

/* Returns false if some of what the request does will not be seen. */
static bool describe(const struct io_kiocb *req, enum st_op op, struct st_request *request)
{
	bool whole = !(req->flags & (REQ_F_CQE_SKIP | REQ_F_APOLL_MULTISHOT));

	request->most_bytes = U32_MAX;
	if (op == ST_OP_OPEN || op == ST_OP_CLOSE)
		return describe_open_or_close(req, request) && (whole || request->in_slot);
	request->fd = req->flags & REQ_F_FIXED_FILE ? -1 : req->cqe.fd;
	if (req->opcode == IORING_OP_RECV || req->opcode == IORING_OP_RECVMSG)
		whole &= describe_receive(req, request);
	return whole && req->opcode != IORING_OP_SPLICE && req->opcode != IORING_OP_TEE;
}

static void describe_extent(const struct io_kiocb *req, struct st_request *request)
{
	const struct io_uring_sqe *sqe = entry_of(req);

	if (sqe)
		request->extent = (struct st_request_extent){ READ_ONCE(sqe->off), READ_ONCE(sqe->len), true };
}

static bool follows(const struct st_thread *thread, enum st_op op)
{
	return op ? thread->collect & ST_COLLECT_CALLS :
		    !(thread->watch->flags & ST_WATCH_ONLY_IO) && st_async_streams(thread, false);
}

static void lose_one(struct st_task *t)
{
	struct st_thread *thread;

	if (!t)
		return;
	st_task_for_each_thread(thread, t)
		if (thread->collect & ST_COLLECT_CALLS)
			st_watch_lose(thread->watch, ST_LOSS_UNATTRIBUTED, 1);
}

void st_on_uring_submit(void *unused, ST_URING_SUBMIT_ARGS)
{
	struct st_note note = { .key = (unsigned long)req, .kind = ST_NOTE_URING }, old;
	enum st_op op = op_of(req);
	struct st_thread *thread;
	struct st_task *t;
	struct st_row *row;

	st_probe_guard();
	t = st_actor();
	if (!t)
		return;
	if (!describe(req, op, &note.request) && op)
		lose_one(t);
	st_task_for_each_thread(thread, t) {
		if (!follows(thread, op))
			continue;
		if (thread->events & ST_EVENTS_CALLS)
			describe_extent(req, &note.request);
		/* Now, since the file is gone by the time that the request ends. */
		row = op == ST_OP_CLOSE ? st_row_of_fd(thread, note.request.fd) : NULL;
		if (row)
			note.request.file = row->key.file;
		/* For the pages that it dirties or reads before the submission returns. */
		if (op && thread->collect & ST_COLLECT_PAGES)
			thread->uses[ST_USE_ASYNC] = st_row_of_fd(thread, note.request.fd);
		if (op && op != ST_OP_CLOSE && st_storage_counts(thread, thread->uses[ST_USE_ASYNC]))
			st_storage_submit(thread, thread->uses[ST_USE_ASYNC]);
		note.watch = thread->watch;
		note.request.begin = st_now();
		st_note_put(&note, &old);
	}
}

static struct st_row *row_of(struct st_thread *thread, struct io_kiocb *req, enum st_op op,
			     const struct st_request *request)
{
	struct st_place place = { .file = req->file, .fd = request->fd, .pinned = true };
	struct st_row *row;

	switch (op) {
	case ST_OP_OPEN:
		return req->cqe.res < 0 ? NULL : st_row_of_fd(thread, req->cqe.res);
	case ST_OP_CLOSE:
		row = st_row_find(thread->owner, st_key_of_file(&request->file, request->fd));
		if (!row && !req->cqe.res)
			st_watch_lose(thread->watch, ST_LOSS_UNATTRIBUTED, 1);
		return row;
	default:
		return place.file && st_file_identify(place.file, true, &place.id) ?
		       st_row_of_place(thread, &place, ST_CTX_PROBE) : NULL;
	}
}

static void complete_for(struct st_thread *thread, struct io_kiocb *req, enum st_op op)
{
	struct st_async async = { .nr = req->opcode, .op = op, .ret = req->cqe.res, .end = st_now() };
	struct st_note note;

	/* Without a note it was submitted before the watch began. */
	if (!st_note_take((unsigned long)req, ST_NOTE_URING, thread->watch, &note)) {
		if (!op || op == ST_OP_OPEN || op == ST_OP_CLOSE) {
			st_watch_lose(thread->watch, ST_LOSS_UNATTRIBUTED, op && async.ret >= 0);
			return;
		}
		note.request = (struct st_request){
			.begin = async.end, .fd = -1, .most_bytes = U32_MAX,
		};
	}
	async.op = note.request.in_slot ? ST_OP_NONE : op;
	async.fd = op || req->file ? note.request.fd : -1;
	async.extent = note.request.extent;
	async.begin = note.request.begin;
	async.not_moved = async.ret > note.request.most_bytes ?
			  async.ret - note.request.most_bytes : 0;
	async.row = note.request.in_slot ? NULL : row_of(thread, req, op, &note.request);
	st_async_end(thread, &async);
}

void st_on_uring_complete(void *unused, ST_URING_COMPLETE_ARGS)
{
	struct io_kiocb *req = request;
	enum st_op op = req ? op_of(req) : ST_OP_NONE;
	struct task_struct *owner;
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	if (!req)
		return;
	t = st_actor();
	owner = st_uring_task(req);
	if (!owner)
		return;
	if (!t || !same_thread_group(current, owner)) {
		if (op && req->cqe.res > 0)
			lose_one(st_task_find(owner));
		return;
	}
	st_task_for_each_thread(thread, t)
		if (follows(thread, op))
			complete_for(thread, req, op);
}

void st_on_uring_overflow(void *unused, void *ring, unsigned long long data, s32 res, u32 flags,
			  void *entry)
{
	st_probe_guard();
	if (res > 0)
		lose_one(st_actor());
}
#endif /* ST_SEES_URING */
