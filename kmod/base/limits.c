// SPDX-License-Identifier: GPL-2.0
/* The parameters that bound memory. Each can be changed while the module runs. */
#include <linux/moduleparam.h>

#include "base/limits.h"
#include "base/pool.h"

struct st_limits st_limits __read_mostly = {
	.threads = 100000,
	.files = 1000000,
	.memory_mb = 1024,
	.series = 512,
	.keep_ended = 4096,
	.keep_seconds = 30,
};

static int set_memory(const char *text, const struct kernel_param *param)
{
	int err = param_set_uint(text, param);

	if (!err)
		st_pool_recount();
	return err;
}

static const struct kernel_param_ops memory_ops = { .set = set_memory, .get = param_get_uint };

module_param_named(max_threads, st_limits.threads, uint, 0644);
MODULE_PARM_DESC(max_threads, "Threads that a watch lists; more are summed in [overflow]");
module_param_named(max_files, st_limits.files, uint, 0644);
MODULE_PARM_DESC(max_files, "File and lock rows that a watch lists; more are summed in [overflow]");
module_param_cb(max_memory_mb, &memory_ops, &st_limits.memory_mb, 0644);
MODULE_PARM_DESC(max_memory_mb, "MiB for the rows of all watches, and again for their rings");
module_param_named(max_series, st_limits.series, uint, 0644);
MODULE_PARM_DESC(max_series, "Pairs of cgroup and command that metrics tell apart");
module_param_named(keep_ended, st_limits.keep_ended, uint, 0644);
MODULE_PARM_DESC(keep_ended, "Ended threads that the machine-wide tables keep");
module_param_named(keep_seconds, st_limits.keep_seconds, uint, 0644);
MODULE_PARM_DESC(keep_seconds, "Seconds for which the machine-wide tables keep an ended thread");
