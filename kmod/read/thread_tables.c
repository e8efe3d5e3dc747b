// SPDX-License-Identifier: GPL-2.0
/* The debugfs tables that have rows for threads: tasks, reasons and syscalls. */
#include <linux/poll.h>

#include "io/calls.h"
#include "read/views.h"

#define BUCKET_COLUMN(id, name) " " name "_ns"
#define BUCKET_NAME(id, name) name,
#define REASON_ROW(id, bucket, name) { ST_BUCKET_##bucket, name },

static void add_times(struct st_buffer *out, u64 lifetime, const u64 *reason_ns)
{
	s64 bucket_ns[ST_BUCKETS] = {};
	unsigned int i;

	st_buckets_add(bucket_ns, reason_ns, 1);
	st_buffer_number(out, lifetime);
	for (i = 0; i < ST_BUCKETS; i++)
		st_buffer_number(out, bucket_ns[i]);
	st_buffer_end_row(out);
}

static void add_tasks(struct st_cursor *cursor, struct st_group *group)
{
	struct st_buffer *out = &cursor->out;
	struct st_thread_view view;
	struct st_thread *thread;

	st_group_for_each_thread(thread, group) {
		if (!st_cursor_lists(cursor, thread))
			continue;
		st_thread_view(thread, cursor->now, &view);
		st_buffer_number(out, thread->tid);
		st_buffer_number(out, group->pid);
		st_buffer_number(out, thread->process->ppid);
		st_buffer_text(out, thread->comm, strnlen(thread->comm, sizeof(thread->comm)));
		st_buffer_text(out, &view.state, 1);
		add_times(out, view.lifetime, view.reason_ns);
	}
}

static void add_overflow_task(struct st_cursor *cursor)
{
	if (!cursor->overflow.threads)
		return;
	st_buffer_print(&cursor->out, "0 0 0 [overflow] - ");
	add_times(&cursor->out, cursor->overflow.lifetime, cursor->overflow.reason_ns);
}

const struct st_view st_view_tasks = {
	.header = "tid pid ppid comm state lifetime_ns" ST_BUCKET_LIST(BUCKET_COLUMN),
	.group = add_tasks,
	.tail = add_overflow_task,
};

static void add_reason_rows(struct st_buffer *out, u32 tid, const u64 *reason_ns)
{
	static const char *const buckets[] = { ST_BUCKET_LIST(BUCKET_NAME) };
	static const struct {
		enum st_bucket bucket;
		const char *name;
	} reasons[] = { ST_REASON_LIST(REASON_ROW) };
	unsigned int i;

	for (i = 0; i < ST_REASONS; i++)
		if (reason_ns[i])
			st_buffer_print(out, "%u %s.%s %llu\n", tid, buckets[reasons[i].bucket],
					reasons[i].name, reason_ns[i]);
}

static void add_reasons(struct st_cursor *cursor, struct st_group *group)
{
	struct st_thread_view view;
	struct st_thread *thread;

	st_group_for_each_thread(thread, group) {
		if (!st_cursor_lists(cursor, thread))
			continue;
		st_thread_view(thread, cursor->now, &view);
		add_reason_rows(&cursor->out, thread->tid, view.reason_ns);
	}
}

static void add_overflow_reasons(struct st_cursor *cursor)
{
	add_reason_rows(&cursor->out, 0, cursor->overflow.reason_ns);
}

const struct st_view st_view_reasons = {
	.header = "tid reason ns",
	.group = add_reasons,
	.tail = add_overflow_reasons,
};

static void add_call_name(struct st_buffer *out, const struct st_call *call)
{
	static const char *const ops[] = {
		"", [EPOLL_CTL_ADD] = ":ADD", [EPOLL_CTL_DEL] = ":DEL", [EPOLL_CTL_MOD] = ":MOD",
	};
	const char *name = st_nr_of(st_call_nr(call), call->compat)->name;

	if (name)
		st_buffer_print(out, "%s%s ", name, ops[call->op]);
	else
		st_buffer_print(out, "syscall_%d ", (int)st_call_nr(call));
}

static void add_numbers(struct st_buffer *out, u64 calls, u64 errors, u64 total, u64 min, u64 max)
{
	st_buffer_number(out, calls);
	st_buffer_number(out, errors);
	st_buffer_number(out, total);
	st_buffer_number(out, min);
	st_buffer_number(out, max);
	st_buffer_end_row(out);
}

static void add_calls(struct st_cursor *cursor, struct st_group *group)
{
	struct st_buffer *out = &cursor->out;
	const struct st_call *call;
	struct st_thread *thread;
	unsigned int i;

	st_group_for_each_thread(thread, group) {
		if (!st_cursor_lists(cursor, thread))
			continue;
		st_thread_for_each_call(call, i, thread) {
			if (!READ_ONCE(call->calls))
				continue;
			st_buffer_number(out, thread->tid);
			add_call_name(out, call);
			add_numbers(out, call->calls, call->errors, call->total_ns, call->min_ns,
				    call->max_ns);
		}
	}
}

static void add_overflow_calls(struct st_cursor *cursor)
{
	const struct st_totals *sum = &cursor->overflow;

	if (!sum->calls)
		return;
	st_buffer_print(&cursor->out, "0 [overflow] ");
	add_numbers(&cursor->out, sum->calls, sum->errors, sum->call_ns, sum->call_min,
		    sum->call_max);
}

const struct st_view st_view_syscalls = {
	.header = "tid name calls errors total_ns min_ns max_ns",
	.group = add_calls,
	.tail = add_overflow_calls,
};
