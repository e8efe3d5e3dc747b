// SPDX-License-Identifier: GPL-2.0
/* The debugfs tables that have a line for each thread: tasks, reasons and syscalls. */
#include <linux/poll.h>

#include "model/call.h"
#include "peek/classify.h"
#include "read/field.h"
#include "read/views.h"

#define BUCKET_COLUMN(id, name) " " name "_ns"
#define BUCKET_NAME(id, name) name,
#define REASON_NAME(id, bucket, name) name,

static void add_times(struct seq_file *out, u64 lifetime, const u64 *reason_ns)
{
	s64 bucket_ns[ST_BUCKETS] = {};
	unsigned int i;

	st_buckets_add(bucket_ns, reason_ns, 1);
	st_field_number(out, lifetime);
	for (i = 0; i < ST_BUCKETS; i++)
		st_field_number(out, bucket_ns[i]);
	st_field_end_line(out);
}

static int add_tasks(struct st_cursor *cursor, struct st_group *group)
{
	struct seq_file *out = cursor->out;
	struct st_thread_view view;
	struct st_thread *thread;

	st_group_for_each_thread(thread, group) {
		if (!st_thread_listed(thread) || !st_cursor_make_room(cursor))
			continue;
		st_thread_view(thread, cursor->now, &view);
		st_field_number(out, thread->tid);
		st_field_number(out, group->pid);
		st_field_number(out, view.ppid);
		st_field_text(out, thread->comm, strnlen(thread->comm, sizeof(thread->comm)));
		st_field_text(out, &view.state, 1);
		add_times(out, view.lifetime, view.reason_ns);
	}
	return 0;
}

static void add_overflow_task(struct st_cursor *cursor)
{
	if (!cursor->pass.overflow.threads)
		return;
	seq_puts(cursor->out, "0 0 0 [overflow] - ");
	add_times(cursor->out, cursor->pass.overflow.lifetime, cursor->pass.overflow.reason_ns);
}

const struct st_view st_view_tasks = {
	.header = "tid pid ppid comm state lifetime_ns" ST_BUCKET_LIST(BUCKET_COLUMN),
	.group = add_tasks,
	.tail = add_overflow_task,
};

static void add_reason_lines(struct seq_file *out, u32 tid, const u64 *reason_ns)
{
	static const char *const buckets[] = { ST_BUCKET_LIST(BUCKET_NAME) };
	static const char *const reasons[] = { ST_REASON_LIST(REASON_NAME) };
	unsigned int i;

	for (i = 0; i < ST_REASONS; i++)
		if (reason_ns[i])
			seq_printf(out, "%u %s.%s %llu\n", tid, buckets[st_reasons[i].bucket],
				   reasons[i], reason_ns[i]);
}

static int add_reasons(struct st_cursor *cursor, struct st_group *group)
{
	struct st_thread_view view;
	struct st_thread *thread;

	st_group_for_each_thread(thread, group) {
		if (!st_thread_listed(thread) || !st_cursor_make_room(cursor))
			continue;
		st_thread_view(thread, cursor->now, &view);
		add_reason_lines(cursor->out, thread->tid, view.reason_ns);
	}
	return 0;
}

static void add_overflow_reasons(struct st_cursor *cursor)
{
	add_reason_lines(cursor->out, 0, cursor->pass.overflow.reason_ns);
}

const struct st_view st_view_reasons = {
	.header = "tid reason ns",
	.group = add_reasons,
	.tail = add_overflow_reasons,
};

static void add_call_name(struct seq_file *out, const struct st_call *call)
{
	static const char *const ops[] = {
		"", [EPOLL_CTL_ADD] = ":ADD", [EPOLL_CTL_DEL] = ":DEL", [EPOLL_CTL_MOD] = ":MOD",
	};
	const char *name = st_nr_of(st_call_nr(call), call->compat)->name;

	if (name)
		seq_printf(out, "%s%s ", name, ops[call->op]);
	else
		seq_printf(out, "syscall_%d ", (int)st_call_nr(call));
}

static void add_numbers(struct seq_file *out, u64 calls, u64 errors, u64 total, u64 min, u64 max)
{
	st_field_number(out, calls);
	st_field_number(out, errors);
	st_field_number(out, total);
	st_field_number(out, min);
	st_field_number(out, max);
	st_field_end_line(out);
}

static int add_calls(struct st_cursor *cursor, struct st_group *group)
{
	struct seq_file *out = cursor->out;
	const struct st_call *call;
	struct st_thread *thread;
	unsigned int i;

	st_group_for_each_thread(thread, group) {
		if (!st_thread_listed(thread) || !st_cursor_make_room(cursor))
			continue;
		st_thread_for_each_call(call, i, thread) {
			if (!READ_ONCE(call->calls))
				continue;
			st_field_number(out, thread->tid);
			add_call_name(out, call);
			add_numbers(out, call->calls, call->errors, call->total_ns, call->min_ns,
				    call->max_ns);
		}
	}
	return 0;
}

static void add_overflow_calls(struct st_cursor *cursor)
{
	const struct st_totals *sum = &cursor->pass.overflow;

	if (!sum->calls)
		return;
	seq_puts(cursor->out, "0 [overflow] ");
	add_numbers(cursor->out, sum->calls, sum->errors, sum->call_ns, sum->call_min,
		    sum->call_max);
}

const struct st_view st_view_syscalls = {
	.header = "tid name calls errors total_ns min_ns max_ns",
	.group = add_calls,
	.tail = add_overflow_calls,
};
