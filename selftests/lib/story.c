// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "device/annotate.h"
#include "story.h"
#include "story_records.h"
#include "testlib.h"
#include "util/containers.h"
#include "util/names.h"

#define BEGINNING	(1000 * T_SECOND)
#define ROUND_SIZE	(1 << 20)

struct process {
	struct st_rec_process row;
	unsigned int threads;
};

struct file {
	const char *name;
	struct st_rec_file row;
};

struct thread {
	struct process *process;
	struct file *file;
	uint32_t sequence;
	struct st_rec_thread row;
};

struct story {
	struct systrace_info info;
	struct st_file_writer *writer;
	struct st_records records, dropped;
	struct st_records notes;	/* for the totals */
	struct st_arena arena;
	struct st_map tids;
	struct st_dict files;

	ST_ARRAY(struct process *) processes;
	ST_ARRAY(struct thread *) threads;
	struct thread *displaced;
	struct st_rec_summary summary;
	unsigned int to_drop;
	int fd;
};

struct story *story_begin(const char *path, enum st_scope scope)
{
	return story_begin_with(path, scope, ST_EVENTS_PROCESS | ST_EVENTS_STATE | ST_EVENTS_CALLS);
}

struct story *story_begin_with(const char *path, enum st_scope scope, unsigned int events)
{
	struct story *story = calloc(1, sizeof(*story));

	story->info = (struct systrace_info){
		.size = sizeof(story->info), .machine = EM_X86_64, .begin = BEGINNING,
		.begin_realtime = 1700000000 * T_SECOND, .scope = scope, .cpus = 1,
		.collect = ST_COLLECT_TIME | ST_COLLECT_CALLS,
		.events = events,
	};
	story->summary = (struct st_rec_summary){
		.begin = BEGINNING, .begin_realtime = story->info.begin_realtime, .scope = scope,
		.collect = story->info.collect, .events = story->info.events, .page_size = 4096,
	};
	story->fd = t_must(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
	t_must(st_writer_open(&story->writer, story->fd, &story->info, true));
	return story_at(story, 0);
}

struct story *story_at(struct story *story, unsigned long us)
{
	uint64_t time = BEGINNING + us * 1000;

	if (time < story->records.time)
		t_die("the story goes back to %lu", us);
	if (story->records.size > ROUND_SIZE && time > story->records.time)
		t_must(st_writer_flush(story->writer, 0, &story->records));
	story->records.time = time;
	return story;
}

void story_drop(struct story *story, unsigned int count)
{
	story->to_drop = count;
}

/* Where @tid's next record goes. */
static struct st_records *ring(struct story *story, uint32_t tid, enum st_loss cause)
{
	story->records.tid = tid;
	if (!story->to_drop)
		return &story->records;
	story->to_drop--;
	story->summary.lost[cause]++;
	return &story->dropped;
}

static struct thread *thread_of(struct story *story, int tid)
{
	struct thread *thread = st_map_get(&story->tids, tid);

	if (!thread)
		t_die("the story has no thread %d", tid);
	return thread;
}

static struct process *add_process(struct story *story, int pid, const struct process *parent)
{
	struct process *process = st_arena_alloc(&story->arena, sizeof(*process));

	*st_array_push(&story->processes) = process;
	process->row.h.tid = pid;
	process->row.id = 7000 + story->processes.count;
	process->row.begin = story->records.time;
	if (parent) {
		process->row.parent = parent->row.id;
		process->row.ppid = parent->row.h.tid;
		memcpy(process->row.comm, parent->row.comm, ST_COMM_LEN);
	}
	return process;
}

static struct thread *add_thread(struct story *story, int tid, struct process *process,
				 enum st_reason reason)
{
	struct thread *thread = st_arena_alloc(&story->arena, sizeof(*thread));

	*st_array_push(&story->threads) = thread;
	*st_map_slot(&story->tids, tid) = thread;
	thread->process = process;
	thread->row.h.tid = tid;
	thread->row.begin = story->records.time;
	thread->row.since = story->records.time;
	thread->row.reason = reason;
	process->threads++;
	return thread;
}

static struct file *file_of(struct story *story, const struct thread *thread, const char *name)
{
	char key[4096];
	int length = snprintf(key, sizeof(key), "%llu %s", thread->process->row.id, name);
	struct file *file = st_dict_value(&story->files, key, length, sizeof(*file));

	if (!file->name) {
		file->name = st_arena_copy(&story->arena, name, strlen(name));
		file->row.id = story->files.count;
		file->row.process = thread->process->row.id;
		file->row.type = name[0] == '/' ? ST_TYPE_DISK : name[0] == 't' ? ST_TYPE_NET : ST_TYPE_PIPE;
		file->row.io.opens = 1;
	}
	return file;
}

/* All of a process's time is given as "carried", which spares the threads a split at exec. */
static void charge(struct story *story, struct thread *thread)
{
	uint64_t ns = story->records.time - thread->row.since;

	thread->row.reason_ns[thread->row.reason] += ns;
	thread->row.lifetime_ns += ns;
	if (thread->file) {
		struct st_io *io = &thread->file->row.io;

		io->waits++;
		io->wait_ns += ns;
		io->io_ns += ns;
		io->reads++;
		io->read_bytes += 4096;
	}
}

static struct st_rec_state *change(struct story *story, struct thread *thread, unsigned int reason,
				   struct file *file)
{
	struct st_rec_state *state =
		st_records_state(ring(story, thread->row.h.tid, ST_LOSS_STATE_EVENTS), reason,
				 thread->row.reason);

	charge(story, thread);
	state->sequence = ++thread->sequence;
	if (file || thread->file)
		state->file = (file ?: thread->file)->row.id;
	thread->file = file;
	thread->row.reason = reason;
	thread->row.since = story->records.time;
	return state;
}

void story_run(struct story *story, int tid)
{
	change(story, thread_of(story, tid), ST_REASON_ONCPU, NULL);
}

void story_run_after(struct story *story, int tid, const char *neighbour)
{
	struct st_rec_neighbour *row = st_records_add(&story->notes, ST_REC_NEIGHBOUR, sizeof(*row));
	struct thread *thread = thread_of(story, tid);

	row->id = story->notes.size;
	row->ns = story->records.time - thread->row.since;
	snprintf(row->comm, ST_COMM_LEN, "%s", neighbour);
	change(story, thread, ST_REASON_ONCPU, NULL)->neighbour = row->id;
}

void story_cgroup(struct story *story, int tid, const char *path, const char *container)
{
	char text[256];
	int length = snprintf(text, sizeof(text), "%s%c%s", path, '\0', container);
	struct st_rec_note *note = st_records_add_with(&story->notes, ST_REC_CGROUP_NAME, sizeof(*note), text, length + 1);

	note->id = story->notes.size;
	thread_of(story, tid)->row.cgroup = note->id;
}

void story_wait(struct story *story, int tid, enum st_reason reason, const char *file)
{
	struct thread *thread = thread_of(story, tid);

	change(story, thread, reason, file ? file_of(story, thread, file) : NULL);
}

static struct st_rec_state *wake(struct story *story, int tid, enum st_waker waker, int waker_tid)
{
	struct st_rec_state *state = change(story, thread_of(story, tid), ST_REASON_RUNQUEUE, NULL);

	state->waker = waker;
	state->waker_tid = waker_tid;
	return state;
}

void story_wake(struct story *story, int tid, enum st_waker waker, int waker_tid)
{
	wake(story, tid, waker, waker_tid);
}

void story_request(struct story *story, int tid, int client_tid)
{
	wake(story, tid, ST_WAKER_LOOPBACK, client_tid)->h.flags |= ST_STATE_WAS_IDLE;
}

void story_call(struct story *story, int tid, int nr, unsigned long begin_us, long ret)
{
	const struct systrace_call call = {
		.nr = nr, .begin = BEGINNING + begin_us * 1000, .end = story->records.time, .ret = ret,
	};

	story->records.tid = tid;
	st_records_call(&story->records, ST_REC_CALL, &call);
}

static void birth(struct story *story, int creator, int tid, struct process *process)
{
	const struct st_rec_process *row = &process->row;

	add_thread(story, tid, process, ST_REASON_RUNQUEUE);
	st_records_begin(ring(story, tid, ST_LOSS_PROCESS_EVENTS), row->id, row->h.tid, row->parent,
			 row->ppid, row->comm)->creator_tid = creator;
}

void story_fork(struct story *story, int tid, int child)
{
	birth(story, tid, child, add_process(story, child, thread_of(story, tid)->process));
}

void story_thread(struct story *story, int tid, int child)
{
	birth(story, tid, child, thread_of(story, tid)->process);
}

void story_earlier(struct story *story, int pid, const char *comm, enum st_reason reason,
		   const char *file)
{
	struct thread *thread = add_thread(story, pid, add_process(story, pid, NULL), reason);

	snprintf(thread->process->row.comm, ST_COMM_LEN, "%s", comm);
	thread->process->row.h.flags = ST_PROCESS_EARLIER;
	thread->file = file ? file_of(story, thread, file) : NULL;
}

void story_exec(struct story *story, int tid, const char *words)
{
	struct thread *thread = st_map_get(&story->tids, tid) ?:
				add_thread(story, tid, add_process(story, tid, NULL), ST_REASON_ONCPU);
	struct st_rec_process *row = &thread->process->row;
	size_t size = strlen(words) + 1;
	char *argv = st_arena_copy(&story->arena, words, size);
	uint32_t pid = row->h.tid;

	for (char *space = argv; (space = strchr(space, ' ')); space++)
		*space = '\0';
	if (row->h.flags & ST_PROCESS_EXECED) {
		charge(story, thread);
		thread->row.since = story->records.time;
		row->h.flags |= ST_PROCESS_REPLACED;
		row->end = story->records.time;
		thread->process = add_process(story, (int)pid, thread->process);
		thread->process->threads = 1;
		/* The thread's time so far stays with the process that it leaves. */
		for (unsigned int reason = 0; reason < ST_REASONS; reason++) {
			int64_t ns = (int64_t)thread->row.reason_ns[reason];

			row->carried_ns[st_reason_bucket(reason)] += ns;
			thread->process->row.carried_ns[st_reason_bucket(reason)] -= ns;
		}
		row = &thread->process->row;
	}
	if (thread->row.h.tid != pid) {
		story->displaced = thread_of(story, (int)pid);
		*st_map_slot(&story->tids, pid) = thread;
		thread->row.h.tid = pid;
	}
	row->h.flags |= ST_PROCESS_EXECED;
	memset(row->comm, 0, ST_COMM_LEN);
	snprintf(row->comm, ST_COMM_LEN, "%s", basename(argv));
	story->records.tid = pid;
	st_records_exec(&story->records, row->id, row->parent, row->ppid, row->comm)->old_tid = tid;
	st_records_text(&story->records, row->id, ST_TEXT_EXE, argv, strlen(argv));
	st_records_text(&story->records, row->id, ST_TEXT_CWD, "/src", strlen("/src"));
	st_records_text(&story->records, row->id, ST_TEXT_ARGV, argv, size);
}

void story_exit(struct story *story, int tid)
{
	struct thread *thread = thread_of(story, tid);
	struct process *process = thread->process;
	struct st_rec_exit *exit;

	story->records.tid = tid;
	exit = st_records_exit(&story->records, process->row.id, 0);
	if (--process->threads) {
		exit->h.flags = 0;
	} else {
		process->row.h.flags |= ST_PROCESS_EXITED;
		process->row.end = story->records.time;
	}
	change(story, thread, ST_REASON_ENDED, NULL);
}

void story_exit_displaced(struct story *story)
{
	change(story, story->displaced, ST_REASON_ENDED, NULL);
}

void story_run_displaced(struct story *story)
{
	change(story, story->displaced, ST_REASON_ONCPU, NULL)->h.flags = ST_STATE_DISPLACED;
}

/* @row's header gives only the tid and the flags. */
static void *add_row(struct st_records *totals, enum st_record_type type, const void *row,
		     size_t size, size_t extra)
{
	const size_t header = sizeof(struct st_record);
	char *record;

	totals->tid = ((const struct st_record *)row)->tid;
	record = st_records_add(totals, type, size + extra);
	memcpy(record + header, (const char *)row + header, size - header);
	((struct st_record *)record)->flags = ((const struct st_record *)row)->flags;
	return record;
}

static void add_totals(struct story *story, struct st_records *totals)
{
	struct st_rec_summary *summary =
		add_row(totals, ST_REC_SUMMARY, &story->summary, sizeof(*summary), 0);

	summary->h.flags = ST_SUMMARY_STOPPED;
	summary->end = story->records.time;
	st_array_for_each(item, &story->threads) {
		struct thread *thread = *item;

		if (thread->row.reason != ST_REASON_ENDED)
			charge(story, thread);
		thread->row.process = thread->process->row.id;
		thread->row.pid = thread->process->row.h.tid;
		thread->row.file = thread->file ? thread->file->row.id : 0;
		memcpy(thread->row.comm, thread->process->row.comm, ST_COMM_LEN);
	}
	st_array_for_each(process, &story->processes)
		add_row(totals, ST_REC_PROCESS, &(*process)->row, sizeof((*process)->row), 0);
	st_array_for_each(thread, &story->threads)
		add_row(totals, ST_REC_THREAD, &(*thread)->row, sizeof((*thread)->row), 0);
	st_dict_for_each(entry, &story->files) {
		const struct file *file = entry->value;
		size_t length = strlen(file->name);
		struct st_rec_file *row = add_row(totals, ST_REC_FILE, &file->row, sizeof(*row), length);

		row->name_length = length;
		memcpy(row->counts, file->name, length);
	}
	for (size_t at = 0; at < story->notes.size;) {
		const struct st_record *note = (const void *)(story->notes.bytes + at);

		add_row(totals, note->type, note, note->size, 0);
		at += note->size;
	}
	st_records_add(totals, ST_REC_END, sizeof(struct st_record));
}

void story_end(struct story *story, unsigned long us)
{
	struct st_records totals = { .time = story_at(story, us)->records.time };

	add_totals(story, &totals);
	t_must(story->records.error ?: totals.error);
	t_must(st_writer_flush(story->writer, 0, &story->records));
	t_must(st_writer_snapshot(story->writer, totals.bytes, totals.size, true));
	t_must(st_writer_close(story->writer));
	close(story->fd);
	st_records_free(&totals);
	st_records_free(&story->records);
	st_records_free(&story->dropped);
	st_records_free(&story->notes);
	st_array_free(&story->processes);
	st_array_free(&story->threads);
	st_dict_free(&story->files);
	st_map_free(&story->tids);
	st_arena_free(&story->arena);
	free(story);
}
