// SPDX-License-Identifier: GPL-2.0
/*
 * The records of syscalls. One that needs a stack or a late name, or that does not fit,
 * is left as a job, and the task writes it on its way back to user mode.
 */
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/unistd.h>
#include <net/sock.h>

#include "base/clock.h"
#include "model/call.h"
#include "peek/socket.h"
#include "stream/call.h"
#include "stream/capture.h"
#include "stream/maps.h"
#include "stream/pack.h"
#include "stream/paths.h"
#include "stream/stack.h"

static __always_inline size_t pack_call(struct st_rec_call *record, const struct st_call_event *call, u64 delay)
{
	struct st_packer packer = st_pack_start(record, call->nr, call->ns, call->args[ST_ARG_RET]);
	unsigned int i, count = call->arg_count;

#pragma GCC unroll 6
	for (i = 0; i < 6; i++) {
		if (i == count)
			break;
		st_pack(&packer, ST_FIELD_ARG0 + i, call->args[i]);
	}
#pragma GCC unroll 3
	for (i = 0; i < 3; i++)
		if (call->files[i])
			st_pack_optional(&packer, ST_FIELD_FILE0 + i, call->files[i]->id);
	st_pack_optional(&packer, ST_FIELD_OFF_CPU, call->off_cpu);
	st_pack_optional(&packer, ST_FIELD_DELAY, delay);
	st_pack_optional(&packer, ST_FIELD_BYTES, call->flags & ST_CALL_BYTES ? call->bytes : 0);
	st_pack_optional(&packer, ST_FIELD_FACTS, call->facts);
	return st_pack_end(record, &packer);
}

static void copy_staged(u8 *to, u8 *staged, size_t size, u64 time)
{
	struct st_record *record;

	for (record = (void *)staged; (u8 *)record < staged + size; record = (void *)record + record->size)
		record->time = time;
	memcpy(to, staged, size);
}

/*
 * Writes the call with its DATA, PAGES and WAITED, all or none. The DATA take at most "size" bytes, and
 * are copied straight into the ring unless they are "staged". The delay is known only once there is room.
 */
static __always_inline bool write_records(const struct st_writer *writer, const struct st_call_event *call,
					  u8 type, u8 *staged, size_t size, bool late)
{
	enum st_room room = type == ST_REC_ASYNC ? ST_ROOM_STATE : ST_ROOM_BULK;
	u64 now, end = call->begin + call->ns;
	u32 tid = writer->thread->tid;
	struct st_rec_call *record;
	struct st_slot slot;
	size_t most = size + sizeof(struct st_rec_pages) + sizeof(struct st_rec_waited) + ST_LONGEST_CALL;
	u8 *to = late ? st_write_reserve(writer, &slot, most, room) : st_write_reserve_in_probe(writer, &slot, most, room);

	if (!to)
		return false;
	now = max3(st_now(), slot.ring->last, end);
	if (unlikely(staged))
		copy_staged(to, staged, size, now);
	else if (size)
		size = st_pack_captures(writer, call, to, now);
	if (call->paged) {
		*(struct st_rec_pages *)(to + size) = (struct st_rec_pages){
			{ sizeof(struct st_rec_pages), ST_REC_PAGES, .tid = tid, .time = now }, call->pages
		};
		size += sizeof(struct st_rec_pages);
	}
	if (unlikely(call->off_cpu >= ST_WAITED_MIN_NS) && call->rule) {
		*(struct st_rec_waited *)(to + size) = (struct st_rec_waited){
			{ sizeof(struct st_rec_waited), ST_REC_WAITED, .tid = tid, .time = now }, call->waits
		};
		size += sizeof(struct st_rec_waited);
	}
	record = (void *)(to + size);
	record->h.type = type;
	record->h.flags = call->flags;
	record->h.tid = tid;
	slot.ring->head += size;
	st_ring_commit(&slot, &record->h, pack_call(record, call, now - end), now);
	return true;
}

/* Another task's memory, and another process's files, cannot be read with interrupts off. */
static noinline bool write_staged(const struct st_writer *writer, const struct st_call_event *call, u8 type)
{
	u8 *staged = kvmalloc(call->data_room, GFP_KERNEL | __GFP_NOWARN);
	size_t size = staged ? st_pack_captures(writer, call, staged, 0) : 0;
	bool written = write_records(writer, call, type, staged, size, true);

	if (!staged)
		st_watch_lose_memory(writer->thread->watch);
	kvfree(staged);
	return written;
}

/* The filters that need nothing of the task. */
bool st_call_passes(const struct st_watch *watch, const struct st_call_event *call)
{
	if (watch->flags & ST_WATCH_ONLY_FAILED && !IS_ERR_VALUE(call->args[ST_ARG_RET]))
		return false;
	if (watch->flags & ST_WATCH_ONLY_IO && !(call->flags & ST_CALL_OP))
		return false;
	return call->ns >= watch->filter->min_duration;
}

/* The exit probe has a copy of its own, without what only a "late" writer does. */
static __always_inline bool write_call(struct st_writer *writer, const struct st_call_event *call,
				       const struct pt_regs *regs, u8 type, bool late)
{
	const struct st_filter *filter = writer->thread->watch->filter;

	writer->user.compat = call->flags & ST_CALL_COMPAT;
	if (unlikely(filter->paths_size) && !st_call_touches_paths(writer, call))
		return true;
	if (!st_write_name(writer, call->files[0]) || !st_write_name(writer, call->files[1]) ||
	    !st_write_name(writer, call->files[2]))
		return false;
	if (regs && filter->stack_size && !st_write_stack(writer, regs, filter->stack_size))
		return false;
	if (late && writer->user.ctx == ST_CTX_SLEEP && call->data_room)
		return write_staged(writer, call, type);
	return write_records(writer, call, type, NULL, call->data_room, late);
}

/* Returns false if the ring had no room. "regs" may be NULL. */
bool st_write_call(struct st_writer *writer, const struct st_call_event *call,
		   const struct pt_regs *regs, u8 type)
{
	return write_call(writer, call, regs, type, true);
}

static inline void forget(struct st_call_event *call)
{
	call->execed = false;
	call->facts = 0;
	if (call->paged)
		memset(&call->pages, 0, sizeof(call->pages));
	call->paged = false;
}

bool st_write_own_call(const struct st_writer *writer)
{
	struct st_writer own = *writer;
	struct st_call_event *call = &writer->thread->stream->call;
	struct st_watch *watch = writer->thread->watch;
	bool has_stack = current->mm && !call->execed;

	if (!st_write_call(&own, call, has_stack ? task_pt_regs(current) : NULL, ST_REC_CALL))
		st_ring_drop(watch, ST_LOSS_CALL_EVENTS);
	forget(call);
	return true;
}

const struct st_rule *st_rule_of(const struct st_watch *watch, u32 nr, bool compat)
{
	return nr < ST_RULE_NR_MAX ? watch->filter->by_nr[compat][nr] : NULL;
}

bool st_rule_streams(const struct st_watch *watch, const struct st_rule *rule)
{
	return rule ? !rule->skip : !(watch->flags & ST_WATCH_ONLY_RULES);
}

/* For a call whose plan has "at_entry". The others' arguments are read at their exit. */
void st_call_begin(struct st_thread *thread, const struct st_call *call, const struct pt_regs *regs)
{
	struct st_call_event *event = &thread->stream->call;

	thread->stream->code_pages = READ_ONCE(current->mm->exec_vm);
	st_arch_args(regs, call->compat, event->args);
	event->rule = call->detail->rule;
	event->flags = 0;
	if (event->rule)
		st_capture_at_entry(event, call->compat);
}

static __always_inline u16 facts_of(const struct st_row *row, unsigned int index)
{
	struct file *file;

	/* These cannot be deleted. */
	if (!row || row->type == ST_TYPE_ANON || (row->family && row->family != AF_NETLINK))
		return 0;
	file = st_file_of_fd(row->key.fd);
	if (!file)
		return 0;
	if (row->family == AF_NETLINK && !index)
		return (u8)(st_peek_member(st_sock_of(file)->sk_protocol) + 1) << ST_FACT_NETLINK_SHIFT;
	return st_file_deleted(file) ? ST_FACT_DELETED << index : 0;
}

/* At the entry of a call that has a rule, once its rows are found. */
void st_call_note_files(struct st_thread *thread, const struct st_call *call)
{
	thread->stream->call.facts = facts_of(thread->uses[ST_USE_FD0], 0) |
				     (call->fd[1] ? facts_of(thread->uses[ST_USE_FD1], 1) : 0);
}

void st_call_execed(struct st_thread *thread, const char *path)
{
	struct st_call_event *call = &thread->stream->call;

	call->execed = thread->call;
	call->entry_cut = strscpy((char *)call->entry, path, sizeof(call->entry)) < 0;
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

static bool awaits_name(const struct st_row *row)
{
	return row && unlikely(row->naming == ST_NAMING_ASKED);
}

static __always_inline void write_or_post(struct st_thread *thread, const struct st_call_detail *detail)
{
	struct st_writer writer = { thread, { current, ST_CTX_PROBE }, ST_FULL_FAIL };
	struct st_call_event *event = &thread->stream->call;

	if (unlikely(detail->needs_task || thread->stream->jobs) || awaits_name(event->files[0]) ||
	    awaits_name(event->files[1]) || awaits_name(event->files[2])) {
		st_post(thread, ST_JOB_CALL, ST_CTX_PROBE);
	} else if (likely(write_call(&writer, event, NULL, ST_REC_CALL, false))) {
		forget(event);
	} else if (st_stream_waits(thread)) {
		st_post(thread, ST_JOB_CALL, ST_CTX_PROBE);
	} else {
		st_ring_drop(thread->watch, ST_LOSS_CALL_EVENTS);
		forget(event);
	}
}

static __always_inline void record_call(struct st_thread *thread, const struct st_call *call, long ret, u64 ns,
					const struct st_outcome *outcome)
{
	struct st_call_event *event = &thread->stream->call;
	const struct st_call_detail *detail = call->detail;
	unsigned int used = outcome->opened | detail->files;

	event->nr = detail->nr;
	event->ns = ns;
	event->off_cpu = outcome->off_cpu;
	event->args[ST_ARG_RET] = ret;
	event->arg_count = detail->args;
	event->data_room = detail->data_room;
	event->flags = outcome->flags | (call->compat ? ST_CALL_COMPAT : 0);
	event->files[0] = used & BIT(ST_USE_FD0) ? thread->uses[ST_USE_FD0] : NULL;
	event->files[1] = used & BIT(ST_USE_FD1) ? thread->uses[ST_USE_FD1] : NULL;
	event->files[2] = used & BIT(ST_USE_RET) ? thread->uses[ST_USE_RET] : NULL;
	if (event->files[2] && (outcome->flags & ST_CALL_OP) == ST_OP_OPEN && detail->rule && st_fd_deleted(ret))
		event->facts |= ST_FACT_DELETED << 2;
	event->rule = detail->rule;
	event->begin = thread->call_begin;
	event->bytes = outcome->bytes;
	if (call->steps & (ST_STEP_BYTES | ST_STEP_GENERAL) && call->steps & ST_STEP_RECORD)
		count_pages_meanwhile(thread, event);
	if (unlikely(detail->filtered) && !st_call_passes(thread->watch, event)) {
		forget(event);
		return;
	}
	if (unlikely(call->compat) && !detail->at_entry)
		st_arch_args(task_pt_regs(current), true, event->args);
	else if (!detail->at_entry)
		st_arch_args(task_pt_regs(current), false, event->args);
	write_or_post(thread, detail);
}

void st_call_end(struct st_thread *thread, const struct st_call *call, long ret, u64 ns,
		 const struct st_outcome *outcome)
{
	const struct st_nr *nr;

	if (call->detail->streamed)
		record_call(thread, call, ret, ns, outcome);
	else
		forget(&thread->stream->call);
	if (likely(!call->detail->at_entry))
		return;
	nr = st_nr_of(st_call_nr(call), call->compat);
	if (thread->events & ST_EVENTS_MAPS && nr->flags & ST_NR_MAPS && !IS_ERR_VALUE(ret) && current->mm)
		st_maps_after_call(thread, nr, ret);
}

/* A watch of only some calls has the requests if it has the call that submits them. */
bool st_async_streams(const struct st_thread *thread, bool aio)
{
	const struct st_watch *watch = thread->watch;

	return thread->events & ST_EVENTS_CALLS &&
	       (!(watch->flags & ST_WATCH_ONLY_RULES) || st_rule_of(watch, aio ? __NR_io_submit : __NR_io_uring_enter, false));
}

/* It is dropped if there is no room, since a completion cannot wait. */
void st_write_async(struct st_thread *thread, const struct st_async *async)
{
	struct st_writer writer = { thread, { current, ST_CTX_PROBE }, ST_FULL_FAIL };
	struct st_watch *watch = thread->watch;
	struct st_call_event call;

	if (!st_async_streams(thread, async->nr & ST_ASYNC_AIO))
		return;
	memset(&call, 0, offsetof(struct st_call_event, entry));
	call.nr = async->nr;
	call.flags = async->op | (async->not_moved ? ST_CALL_BYTES : 0);
	call.bytes = async->ret - async->not_moved;
	call.args[0] = async->fd;
	call.args[1] = async->extent.length;
	call.args[2] = async->extent.offset;
	call.args[ST_ARG_RET] = async->ret;
	call.arg_count = async->extent.known ? 3 : 1;
	call.facts = async->extent.known ? ST_FACT_SIZED : 0;
	call.files[async->op == ST_OP_OPEN ? 2 : 0] = async->row;
	call.begin = min(async->begin, async->end);
	call.ns = async->end - call.begin;
	if (st_call_passes(watch, &call) && !st_write_call(&writer, &call, NULL, ST_REC_ASYNC))
		st_ring_drop(watch, ST_LOSS_CALL_EVENTS);
}
