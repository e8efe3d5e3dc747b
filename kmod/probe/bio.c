// SPDX-License-Identifier: GPL-2.0
/*
 * Device bytes. A bio is counted once, at the top of a stack of devices. In each watch its bytes
 * go to the first of these: the row that a note names; its sender, if that is watched; and the
 * kernel's rows, if a kernel thread sends it on what may be the watch's behalf.
 *
 * Context:  the task that sends the bio, with preemption off; for a completion, any.
 */
#include "model/extent.h"
#include "name/lookup.h"
#include "name/request.h"
#include "probe/payer.h"
#include "probe/probes.h"
#include "probe/storage.h"

/* A bio, as one watch sees it. */
struct sending {
	struct bio *bio;
	struct st_bio_origin origin;
	bool write;
	int sign;			/* -1 takes it back */
	struct st_watch *watch;
	struct st_task *task;		/* the sender, if any watch has it */
	struct st_thread *thread;	/* the sender, if this one has */
};

static void charge_row(const struct sending *sending, struct st_row *row, unsigned int bytes)
{
	if (row)
		atomic64_add((s64)bytes * sending->sign, sending->write ? &row->device_write : &row->device_read);
}

static void charge_unowned(const struct sending *sending, enum st_unowned_kind kind,
			   const struct st_bio_part *part)
{
	struct st_unowned *unowned = &sending->watch->unowned;

	if (!sending->thread && !(current->flags & PF_KTHREAD && !st_is_loop_worker() &&
				  st_unowned_concerns(unowned, kind, sending->bio, part->mapping)))
		return;
	atomic64_add(part->bytes, sending->write ? &unowned->write_bytes[kind] : &unowned->read_bytes[kind]);
	if (kind == ST_UNOWNED_UNKNOWN)
		st_watch_lose(sending->watch, ST_LOSS_UNATTRIBUTED, 1);
}

static void charge_buffer(const struct sending *sending, const struct st_bio_part *part)
{
	bool relayed = current->flags & PF_KTHREAD && !st_is_loop_worker();
	struct st_row *row = NULL;

	if (relayed)
		row = st_storage_requester(sending->watch, sending->bio, &sending->origin);
	/* A kernel thread that began the I/O itself is like any other task. */
	if (!row && sending->thread && (!relayed || sending->origin.stack == st_stack_of(current->stack)))
		row = st_payer_of_buffer(sending->task, sending->thread, &sending->origin, sending->write,
					 ST_ROW_OTHER_IO);
	else if (!row && relayed)
		charge_unowned(sending, ST_UNOWNED_UNKNOWN, part);
	if (row && row->key.kind == ST_ROW_OTHER_IO && sending->sign > 0)
		st_watch_lose(sending->watch, ST_LOSS_UNATTRIBUTED, 1);
	charge_row(sending, row, part->bytes);
}

/* For bytes that no note on pages claims. */
static void charge(const struct sending *sending, const struct st_bio_part *part)
{
	struct st_unowned *unowned = &sending->watch->unowned;
	struct st_thread *thread = sending->thread;
	struct st_row *row = NULL;

	switch (part->cargo) {
	case ST_CARGO_BUFFER:
		charge_buffer(sending, part);
		break;
	case ST_CARGO_CACHE:
		if (thread)
			row = st_payer_of_cache(sending->task, thread, part->mapping, sending->write);
		else if (part->mapping && !S_ISREG(part->mapping->host->i_mode))
			charge_unowned(sending, ST_UNOWNED_METADATA, part);
		else if (sending->write && READ_ONCE(unowned->journals_data))
			charge_unowned(sending, ST_UNOWNED_UNKNOWN, part);
		break;
	case ST_CARGO_ZEROS:
		if (thread)
			row = st_payer_of_buffer(sending->task, thread, &sending->origin, true, ST_ROW_METADATA);
		else
			charge_unowned(sending, ST_UNOWNED_METADATA, part);
		break;
	case ST_CARGO_JOURNALLED:
		if (st_unowned_concerns(unowned, ST_UNOWNED_METADATA, sending->bio, NULL))
			WRITE_ONCE(unowned->journals_data, true);
		fallthrough;
	case ST_CARGO_METADATA:
		if (thread)
			row = st_row_of_id(thread, ST_ROW_METADATA, 0);
		else
			charge_unowned(sending, ST_UNOWNED_METADATA, part);
		break;
	case ST_CARGO_SWAP:
		if (thread)
			row = st_row_of_id(thread, ST_ROW_SWAP, 0);
		else
			charge_unowned(sending, ST_UNOWNED_SWAP, part);
		break;
	}
	charge_row(sending, row, part->bytes);
}

/* Returns the pages that the bio takes out of the page cache. */
static unsigned int charge_parts(const struct sending *sending)
{
	struct bvec_iter iter = sending->bio->bi_iter;
	struct st_bio_part part, run = {};
	unsigned int pages = 0;
	pgoff_t next = 0, end;

	if (sending->origin.file || sending->sign < 0) {
		charge(sending, &(struct st_bio_part){ .cargo = ST_CARGO_BUFFER, .bytes = iter.bi_size });
		return 0;
	}
	while (iter.bi_size) {
		part = st_bio_next(sending->bio, &iter);
		if (run.bytes && (part.cargo != run.cargo || part.mapping != run.mapping)) {
			charge(sending, &run);
			run.bytes = 0;
		}
		/* Not a journal's blocks, which /proc/vmstat does not count either. */
		if (part.mapping && sending->write && folio_test_writeback(part.folio)) {
			end = DIV_ROUND_UP(part.offset + part.bytes, PAGE_SIZE);
			pages += end - max_t(pgoff_t, part.offset / PAGE_SIZE,
					     part.folio == run.folio ? min(next, end) : 0);
			next = end;
		}
		if (part.mapping)
			part.bytes = st_extents_carry(sending->watch, sending->bio, &part);
		part.bytes += run.bytes;
		run = part;
	}
	if (run.bytes)
		charge(sending, &run);
	return pages;
}

static void count(struct bio *bio, int sign)
{
	struct sending sending = {
		.bio = bio, .origin = st_bio_origin(bio), .write = op_is_write(bio_op(bio)), .sign = sign,
		.task = st_actor(),
	};
	struct st_task *t = sending.task;
	struct st_call_pages *call;
	unsigned int pages = 0;

	if (st_bio_passed_on(bio, &sending.origin))
		return;
	list_for_each_entry_rcu(sending.watch, &st_watches, link) {
		if (!(sending.watch->collect & ST_COLLECT_PAGES))
			continue;
		st_for_each_counting_thread(sending.thread, t)
			if (sending.thread->watch == sending.watch)
				break;
		pages = charge_parts(&sending);
		call = pages && sending.thread ? st_call_pages(sending.thread) : NULL;
		if (call)
			call->cleaned += pages;
	}
	if (pages)
		atomic_add(pages, &st_pages_written_back);
	if (t && !llist_empty(&t->unnamed))
		st_names_hasten(t);
}

void st_on_bio(void *unused, ST_BIO_ARGS)
{
	st_probe_guard();
	/* With a list, a driver is passing on the bio that it is being handed. */
	if (st_bio_moves_data(bio) && !current->bio_list)
		count(bio, 1);
}

/* Direct I/O that may not wait is refused when the queue is full, and is then sent again. */
void st_on_bio_end(void *unused, struct request_queue *queue, struct bio *bio)
{
	st_probe_guard();
	if (bio->bi_status == BLK_STS_AGAIN && bio->bi_opf & REQ_NOWAIT && st_bio_moves_data(bio) &&
	    in_task() && !(current->flags & PF_KTHREAD))
		count(bio, -1);
}
