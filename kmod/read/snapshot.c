// SPDX-License-Identifier: GPL-2.0
/* A watch's totals as records. Rows go out as they are kept; userspace adds them up. */
#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/sched/task.h>

#include "model/call.h"
#include "model/row.h"
#include "read/record.h"
#include "read/views.h"

#define LONGEST_STACK_TEXT	4096
#define MOST_COUNTS		3072	/* so that a record's size fits its header */

static u16 add_counts(struct st_cursor *cursor, struct st_tally *const *tally, u32 below)
{
	const struct st_tally *block;
	struct st_count count = {};
	unsigned int i;
	u16 added = 0;

	for (block = st_tally_first(tally); block; block = block->next) {
		for (i = 0; i < ST_TALLY_KEYS && added < MOST_COUNTS; i++) {
			count.key = block->base + i;
			count.count = READ_ONCE(block->counts[i]);
			if (!count.count || count.key >= below)
				continue;
			seq_write(cursor->out, &count, sizeof(count));
			added++;
		}
	}
	return added;
}

/* A fork or an exec that was under way when the watch stopped has a later time. */
static u64 within_watch(const struct st_cursor *cursor, u64 time)
{
	return min(time, READ_ONCE(cursor->watch->end));
}

static void add_process(struct st_cursor *cursor, const struct st_group *group,
			const struct st_process *process)
{
	struct st_rec_process record = {
		.h = { .flags = READ_ONCE(process->flags), .tid = group->pid },
		.id = process->id,
		.parent = process->parent,
		.begin = within_watch(cursor, process->begin),
		.ppid = process->ppid,
		.status = process->status,
		.max_rss_kb = process->max_rss_kb,
		.carried = process->carried,
		.own_max_rss_kb = min(READ_ONCE(process->own_max_rss_kb), process->max_rss_kb),
		.creator = process->creator,
	};

	if (record.h.flags & ST_PROCESS_REPLACED || !atomic_read(&group->running))
		record.end = max(record.begin, within_watch(cursor, READ_ONCE(process->end)));
	memcpy(record.comm, process->comm, sizeof(record.comm));
	memcpy(record.carried_ns, process->carried_ns, sizeof(record.carried_ns));
	st_record_add(cursor, &record.h, sizeof(record), ST_REC_PROCESS);
}

static void add_call(struct st_cursor *cursor, const struct st_rec_thread *thread,
		     const struct st_call *call)
{
	struct st_rec_call_total *added, record = {
		.h = { .flags = call->compat ? ST_CALL_COMPAT : 0, .tid = thread->h.tid },
		.process = thread->process,
		.nr = st_call_nr(call),
		.op = call->op,
		.errors = READ_ONCE(call->errors),
		.calls = READ_ONCE(call->calls),
		.total_ns = READ_ONCE(call->total_ns),
		.min_ns = READ_ONCE(call->min_ns),
		.max_ns = READ_ONCE(call->max_ns),
	};
	size_t start;
	u16 counts;

	if (!record.calls)
		return;
	if (call->detail) {
		record.off_cpu_ns = call->detail->off_cpu_ns;
		record.squares_low = call->detail->squares[0];
		record.squares_high = call->detail->squares[1];
	}
	start = st_record_open(cursor, &record.h, sizeof(record), ST_REC_CALL_TOTAL);
	counts = call->detail ? add_counts(cursor, &call->detail->counts, U32_MAX) : 0;
	added = st_record_close(cursor, start);
	if (added)
		added->count_count = counts;
}

/* Function names only: one that the kernel cannot name would come out as an address. */
static size_t add_stack_text(struct st_cursor *cursor, const struct st_name *stack)
{
	size_t start = cursor->out->count, i;
	char symbol[KSYM_SYMBOL_LEN];
	unsigned long entry;
	bool begun = false;

	for (i = 0; stack && i < stack->length; i += sizeof(entry)) {
		memcpy(&entry, stack->text + i, sizeof(entry));
		/* The first frames are the probe's own. */
		begun |= !within_module(entry, THIS_MODULE);
		if (!begun || cursor->out->count - start > LONGEST_STACK_TEXT)
			continue;
		sprint_symbol_no_offset(symbol, entry - 1);
		seq_printf(cursor->out, "%s%s", cursor->out->count > start ? "\n" : "",
				isdigit(symbol[0]) ? "?" : symbol);
	}
	return cursor->out->count - start;
}

/* Lists a row's waits by reason, with the one that is going on, and sets the record's sums and reasons. */
static noinline void add_waits(struct st_cursor *cursor, const struct st_row *row,
			       const struct st_thread_view *view, struct st_rec_file *record)
{
	struct st_reason_waits waits[ST_REASONS];
	unsigned int i, count = 0;

	st_row_waits(row, waits);
	if (view && view->row == row) {
		waits[view->row_reason].waits++;
		waits[view->row_reason].wait_ns += view->row_ns;
	}
	record->io.waits = 0;
	record->io.wait_ns = 0;
	for (i = 0; i < ST_REASONS; i++) {
		if (!waits[i].waits)
			continue;
		record->io.waits += waits[i].waits;
		record->io.wait_ns += waits[i].wait_ns;
		if (!count++ || waits[i].wait_ns > waits[record->reason].wait_ns)
			record->reason = i;
	}
	record->reason_count = count > 1 ? count : 0;
	for (i = 0; count > 1 && i < ST_REASONS; i++)
		if (waits[i].waits)
			seq_write(cursor->out, &waits[i], sizeof(waits[i]));
}

static void add_more(struct st_cursor *cursor, const struct st_row *row, const struct st_thread_view *view,
		     u64 wait_ns)
{
	u64 idle_ns = READ_ONCE(row->idle_ns) + (view && view->row == row && view->idle ? view->row_ns : 0);
	struct st_rec_file_more record = { .idle_ns = min(idle_ns, wait_ns), .image = READ_ONCE(row->image) };

	if (record.image)
		record.image_offset = row->image_offset;
	if (record.idle_ns || record.image)
		st_record_add(cursor, &record.h, sizeof(record), ST_REC_FILE_MORE);
}

static noinline void add_row(struct st_cursor *cursor, const struct st_row *row, u32 tid,
		    const struct st_thread_view *view, struct task_struct *task)
{
	struct st_rec_file *added, record = {
		.h = { .flags = st_row_flags(row) | (st_row_open(row, task) ? ST_FILE_OPEN : 0), .tid = tid },
		.process = row->process,
		.inode = row->key.kind == ST_ROW_PATH ? 0 : row->key.id,
		.first = row->first,
		.last = READ_ONCE(row->last),
		.id = row->id,
		.fd = row->key.fd,
		.type = row->type,
		.family = row->family,
		.pages = st_row_pages(row),
	};
	const struct st_name *name = st_row_name(row);
	size_t start, length;
	const char *text;

	st_io_add(&record.io, &row->io);
	start = st_record_open(cursor, &record.h, sizeof(record), ST_REC_FILE);
	record.count_count = add_counts(cursor, &row->counts, ST_COUNT_BIN);
	if (row->key.kind == ST_ROW_STACK) {
		length = add_stack_text(cursor, name);
	} else {
		text = st_name_text(row, name, &length);
		seq_write(cursor->out, text, length);
	}
	record.name_length = length;
	if (record.io.waits || (view && view->row == row))
		add_waits(cursor, row, view, &record);
	if (name && name->location_size)
		seq_write(cursor->out, name->text + name->length, name->location_size);
	added = st_record_close(cursor, start);
	if (added) {
		record.h = added->h;
		*added = record;
	}
	if (!st_row_has_pages(row))
		add_more(cursor, row, view, record.io.wait_ns);
}

static void add_rows(struct st_cursor *cursor, struct list_head *rows, u32 tid,
		     const struct st_thread_view *view, struct task_struct *task)
{
	const struct st_row *row;

	list_for_each_entry(row, rows, link.list) {
		if (!st_cursor_make_room(cursor))
			return;
		if (row->key.kind != ST_ROW_SPILL)
			add_row(cursor, row, tid, view, task);
		cond_resched();
	}
}

static noinline void add_thread(struct st_cursor *cursor, const struct st_thread *thread,
				const struct st_process *latest, const struct st_thread_view *view)
{
	const struct st_process *process = READ_ONCE(thread->process);
	struct st_rec_thread record = {
		.h = { .flags = view->idle ? ST_THREAD_IDLE : 0, .tid = thread->tid },
		.cgroup = view->cgroup_id,
		.begin = within_watch(cursor, thread->begin),
		.lifetime_ns = view->lifetime,
		.since = within_watch(cursor, view->since),
		.pid = thread->group->pid,
		.ppid = view->ppid,
		.file = view->row ? view->row->id : 0,
		.reason = view->reason,
		.state = view->state,
		.usage = view->usage,
	};
	const struct st_call *call;
	unsigned int i;

	/* A process that an exec has begun just now is not in this pass. */
	record.process = process->begin > latest->begin ? latest->id : process->id;
	memcpy(record.comm, thread->comm, sizeof(record.comm));
	memcpy(record.reason_ns, view->reason_ns, sizeof(view->reason_ns));
	memcpy(record.idle_ns, view->idle_ns, sizeof(view->idle_ns));
	st_record_add(cursor, &record.h, sizeof(record), ST_REC_THREAD);
	st_thread_for_each_call(call, i, thread)
		add_call(cursor, &record, call);
}

static bool has_listed_thread(struct st_group *group)
{
	struct st_thread *thread;

	st_group_for_each_thread(thread, group)
		if (st_thread_listed(thread))
			return true;
	return !list_empty(&group->rows);
}

static int add_group(struct st_cursor *cursor, struct st_group *group)
{
	struct task_struct *task = st_group_get_task(group);
	const struct st_process *latest, *process;
	struct st_thread_view view;
	struct st_thread *thread;
	bool any = has_listed_thread(group);

	st_group_for_each_thread(thread, group) {
		if (task && thread->tid == task_pid_nr_ns(task, cursor->watch->ns))
			st_thread_note_rss(thread);
		st_thread_rows(thread);
	}
	/* After the rows were collected, so that each row's process is there. */
	latest = smp_load_acquire(&group->process);
	for (process = latest; any && process; process = process->older)
		add_process(cursor, group, process);

	list_for_each_entry(thread, &group->threads, link.list) {
		if (st_thread_listed(thread) && any && st_cursor_make_room(cursor)) {
			st_thread_view(thread, cursor->now, &view);
			add_thread(cursor, thread, latest, &view);
			add_rows(cursor, &thread->rows, thread->tid, &view, task);
		}
	}
	add_rows(cursor, &group->rows, 0, NULL, task);
	if (task)
		put_task_struct(task);
	return 0;
}

static const char overflow_name[] = "[overflow]";

static noinline void add_overflow_thread(struct st_cursor *cursor)
{
	const struct st_totals *sum = &cursor->pass.overflow;
	struct st_rec_thread thread = {
		.lifetime_ns = sum->lifetime,
		.reason = ST_REASON_ENDED,
		.state = 'X',
		.usage = sum->usage,
	};

	strscpy(thread.comm, overflow_name, sizeof(thread.comm));
	memcpy(thread.reason_ns, sum->reason_ns, sizeof(sum->reason_ns));
	memcpy(thread.idle_ns, sum->idle_ns, sizeof(sum->idle_ns));
	st_record_add(cursor, &thread.h, sizeof(thread), ST_REC_THREAD);
}

static noinline void add_overflow_calls(struct st_cursor *cursor)
{
	const struct st_totals *sum = &cursor->pass.overflow;
	struct st_rec_call_total calls = {
		.nr = ST_NR_OVERFLOW,
		.calls = sum->calls,
		.errors = sum->errors,
		.total_ns = sum->call_ns,
		.min_ns = sum->call_min,
		.max_ns = sum->call_max,
		.off_cpu_ns = sum->call_off_cpu,
	};

	st_record_add(cursor, &calls.h, sizeof(calls), ST_REC_CALL_TOTAL);
}

static noinline void add_unowned(struct st_cursor *cursor, enum st_unowned_kind kind)
{
	const struct st_unowned *unowned = &cursor->watch->unowned;
	struct st_rec_file file = {
		.process = ST_NO_PROCESS,
		.fd = -1,
		.type = ST_TYPE_DISK,
		.name_length = strlen(st_unowned_names[kind]),
		.pages.device_read_bytes = atomic64_read(&unowned->read_bytes[kind]),
		.pages.device_write_bytes = atomic64_read(&unowned->write_bytes[kind]),
	};
	size_t start;

	if (!file.pages.device_read_bytes && !file.pages.device_write_bytes)
		return;
	start = st_record_open(cursor, &file.h, sizeof(file), ST_REC_FILE);
	seq_write(cursor->out, st_unowned_names[kind], file.name_length);
	st_record_close(cursor, start);
}

static void add_overflow(struct st_cursor *cursor)
{
	struct st_rec_file file = {
		.fd = -1,
		.name_length = sizeof(overflow_name) - 1,
		.io = cursor->pass.overflow.io,
		.pages = cursor->pass.overflow.pages,
	};
	enum st_unowned_kind kind;
	size_t start;

	for (kind = 0; kind < ST_UNOWNED_KINDS; kind++)
		add_unowned(cursor, kind);
	if (cursor->pass.overflow.threads)
		add_overflow_thread(cursor);
	if (cursor->pass.overflow.calls)
		add_overflow_calls(cursor);
	if (cursor->pass.overflow.rows) {
		start = st_record_open(cursor, &file.h, sizeof(file), ST_REC_FILE);
		seq_write(cursor->out, overflow_name, file.name_length);
		st_record_close(cursor, start);
	}
	st_record_neighbours(cursor);
	st_record_end(cursor);
}

const struct st_view st_view_snapshot = {
	.head = st_record_summary,
	.group = add_group,
	.tail = add_overflow,
};
