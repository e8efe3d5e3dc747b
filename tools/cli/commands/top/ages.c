// SPDX-License-Identifier: GPL-2.0
/*
 * How long a thread has been in its state. top's own watch knows that only from its start, but
 * the machine-wide watch, which has the same clock, may have seen the state begin.
 */
#include <sys/stat.h>

#include "device/device.h"
#include "top.h"

/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

static bool is_as_found(const struct systrace_thread *thread)
{
	return (thread->process->flags & ST_PROCESS_EARLIER) && thread->since <= thread->begin;
}

static uint64_t key_of(const struct systrace_thread *thread)
{
	return (uint64_t)thread->pid << 32 | thread->tid;
}

void top_take_ages(struct top *top, const struct systrace_totals *machine)
{
	st_array_for_each(thread, &machine->threads)
		if (thread->tid && thread->reason != ST_REASON_ENDED)
			*(struct top_since *)must(st_dict_value(&top->ages, &(uint64_t){ key_of(thread) },
								sizeof(uint64_t), sizeof(struct top_since))) =
				(struct top_since){ thread->since, is_as_found(thread) };
}

void top_read_ages(struct top *top, struct st_device *device)
{
	struct systrace_totals *machine;
	struct stat namespace;
	void *bytes;
	size_t size;

	/* Its ids are those of the initial namespace, which cannot be found out from inside another. */
	if (stat("/proc/self/ns/pid", &namespace) || namespace.st_ino != INITIAL_PID_NAMESPACE ||
	    st_device_snapshot(device, ST_SNAPSHOT_MACHINE, &bytes, &size))
		return;
	if (!st_totals_parse(bytes, size, &machine))
		top_take_ages(top, machine);
	systrace_totals_free(machine);
	free(bytes);
}

/* The other watch was read after this one had found the thread. If neither saw a change, it is one state. */
static struct top_since since_of(const struct top *top, const struct systrace_thread *thread)
{
	const struct top_since *seen =
		is_as_found(thread) ? st_dict_get(&top->ages, &(uint64_t){ key_of(thread) }, sizeof(uint64_t)) : NULL;

	return seen && seen->time <= thread->since ? *seen : (struct top_since){ thread->since, is_as_found(thread) };
}

uint64_t top_state_ns(const struct top *top, const struct systrace_thread *thread)
{
	return thread->since ? excess(top->now->end, since_of(top, thread).time) : 0;
}

bool top_state_is_older(const struct top *top, const struct systrace_thread *thread)
{
	return since_of(top, thread).or_earlier;
}
