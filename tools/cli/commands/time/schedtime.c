// SPDX-License-Identifier: GPL-2.0
/* The program under the name schedtime: that tool's arguments and output. */
#include <assert.h>

#include "report.h"
#include "session/session.h"

static double in_unit(const struct time_view *view, uint64_t ns)
{
	return (double)ns / (double)(view->milliseconds ? NS_PER_MS : NS_PER_S);
}

static const char *unit(const struct time_view *view)
{
	return view->milliseconds ? "ms" : "s";
}

static double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}

static_assert(ST_BUCKETS == 8, "add the new bucket to one of the four parts of the summary");

static void print_summary(const struct time_view *view)
{
	const struct systrace_thread total = time_total(view->totals);
	const uint64_t *ns = total.bucket_ns;
	const struct {
		const char *label;
		uint64_t ns;
	} parts[] = {
		{ "on-cpu", ns[ST_BUCKET_ONCPU] },
		{ "user wait", ns[ST_BUCKET_UWAIT] + ns[ST_BUCKET_ULOCK] },
		{ "kernel wait", ns[ST_BUCKET_KWAIT] + ns[ST_BUCKET_KLOCK] + ns[ST_BUCKET_FAULTS] },
		{ "i/o", ns[ST_BUCKET_DISK] + ns[ST_BUCKET_NET] },
	};
	FILE *file = view->out->file;

	fprintf(file, "total: %.2f%s, wall: %.2f%s", in_unit(view, total.lifetime_ns), unit(view),
		in_unit(view, view->totals->wall_ns), unit(view));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		fprintf(file, ", %s: %.2f%s (%.1f%%)", parts[i].label, in_unit(view, parts[i].ns),
			unit(view), percent(parts[i].ns, total.lifetime_ns));
	fputc('\n', file);
}

static void print_task(const struct time_view *view, const struct systrace_thread *task)
{
	FILE *file = view->out->file;

	fprintf(file, "  [%s-%u] lifetime: %.2f%s\n", safe(task->comm), task->tid,
		in_unit(view, task->lifetime_ns), unit(view));
	/* On-CPU and page faults stand alone, and the buckets between them in pairs. */
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		fprintf(file, "%s%25s: %6.2f%s (%4.1f%%)\n", !bucket || bucket % 2 ? "\n" : "",
			bucket_info[bucket].label, in_unit(view, task->bucket_ns[bucket]), unit(view),
			percent(task->bucket_ns[bucket], task->lifetime_ns));
	fputc('\n', file);
}

static void print_tasks(const struct time_view *view)
{
	const struct systrace_thread **tasks = time_sort_tasks(view);

	fprintf(view->out->file, "\ntasks (%zu):\n", view->totals->threads.count);
	for (size_t i = 0; tasks[i]; i++)
		print_task(view, tasks[i]);
	free(tasks);
}

static int run(int argc, char **argv)
{
	struct options options;
	struct session session = { .options = &options, .output_flags = OUTPUT_BARE };
	struct time_view view = { .out = &session.out, .options = &options };
	bool sorted = false;
	int id;

	options_begin(&options, &schedtime_command, argc, argv);
	while ((id = options_next(&options))) {
		time_take_flag(&view, &options, id);
		sorted |= id == 's';
	}
	if (sorted && !view.verbose) {
		fputs("Error: -s requires -v\n", stderr);
		return EXIT_FAILURE;
	}
	session_run(&session);
	view.totals = session.totals;
	print_summary(&view);
	if (view.verbose)
		print_tasks(&view);
	return session_finish(&session);
}

const struct command schedtime_command = {
	.name = "schedtime",
	.summary = "Where did a command's time go? In schedtime's format.",
	.examples = "schedtime make\nschedtime -v -m -s disk ./build.sh\n",
	.takes = TAKES_COMMAND | TAKES_INPUT | TAKES_OUTPUT,
	.flags = (const struct flag[]){ TIME_FLAGS, {} },
	.run = run,
};
