// SPDX-License-Identifier: GPL-2.0
/*
 * The cheapest eBPF for two of systrace's jobs, with BTF tracepoints and task storage. With -DCALLS it
 * counts and times syscalls, but knows no files. Without, it times threads on and off the CPU, but
 * gives no reasons. It has no reader, so any real tool costs more.
 */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define CALL_SLOTS 512

struct thread {
	__u64 since, on_ns, off_ns;
	__u32 nr;
	struct { __u64 calls, ns; } syscalls[CALL_SLOTS];
};

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, struct thread);
} threads SEC(".maps");

static __always_inline struct thread *thread_of(void *task)
{
	return bpf_task_storage_get(&threads, task, 0, BPF_LOCAL_STORAGE_GET_F_CREATE);
}

#ifdef CALLS

SEC("tp_btf/sys_enter") int on_enter(const __u64 *args)
{
	struct thread *thread = thread_of(bpf_get_current_task_btf());

	if (thread) {
		thread->nr = args[1];
		thread->since = bpf_ktime_get_ns();
	}
	return 0;
}

SEC("tp_btf/sys_exit") int on_exit(const __u64 *args)
{
	struct thread *thread = thread_of(bpf_get_current_task_btf());

	if (thread) {
		__u32 nr = thread->nr % CALL_SLOTS;

		thread->syscalls[nr].calls++;
		thread->syscalls[nr].ns += bpf_ktime_get_ns() - thread->since;
	}
	return 0;
}

#else

SEC("tp_btf/sched_switch") int on_switch(void **args)
{
	struct thread *out = thread_of(args[1]), *in = thread_of(args[2]);
	__u64 now = bpf_ktime_get_ns();

	if (out) {
		out->on_ns += now - out->since;
		out->since = now;
	}
	if (in) {
		in->off_ns += now - in->since;
		in->since = now;
	}
	return 0;
}

SEC("tp_btf/sched_wakeup") int on_wakeup(void **args)
{
	struct thread *thread = thread_of(args[0]);
	__u64 now = bpf_ktime_get_ns();

	if (thread) {
		thread->off_ns += now - thread->since;
		thread->since = now;
	}
	return 0;
}

#endif

char LICENSE[] SEC("license") = "GPL";
