// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a command, and prints its buckets and the three largest causes of its wall time.
 *
 *	cc causes.c $(pkg-config --cflags --libs libsystrace) -o causes
 *	sudo ./causes make -j8
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>
#include <systrace/path.h>
#include <systrace/watch.h>

/* Names come from the traced programs, so they must not reach a terminal as they are. */
static void print_text(const char *text)
{
	for (; *text; text++)
		printf(*text >= ' ' && *text <= '~' ? "%c" : "\\x%02x", (unsigned char)*text);
}

static void report(const struct systrace_totals *totals, const struct systrace_path *path)
{
	struct systrace_summary summary = { .size = sizeof(summary) };
	struct systrace_cause cause = { .size = sizeof(cause) };
	const struct systrace_loss *loss;

	systrace_totals_summary(totals, &summary);
	for (unsigned int i = 0; i < SYSTRACE_BUCKET_SLOTS && systrace_totals_bucket_name(i); i++)
		printf("%12.6f s  %s\n", (double)summary.bucket_ns[i] / 1e9,
		       systrace_totals_bucket_name(i));
	printf("\nWhy it took %.6f s:\n", (double)summary.wall_ns / 1e9);
	for (size_t i = 0; i < 3 && !systrace_path_cause(path, i, &cause); i++) {
		printf("%12.6f s  ", (double)cause.ns / 1e9);
		print_text(cause.what);
		printf(": ");
		print_text(cause.command ? cause.command : "-");
		putchar('\n');
	}
	for (size_t i = 0; (loss = systrace_totals_loss(totals, i)); i++)
		printf("Not exact: %" PRIu64 " %s\n", loss->count, loss->text);
}

static int run(struct systrace_watch *watch, struct systrace_timeline *timeline)
{
	const struct st_config config = {
		.size = sizeof(config),
		.scope = ST_SCOPE_COMMAND,
		.events = ST_EVENTS_PROCESS | ST_EVENTS_STATE,
	};
	int result = systrace_watch_start(watch, &config);

	if (!result)
		result = systrace_watch_feed(watch, timeline);
	if (!result)
		result = systrace_watch_exec(watch);
	if (result)
		return result;
	do
		result = systrace_watch_wait(watch, NULL, 0, -1);
	while (result == SYSTRACE_LATER);
	return result < 0 ? result : systrace_watch_stop(watch);
}

int main(int argc, char **argv)
{
	struct systrace_watch *watch = systrace_watch_new();
	struct systrace_timeline *timeline = systrace_timeline_new();
	struct systrace_path *path = timeline ? systrace_path_new(timeline) : NULL;
	pid_t pid = watch && path ? systrace_watch_fork(watch, argv + 1, NULL, NULL) : -ENOMEM;
	struct systrace_totals *totals = NULL;
	int err = pid < 0 ? pid : run(watch, timeline);

	if (!err)
		err = systrace_watch_totals(watch, &totals);
	systrace_watch_close(watch);
	if (pid > 0)
		waitpid(pid, NULL, 0);
	if (!err)
		err = systrace_path_find(path, totals, NULL);
	if (err)
		fprintf(stderr, "cannot watch %s: %s\n", argc > 1 ? argv[1] : "nothing", strerror(-err));
	else
		report(totals, path);
	systrace_path_free(path);
	systrace_totals_free(totals);
	systrace_timeline_free(timeline);
	return err != 0;
}
