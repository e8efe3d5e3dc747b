// SPDX-License-Identifier: GPL-2.0
/*
 * Native AIO has no tracepoints. Each iocb gets a note as it is submitted, and
 * is counted when io_getevents returns its result. A request whose result is taken
 * from the ring in user mode is never seen to end: it is counted as unattributed
 * when its iocb is used again, or when the watch lets go of the note.
 *
 * Context:  the syscall probes.
 */
#include <linux/aio_abi.h>

#include "base/clock.h"
#include "model/note.h"
#include "name/lookup.h"
#include "peek/user.h"
#include "probe/aio.h"
#include "probe/storage.h"
#include "probe/transfer.h"
#include "stream/call.h"

/* Bounds the time spent with preemption off. */
#define MOST_REQUESTS 1024L

static enum st_op op_of(u16 opcode)
{
	switch (opcode) {
	case IOCB_CMD_PREAD:
	case IOCB_CMD_PREADV:
		return ST_OP_READ;
	case IOCB_CMD_PWRITE:
	case IOCB_CMD_PWRITEV:
		return ST_OP_WRITE;
	case IOCB_CMD_FSYNC:
	case IOCB_CMD_FDSYNC:
		return ST_OP_SYNC;
	default:
		return ST_OP_NONE;
	}
}

/* Any thread of the process can collect the result. */
static u64 key_of(const struct st_thread *thread, u64 iocb)
{
	return iocb + thread->process->id * GOLDEN_RATIO_64;
}

static bool iocb_address(const unsigned long *args, bool compat, long i, unsigned long *address)
{
	const struct st_user *user = ST_USER_NOW(compat);

	return st_user_words(user, address, args[2] + i * st_user_word_size(user), 1);
}

static long requests_in(const unsigned long *args, bool compat)
{
	return compat ? (int)args[1] : (long)args[1];
}

/* Before the call, since another thread may see a request end before this one returns. */
void st_aio_submit(struct st_thread *thread, const unsigned long *args, bool compat)
{
	struct st_note note = { .watch = thread->watch, .kind = ST_NOTE_AIO }, old;
	struct st_row *row, **only = &thread->uses[ST_USE_ASYNC];
	unsigned long address;
	struct st_place place;
	struct iocb iocb;
	long i;

	*only = NULL;
	note.request.begin = st_now();
	for (i = 0; i < min(requests_in(args, compat), MOST_REQUESTS); i++) {
		if (!iocb_address(args, compat, i, &address) ||
		    !st_user_read(ST_USER_NOW(compat), &iocb, address, sizeof(iocb)) ||
		    !st_place_of_fd(current, iocb.aio_fildes, &place))
			continue;
		row = st_row_of_place(thread, &place, ST_CTX_PROBE);
		*only = !i || *only == row ? row : NULL;
		if (st_storage_counts(thread, row))
			st_storage_submit(thread, row);
		note.key = key_of(thread, address);
		note.request.file = place.id;
		note.request.fd = place.fd;
		note.request.opcode = iocb.aio_lio_opcode;
		note.request.extent = (struct st_request_extent){
			iocb.aio_offset, min_t(u64, iocb.aio_nbytes, U32_MAX), true
		};
		if (st_note_put(&note, &old) && op_of(old.request.opcode))
			st_watch_lose(thread->watch, ST_LOSS_UNATTRIBUTED, 1);
	}
}

/* Forgets the requests that the kernel did not take. */
void st_aio_submitted(struct st_thread *thread, const unsigned long *args, bool compat, long ret)
{
	unsigned long address;
	struct st_note note;
	long i;

	for (i = max(ret, 0L); i < min(requests_in(args, compat), MOST_REQUESTS); i++)
		if (iocb_address(args, compat, i, &address))
			st_note_take(key_of(thread, address), ST_NOTE_AIO, thread->watch, &note);
}

/* The descriptor may have been closed since; the submitter's row is there even so. */
static struct st_row *row_of(struct st_thread *thread, const struct st_note *note)
{
	struct st_row *row = st_row_find(thread->owner,
					 st_key_of_file(&note->request.file, note->request.fd));
	struct st_place place;

	if (!row && st_place_of_fd(current, note->request.fd, &place) &&
	    st_file_id_equal(&place.id, &note->request.file))
		row = st_row_of_place(thread, &place, ST_CTX_PROBE);
	return row;
}

void st_aio_reaped(struct st_thread *thread, const unsigned long *args, long ret)
{
	struct io_event event;
	struct st_note note;
	u64 now = st_now();
	long i;

	if (ret > MOST_REQUESTS)
		st_watch_lose(thread->watch, ST_LOSS_UNATTRIBUTED, ret - MOST_REQUESTS);
	for (i = 0; i < min(ret, MOST_REQUESTS); i++) {
		if (!st_user_read(ST_USER_NOW(false), &event, args[3] + i * sizeof(event),
				  sizeof(event)) ||
		    !st_note_take(key_of(thread, event.obj), ST_NOTE_AIO, thread->watch, &note)) {
			st_watch_lose(thread->watch, ST_LOSS_UNATTRIBUTED, 1);
			continue;
		}
		st_async_end(thread, &(struct st_async){
			.nr = ST_ASYNC_AIO | note.request.opcode,
			.op = op_of(note.request.opcode),
			.fd = note.request.fd,
			.row = row_of(thread, &note),
			.extent = note.request.extent,
			.ret = event.res,
			.begin = note.request.begin,
			.end = now,
		});
	}
}
