// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/fail.h"
#include "tree.h"
#include "util/quote.h"

static uint64_t at_least_zero(int64_t value)
{
	return value > 0 ? value : 0;
}

static bool is_known(const struct systrace_totals *totals, const struct systrace_process *process,
		     enum measure_id id)
{
	if (id == MEASURE_OWN_RSS)
		return process->own_max_rss_kb;
	if (!process->id && (id == MEASURE_WALL || id == MEASURE_RSS))
		return false;
	if (!st_totals_holds_all_of(totals, process))
		return id == MEASURE_WALL || id == MEASURE_CPU || id >= MEASURE_LIFETIME;
	if (!totals->from_upt)
		return true;
	/* uproctrace tells the time of an exec, and the time and usage of an exit. */
	if (id == MEASURE_WALL)
		return process->end && !st_process_is_fork(process);
	return id < MEASURE_LIFETIME && process->end && !(process->flags & ST_PROCESS_REPLACED);
}

struct measured tree_measure(const struct systrace_totals *totals, const struct systrace_process *process)
{
	const uint64_t begin = st_totals_offset(totals, MAX(process->begin, st_totals_window_begin(totals)));
	const uint64_t end = st_totals_offset(totals, process->end ?: totals->end);
	const struct st_usage *usage = &process->usage;
	struct measured measured = { .value = {
		[MEASURE_WALL] = excess(end, begin),
		[MEASURE_CPU] = at_least_zero(usage->cpu_ns),
		[MEASURE_RSS] = process->max_rss_kb,
		[MEASURE_OWN_RSS] = process->own_max_rss_kb,
		[MEASURE_MINOR_FAULTS] = at_least_zero(usage->min_flt),
		[MEASURE_MAJOR_FAULTS] = at_least_zero(usage->maj_flt),
		[MEASURE_BLOCKS_IN] = at_least_zero(usage->read_bytes) / ST_BLOCK_SIZE,
		[MEASURE_BLOCKS_OUT] = at_least_zero(usage->write_bytes) / ST_BLOCK_SIZE,
		[MEASURE_VOLUNTARY] = at_least_zero(usage->nvcsw),
		[MEASURE_INVOLUNTARY] = at_least_zero(usage->nivcsw),
		[MEASURE_LIFETIME] = process->lifetime_ns,
	} };

	st_usage_split(usage, &measured.value[MEASURE_USER], &measured.value[MEASURE_SYS]);
	memcpy(&measured.value[MEASURE_BUCKET], process->bucket_ns, ST_BUCKETS * sizeof(uint64_t));
	for (int id = 0; id < MEASURES; id++)
		measured.known[id] = is_known(totals, process, id);
	return measured;
}

const char *tree_measure_label(enum measure_id id)
{
	return id < MEASURE_BUCKET ? tree_measure_column(id)->help : st_bucket_name(id - MEASURE_BUCKET);
}

bool tree_has_failed(const struct systrace_process *process)
{
	return process->flags & ST_PROCESS_EXITED && process->status;
}

struct words tree_status(const struct systrace_totals *totals, const struct systrace_process *process)
{
	const int status = (int)process->status;
	struct words words;

	if (process->flags & ST_PROCESS_REPLACED)
		return (struct words){ "exec" };
	if (!(process->flags & ST_PROCESS_EXITED))
		return totals->from_upt || process->end || !process->id ?
		       (struct words){ "?" } : (struct words){ "running" };
	if (!WIFSIGNALED(status))
		snprintf(words.text, sizeof(words.text), "%d", WEXITSTATUS(status));
	else if (sigabbrev_np(WTERMSIG(status)))
		snprintf(words.text, sizeof(words.text), "SIG%s", sigabbrev_np(WTERMSIG(status)));
	else
		snprintf(words.text, sizeof(words.text), "SIG%d", WTERMSIG(status));
	return words;
}

const struct systrace_process *tree_creator(const struct tree *tree, const struct systrace_process *process)
{
	const struct systrace_process *creator = st_totals_find_process(tree->totals, process->creator_key);

	return creator == process->parent ? NULL : creator;
}

char *tree_command_line(const struct tree *tree, const struct systrace_process *process)
{
	const struct st_program *program = st_programs_get(&tree->programs, process);

	if (!process->id)
		return must(strdup(ST_OVERFLOW_NAME));
	if (!program->argc)
		return format_text("[%s]", safe(process->comm));
	return must(st_quote_words(program->argv, program->argc, 0));
}
