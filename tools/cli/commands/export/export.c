// SPDX-License-Identifier: GPL-2.0
/* systrace export: a run in the format of another viewer. */
#include <string.h>

#include "base/fail.h"
#include "commands/command.h"
#include "export.h"

static const struct export_format {
	const char *name;
	const char *suffix;	/* of an output file that implies it */
	int (*write)(struct export *export);
} formats[] = {
	{ "chrome", ".json", export_chrome },
	{ "folded", ".folded", export_folded },
	{ "html", ".html", export_html },
	{ "pprof", ".pb.gz", export_pprof },
	{ "upt", ".upt", export_upt },
};

enum { FLAG_FORMAT = FLAG_LONG, FLAG_OFF_CPU };

static const struct flag flags[] = {
	{ FLAG_FORMAT, "format", "FORMAT", "one of those above; by default, as the name after -o ends" },
	{ FLAG_OFF_CPU, "off-cpu", NULL, "for folded: leave out the time on CPU" },
	{}
};

static const struct export_format *implied_format(const char *output)
{
	size_t length = strlen(output ?: "");

	for (size_t i = 0; output && i < ARRAY_SIZE(formats); i++) {
		if (!strcmp(output + excess(length, strlen(formats[i].suffix)), formats[i].suffix))
			return &formats[i];
	}
	fail("export needs a format\n  give --format; 'systrace export --help' describes each");
}

static int run(int argc, char **argv)
{
	const struct export_format *format = NULL;
	struct export export = {};
	struct options *options = &export.options;
	int id;

	options_begin(options, &export_command, argc, argv);
	while ((id = options_next(options))) {
		if (id == FLAG_FORMAT)
			format = option_row(options, formats);
		else
			export.off_cpu = true;
	}
	format = format ?: implied_format(options->output);
	if (export.off_cpu && format->write != export_folded)
		fail("--off-cpu does not apply to the %s format\n  it is for --format folded", format->name);
	if (options->idle && format->write != export_html)
		fail("--idle does not apply to the %s format\n  it is for --format html", format->name);
	if (options->stacks && (format->write == export_chrome || format->write == export_upt))
		fail("--stacks does not apply to the %s format\n  it is for folded, html and pprof", format->name);
	if (options->operands && (!options->output || !strcmp(options->output, "-")))
		fail("the output of %s would be mixed into the export\n"
		     "  give -o FILE; or, to convert a recording, -i FILE", safe(options->operands[0]));
	return format->write(&export);
}

const struct command export_command = {
	.name = "export",
	.summary = "Convert a run to a timeline, a flame graph or a web page",
	.description =
		"Converts a recording, or watches a run and converts that. The formats are:\n"
		"\n"
		"  chrome  .json    thread states, syscalls and wake-ups, for Perfetto\n"
		"  folded  .folded  stacks for flamegraph.pl, weighed in microseconds\n"
		"  html    .html    one self-contained page: summary, timeline, tree, files\n"
		"  pprof   .pb.gz   a profile by bucket, for 'go tool pprof'\n"
		"  upt     .upt     the processes, as uproctrace would have recorded them\n"
		"\n"
		"With --stacks, or a recording made so, folded has the sampled functions and\n"
		"html a flame graph. pprof always needs them.\n",
	.examples =
		"systrace export -i build.st -o build.html\n"
		"systrace export --format folded -i build.st | flamegraph.pl >build.svg\n"
		"systrace export --format chrome -o make.json -- make -j8\n",
	.takes = TAKES_COMMAND | TAKES_SCOPE | TAKES_INPUT | TAKES_OUTPUT | TAKES_RINGS | TAKES_IDLE |
		 TAKES_STACKS,
	.flags = flags,
	.run = run,
};
