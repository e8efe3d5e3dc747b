// SPDX-License-Identifier: GPL-2.0
/*
 * The rows of files and locks. Each belongs to one thread, so counting needs no
 * lock or atomic, and threads that share a descriptor share no cache line. Readers
 * add them up. One table finds them all, so a call costs the same however many
 * files are open.
 *
 * Context:  made by the thread's own probes, the scheduler's included.
 * Teardown: unhashed, then freed after a grace period, and never while the thread
 *           uses the row (enum st_use).
 */
#include "base/clock.h"
#include "base/limits.h"
#include "base/pool.h"
#include "model/row.h"

struct st_hash st_rows __read_mostly;

static u32 bucket_of(const struct st_row *row)
{
	return st_row_bucket(row->owner, &row->key);
}

static struct st_row *alloc_row(struct st_thread *thread, enum st_ctx ctx)
{
	struct st_row *row = st_alloc(sizeof(*row), ctx);

	if (!row) {
		st_watch_lose_memory(thread->watch);
		return NULL;
	}
	row->key = st_key_of(ST_ROW_SPILL, 0);
	row->process = thread->process->id;
	row->first = st_now();
	row->last = row->first;
	return row;
}

static struct st_row *spill_row(struct st_thread *thread, enum st_loss cause, enum st_ctx ctx)
{
	if (!thread->overflow)
		st_watch_lose(thread->watch, cause, 1);
	if (!thread->spill) {
		/* Pairs with st_pass_advance(). */
		smp_store_release(&thread->spill, alloc_row(thread, ctx));
		if (thread->spill)
			st_inbox_post(&thread->row_inbox, &thread->spill->link);
	}
	return thread->spill;
}

struct st_row *st_row_create(struct st_thread *thread, const struct st_row_key *key,
			     enum st_type type, enum st_ctx ctx)
{
	unsigned int limit = READ_ONCE(st_limits.files);
	struct st_watch *watch = thread->watch;
	struct st_row *row;

	if (st_pool_nearly_spent())
		return spill_row(thread, ST_LOSS_MEMORY, ctx);
	if (thread->overflow || !st_gauge_take(&watch->rows, 1, limit))
		return spill_row(thread, ST_LOSS_FILES, ctx);
	row = alloc_row(thread, ctx);
	if (!row) {
		st_gauge_add(&watch->rows, -1, limit);
		return thread->spill;
	}
	row->owner = thread->owner;
	row->key = *key;
	row->type = type;
	row->renames = st_renames();
	row->naming = ST_NAMING_WANTED;
	row->id = this_cpu_inc_return(watch->cpu->rows) * nr_cpu_ids + smp_processor_id() ?: 1;
	if (!st_hash_add(&st_rows, bucket_of(row), &row->hash)) {
		st_gauge_add(&watch->rows, -1, limit);
		st_free(row, sizeof(*row), ctx);
		return spill_row(thread, ST_LOSS_NO_ROOM, ctx);
	}
	st_inbox_post(&thread->row_inbox, &row->link);
	return row;
}

static void free_names(struct st_name *name)
{
	struct st_name *older;

	for (; name; name = older) {
		older = name->older;
		st_free(name, st_name_size(name->length + name->location_size), ST_CTX_SLEEP);
	}
}

struct st_location st_name_location(const struct st_name *name)
{
	struct st_location location = {};

	if (name && name->location_size)
		memcpy(&location, name->text + name->length, sizeof(location));
	return location;
}

static bool is_located(const struct st_name *name)
{
	return name->location_size && !(st_name_location(name).flags & ST_LOCATION_AS_GIVEN);
}

bool st_names_agree(const struct st_name *a, const struct st_name *b)
{
	if (!a || !b || a->length != b->length)
		return a == b;
	if (!is_located(a) || !is_located(b))
		return !memcmp(a->text, b->text, a->length);
	return a->location_size == b->location_size &&
	       !memcmp(a->text, b->text, a->length + a->location_size);
}

/* A reason's count has this key, and its time the next. */
#define WAITS_KEY(reason) (ST_COUNT_BIN + 2 * (reason))

/* For waits that "io" already has. */
bool st_row_tally_waits(struct st_row *row, const struct st_reason_waits *waits, enum st_ctx ctx)
{
	u32 key = WAITS_KEY(waits->reason);
	struct st_tally *block;

	if (!row->reason)
		row->reason = waits->reason;
	if (row->reason == waits->reason || !waits->waits)
		return true;
	block = st_tally_block(&row->counts, key, ctx);
	if (!block)
		return false;
	block->counts[key % ST_TALLY_KEYS] += waits->waits;
	block->counts[key % ST_TALLY_KEYS + 1] += waits->wait_ns;
	return true;
}

void st_row_waits(const struct st_row *row, struct st_reason_waits waits[ST_REASONS])
{
	struct st_tally *first = (struct st_tally *)st_tally_first(&row->counts), *block;
	u64 others = 0, others_ns = 0;
	unsigned int reason;

	for (reason = 0; reason < ST_REASONS; reason++) {
		waits[reason] = (struct st_reason_waits){ .reason = reason };
		block = st_tally_find(first, WAITS_KEY(reason));
		if (!block)
			continue;
		waits[reason].waits = READ_ONCE(block->counts[WAITS_KEY(reason) % ST_TALLY_KEYS]);
		waits[reason].wait_ns = READ_ONCE(block->counts[WAITS_KEY(reason) % ST_TALLY_KEYS + 1]);
		others += waits[reason].waits;
		others_ns += waits[reason].wait_ns;
	}
	reason = READ_ONCE(row->reason);
	if (reason) {
		waits[reason].waits += max(READ_ONCE(row->io.waits), others) - others;
		waits[reason].wait_ns += max(READ_ONCE(row->io.wait_ns), others_ns) - others_ns;
	}
}

const char *st_name_text(const struct st_row *row, const struct st_name *name, size_t *length)
{
	const char *text = row->key.kind == ST_ROW_SPILL ? "[overflow]" : "[unnamed]";

	*length = name ? name->length : strlen(text);
	return name ? name->text : text;
}

struct st_file_pages st_row_pages(const struct st_row *row)
{
	if (!st_row_has_pages(row))
		return (struct st_file_pages){};
	return (struct st_file_pages){
		.written = atomic64_read(&row->written),
		.discarded = atomic64_read(&row->discarded),
		.dirtied = atomic64_read(&row->dirtied),
		.device_read_bytes = atomic64_read(&row->device_read),
		.device_write_bytes = atomic64_read(&row->device_write),
	};
}

bool st_row_open(const struct st_row *row, struct task_struct *task)
{
	struct st_place place;

	return task && row->key.fd >= 0 && !hlist_unhashed_lockless(&row->hash) &&
	       st_place_of_foreign_fd(task, row->key.fd, &place) &&
	       st_file_id_equal(&place.id, &row->key.file);
}

/* Returns false for lack of memory. */
static bool add_row(struct st_row *to, const struct st_row *row)
{
	struct st_reason_waits first = { .reason = row->reason, .waits = row->io.waits, .wait_ns = row->io.wait_ns };
	const struct st_tally *block;
	unsigned int i;

	for (block = row->counts; block; block = block->next) {
		for (i = 0; block->base >= ST_COUNT_BIN && i < ST_TALLY_KEYS; i += 2) {
			first.waits -= block->counts[i];
			first.wait_ns -= block->counts[i + 1];
		}
	}
	st_io_add(&to->io, &row->io);
	if (!st_row_has_pages(row))
		to->idle_ns += row->idle_ns;
	to->last = max(to->last, row->last);
	return st_tally_merge(&to->counts, row->counts, ST_CTX_SLEEP) &&
	       st_row_tally_waits(to, &first, ST_CTX_SLEEP);
}

/*
 * Gives a retired thread's row to its process. Returns true if it was added to
 * one that the process had, and is now to be dropped.
 */
bool st_row_pass_to_process(struct st_watch *watch, struct st_row *row, struct st_group *group)
{
	u64 owner = (unsigned long)group;
	struct st_row *same;

	rcu_read_lock();
	same = st_row_find(owner, row->key);
	rcu_read_unlock();
	if (same && same->name && st_names_agree(same->name, row->name)) {
		if (!add_row(same, row))
			st_watch_lose_memory(watch);
		return true;
	}
	/* A search that the move leads into another chain makes a second row, which readers add up. */
	st_row_unhash(row);
	row->owner = owner;
	if (!row->unhashed)
		st_hash_add(&st_rows, bucket_of(row), &row->hash);
	list_move_tail(&row->link.list, &group->rows);
	return false;
}

void st_row_unhash(struct st_row *row)
{
	st_hash_del(&st_rows, bucket_of(row), &row->hash);
}

void st_rows_unhash(struct list_head *rows)
{
	struct st_row *row;

	list_for_each_entry(row, rows, link.list) {
		st_row_unhash(row);
		cond_resched();
	}
}

void st_rows_free(struct list_head *rows)
{
	struct st_row *row, *next;

	list_for_each_entry_safe(row, next, rows, link.list) {
		free_names(row->name);
		st_tally_free(row->counts);
		st_free(row, sizeof(*row), ST_CTX_SLEEP);
		cond_resched();
	}
}

int st_rows_init(void)
{
	static struct lock_class_key key;

	return st_hash_init(&st_rows, ST_ROW_HASH_BITS, &key);
}

void st_rows_exit(void)
{
	st_hash_destroy(&st_rows);
}
