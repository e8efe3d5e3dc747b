// SPDX-License-Identifier: GPL-2.0
/*
 * The records of syscalls. A plain call goes straight from the exit probe into the
 * ring. One that needs user memory, a filter or a name, or that does not fit, is
 * left as a job, and the task writes it on its way back to user mode.
 */
#include <linux/sched/task.h>

#include "base/clock.h"
#include "base/peek.h"
#include "io/pages.h"
#include "stream/call.h"
#include "stream/capture.h"
#include "stream/maps.h"
#include "stream/stack.h"

#define PENDING_AFTER	(NSEC_PER_SEC / 4)
#define LONGEST_RECORD	ALIGN(offsetof(struct st_rec_call, fields) + (ST_FIELDS + 1) * 8, 8)

struct packer {
	u8 *at;
	u32 widths;
};

/* Stores eight bytes, and keeps as many of them as the value needs. */
static __always_inline void pack(struct packer *packer, enum st_call_field field, u64 value)
{
	if (!value)
		return;
	__builtin_memcpy(packer->at, &value, sizeof(value));
	if (value <= U16_MAX) {
		packer->at += 2;
		packer->widths |= 1U << 2 * field;
	} else if (value <= U32_MAX) {
		packer->at += 4;
		packer->widths |= 2U << 2 * field;
	} else {
		packer->at += 8;
		packer->widths |= 3U << 2 * field;
	}
}

static __always_inline u32 id_of(const struct st_row *row)
{
	return row ? row->id : 0;
}

/* "plain" leaves out what a plain call never has. */
static __always_inline size_t pack_call(struct st_rec_call *record,
					const struct st_call_event *call, bool plain, u64 delay)
{
	struct packer packer = { .at = (u8 *)record + offsetof(struct st_rec_call, fields) };
	unsigned int count = call->arg_count;
	s64 ret = call->args[ST_ARG_RET];

	pack(&packer, ST_FIELD_NR, call->nr);
	pack(&packer, ST_FIELD_DURATION, call->ns);
	pack(&packer, ST_FIELD_RET, (u64)ret << 1 ^ ret >> 63);
	if (count > 0) {
		pack(&packer, ST_FIELD_ARG0, call->args[0]);
		if (count > 1)
			pack(&packer, ST_FIELD_ARG0 + 1, call->args[1]);
		if (count > 2)
			pack(&packer, ST_FIELD_ARG0 + 2, call->args[2]);
		if (count > 3) {
			pack(&packer, ST_FIELD_ARG0 + 3, call->args[3]);
			pack(&packer, ST_FIELD_ARG0 + 4, count > 4 ? call->args[4] : 0);
			pack(&packer, ST_FIELD_ARG0 + 5, count > 5 ? call->args[5] : 0);
		}
	}
	pack(&packer, ST_FIELD_FILE0, id_of(call->files[0]));
	if (!plain) {
		pack(&packer, ST_FIELD_FILE1, id_of(call->files[1]));
		pack(&packer, ST_FIELD_FILE_RET, id_of(call->files[2]));
	}
	pack(&packer, ST_FIELD_OFF_CPU, call->off_cpu);
	if (!plain) {
		pack(&packer, ST_FIELD_DELAY, delay);
		pack(&packer, ST_FIELD_BYTES, call->flags & ST_CALL_BYTES ? call->bytes : 0);
	}
	__builtin_memset(packer.at, 0, 8);
	record->widths = packer.widths;
	record->h.flags = call->flags;
	return ALIGN(packer.at - (u8 *)record, 8);
}

/* The delay is known only once there is room. */
static bool put_call(const struct st_writer *writer, const struct st_call_event *call, u8 type)
{
	struct st_watch *watch = writer->thread->watch;
	enum st_room room = type == ST_REC_ASYNC ? ST_ROOM_STATE : ST_ROOM_BULK;
	struct st_rec_call *record;
	struct st_slot slot;
	bool stopped;
	u64 now;

	do {
		rcu_read_lock();
		stopped = st_watch_stopped(watch);
		record = stopped ? NULL : st_ring_reserve(watch, &slot, LONGEST_RECORD, room);
		if (record) {
			now = max3(st_now(), slot.ring->last, call->begin + call->ns);
			record->h.type = type;
			record->h.tid = writer->thread->tid;
			st_ring_commit(&slot, &record->h,
				       pack_call(record, call, false, now - call->begin - call->ns),
				       now);
		}
		rcu_read_unlock();
	} while (!record && !stopped && st_wait_for_room(writer, slot.ring));
	return record;
}

/* The filters that need nothing of the task. */
static bool passes(const struct st_watch *watch, const struct st_call_event *call)
{
	if (watch->flags & ST_WATCH_ONLY_FAILED && !IS_ERR_VALUE(call->args[ST_ARG_RET]))
		return false;
	if (watch->flags & ST_WATCH_ONLY_IO && !(call->flags & ST_CALL_OP))
		return false;
	return call->ns >= watch->filter->min_duration;
}

/* Returns false if the ring had no room. "regs" may be NULL. */
static bool write_call(const struct st_writer *plain_writer, const struct st_call_event *call,
		       const struct pt_regs *regs, u8 type)
{
	const struct st_filter *filter = plain_writer->thread->watch->filter;
	struct st_rec_pages pages = { .h.type = ST_REC_PAGES, .pages = call->pages };
	struct st_writer writer = *plain_writer;
	unsigned int i;

	writer.user.compat = call->flags & ST_CALL_COMPAT;
	if (filter->paths_size && !st_call_touches_paths(&writer, call))
		return true;
	for (i = 0; i < ARRAY_SIZE(call->files); i++)
		if (!st_put_name(&writer, call->files[i]))
			return false;
	if (!st_write_captures(&writer, call))
		return false;
	if (filter->stack_size && regs && !st_write_stack(&writer, regs, filter->stack_size))
		return false;
	if (call->paged && !st_put(&writer, &pages.h, sizeof(pages), NULL, 0))
		return false;
	return put_call(&writer, call, type);
}

static void forget(struct st_call_event *call)
{
	call->execed = false;
	call->paged = false;
	memset(&call->pages, 0, sizeof(call->pages));
}

bool st_write_own_call(const struct st_writer *writer)
{
	struct st_call_event *call = &writer->thread->stream->call;
	struct st_watch *watch = writer->thread->watch;
	bool has_stack = current->mm && !call->execed;

	if (!write_call(writer, call, has_stack ? task_pt_regs(current) : NULL, ST_REC_CALL) &&
	    !st_watch_stopped(watch))
		st_ring_drop(watch, ST_LOSS_CALL_EVENTS);
	forget(call);
	return true;
}

static const struct st_rule *rule_of(const struct st_watch *watch, u32 nr, bool compat)
{
	return nr < ST_RULE_NR_MAX ? watch->filter->by_nr[compat][nr] : NULL;
}

static bool streamed(const struct st_watch *watch, const struct st_rule *rule)
{
	return rule ? !rule->skip : !(watch->flags & ST_WATCH_ONLY_RULES);
}

/* Decides once how a thread's calls of one number are streamed. Returns which fds to resolve. */
unsigned int st_call_plan(const struct st_thread *thread, struct st_call *call, unsigned int fds)
{
	struct st_call_detail *detail = call->detail;
	const struct st_watch *watch = thread->watch;
	const struct st_filter *filter = watch->filter;
	const struct st_rule *rule;
	bool captures;

	detail->watch_entry = watch->events & ST_EVENTS_MAPS && detail->nr->flags & ST_NR_MAPS;
	if (!thread->stream || !filter)
		return fds;
	rule = rule_of(watch, st_call_nr(call), call->compat);
	if (!streamed(watch, rule) || (watch->flags & ST_WATCH_ONLY_IO && call->io < ST_IO_SOCKETCALL))
		return fds;

	captures = rule && rule->captures[0].kind;
	fds = fds ?: rule && call->io != ST_IO_SOCKETCALL ? rule->fd_args : 0;
	detail->rule = rule;
	detail->args = rule ? rule->args : 6;
	detail->watch_entry |= captures;
	detail->streaming = ST_STREAM_CHECKED;
	if (!captures && !detail->watch_entry && hweight8(fds) < 2 && !filter->stack_size &&
	    !filter->paths_size && !filter->min_duration &&
	    !(watch->flags & ST_WATCH_ONLY_FAILED) &&
	    (call->io == ST_IO_PLAIN || call->io == ST_IO_READ || call->io == ST_IO_WRITE))
		detail->streaming = ST_STREAM_PLAIN;
	return fds;
}

static noinline void note_entry(struct st_stream *stream, const struct st_call *call)
{
	if (call->detail->nr->flags & ST_NR_MAPS)
		stream->code_pages = READ_ONCE(current->mm->exec_vm);
	stream->call.rule = call->detail->rule;
	stream->call.flags = 0;
	if (stream->call.rule)
		st_capture_at_entry(&stream->call, call->compat);
}

void st_call_begin(struct st_thread *thread, const struct st_call *call, const struct pt_regs *regs)
{
	struct st_call_event *event = &thread->stream->call;

	if (unlikely(call->compat))
		st_arch_args(regs, true, event->args);
	else if (call->detail->args || call->detail->watch_entry)
		st_arch_args(regs, false, event->args);
	event->written_back = atomic_read(&st_pages_written_back);
	if (unlikely(call->detail->watch_entry))
		note_entry(thread->stream, call);
}

void st_call_execed(struct st_thread *thread, const char *path)
{
	struct st_call_event *call = &thread->stream->call;

	call->execed = thread->call;
	call->entry_cut = strscpy((char *)call->entry, path, sizeof(call->entry)) < 0;
}

static __always_inline void fill(struct st_call_event *event, const struct st_thread *thread,
				 const struct st_call *call, long ret, u64 ns, u8 flags)
{
	event->nr = st_call_nr(call);
	event->ns = ns;
	event->off_cpu = min(thread->call_off_cpu, ns);
	event->args[ST_ARG_RET] = ret;
	event->arg_count = call->detail->args;
	event->flags = flags | (call->compat ? ST_CALL_COMPAT : 0);
	event->files[0] = call->fd[0] ? thread->held[ST_HELD_FD0] : NULL;
}

static void count_pages_meanwhile(const struct st_thread *thread, struct st_call_event *call)
{
	struct st_call_pages *pages = &call->pages;

	if (!(thread->collect & ST_COLLECT_PAGES))
		return;
	pages->written_back = atomic_read(&st_pages_written_back) - call->written_back;
	if (pages->woke_kswapd)
		pages->kswapd_freed = atomic_read(&st_pages_kswapd_freed) - pages->kswapd_freed;
	call->paged |= !!pages->written_back;
}

/* Whether the exit probe can write the call, given room. */
static bool needs_no_task(const struct st_watch *watch, const struct st_call_event *call)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(call->files); i++)
		if (call->files[i] && call->files[i]->naming == ST_NAMING_ASKED)
			return false;
	return !(call->rule && call->rule->captures[0].kind) && !watch->filter->stack_size &&
	       !call->paged;
}

static noinline void end_slowly(struct st_thread *thread, const struct st_call *call, long ret,
				u64 ns, const struct st_outcome *outcome)
{
	struct st_writer writer = { thread, { current, ST_CTX_PROBE }, ST_FULL_FAIL };
	struct st_call_event *event = &thread->stream->call;
	const struct st_call_detail *detail = call->detail;
	unsigned int held = outcome->opened;

	if (call->fd[1])
		held |= BIT(ST_HELD_FD1);
	if (call->io == ST_IO_SOCKETCALL || held & BIT(ST_HELD_FD0))
		held |= BIT(ST_HELD_FD0);
	fill(event, thread, call, ret, ns, outcome->flags);
	if (held & BIT(ST_HELD_FD0))
		event->files[0] = thread->held[ST_HELD_FD0];
	event->files[1] = held & BIT(ST_HELD_FD1) ? thread->held[ST_HELD_FD1] : NULL;
	event->files[2] = held & BIT(ST_HELD_RET) ? thread->held[ST_HELD_RET] : NULL;
	event->rule = detail->rule;
	event->begin = thread->call_begin;
	event->bytes = outcome->bytes;
	count_pages_meanwhile(thread, event);

	if (!detail->streaming || !passes(thread->watch, event))
		forget(event);
	else if (!thread->stream->jobs && needs_no_task(thread->watch, event) &&
		 write_call(&writer, event, NULL, ST_REC_CALL))
		forget(event);
	else if (!thread->stream->lossless && needs_no_task(thread->watch, event) &&
		 !thread->stream->jobs)
		st_write_own_call(&writer);
	else
		st_post(thread, ST_JOB_CALL, ST_CTX_PROBE);

	if (thread->events & ST_EVENTS_MAPS && detail->nr->flags & ST_NR_MAPS && !IS_ERR_VALUE(ret) &&
	    current->mm)
		st_maps_after_call(thread, detail->nr, ret);
}

void st_call_end(struct st_thread *thread, const struct st_call *call, long ret, u64 ns,
		 const struct st_outcome *outcome)
{
	struct st_call_event *event = &thread->stream->call;
	const struct st_row *row = call->fd[0] ? thread->held[ST_HELD_FD0] : NULL;
	struct st_rec_call *record = NULL;
	struct st_slot slot;

	if (likely(call->detail->streaming == ST_STREAM_PLAIN && !event->paged &&
		   !thread->stream->jobs && (!row || row->announced) &&
		   event->written_back == atomic_read(&st_pages_written_back)))
		record = st_ring_reserve(thread->watch, &slot, LONGEST_RECORD, ST_ROOM_BULK);
	if (unlikely(!record)) {
		end_slowly(thread, call, ret, ns, outcome);
		return;
	}
	fill(event, thread, call, ret, ns, outcome->flags);
	record->h.type = ST_REC_CALL;
	record->h.tid = thread->tid;
	st_ring_commit(&slot, &record->h, pack_call(record, event, true, 0),
		       thread->call_begin + ns);
}

/* Counts the request, and records it if there is room: its completion cannot be held up. */
void st_async_end(struct st_thread *thread, const struct st_async *async)
{
	struct st_writer writer = { thread, { current, ST_CTX_PROBE }, ST_FULL_FAIL };
	struct st_watch *watch = thread->watch;
	struct st_call_event call;
	u64 ns = async->end - min(async->begin, async->end);

	st_transfer_add(thread, async->row, async->op, async->ret, async->end - ns, ns);
	if (!(thread->events & ST_EVENTS_CALLS) || watch->flags & ST_WATCH_ONLY_RULES)
		return;
	memset(&call, 0, offsetof(struct st_call_event, entry));
	call.nr = async->nr;
	call.flags = async->op;
	call.args[0] = async->fd;
	call.args[ST_ARG_RET] = async->ret;
	call.arg_count = 1;
	call.files[async->op == ST_OP_OPEN ? 2 : 0] = async->row;
	call.begin = async->end - ns;
	call.ns = ns;
	if (passes(watch, &call) && !write_call(&writer, &call, NULL, ST_REC_ASYNC))
		st_ring_drop(watch, ST_LOSS_CALL_EVENTS);
}

/* Describes the call that a task is in, which it may leave at any moment. */
static bool find_pending(const struct st_thread *thread, struct task_struct *task,
			 const struct pt_regs *regs, struct st_call_event *event)
{
	const struct st_call *call = READ_ONCE(thread->call);
	bool compat = st_arch_call_compat(task);
	const struct st_nr *nr;

	event->begin = READ_ONCE(thread->call_begin);
	event->nr = st_arch_call_nr(regs);
	if (call && call->fd[0]) {
		event->files[0] = READ_ONCE(thread->held[ST_HELD_FD0]);
		event->files[1] = call->fd[1] ? READ_ONCE(thread->held[ST_HELD_FD1]) : NULL;
	}
	nr = st_nr_of(event->nr, compat);
	if (!call) {
		/* It may be in a call that began before the watch did. */
		if (event->begin || thread->newborn || (int)event->nr < 0 ||
		    task->flags & (PF_KTHREAD | PF_IO_WORKER) || task_is_running(task) ||
		    task_is_stopped_or_traced(task))
			return false;
		event->begin = thread->begin;
		if (nr->fd[0] && !nr->fd[1] && thread->waiting)
			event->files[0] = READ_ONCE(thread->held[ST_HELD_WAIT]);
		if (event->files[0] && event->files[0]->fd < 0)
			event->files[0] = NULL;
	}
	st_arch_args(regs, compat, event->args);
	event->rule = rule_of(thread->watch, event->nr, compat);
	event->arg_count = event->rule ? event->rule->args : 6;
	event->flags = ST_CALL_PENDING | (compat ? ST_CALL_COMPAT : 0) | st_transfer_flags(nr->io);
	return streamed(thread->watch, event->rule);
}

static void write_pending_call(struct st_thread *thread, u64 now)
{
	u64 begin = READ_ONCE(thread->call_begin), since = begin ?: thread->begin;
	struct st_writer writer = { thread, { NULL, ST_CTX_SLEEP }, ST_FULL_FAIL };
	struct st_call_event call;
	struct pt_regs regs;

	if (!(thread->events & ST_EVENTS_CALLS) || (begin && !READ_ONCE(thread->call)) ||
	    since + PENDING_AFTER > now || thread->stream->told_pending == since)
		return;
	writer.user.task = st_thread_get_task(thread);
	if (!writer.user.task)
		return;
	memset(&call, 0, offsetof(struct st_call_event, entry));
	if (writer.user.task != current && st_peek_regs(writer.user.task, &regs) &&
	    find_pending(thread, writer.user.task, &regs, &call) && call.begin == since) {
		call.ns = now - since;
		if (passes(thread->watch, &call) && write_call(&writer, &call, &regs, ST_REC_CALL))
			thread->stream->told_pending = since;
	}
	put_task_struct(writer.user.task);
}

/* In the reader. What does not fit is tried again next time. */
void st_write_pending_calls(struct st_watch *watch)
{
	struct st_thread *thread;
	struct st_group *group;
	u64 now = st_now();

	mutex_lock(&watch->lock);
	st_watch_collect(watch);
	list_for_each_entry(group, &watch->groups, link.list) {
		if (atomic_read(&group->running))
			st_group_for_each_thread(thread, group)
				write_pending_call(thread, now);
		cond_resched();
	}
	mutex_unlock(&watch->lock);
}
