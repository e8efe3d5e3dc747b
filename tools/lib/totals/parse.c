// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a snapshot's records into rows.
 *
 * A snapshot may come from a damaged or forged file: each length is checked
 * against its record, and records are copied out, never read in place.
 */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "calls/calls.h"
#include "device/annotate.h"
#include "totals/join.h"
#include "totals/places.h"
#include "util/names.h"

struct parser {
	struct systrace_totals *totals;
	void *owned;		/* the snapshot, if it is to be freed */
	struct st_loose_rows loose;
	struct st_places places;
	size_t threads;		/* how many the snapshot has */
	bool summarised, ended;
	bool brief;		/* only the summary and the processes are wanted */
};

/* A record's fixed part, and what follows it. */
struct record {
	union {
		struct st_record h;
		struct st_rec_summary summary;
		struct st_rec_process process;
		struct st_rec_thread thread;
		struct st_rec_file file;
		struct st_rec_call_total call;
		struct st_rec_series series;
		struct st_rec_file_more file_more;
		struct st_rec_series_more series_more;
		struct st_rec_neighbour neighbour;
		struct st_rec_saved saved;
		struct st_rec_stall stall;
	};
	const char *rest;
	size_t left;
};

static const size_t fixed_sizes[] = {
	[ST_REC_SUMMARY] = offsetof(struct st_rec_summary, held_ns),
	[ST_REC_PROCESS] = offsetof(struct st_rec_process, own_max_rss_kb),
	[ST_REC_THREAD] = offsetof(struct st_rec_thread, cgroup),
	[ST_REC_FILE] = sizeof(struct st_rec_file),
	[ST_REC_CALL_TOTAL] = sizeof(struct st_rec_call_total),
	[ST_REC_SERIES] = sizeof(struct st_rec_series),
	[ST_REC_FILE_MORE] = sizeof(struct st_rec_file_more),
	[ST_REC_SERIES_MORE] = sizeof(struct st_rec_series_more),
	[ST_REC_NEIGHBOUR] = sizeof(struct st_rec_neighbour),
	[ST_REC_STALL] = sizeof(struct st_rec_stall),
	[ST_REC_SAVED] = sizeof(struct st_rec_saved),
};

static int take_summary(struct parser *parser, const struct record *record)
{
	const size_t fixed = fixed_sizes[ST_REC_SUMMARY];
	struct st_rec_summary whole = {}, *summary = &whole;
	struct systrace_totals *totals = parser->totals;
	int err = parser->summarised ? -EBADMSG : 0;

	/* Fields that an older module did not write stay zero. */
	memcpy(summary, record->rest - fixed, MIN(sizeof(*summary), fixed + record->left));
	totals->held_ns = summary->held_ns;
	totals->holds_cut = summary->holds_cut;
	totals->blind = summary->blind;
	parser->summarised = true;
	/* There is no beginning if the command never reached its exec. */
	totals->begin = summary->begin ?: summary->end;
	totals->end = summary->end;
	totals->wall_ns = st_totals_offset(totals, summary->end);
	totals->begin_realtime = summary->begin_realtime;
	totals->scope = summary->scope;
	totals->collect = summary->collect;
	totals->page_size = summary->page_size;
	totals->stopped = summary->h.flags & ST_SUMMARY_STOPPED;
	for (unsigned int loss = 0; !err && loss < ST_LOSS_SLOTS; loss++)
		err = st_totals_add_loss(totals, st_loss_key(loss), summary->lost[loss],
					 st_loss_text(loss), st_loss_cure(loss));
	return err;
}

static int remember(struct st_map *map, uint64_t key, uint64_t number)
{
	return st_map_put(map, key, (void *)(uintptr_t)number);
}

static int take_process(struct parser *parser, const struct record *record)
{
	struct systrace_process *process = st_array_push(&parser->totals->processes);
	const size_t fixed = fixed_sizes[ST_REC_PROCESS];
	struct st_rec_process whole = {}, *from = &whole;

	if (!process)
		return -ENOMEM;
	memcpy(from, record->rest - fixed, MIN(sizeof(*from), fixed + record->left));
	*process = (struct systrace_process){
		.size = sizeof(*process), .key = from->id, .flags = from->h.flags, .pid = from->h.tid,
		.ppid = from->ppid, .status = from->status, .begin = from->begin, .end = from->end,
		.max_rss_kb = from->max_rss_kb, .usage = from->carried,
		.own_max_rss_kb = from->own_max_rss_kb, .creator_key = from->creator,
	};
	memcpy(process->bucket_ns, from->carried_ns, sizeof(from->carried_ns));
	memcpy(process->comm, from->comm, strnlen(from->comm, ST_COMM_LEN));
	return from->id ? remember(&parser->loose.parents, from->id, from->parent) : -EBADMSG;
}

static struct systrace_process *owner(struct parser *parser, uint64_t key)
{
	return st_totals_find_process(parser->totals, key) ?: &parser->totals->overflow;
}

static void take_thread_time(struct systrace_thread *thread, const struct st_rec_thread *from)
{
	for (unsigned int slot = 0; slot < ST_REASON_SLOTS; slot++) {
		uint64_t ns = from->reason_ns[slot], idle_ns;
		enum st_reason reason = st_reason_known(slot);

		if (!ns)
			continue;
		idle_ns = st_reason_always_idle(reason) ? ns : MIN(ns, from->idle_ns[slot]);
		thread->reason_ns[reason] += ns;
		thread->bucket_ns[st_reason_bucket(reason)] += ns;
		thread->idle_reason_ns[reason] += idle_ns;
		thread->idle_ns += idle_ns;
	}
}

static int take_thread(struct parser *parser, struct record *record)
{
	struct systrace_totals *totals = parser->totals;
	struct systrace_thread *thread = &totals->threads.items[totals->threads.count++];
	const size_t fixed = fixed_sizes[ST_REC_THREAD], more = MIN(record->left, sizeof(record->thread) - fixed);
	const struct st_rec_thread *from = &record->thread;
	struct st_cgroup_names names;

	memset(mempcpy((char *)&record->thread + fixed, record->rest, more), 0, sizeof(*from) - fixed - more);
	totals->marks_idle |= fixed + more == sizeof(*from);
	names = st_cgroup_names_of(&parser->loose, from->cgroup);
	*thread = (struct systrace_thread){
		.process = owner(parser, from->process), .tid = from->h.tid, .pid = from->pid,
		.ppid = from->ppid, .reason = from->reason, .state = from->state,
		.begin = from->begin, .lifetime_ns = from->lifetime_ns, .since = from->since,
		.usage = from->usage, .size = sizeof(*thread),
		.cgroup = names.cgroup, .container = names.container,
		.idle = from->h.flags & ST_THREAD_IDLE || st_reason_always_idle(from->reason),
	};
	if (from->h.tid || from->process)
		memcpy(thread->comm, from->comm, strnlen(from->comm, ST_COMM_LEN));
	else
		memcpy(thread->comm, ST_OVERFLOW_NAME, sizeof(ST_OVERFLOW_NAME));
	if (thread->reason != ST_REASON_ENDED)
		thread->reason = st_reason_known(thread->reason);
	take_thread_time(thread, from);
	return from->file ? remember(&parser->loose.waits, totals->threads.count - 1, from->file) : 0;
}

static int by_key(const void *left, const void *right)
{
	return ST_COMPARE(((const struct st_count *)left)->key,
			  ((const struct st_count *)right)->key);
}

static void skip(struct record *record, size_t size)
{
	record->rest += size;
	record->left -= size;
}

static int take_counts(struct record *record, size_t count, struct systrace_counts *counts)
{
	size_t size = count * sizeof(struct st_count);

	if (size > record->left)
		return -EBADMSG;
	if (!count)
		return 0;
	if (!st_array_extend(counts, count))
		return -ENOMEM;
	memcpy(counts->items, record->rest, size);
	st_array_sort(counts, by_key);
	skip(record, size);
	/* No bin begins past 2^63 ns. */
	return counts->items[count - 1].key < ST_COUNT_BIN + 8 * 62 ? 0 : -EBADMSG;
}

static int take_name(struct parser *parser, const struct record *record, size_t length,
		     const char **name)
{
	if (length > record->left)
		return -EBADMSG;
	*name = st_totals_intern(parser->totals, record->rest, length);
	return *name ? 0 : -ENOMEM;
}

static int take_reasons(struct record *record, struct st_loose_use *row)
{
	struct st_reason_waits waits = {
		.reason = row->use.reason, .waits = row->use.io.waits, .wait_ns = row->use.io.wait_ns,
	};
	int err = 0;

	if (!record->file.reason_count)
		return waits.waits || waits.wait_ns ? st_waits_add(&row->reasons, &waits) : 0;
	if (record->file.reason_count * sizeof(waits) > record->left)
		return -EBADMSG;
	for (unsigned int i = 0; i < record->file.reason_count && !err; i++) {
		memcpy(&waits, record->rest, sizeof(waits));
		skip(record, sizeof(waits));
		waits.reason = st_reason_known(waits.reason);
		err = st_waits_add(&row->reasons, &waits);
	}
	return err;
}

static int note_device(struct parser *parser, const struct record *record)
{
	const struct st_rec_file *file = &record->file;
	size_t at = file->count_count * sizeof(struct st_count) + file->name_length +
		    file->reason_count * sizeof(struct st_reason_waits);

	return at > record->left ? 0 :
	       st_places_note(&parser->places, file->first, record->rest + at, record->left - at);
}

static int take_file(struct parser *parser, struct record *record)
{
	struct st_loose_use *row = st_array_push(&parser->loose.uses);
	const struct st_rec_file *from = &record->file;
	const char *name;
	int err;

	if (!row)
		return -ENOMEM;
	*row = (struct st_loose_use){
		.use = { .id = from->id, .tid = from->h.tid, .fd = from->fd, .flags = from->h.flags,
			 .reason = st_reason_known(from->reason),
			 .inode = from->inode, .first = from->first, .last = from->last,
			 .io = from->io, .pages = from->pages },
		.process = from->process == ST_NO_PROCESS ? &parser->totals->kernel : owner(parser, from->process),
		.type = from->type < ST_TYPES ? from->type : ST_TYPE_NONE, .family = from->family,
	};
	err = take_counts(record, from->count_count, &row->use.errnos);
	if (err)
		return err;
	name = record->rest;
	err = take_name(parser, record, from->name_length, &row->name);
	if (err)
		return err;
	skip(record, from->name_length);
	if (!from->process && !from->name_length)
		row->name = st_totals_intern(parser->totals, ST_OVERFLOW_NAME, sizeof(ST_OVERFLOW_NAME));
	if (!row->name)
		return -ENOMEM;
	return take_reasons(record, row) ?:
	       st_places_locate(&parser->places, parser->totals, name, from->name_length, record->rest,
				record->left, row);
}

static void take_file_more(struct parser *parser, const struct st_rec_file_more *more)
{
	struct st_loose_use *row = st_array_at(&parser->loose.uses, parser->loose.uses.count - 1);

	if (!row)
		return;
	row->use.idle_ns = MIN(more->idle_ns, row->use.io.wait_ns);
	row->use.image = more->image;
	row->use.image_offset = more->image_offset;
}

static int take_call(struct parser *parser, struct record *record)
{
	struct systrace_totals *totals = parser->totals;
	struct systrace_call_total *call = st_array_push(&totals->calls);
	const struct st_rec_call_total *from = &record->call;
	size_t threads = totals->threads.count;

	if (!call)
		return -ENOMEM;
	*call = (struct systrace_call_total){
		.process = owner(parser, from->process), .tid = from->h.tid, .nr = from->nr,
		.op = from->op, .compat = from->h.flags & ST_CALL_COMPAT, .calls = from->calls,
		.errors = from->errors, .total_ns = from->total_ns, .min_ns = from->min_ns,
		.max_ns = from->max_ns, .off_cpu_ns = from->off_cpu_ns,
		.squares = (__uint128_t)from->squares_high << 64 | from->squares_low,
		.size = sizeof(*call),
	};
	if (threads && totals->threads.items[threads - 1].tid == call->tid)
		call->thread = &totals->threads.items[threads - 1];
	return take_counts(record, from->count_count, &call->counts);
}

static int take_series(struct parser *parser, const struct record *record)
{
	struct st_metrics_row *series = st_array_push(&parser->totals->series);
	const struct st_rec_series *from = &record->series;

	if (!series)
		return -ENOMEM;
	memcpy(series->comm, from->comm, strnlen(from->comm, ST_COMM_LEN));
	memcpy(series->bucket_ns, from->bucket_ns, sizeof(series->bucket_ns));
	series->read_bytes = from->read_bytes;
	series->write_bytes = from->write_bytes;
	return take_name(parser, record, from->length, &series->cgroup);
}

static void take_series_more(struct parser *parser, const struct st_rec_series_more *more)
{
	struct st_metrics_row *series = st_array_at(&parser->totals->series, parser->totals->series.count - 1);

	if (series)
		memcpy(series->idle_ns, more->idle_ns, sizeof(series->idle_ns));
}

/* The first pass: what the other rows refer to. */
static int take_owners(struct parser *parser, struct record *record)
{
	parser->threads += record->h.type == ST_REC_THREAD;
	parser->ended |= record->h.type == ST_REC_END;
	if (record->h.type == ST_REC_SUMMARY)
		return take_summary(parser, record);
	if (record->h.type == ST_REC_FILE && !parser->brief)
		return note_device(parser, record);
	if (record->h.type == ST_REC_MOUNT)
		return st_mounts_add(&parser->places.mounts, record->rest - sizeof(record->h), record->h.size);
	if (record->h.type == ST_REC_CGROUP_NAME || record->h.type == ST_REC_TITLE || record->h.type == ST_REC_SYMBOL)
		return st_totals_take_note(parser->totals, &parser->loose, record->rest - sizeof(record->h),
					   record->h.size);
	return record->h.type == ST_REC_PROCESS ? take_process(parser, record) : 0;
}

static int take_owner(struct parser *parser, const struct record *record)
{
	struct st_rec_held_by owner;

	if (record->h.size < sizeof(owner))
		return -EBADMSG;
	memcpy(&owner, record->rest - sizeof(record->h), sizeof(owner));
	return st_array_append(&parser->totals->owners, owner);
}

static int take_rows(struct parser *parser, struct record *record)
{
	switch (record->h.type) {
	case ST_REC_THREAD:
		return take_thread(parser, record);
	case ST_REC_FILE:
		return take_file(parser, record);
	case ST_REC_CALL_TOTAL:
		return take_call(parser, record);
	case ST_REC_SERIES:
		return take_series(parser, record);
	case ST_REC_FILE_MORE:
		take_file_more(parser, &record->file_more);
		return 0;
	case ST_REC_SERIES_MORE:
		take_series_more(parser, &record->series_more);
		return 0;
	case ST_REC_SAVED:
		return st_totals_take_saved(parser->totals, record->saved);
	case ST_REC_STALL:
		return st_totals_take_stall(parser->totals, record->stall);
	case ST_REC_HELD_BY:
		return take_owner(parser, record);
	case ST_REC_NEIGHBOUR:
		return st_totals_take_neighbour(parser->totals, &parser->loose, &record->neighbour);
	default:
		return 0;
	}
}

static int walk(struct parser *parser, const char *bytes, size_t size,
		int (*take)(struct parser *, struct record *))
{
	struct record record;
	int err = 0;

	for (; size && !err; bytes += record.h.size, size -= record.h.size) {
		size_t fixed;

		if (size < sizeof(record.h))
			return -EBADMSG;
		memcpy(&record.h, bytes, sizeof(record.h));
		fixed = record.h.type < ARRAY_SIZE(fixed_sizes) ? fixed_sizes[record.h.type] : 0;
		fixed = fixed ?: sizeof(record.h);
		if (record.h.size < fixed || record.h.size > size || record.h.size % 8)
			return -EBADMSG;
		memcpy(&record, bytes, fixed);
		record.rest = bytes + fixed;
		record.left = record.h.size - fixed;
		err = take(parser, &record);
	}
	return err;
}

static void free_loose_uses(struct st_loose_rows *loose)
{
	st_array_for_each(row, &loose->uses) {
		st_array_free(&row->use.errnos);
		st_array_free(&row->reasons);
	}
	st_array_free(&loose->uses);
}

static int parse(struct parser *parser, const void *bytes, size_t size)
{
	struct systrace_totals *totals = parser->totals;
	int err = walk(parser, bytes, size, take_owners);

	/* Calls point at threads, which must therefore never move. */
	if (!err && !st_array_extend(&totals->threads, parser->threads))
		err = -ENOMEM;
	totals->threads.count = 0;
	err = err ?: st_totals_join_processes(totals, &parser->loose);
	err = err ?: walk(parser, bytes, parser->brief ? 0 : size, take_rows);
	/* Joining takes the most memory. */
	free(parser->owned);
	err = err ?: st_totals_join_files(totals, &parser->loose) ?: st_totals_find_peers(totals);
	st_totals_join_neighbours(totals);
	/* Now, as sorting the threads takes memory too. */
	free_loose_uses(&parser->loose);
	err = err ?: st_totals_join_threads(totals, &parser->loose);
	return err ?: st_totals_add_loss(totals, "totals", !parser->summarised || !parser->ended,
					 "set of totals that is missing or cut short", NULL);
}

static int make_totals(struct parser parser, const void *bytes, size_t size, struct systrace_totals **totals)
{
	int err;

	*totals = NULL;
	parser.totals = calloc(1, sizeof(*parser.totals));
	if (!parser.totals) {
		free(parser.owned);
		return -ENOMEM;
	}
	parser.totals->overflow.size = sizeof(parser.totals->overflow);
	parser.totals->kernel = (struct systrace_process){
		.size = sizeof(parser.totals->kernel), .comm = "[kernel]",
	};
	parser.totals->machine = ST_MACHINE_NATIVE;
	memcpy(parser.totals->overflow.comm, ST_OVERFLOW_NAME, sizeof(ST_OVERFLOW_NAME));
	err = parse(&parser, bytes, size);
	st_places_free(&parser.places);
	st_map_free(&parser.loose.parents);
	st_map_free(&parser.loose.waits);
	st_map_free(&parser.loose.cgroups);
	if (err)
		systrace_totals_free(parser.totals);
	else
		*totals = parser.totals;
	return err;
}

int st_totals_parse(const void *bytes, size_t size, struct systrace_totals **totals)
{
	return make_totals((struct parser){}, bytes, size, totals);
}

int st_totals_parse_and_free(void *bytes, size_t size, struct systrace_totals **totals)
{
	return make_totals((struct parser){ .owned = bytes }, bytes, size, totals);
}

int st_totals_parse_brief(const void *bytes, size_t size, struct systrace_totals **totals)
{
	return make_totals((struct parser){ .brief = true }, bytes, size, totals);
}
