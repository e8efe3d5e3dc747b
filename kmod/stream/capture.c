// SPDX-License-Identifier: GPL-2.0
/*
 * Copies the memory behind a call's arguments, as the watch's rules say. The
 * module knows nothing of what it means: decoding is userspace's.
 *
 * Most is copied at the exit, when the call has touched the pages and outputs are
 * there. The rules come from userspace, and config.c has checked their indices.
 */
#include <linux/file.h>
#include <linux/pid_namespace.h>
#include <linux/uio.h>

#include "base/pool.h"
#include "name/name.h"
#include "stream/capture.h"
#include "stream/pieces.h"

#define NOTHING (-1L)

/* One capture being made. */
struct copy {
	const struct st_user *user;
	const struct st_call_event *call;
	const struct st_capture *capture;
	const struct st_thread *thread;	/* NULL at a call's entry */
	char *buffer;			/* of at least buffer_size() bytes */
	const char *data;		/* the buffer, unless it is somewhere else */
	size_t room;
	bool cut;
};

#define for_each_capture(capture, call)						\
	for (capture = (call)->rule->captures;					\
	     capture < (call)->rule->captures + ST_CAPTURES && capture->kind; capture++)

static bool wanted(const struct st_capture *capture, const struct st_call_event *call)
{
	if ((call->args[capture->if_arg] & capture->if_mask) != capture->if_value)
		return false;
	return !(capture->flags & ST_CAPTURE_OUTPUT) || st_call_succeeded(call);
}

static inline long copy_bytes(struct copy *copy, unsigned long from, u64 size)
{
	copy->cut = size > copy->room;
	size = min_t(u64, size, copy->room);
	return from && st_user_read(copy->user, copy->buffer, from, size) ? size : NOTHING;
}

/* Returns the length, without a NUL. */
static inline long copy_string(struct copy *copy, unsigned long from, size_t at)
{
	size_t room = copy->room - at;
	long length = st_user_string(copy->user, copy->buffer + at, from, room + 1);

	copy->cut = length > (long)room;
	return length < 0 ? NOTHING : min_t(long, length, room);
}

static long copy_strings(struct copy *copy, unsigned long vector)
{
	unsigned long string;
	size_t at = 0;
	long length;

	for (;; vector += st_user_word_size(copy->user)) {
		if (!st_user_words(copy->user, &string, vector, 1))
			break;
		if (!string)
			return at;
		length = at < copy->room ? copy_string(copy, string, at) : NOTHING;
		if (length == NOTHING)
			break;
		at += length;
		if (at == copy->room)
			break;
		copy->buffer[at++] = '\0';
	}
	copy->cut = true;
	return at ?: NOTHING;
}

static long copy_iovecs(struct copy *copy, unsigned long vector, unsigned long count)
{
	size_t left = copy->capture->flags & ST_CAPTURE_OUTPUT ? copy->call->args[ST_ARG_RET] :
								 SIZE_MAX;
	unsigned long iov[ST_IOV_WORDS];
	size_t at = 0, length;

	for (count = min_t(unsigned long, count, UIO_MAXIOV); count && left && !copy->cut; count--) {
		if (!st_user_words(copy->user, iov, vector, ST_IOV_WORDS))
			return NOTHING;
		length = min(iov[ST_IOV_LENGTH], left);
		left -= length;
		copy->cut = length > copy->room - at;
		length = min(length, copy->room - at);
		if (!st_user_read(copy->user, copy->buffer + at, iov[ST_IOV_BASE], length))
			return NOTHING;
		at += length;
		vector += ST_IOV_WORDS * st_user_word_size(copy->user);
	}
	return at;
}

static long copy_message(struct copy *copy, unsigned long from)
{
	unsigned long header[ST_MSG_IOV_COUNT + 1];

	if (!st_user_words(copy->user, header, from, ARRAY_SIZE(header)))
		return NOTHING;
	if (copy->capture->kind == ST_CAPTURE_MSG_NAME)
		return copy_bytes(copy, header[ST_MSG_NAME], (u32)header[ST_MSG_NAME_LENGTH]);
	return copy_iovecs(copy, header[ST_MSG_IOV], header[ST_MSG_IOV_COUNT]);
}

/* Under RCU. A pid in an argument is of the caller's namespace. */
static struct task_struct *find_task(const struct copy *copy, pid_t pid)
{
	struct pid_namespace *ns = task_active_pid_ns(copy->user->task);

	return pid > 0 && ns ? pid_task(find_pid_ns(pid, ns), PIDTYPE_PID) : NULL;
}

static long copy_comm(struct copy *copy, pid_t pid)
{
	struct task_struct *task;
	long length = NOTHING;

	rcu_read_lock();
	task = find_task(copy, pid);
	if (task) {
		memcpy(copy->buffer, task->comm, TASK_COMM_LEN);
		length = strnlen(copy->buffer, TASK_COMM_LEN - 1);
	}
	rcu_read_unlock();
	return length;
}

static long copy_fd_name(struct copy *copy, pid_t pid, unsigned int fd)
{
	struct task_struct *task;
	struct file *file;
	size_t length;

	if (copy->user->ctx != ST_CTX_SLEEP)
		return NOTHING;
	rcu_read_lock();
	task = find_task(copy, pid);
	file = task ? st_file_get(task, fd) : NULL;
	rcu_read_unlock();
	if (!file)
		return NOTHING;
	copy->data = st_file_text(file, copy->buffer, ST_PATH_ROOM, &length);
	fput(file);
	return copy->data ? length : NOTHING;
}

static long copy_fd_sets(struct copy *copy, u32 bits)
{
	size_t whole = DIV_ROUND_UP((u64)bits, 8), size = min(whole, copy->room / ST_FDSETS);
	unsigned int i, arg = copy->capture->arg;

	copy->cut = size < whole;
	for (i = 0; i < ST_FDSETS; i++, arg++) {
		if (arg >= ST_ARG_RET || !copy->call->args[arg])
			memset(copy->buffer + i * size, 0, size);
		else if (!st_user_read(copy->user, copy->buffer + i * size, copy->call->args[arg], size))
			return NOTHING;
	}
	return ST_FDSETS * size;
}

static long copy_pieces(struct copy *copy)
{
	const struct st_lead *leads = copy->thread->watch->filter->leads;
	struct st_pieces pieces = { copy->user, copy->call, leads, (u8 *)copy->buffer, copy->room };

	st_pieces_gather(&pieces, &leads[copy->capture->unit]);
	copy->cut = pieces.cut;
	return pieces.length ?: NOTHING;
}

/* The caller's memory is gone, but the kernel kept the path and has copied the arguments. */
static noinline long copy_after_exec(struct copy *copy)
{
	const struct st_capture *capture = copy->call->rule->captures;
	const struct mm_struct *mm = current->mm;

	if (copy->capture->flags & ST_CAPTURE_PATH) {
		copy->data = (const char *)copy->call->entry;
		copy->cut = copy->call->entry_cut;
		return strnlen(copy->data, ST_ENTRY_BYTES);
	}
	while (capture < copy->capture && capture->kind != ST_CAPTURE_STRINGS)
		capture++;
	if (capture != copy->capture || capture->kind != ST_CAPTURE_STRINGS || !mm)
		return NOTHING;
	return copy_bytes(copy, mm->arg_start, mm->arg_end - mm->arg_start);
}

static noinline long make_any(struct copy *copy)
{
	const struct st_capture *capture = copy->capture;
	const unsigned long *args = copy->call->args;
	unsigned long from = args[capture->arg];
	u32 count = args[capture->len_arg];

	copy->cut = false;
	switch (capture->kind) {
	case ST_CAPTURE_STRINGS:
		return copy_strings(copy, from);
	case ST_CAPTURE_ARRAY:
		return copy_bytes(copy, from, (u64)count * capture->unit);
	case ST_CAPTURE_SIZED:
		if (!st_user_read(copy->user, &count, args[capture->len_arg], sizeof(count)))
			return NOTHING;
		return copy_bytes(copy, from, count);
	case ST_CAPTURE_FDSET:
		return copy_bytes(copy, from, DIV_ROUND_UP((u64)count, 8));
	case ST_CAPTURE_FDSETS:
		return copy_fd_sets(copy, count);
	case ST_CAPTURE_IOVEC:
		return copy_iovecs(copy, from, count);
	case ST_CAPTURE_MSG_NAME:
	case ST_CAPTURE_MSG_DATA:
		return copy_message(copy, from);
	case ST_CAPTURE_COMM:
		return copy_comm(copy, from);
	case ST_CAPTURE_FD_NAME:
		return copy_fd_name(copy, count, from);
	case ST_CAPTURE_PIECES:
		return copy_pieces(copy);
	default:
		return NOTHING;
	}
}

/* Returns the length of copy->data, or NOTHING. The commonest kinds need no large frame. */
static __always_inline long make(struct copy *copy)
{
	const struct st_capture *capture = copy->capture;
	const unsigned long *args = copy->call->args;

	copy->data = copy->buffer;
	if (unlikely(copy->call->execed))
		return copy_after_exec(copy);
	if (capture->kind == ST_CAPTURE_FIXED)
		return copy_bytes(copy, args[capture->arg], capture->max);
	if (capture->kind == ST_CAPTURE_STRING)
		return copy_string(copy, args[capture->arg], 0);
	if (capture->kind == ST_CAPTURE_RETURNED)
		return copy_bytes(copy, args[capture->arg], (u64)(u32)max((long)args[ST_ARG_RET], 0L) * capture->unit);
	return make_any(copy);
}

static bool at_entry(const struct st_capture *capture)
{
	return capture->flags & ST_CAPTURE_AT_ENTRY &&
	       (capture->kind == ST_CAPTURE_FIXED || capture->kind == ST_CAPTURE_ARRAY ||
		capture->kind == ST_CAPTURE_FDSET);
}

void st_capture_at_entry(struct st_call_event *call, bool compat)
{
	struct copy copy = { .user = ST_USER_NOW(compat), .call = call };
	unsigned int at = 0;
	long length;

	call->entry_cut = 0;
	for_each_capture(copy.capture, call) {
		unsigned int i = copy.capture - call->rule->captures;

		copy.buffer = (char *)call->entry + at;
		copy.room = min_t(size_t, copy.capture->max, ST_ENTRY_BYTES - at);
		length = at_entry(copy.capture) && wanted(copy.capture, call) ? make(&copy) : NOTHING;
		call->entry_length[i] = length;
		if (length == NOTHING)
			continue;
		call->entry_cut |= copy.cut << i;
		at += length;
	}
}

static size_t buffer_size(const struct st_capture *capture)
{
	if (capture->kind == ST_CAPTURE_FD_NAME)
		return ST_PATH_ROOM;
	return max_t(size_t, capture->max, capture->flags & ST_CAPTURE_PATH ? ST_ENTRY_BYTES : TASK_COMM_LEN) + 1;
}

struct st_capture_needs st_captures_need(const struct st_rule *rule)
{
	struct st_capture_needs needs = {};
	const struct st_capture *capture;

	for (capture = rule->captures; capture < rule->captures + ST_CAPTURES && capture->kind; capture++) {
		needs.room += ALIGN(sizeof(struct st_rec_data) + buffer_size(capture), 8);
		needs.at_entry |= at_entry(capture);
		needs.sleep |= capture->kind == ST_CAPTURE_FD_NAME;
	}
	return needs;
}

/* Returns the record's size. */
static size_t finish_data(struct st_rec_data *record, const struct copy *copy, unsigned int index, size_t length)
{
	size_t size = ALIGN(sizeof(*record) + length, 8);

	if (copy->data != copy->buffer)
		memmove(record->data, copy->data, length);
	/* What is there came from past a string's end, or from an older record. */
	if (length % 8)
		*(u64 *)(record->data + ALIGN_DOWN(length, 8)) &= BIT_ULL(8 * (length % 8)) - 1;
	record->h.size = size;
	record->h.type = ST_REC_DATA;
	record->h.flags = copy->cut ? ST_DATA_CUT : 0;
	record->capture = index;
	record->kind = copy->capture->kind;
	record->arg = copy->capture->arg;
	record->capture_flags = copy->capture->flags;
	record->length = length;
	return size;
}

size_t st_pack_captures(const struct st_writer *writer, const struct st_call_event *call, u8 *to, u64 time)
{
	struct copy copy = { .user = &writer->user, .call = call, .thread = writer->thread };
	unsigned int at = 0, i;
	size_t size = 0;
	long length;

	copy.capture = call->rule->captures;
	for (i = 0; i < ST_CAPTURES && copy.capture->kind; i++, copy.capture++) {
		struct st_rec_data *record = (void *)(to + size);

		copy.buffer = (char *)record->data;
		copy.room = copy.capture->max;
		if (at_entry(copy.capture) && !call->execed && !(call->flags & ST_CALL_PENDING)) {
			length = call->entry_length[i];
			copy.data = (const char *)call->entry + at;
			copy.cut = call->entry_cut & BIT(i);
			at += max(length, 0L);
		} else {
			length = wanted(copy.capture, call) ? make(&copy) : NOTHING;
		}
		if (length == NOTHING)
			continue;
		record->h.tid = writer->thread->tid;
		record->h.time = time;
		size += finish_data(record, &copy, i, length);
	}
	return size;
}

/* Whether "test" holds for any of the paths among the call's arguments. */
bool st_capture_any_path(const struct st_writer *writer, const struct st_call_event *call,
			 bool (*test)(const char *path, size_t length, const void *context),
			 const void *context)
{
	struct copy copy = { .user = &writer->user, .call = call, .thread = writer->thread };
	bool found = false;
	long length;

	if (!call->rule || !call->rule->captures[0].kind)
		return false;
	copy.buffer = st_alloc(ST_PATH_ROOM, writer->user.ctx);
	if (!copy.buffer) {
		st_watch_lose_memory(writer->thread->watch);
		return false;
	}
	for_each_capture(copy.capture, call) {
		copy.room = ST_CAPTURE_MAX;
		length = copy.capture->flags & ST_CAPTURE_PATH ? make(&copy) : NOTHING;
		found |= length > 0 && test(copy.data, length, context);
	}
	st_free(copy.buffer, ST_PATH_ROOM, writer->user.ctx);
	return found;
}
