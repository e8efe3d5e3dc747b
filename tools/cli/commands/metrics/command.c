// SPDX-License-Identifier: GPL-2.0
/* `systrace metrics`: the machine-wide watch's totals, for Prometheus. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/fail.h"
#include "commands/command.h"
#include "metrics.h"
#include "print/output.h"
#include "session/explain.h"

#define MODULE_FOLDER "/sys/module/" ST_MODULE_NAME

static struct systrace_totals *read_series(bool *has_idle)
{
	struct systrace_totals *totals;
	struct st_device watch;
	void *bytes;
	size_t size;
	int err;

	/* Loading it just for this would give counters that begin at zero every time. */
	if (access(MODULE_FOLDER, F_OK))
		fail("the module is not loaded, and metrics are what it has counted since loading\n"
		     "  load it to stay: modprobe systrace (add watch=time to count only time)");
	open_watch_or_explain(&watch);
	*has_idle = watch.info.features & ST_FEATURE_SERVICES;
	err = st_device_snapshot(&watch, ST_SNAPSHOT_SERIES, &bytes, &size);
	st_device_close(&watch);
	if (err == -ENODATA)
		fail("the module is loaded with watch=none, so it keeps no machine-wide totals\n"
		     "  echo all > " MODULE_FOLDER "/parameters/watch (or time, to count only time)");
	if (err)
		fail("cannot read the module's totals: %s", strerror(-err));
	err = st_totals_parse(bytes, size, &totals);
	if (err)
		fail("cannot parse the module's totals: %s", strerror(-err));
	free(bytes);
	return totals;
}

static int run(int argc, char **argv)
{
	struct metrics metrics = { .root = "" };
	struct systrace_totals *totals;
	struct options options;
	struct output out;

	options_begin(&options, &metrics_command, argc, argv);
	while (options_next(&options))
		continue;
	totals = read_series(&metrics.has_idle);
	metrics.totals = totals;
	if (options.output && strcmp(options.output, "-") != 0) {
		metrics_write(options.output, &metrics);
	} else {
		output_open(&out, NULL, FORMAT_TEXT, OUTPUT_BARE);
		metrics_print(out.file, &metrics);
		output_close(&out);
	}
	systrace_totals_free(totals);
	return EXIT_SUCCESS;
}

const struct command metrics_command = {
	.name = "metrics",
	.summary = "Totals for Prometheus",
	.description =
		"Prints counters of time, bytes and losses by cgroup and command. They are the\n"
		"machine-wide watch's, so the module must be loaded with watch=all or\n"
		"watch=time. -o replaces a file atomically, for node_exporter's textfile\n"
		"collector. The parameter max_series bounds the number of series.\n",
	.examples =
		"systrace metrics\n"
		"systrace metrics -o /var/lib/prometheus/node-exporter/systrace.prom\n",
	.takes = TAKES_OUTPUT,
	.run = run,
};
