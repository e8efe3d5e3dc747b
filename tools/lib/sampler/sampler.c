// SPDX-License-Identifier: GPL-2.0
/*
 * The module's records tell which processes are watched, and perf's tell what they have mapped, since
 * the module could only do so with a syscall probe. Each round's stacks and mappings are queued, and
 * then taken in time order.
 */
#include "sampler/sampler.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "sampler/perf.h"
#include "sampler/space.h"
#include "timeline/internal.h"
#include "util/units.h"

#define CLOCK_TRIES	3
#define BATCH_BYTES	(32U << 10)
#define STEP_NS		(200 * NS_PER_MS)
#define STEPS_MOST	1024
/* For st_sampler_keep_small(). Symbols take long to read again, hence the pause. */
#define RENEW_STACKS	(1U << 16)
#define RENEW_FILES	256
#define RENEW_PAUSE_NS	(60 * NS_PER_S)
#define MOST_BEHIND_NS	(5 * NS_PER_S)

/* Something to be done in its turn. The stack, the kernel's frames or the mapping's name follow it. */
struct task {
	uint64_t time, order;
	enum st_perf_kind kind;
	uint32_t pid, tid, parent;
	struct systrace_map map;
	struct st_wait_sample wait;	/* "tid" is 0 for a sample of running */
	size_t kernel_count;
	struct st_rec_stack *user;	/* or NULL */
	uint64_t kernel[];
};

struct st_sampler {
	struct st_perf perf;
	struct st_rec_sampling told;
	int error;
	struct st_spaces all;
	struct st_map spaces;		/* by pid, for each watched process */
	struct st_map last_wakes;	/* by tid: the stack that ST_WAIT_AGAIN refers to */

	ST_ARRAY(uint32_t) ended;	/* pids */
	ST_ARRAY(struct task *) queue;
	ST_ARRAY(struct st_run_sample) runs;
	ST_ARRAY(struct st_wait_sample) waits;
	uint64_t queued, unkept, begin;
	uint64_t done_until;
	uint64_t clock_offset;		/* the module's clock less CLOCK_MONOTONIC */
	uint64_t renew_from;
	bool keeps_small;		/* as a flight recorder's does */
};

struct st_sampler *st_sampler_new(uint32_t rate_hz, uint32_t stack_size)
{
	struct st_sampler *sampler = calloc(1, sizeof(*sampler));

	if (!sampler)
		return NULL;
	sampler->all.timeline = systrace_timeline_new();
	if (!sampler->all.timeline) {
		free(sampler);
		return NULL;
	}
	sampler->error = -st_perf_open(&sampler->perf, rate_hz, stack_size);
	sampler->told = (struct st_rec_sampling){ .rate_hz = rate_hz, .error = sampler->error, .stack_size = stack_size };
	sampler->all.round = 1;
	return sampler;
}

int st_sampler_error(const struct st_sampler *sampler)
{
	return sampler->error;
}

static void end_all(struct st_sampler *sampler)
{
	st_map_for_each(entry, &sampler->spaces) {
		st_space_end(entry->value);
		free(entry->value);
	}
	st_map_free(&sampler->spaces);
	st_perf_close(&sampler->perf);
}

void st_sampler_free(struct st_sampler *sampler)
{
	if (!sampler)
		return;
	end_all(sampler);
	st_array_for_each(task, &sampler->queue)
		free(*task);
	st_array_free(&sampler->queue);
	st_array_free(&sampler->ended);
	st_array_free(&sampler->runs);
	st_array_free(&sampler->waits);
	st_map_free(&sampler->last_wakes);
	st_late_names_free(&sampler->all.kernel);
	st_catalog_free(&sampler->all.catalog);
	systrace_timeline_free(sampler->all.timeline);
	free(sampler);
}

static struct st_space *watch_process(struct st_sampler *sampler, uint32_t pid)
{
	struct st_space *space = st_map_get(&sampler->spaces, pid);

	if (space)
		return space;
	space = calloc(1, sizeof(*space));
	if (!space || st_map_put(&sampler->spaces, pid, space)) {
		free(space);
		return NULL;
	}
	space->all = &sampler->all;
	space->pid = pid;
	return space;
}

static struct task *enqueue(struct st_sampler *sampler, struct task head, size_t more)
{
	struct task *task = malloc(sizeof(*task) + more);

	if (!task || st_array_append(&sampler->queue, task)) {
		free(task);
		return NULL;
	}
	*task = head;
	task->order = sampler->queued++;
	return task;
}

static int queue_wait(struct st_sampler *sampler, const struct st_rec_wait_stack *record)
{
	size_t size = record->h.size - sizeof(*record);
	struct task *task = enqueue(sampler, (struct task){
		record->h.time, .pid = record->pid, .tid = record->h.tid,
		.wait = { record->since, record->until, record->waiter_tid, .flags = record->h.flags },
	}, size);

	if (task && size)
		task->user = memcpy(task->kernel, record + 1, size);
	return task && watch_process(sampler, record->pid) ? 0 : -ENOMEM;
}

/* For a BEGIN or an EXEC. */
static int note_process(struct st_sampler *sampler, const struct st_record *record, uint32_t pid)
{
	struct st_space *space = watch_process(sampler, pid);
	bool is_exec = record->type == ST_REC_EXEC;

	if (!space)
		return -ENOMEM;
	space->ended_round = 0;
	/* Without perf's own record, what it has mapped is found when a stack needs it. */
	if (sampler->error && (is_exec || !(record->flags & (ST_BEGIN_THREAD | ST_BEGIN_EARLIER))))
		return enqueue(sampler, (struct task){ record->time, .kind = ST_PERF_EXEC, pid }, 0) ? 0 : -ENOMEM;
	return 0;
}

static int note_exit(struct st_sampler *sampler, const struct st_record *record)
{
	struct st_space *space = st_map_get(&sampler->spaces, record->tid);

	st_map_remove(&sampler->last_wakes, record->tid);
	if (!space)
		return 0;
	space->ended_round = sampler->all.round;
	return st_array_append(&sampler->ended, record->tid);
}

static int look_at(struct st_sampler *sampler, const struct st_record *record)
{
	switch (record->type) {
	case ST_REC_BEGIN:
		return note_process(sampler, record, ((const struct st_rec_begin *)record)->pid);
	case ST_REC_EXEC:
		return note_process(sampler, record, record->tid);
	case ST_REC_EXIT:
		return note_exit(sampler, record);
	case ST_REC_WAIT_STACK:
		return queue_wait(sampler, (const void *)record);
	default:
		return 0;
	}
}

static int take_slice(void *self, int cpu, const void *records, size_t size, st_slice_fn *take, void *data)
{
	const char *at = records, *kept = at, *end = at + size;
	int err = 0;

	while (at < end && !err) {
		const struct st_record *record = (const void *)at;

		if (!record->size)
			return -EPROTO;
		at += record->size;
		if (record->type == ST_REC_STATE)
			continue;
		err = look_at(self, record);
		if (record->type != ST_REC_WAIT_STACK)
			continue;
		if (!err && kept < (const char *)record)
			err = take(data, cpu, kept, (const char *)record - kept);
		kept = at;
	}
	return err || kept >= end ? err : take(data, cpu, kept, end - kept);
}

static int queue_perf_event(void *self, const struct st_perf_event *event, const void *stack_bytes)
{
	struct st_sampler *sampler = self;
	size_t kernel = event->kernel_count * sizeof(*event->kernel), name = event->map.name ? strlen(event->map.name) + 1 : 0;
	size_t user = event->user.reg_count ? sizeof(event->user) + event->user.length : 0;
	uint64_t time = event->time + sampler->clock_offset;
	struct task *task;

	/* A fork comes just before the module's record of it. */
	if (!st_map_get(&sampler->spaces, event->pid) && !(event->parent && st_map_get(&sampler->spaces, event->parent)))
		return 0;
	if (event->kind == ST_PERF_SAMPLE && (!sampler->begin || time < sampler->begin))
		return 0;
	task = enqueue(sampler, (struct task){
		time, 0, event->kind, event->pid, event->tid, event->parent, event->map, .kernel_count = event->kernel_count,
	}, kernel + user + name);
	if (!task || !watch_process(sampler, event->pid))
		return -ENOMEM;
	if (name)
		task->map.name = memcpy(task->kernel, event->map.name, name);
	if (kernel)
		memcpy(task->kernel, event->kernel, kernel);
	if (user) {
		task->user = memcpy(task->kernel + task->kernel_count, &event->user, sizeof(event->user));
		memcpy(task->user->data, stack_bytes, event->user.length);
	}
	return 0;
}

/* A flight recorder that cannot unwind as fast as it samples must still be in time for its saves. */
static bool is_too_late(const struct st_sampler *sampler, const struct task *task)
{
	return sampler->keeps_small && monotonic_ns() + sampler->clock_offset > task->time + MOST_BEHIND_NS;
}

static int add_sample(struct st_sampler *sampler, struct st_space *space, struct task *task)
{
	uint32_t stack = task->wait.flags & ST_WAIT_AGAIN ? (uintptr_t)st_map_get(&sampler->last_wakes, task->tid) :
			 is_too_late(sampler, task) ? 0 : st_space_stack(space, task->user, task->kernel, task->kernel_count);

	sampler->unkept += !stack && (task->user || task->kernel_count);
	if (!task->wait.tid)
		return st_array_append(&sampler->runs, { task->time, task->tid, stack });
	if (task->wait.flags & ST_WAIT_WAKER && st_map_put(&sampler->last_wakes, task->tid, (void *)(uintptr_t)stack))
		return -ENOMEM;
	task->wait.stack = stack;
	return st_array_append(&sampler->waits, task->wait);
}

static int run_task(struct st_sampler *sampler, struct task *task)
{
	struct st_space *space = watch_process(sampler, task->pid), *parent;

	if (!space)
		return -ENOMEM;
	switch (task->kind) {
	case ST_PERF_SAMPLE:
		return add_sample(sampler, space, task);
	case ST_PERF_MAP:
		return st_space_map(space, &task->map);
	case ST_PERF_FORK:
		parent = st_map_get(&sampler->spaces, task->parent);
		if (parent)
			return st_space_renew(space, parent);
		st_space_end(space);
		return 0;
	case ST_PERF_EXEC:
		return st_space_renew(space, NULL);
	}
	return 0;
}

static int by_time(const void *left, const void *right)
{
	const struct task *a = *(struct task *const *)left, *b = *(struct task *const *)right;

	return ST_COMPARE(a->time, b->time) ?: ST_COMPARE(a->order, b->order);
}

static int run_queue(struct st_sampler *sampler, const struct st_rings *rings, uint64_t until)
{
	struct task **tasks = sampler->queue.items;
	size_t done = 0;
	int err = 0;

	st_array_sort(&sampler->queue, by_time);
	for (; done < sampler->queue.count && !err && tasks[done]->time <= until; done++) {
		err = run_task(sampler, tasks[done]);
		free(tasks[done]);
		++*rings->progress;
	}
	sampler->queue.count -= done;
	if (done)
		memmove(tasks, tasks + done, sampler->queue.count * sizeof(struct task *));
	return err;
}

/* A round that comes late is taken in steps, so that its samples wait in perf's rings and not in copies. */
static int catch_up(struct st_sampler *sampler, const struct st_rings *rings)
{
	uint64_t until = MAX(sampler->done_until, sampler->begin) ?: rings->until;
	const uint64_t step = MAX(STEP_NS, excess(rings->until, until) / STEPS_MOST);
	int err;

	do {
		until = MIN(until + step, rings->until);
		err = st_perf_read(&sampler->perf, until - sampler->clock_offset, queue_perf_event, sampler);
		sampler->all.unsure = sampler->error || sampler->perf.lost;
		err = err ?: run_queue(sampler, rings, rings->stopped && until == rings->until ? UINT64_MAX : until);
	} while (!err && until < rings->until);
	sampler->done_until = until;
	return err;
}

/* The module's clock may run a little faster or slower than the kernel's, so this is done for each round. */
static int compare_clocks(struct st_sampler *sampler, struct st_device *device)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < CLOCK_TRIES; i++) {
		uint64_t before = monotonic_ns(), ns;
		struct st_sync sync;
		int err = st_device_sync(device, 0, &sync);

		if (err)
			return err;
		ns = monotonic_ns() - before;
		if (ns < least)
			sampler->clock_offset = sync.now - (before + ns / 2);
		least = MIN(least, ns);
	}
	return 0;
}

static void forget_ended(struct st_sampler *sampler)
{
	size_t kept = 0;

	st_array_for_each(pid, &sampler->ended) {
		struct st_space *space = st_map_get(&sampler->spaces, *pid);

		if (!space || !space->ended_round)
			continue;
		/* Its leader has ended. Its other threads may go on for long. */
		if (space->ended_round == sampler->all.round || !kill((pid_t)*pid, 0)) {
			sampler->ended.items[kept++] = *pid;
			continue;
		}
		st_space_end(space);
		free(st_map_remove(&sampler->spaces, *pid));
	}
	sampler->ended.count = kept;
}

static void name_kernel(struct st_spaces *all)
{
	FILE *kallsyms = all->kernel.count ? fopen("/proc/kallsyms", "re") : NULL;

	if (kallsyms) {
		all->catalog.out.error = st_late_names_read_kernel(&all->kernel, kallsyms) ?: all->catalog.out.error;
		fclose(kallsyms);
	}
	st_catalog_name(&all->catalog, &all->kernel, ST_FRAME_KERNEL);
}

static void write_batches(struct st_records *out, int type, const void *items, size_t size)
{
	for (size_t at = 0; at < size; at += BATCH_BYTES)
		st_records_add_with(out, type, sizeof(struct st_record), (const char *)items + at, MIN(size - at, BATCH_BYTES));
}

static void write_sampling(struct st_sampler *sampler, uint8_t flags)
{
	struct st_rec_sampling *record = st_records_add(&sampler->all.catalog.out, (enum st_record_type)ST_REC_SAMPLING,
							sizeof(*record));

	sampler->told.h = record->h;
	sampler->told.h.flags = flags;
	*record = sampler->told;
}

static void write_samples(struct st_sampler *sampler, const struct st_config *config)
{
	struct st_records *out = &sampler->all.catalog.out;
	uint64_t lost = sampler->perf.lost + sampler->unkept;

	if (!sampler->told.wait_period_ns || lost != sampler->told.lost) {
		sampler->told.wait_period_ns = config->wait_period_ns;
		sampler->told.lost = lost;
		write_sampling(sampler, 0);
	}
	write_batches(out, ST_REC_RUN_SAMPLES, sampler->runs.items, sampler->runs.count * sizeof(*sampler->runs.items));
	write_batches(out, ST_REC_WAIT_SAMPLES, sampler->waits.items, sampler->waits.count * sizeof(*sampler->waits.items));
	sampler->runs.count = 0;
	sampler->waits.count = 0;
}

static void name_all(struct st_sampler *sampler)
{
	st_map_for_each(entry, &sampler->spaces)
		st_space_end(entry->value);
	name_kernel(&sampler->all);
}

int st_sampler_name_all(struct st_sampler *sampler, st_slice_fn *take, void *data)
{
	struct st_records *out = &sampler->all.catalog.out;

	name_all(sampler);
	return out->error ?: out->size ? take(data, -1, out->bytes, out->size) : 0;
}

void st_sampler_keep_small(struct st_sampler *sampler)
{
	sampler->keeps_small = true;
}

/* What a process has mapped is then read from /proc again, when a stack needs it. */
static void renew_if_large(struct st_sampler *sampler, uint64_t now)
{
	struct st_spaces *all = &sampler->all;
	struct systrace_timeline *empty;

	if (!sampler->keeps_small || now < sampler->renew_from ||
	    (all->catalog.stacks.count < RENEW_STACKS && all->timeline->objects.by_identity.count < RENEW_FILES))
		return;
	empty = systrace_timeline_new();
	if (!empty)
		return;
	name_all(sampler);
	systrace_timeline_free(all->timeline);
	all->timeline = empty;
	st_catalog_renew(&all->catalog);
	st_map_free(&sampler->last_wakes);
	write_sampling(sampler, ST_SAMPLING_RENEWED);
	sampler->renew_from = now + RENEW_PAUSE_NS;
}

static int end_round(void *self, struct st_rings *rings, st_slice_fn *take, void *data)
{
	struct st_sampler *sampler = self;
	struct st_records *out = &sampler->all.catalog.out;
	int err = compare_clocks(sampler, &rings->device);

	out->time = rings->until;
	sampler->begin = rings->info.begin;
	sampler->all.timeline->objects.info = &rings->info;
	err = err ?: catch_up(sampler, rings);
	write_samples(sampler, &rings->device.config);
	forget_ended(sampler);
	if (rings->stopped) {
		end_all(sampler);
		name_kernel(&sampler->all);
	} else {
		renew_if_large(sampler, rings->until);
	}
	sampler->all.round++;
	err = err ?: out->error;
	if (!err && out->size)
		err = take(data, -1, out->bytes, out->size);
	out->size = 0;
	return err;
}

struct st_stage st_sampler_stage(struct st_sampler *sampler)
{
	return (struct st_stage){ sampler, take_slice, end_round };
}
