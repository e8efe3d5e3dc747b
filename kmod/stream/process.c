// SPDX-License-Identifier: GPL-2.0
/* The records of a thread's life: birth, exec, renaming, states, signals and exit. */
#include <linux/file.h>
#include <linux/fs_struct.h>

#include "base/clock.h"
#include "base/pool.h"
#include "name/name.h"
#include "stream/call.h"
#include "stream/maps.h"
#include "stream/process.h"
#include "stream/wait_stack.h"

#define TEXT_PIECE 4096UL

/* For a record that another task brings about, and that so cannot be a job. */
static struct st_writer bystander(struct st_thread *thread, enum st_when_full when_full)
{
	return (struct st_writer){ thread, { current, ST_CTX_LOCKED }, when_full };
}

bool st_write_begin(const struct st_writer *writer)
{
	const struct st_thread *thread = writer->thread;
	struct st_rec_begin record = {
		.h = { .type = ST_REC_BEGIN, .flags = thread->stream->begin_flags },
		.at = thread->begin,
		.process = thread->process->id,
		.parent = thread->process->parent,
		.pid = thread->group->pid,
		.ppid = thread->process->ppid,
		.creator_tid = thread->stream->creator_tid,
	};

	memcpy(record.comm, thread->comm, sizeof(record.comm));
	return st_write(writer, &record.h, sizeof(record), NULL, 0);
}

void st_post_begin(struct st_thread *thread, bool moved, enum st_ctx ctx)
{
	struct st_writer writer = bystander(thread, ST_FULL_DROP);
	struct st_stream *stream = thread->stream;

	if (thread->process->begin != thread->begin || (!moved && thread->tid != thread->group->pid))
		stream->begin_flags |= ST_BEGIN_THREAD;
	if (moved) {
		stream->begin_flags |= ST_BEGIN_MOVED;
		st_write_begin(&writer);
		return;
	}
	stream->creator_tid = task_pid_nr_ns(current, thread->watch->ns);
	st_post(thread, ST_JOB_BEGIN, ctx);
}

bool st_write_exec(const struct st_writer *writer)
{
	const struct st_thread *thread = writer->thread;
	struct st_rec_exec record = {
		.h.type = ST_REC_EXEC,
		.at = thread->stream->exec_at,
		.process = thread->process->id,
		.parent = thread->process->parent,
		.ppid = thread->process->ppid,
		.old_tid = thread->stream->old_tid,
	};

	memcpy(record.comm, thread->comm, sizeof(record.comm));
	return st_write(writer, &record.h, sizeof(record), NULL, 0);
}

static bool write_text(const struct st_writer *writer, enum st_text_kind kind, u32 total, u32 offset,
		     const char *text, u32 length)
{
	struct st_rec_text record = {
		.h = { .type = ST_REC_TEXT, .flags = kind },
		.process = writer->thread->process->id,
		.total = total,
		.offset = offset,
		.length = length,
	};

	return st_write(writer, &record.h, sizeof(record), text, length);
}

/* An empty text tells the reader not to wait for more. */
static void write_unreadable(const struct st_writer *writer, enum st_text_kind kind)
{
	st_watch_lose(writer->thread->watch, ST_LOSS_PROCESS_DETAILS, 1);
	write_text(writer, kind, 0, 0, "", 0);
}

static void write_path(const struct st_writer *writer, enum st_text_kind kind,
		     const struct path *path, char *buffer)
{
	const char *text = NULL;
	size_t length;

	if (path && buffer)
		text = st_path_text(path, buffer, ST_PATH_ROOM, &length);
	if (text)
		write_text(writer, kind, length, 0, text, length);
	else
		write_unreadable(writer, kind);
}

static void write_cwd(const struct st_writer *writer, char *buffer)
{
	struct fs_struct *fs = current->fs;
	struct path cwd;

	if (!fs || !buffer) {
		write_unreadable(writer, ST_TEXT_CWD);
		return;
	}
	get_fs_pwd(fs, &cwd);
	write_path(writer, ST_TEXT_CWD, &cwd, buffer);
	path_put(&cwd);
}

static void write_memory(const struct st_writer *writer, enum st_text_kind kind, unsigned long start,
		       unsigned long end, char *buffer)
{
	size_t offset = 0, total = end - start, length;

	do {
		length = min(total - offset, TEXT_PIECE);
		if (!buffer || !st_user_read(&writer->user, buffer, start + offset, length)) {
			write_unreadable(writer, kind);
			return;
		}
		if (!write_text(writer, kind, total, offset, buffer, length))
			return;
		offset += length;
	} while (offset < total);
}

/* The new program has not run yet, so it is alone and its arguments are as it got them. */
bool st_write_texts(const struct st_writer *writer)
{
	char *buffer = writer->user.ctx == ST_CTX_SLEEP ? st_alloc(ST_PATH_ROOM, ST_CTX_SLEEP) : NULL;
	struct mm_struct *mm = current->mm;
	struct file *exe = mm ? rcu_dereference_protected(mm->exe_file, true) : NULL;

	write_path(writer, ST_TEXT_EXE, exe ? &exe->f_path : NULL, buffer);
	write_cwd(writer, buffer);
	if (mm)
		write_memory(writer, ST_TEXT_ARGV, mm->arg_start, mm->arg_end, buffer);
	if (mm && writer->thread->watch->events & ST_EVENTS_ENV)
		write_memory(writer, ST_TEXT_ENV, mm->env_start, mm->env_end, buffer);
	st_free(buffer, ST_PATH_ROOM, writer->user.ctx);
	return true;
}

void st_post_exec(struct st_thread *thread, u64 now, u32 old_tid, const char *path)
{
	thread->stream->exec_at = now;
	thread->stream->old_tid = old_tid;
	if (thread->events & ST_EVENTS_CALLS)
		st_call_execed(thread, path);
	if (thread->events & ST_EVENTS_PROCESS) {
		st_post(thread, ST_JOB_EXEC, ST_CTX_PROBE);
		st_post(thread, ST_JOB_TEXT, ST_CTX_PROBE);
	}
	if (thread->events & ST_EVENTS_MAPS)
		st_post_maps(thread, 0, ULONG_MAX, thread->events & ST_EVENTS_PROCESS);
}

bool st_write_rename(const struct st_writer *writer)
{
	struct st_rec_rename record = { .h.type = ST_REC_RENAME };

	memcpy(record.comm, writer->thread->comm, sizeof(record.comm));
	return st_write(writer, &record.h, sizeof(record), NULL, 0);
}

void st_post_rename(struct st_thread *thread, bool own)
{
	struct st_writer writer = bystander(thread, ST_FULL_DROP);

	if (own)
		st_post(thread, ST_JOB_RENAME, ST_CTX_LOCKED);
	else
		st_write_rename(&writer);
}

bool st_write_exit(const struct st_writer *writer)
{
	const struct st_stream *stream = writer->thread->stream;
	struct st_rec_exit record = {
		.h = { .type = ST_REC_EXIT, .flags = stream->exit_flags },
		.at = stream->exit_at,
		.process = writer->thread->process->id,
		.status = stream->exit_status,
	};

	return st_write(writer, &record.h, sizeof(record), NULL, 0);
}

void st_post_exit(struct st_thread *thread, u32 status, bool last)
{
	thread->stream->exit_at = st_now();
	thread->stream->exit_status = status;
	thread->stream->exit_flags = (last ? ST_EXIT_LAST : 0) | (current->flags & PF_SIGNALED ? ST_EXIT_KILLED : 0);
	st_post(thread, ST_JOB_EXIT, ST_CTX_PROBE);
}

bool st_write_signal(const struct st_writer *writer)
{
	struct st_rec_signal *record = &writer->thread->stream->signal;

	return st_write(writer, &record->h, sizeof(*record), NULL, 0);
}

static noinline void write_name_of_wait(struct st_thread *thread, struct st_row *row)
{
	struct st_writer writer = bystander(thread, ST_FULL_FAIL);

	st_write_name(&writer, row);
}

/* Under a run queue's lock, so it is dropped if it does not fit. */
void st_write_state(struct st_task *t, struct st_thread *thread, struct st_change change,
		    struct st_row *row, u64 now)
{
	bool woken = st_reason_blocked(change.ended);
	struct st_stream *stream = thread->stream;
	u32 sequence = ++stream->sequence, other = woken ? stream->waker_tid : stream->neighbour;
	struct st_rec_late_state *record;
	struct st_slot slot;
	bool late;

	stream->neighbour = 0;
	stream->neighbour_ns = 0;
	if (unlikely(stream->jobs) && t->task == current && change.reason != ST_REASON_ENDED)
		st_stream_resume(t, thread);
	if (unlikely(thread->events & ST_EVENTS_STACKS)) {
		if (woken)
			st_stack_after_wait(t, thread, change.ended, change.idle, now);
		if (change.reason == ST_REASON_ONCPU && stream->wanted.until)
			st_stack_when_running();
	}
	record = st_ring_reserve(thread->watch, &slot, sizeof(*record), ST_ROOM_STATE);
	if (!record) {
		st_ring_drop(thread->watch, ST_LOSS_STATE_EVENTS);
		return;
	}
	record->state = (struct st_rec_state){
		.h = { .type = ST_REC_STATE, .flags = change.idle ? ST_STATE_WAS_IDLE : 0, .tid = thread->tid },
		.reason = change.reason,
		.ended = change.ended,
		.waker = woken ? t->waker : ST_WAKER_NONE,
		.waker_tid = other,
		.file = row ? row->id : 0,
		.sequence = sequence,
	};
	if (unlikely(thread->exited) && thread->tid == thread->group->pid && !thread_group_leader(t->task))
		record->state.h.flags |= ST_STATE_DISPLACED;
	/* The thread may have joined the watch since the time was taken. */
	now = max(now, thread->begin);
	late = now < slot.ring->last;
	if (unlikely(late))
		record->at = now;
	st_ring_commit(&slot, &record->state.h, late ? sizeof(*record) : sizeof(record->state), now);

	if (row && unlikely(!row->announced) && row->name && row->key.kind != ST_ROW_STACK)
		write_name_of_wait(thread, row);
}
