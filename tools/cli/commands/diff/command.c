// SPDX-License-Identifier: GPL-2.0
/* `systrace diff A B`: what changed between two recordings, from their totals alone. */
#include <math.h>
#include <string.h>

#include "commands/command.h"
#include "diff.h"
#include "session/session.h"

#define EXIT_OVER 1

enum { FLAG_FAIL_OVER = FLAG_LONG, FLAG_FAIL_ON };

#define BUCKET_NAME(id, name, ...) name,

/* What --fail-on takes. A bucket's index is its number. */
enum { GAUGE_WALL = ST_BUCKETS, GAUGE_BYTES };
static const char *const gauge_names[] = { ST_BUCKET_LIST(BUCKET_NAME) "wall", "bytes" };

struct gate {
	double percent;		/* negative if there is no gate */
	unsigned int gauge;
	uint64_t values[DIFF_SIDES];
};

struct input {
	struct options options;
	struct session session;
	uint64_t lost;
};

static double parse_percent(const char *text)
{
	char *end;
	const double percent = strtod(text, &end);

	if (end == text || end > text + strspn(text, "0123456789.") || !isfinite(percent) ||
	    (*end && strcmp(end, "%") != 0))
		fail("--fail-over takes a percentage, not '%s'\n  such as: --fail-over 10%%",
		     safe(text));
	return percent;
}

static void parse(struct options *options, struct gate *gate)
{
	bool has_gauge = false;
	int id;

	while ((id = options_next(options))) {
		if (id == FLAG_FAIL_OVER) {
			gate->percent = parse_percent(options->value);
		} else {
			gate->gauge = option_choice(options, gauge_names);
			has_gauge = true;
		}
	}
	columns_choose(options, &diff_buckets);
	if (has_gauge && gate->percent < 0)
		fail("--fail-on needs a threshold\n  add one, such as: --fail-over 10%%");
	if (options->operand_count != DIFF_SIDES)
		fail("diff compares two recordings, but was given %d\n  systrace diff OLD NEW",
		     options->operand_count);
}

static const struct systrace_totals *load(struct input *input, const struct options *options,
					  enum diff_side_id side, const struct gate *gate)
{
	const char *path = options->operands[side];
	const struct systrace_totals *totals;

	input->options = *options;
	input->options.input = path;
	input->session = (struct session){
		.options = &input->options,
		.config.collect = ST_COLLECT_CALLS,
		.no_output = true,
	};
	session_run(&input->session);
	totals = input->session.totals;
	input->lost = totals->lost;
	/* Totals that stop short would pass any gate. */
	if (gate->percent >= 0 && !totals->stopped)
		fail("%s lacks the totals of its whole run, so --fail-over cannot judge\n"
		     "  record it again, or compare what is there without --fail-over", safe(path));
	return totals;
}

static uint64_t read_gauge(const struct diff *diff, enum diff_side_id side, unsigned int gauge)
{
	if (gauge == GAUGE_WALL)
		return diff->total.sides[side].ns;
	if (gauge == GAUGE_BYTES)
		return diff_bytes(&diff->total.sides[side]);
	st_array_for_each(row, &diff->buckets.sorted)
		if (!strcmp((*row)->name, gauge_names[gauge]))
			return (*row)->sides[side].ns;
	return 0;
}

static bool is_over(const struct gate *gate)
{
	const uint64_t a = gate->values[DIFF_A], b = gate->values[DIFF_B];

	return gate->percent >= 0 && b > a && (double)(b - a) * 100 > (double)a * gate->percent;
}

static void describe_side(struct output *out, enum diff_side_id side, const struct input *input,
			  const struct diff_side *total)
{
	const struct systrace_totals *totals = input->session.totals;
	struct json *json;

	if (out->format == FORMAT_TEXT) {
		fprintf(out->file, "%c: %s%s\n%s", 'A' + side, safe(input->options.input),
			input->lost ? " (not exact)" : "", options_part(&input->options) ? "   " : "");
		session_describe_part(&input->session, out->file);
		fputs(side == DIFF_B ? "\n" : "", out->file);
		return;
	}
	json = output_json(out);
	json_begin_object(json, side == DIFF_A ? "a" : "b");
	json_text(json, "file", input->options.input);
	json_text(json, "started", rfc3339(totals->begin_realtime).text);
	json_uint(json, "wall_ns", total->ns);
	json_uint(json, "processes", total->processes);
	json_uint(json, "read_bytes", total->read_bytes);
	json_uint(json, "write_bytes", total->write_bytes);
	json_uint(json, "lost", input->lost);
	json_end(json);
}

static void print(const struct options *options, const struct input *inputs,
		  const struct diff *diff, const struct gate *gate)
{
	struct systrace_totals *b = inputs[DIFF_B].session.totals;
	struct output out;

	/* The document is dated as B is, and is exact only if both are. */
	st_array_for_each(lost, &inputs[DIFF_A].session.totals->losses)
		if (st_totals_add_loss(b, lost->key, lost->count, lost->text, lost->cure))
			fail_no_memory();

	output_open(&out, options->output, options->format, 0);
	out.totals = b;
	output_begin(&out);
	for (int side = 0; side < DIFF_SIDES; side++)
		describe_side(&out, side, &inputs[side], &diff->total.sides[side]);
	if (out.format == FORMAT_JSON)
		json_boolean(output_json(&out), "over", is_over(gate));
	diff_print(&out, options, diff);
	output_close(&out);
}

static int run(int argc, char **argv)
{
	struct gate gate = { .percent = -1, .gauge = GAUGE_WALL };
	struct words (*human)(uint64_t value);
	struct input inputs[DIFF_SIDES];
	struct options options;
	struct diff diff = {};

	options_begin(&options, &diff_command, argc, argv);
	parse(&options, &gate);
	for (int side = 0; side < DIFF_SIDES; side++)
		diff_add(&diff, side, load(&inputs[side], &options, side, &gate));
	diff_sort(&diff);
	for (int side = 0; side < DIFF_SIDES; side++)
		gate.values[side] = read_gauge(&diff, side, gate.gauge);
	print(&options, inputs, &diff, &gate);
	/* The two share their lists, which B's session frees. */
	inputs[DIFF_A].options = (struct options){};
	for (int side = 0; side < DIFF_SIDES; side++)
		session_finish(&inputs[side].session);
	diff_free(&diff);

	if (!is_over(&gate))
		return EXIT_SUCCESS;
	human = gate.gauge == GAUGE_BYTES ? human_size : human_time;
	warning("%s grew from %s to %s, which is more than %g%%", gauge_names[gate.gauge],
		human(gate.values[DIFF_A]).text, human(gate.values[DIFF_B]).text, gate.percent);
	return EXIT_OVER;
}

static const struct flag flags[] = {
	{ FLAG_FAIL_OVER, "fail-over", "PERCENT", "exit with 1 if B is over A by more than this" },
	{ FLAG_FAIL_ON, "fail-on", "WHAT",
	  "what --fail-over judges: wall (the default), bytes, or a bucket such as oncpu" },
	{}
};

const struct command diff_command = {
	.name = "diff",
	.summary = "What changed between two recordings?",
	.operands = "A B",
	.description =
		"Compares recording B with A by bucket, command and file, largest change first.\n",
	.examples =
		"systrace diff before.data after.data\n"
		"systrace diff --fail-over 10% --fail-on oncpu main.data branch.data\n",
	.takes = TAKES_OPERANDS | TAKES_OUTPUT | TAKES_JSON | TAKES_TABLE | TAKES_PART,
	.flags = flags,
	.run = run,
};
