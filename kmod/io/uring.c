// SPDX-License-Identifier: GPL-2.0
/*
 * io_uring. A request is counted when it completes, by whichever thread of its
 * process completes it: the submitter, a worker or the polling thread. A note from
 * its submission gives its descriptor and its beginning.
 *
 * Some results pass no tracepoint: those of multishot requests, of requests that
 * ask for none, and those that overflow the queue. Nor is a splice's source
 * visible. Each of these is counted as unattributed.
 *
 * Context:  preemption off, perhaps under the ring's completion lock.
 */
#ifdef CONFIG_IO_URING
#include <linux/io_uring_types.h>
#include <linux/sched/signal.h>

#include "base/clock.h"
#include "io/note.h"
#include "io/transfer.h"
#include "probes.h"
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
	default:
		return ST_OP_NONE;
	}
}

static bool partly_unseen(const struct io_kiocb *req)
{
	return req->flags & (REQ_F_CQE_SKIP | REQ_F_APOLL_MULTISHOT) ||
	       req->opcode == IORING_OP_SPLICE || req->opcode == IORING_OP_TEE;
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

	st_probe_guard();
	t = st_actor();
	if (!t || !op)
		return;
	if (op != ST_OP_OPEN && partly_unseen(req))
		lose_one(t);
	note.request.fd = req->flags & REQ_F_FIXED_FILE || op == ST_OP_OPEN ? -1 : req->cqe.fd;
	st_task_for_each_thread(thread, t) {
		if (!(thread->collect & ST_COLLECT_CALLS))
			continue;
		/* For the pages that it dirties or reads before the submission returns. */
		if (thread->collect & ST_COLLECT_PAGES)
			thread->held[ST_HELD_ASYNC] = st_row_of_fd(thread, note.request.fd);
		note.watch = thread->watch;
		note.request.begin = st_now();
		st_note_put(&note, &old, ST_CTX_PROBE);
	}
}

static void complete_for(struct st_thread *thread, struct io_kiocb *req, enum st_op op)
{
	struct st_async async = {
		.nr = req->opcode, .op = op, .fd = -1, .ret = req->cqe.res, .end = st_now(),
	};
	struct st_place place = { .file = req->file, .pinned = true };
	struct st_note note;

	async.begin = async.end;
	if (st_note_take((unsigned long)req, ST_NOTE_URING, thread->watch, &note)) {
		async.fd = note.request.fd;
		async.begin = note.request.begin;
	}
	place.fd = async.fd;
	if (op == ST_OP_OPEN) {
		/* An open straight into a fixed slot gives 0 or the slot, which is no descriptor. */
		if (async.ret > 0)
			async.row = st_row_of_fd(thread, async.ret);
	} else if (place.file && st_file_identify(place.file, &place.id)) {
		async.row = st_row_of_place(thread, &place, ST_CTX_PROBE);
	}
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
	if (!op)
		return;
	t = st_actor();
	owner = st_uring_task(req);
	if (!owner)
		return;
	if (!t || !same_thread_group(current, owner)) {
		if (req->cqe.res > 0)
			lose_one(st_task_find(owner));
		return;
	}
	st_task_for_each_thread(thread, t)
		if (thread->collect & ST_COLLECT_CALLS)
			complete_for(thread, req, op);
}

void st_on_uring_overflow(void *unused, void *ring, unsigned long long data, s32 res, u32 flags,
			  void *entry)
{
	st_probe_guard();
	if (res > 0)
		lose_one(st_actor());
}
#endif /* CONFIG_IO_URING */
