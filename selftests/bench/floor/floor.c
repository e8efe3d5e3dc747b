// SPDX-License-Identifier: GPL-2.0
/* Empty probes on syscalls and switches: the least that any tracer of them can cost. */
#include <linux/module.h>
#include <linux/tracepoint.h>

static const char *const names[] = { "sys_enter", "sys_exit", "sched_switch", "sched_wakeup" };

static void nothing(void)
{
}

static void attach(struct tracepoint *tracepoint, void *attached)
{
	if (match_string(names, ARRAY_SIZE(names), tracepoint->name) >= 0 &&
	    !tracepoint_probe_register(tracepoint, nothing, NULL))
		++*(unsigned int *)attached;
}

static void detach(struct tracepoint *tracepoint, void *unused)
{
	if (match_string(names, ARRAY_SIZE(names), tracepoint->name) >= 0)
		tracepoint_probe_unregister(tracepoint, nothing, NULL);
}

static void floor_exit(void)
{
	for_each_kernel_tracepoint(detach, NULL);
	tracepoint_synchronize_unregister();
}

static int __init floor_init(void)
{
	unsigned int attached = 0;

	for_each_kernel_tracepoint(attach, &attached);
	if (attached == ARRAY_SIZE(names))
		return 0;
	floor_exit();
	return -ENOENT;
}

module_init(floor_init);
module_exit(floor_exit);
MODULE_DESCRIPTION("Empty probes, for the benchmarks of systrace");
MODULE_LICENSE("GPL");
