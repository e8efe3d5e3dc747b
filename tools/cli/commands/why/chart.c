// SPDX-License-Identifier: GPL-2.0
/* Parallelism over time, as a chart or as rows. */
#include <math.h>
#include <sys/param.h>

#include "analysis/path.h"
#include "report.h"

#define SLOTS	64
#define LINES	4

/* @fill is how much of the character's height is covered, and may be out of range. */
static const char *block(const struct output *out, double fill)
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const plain[] = { " ", ".", ".", ".", ":", ":", ":", "#", "#" };

	return (out->unicode ? blocks : plain)[lround(fmin(fmax(fill, 0), 1) * 8)];
}

static void print_chart(struct output *out, const struct st_load *slots, size_t count,
			const struct st_history *history)
{
	const uint64_t wall_ns = history->wall_ns;
	struct words start = history->origin_ns ? human_time(history->origin_ns) : (struct words){ "0" };
	uint64_t running_ns = 0, runnable_ns = 0;
	struct words end = human_time(history->origin_ns + wall_ns);
	double top = 1;

	for (size_t i = 0; i < count; i++) {
		running_ns += slots[i].running_ns;
		runnable_ns += slots[i].runnable_ns;
		top = fmax(top, ceil(st_load_threads(slots[i].running_ns, slots[i].ns) - 0.05));
	}
	output_heading(out, "Parallelism: on average %.2f threads ran, and %.2f waited for a CPU",
		       st_load_threads(running_ns, wall_ns), st_load_threads(runnable_ns, wall_ns));
	for (int line = LINES - 1; line >= 0; line--) {
		if (line == LINES - 1 || !line)
			fprintf(out->file, "%4.0f ", line ? top : 0);
		else
			fputs("     ", out->file);
		fprintf(out->file, "%s%s", out->unicode ? "│" : "|",
			output_colour(out, COLOUR_BUCKET + ST_BUCKET_ONCPU));
		for (size_t i = 0; i < count; i++)
			fputs(block(out, st_load_threads(slots[i].running_ns, slots[i].ns) / top * LINES - line),
			      out->file);
		fprintf(out->file, "%s%s\n", output_colour(out, COLOUR_NONE), out->unicode ? "│" : "|");
	}
	fprintf(out->file, "      %s%*s\n", start.text, (int)(count - MIN(count, strlen(start.text))), end.text);
}

static void print_rows(struct output *out, const struct st_load *slots, size_t count, uint64_t origin_ns)
{
	struct json *json = output_json(out);

	json_begin_array(json, "parallelism");
	for (const struct st_load *slot = slots; slot < slots + count; slot++) {
		json_begin_object(json, NULL);
		json_uint(json, "start_ns", origin_ns + slot->start);
		json_uint(json, "ns", slot->ns);
		json_real(json, "running", st_load_threads(slot->running_ns, slot->ns));
		json_real(json, "runnable", st_load_threads(slot->runnable_ns, slot->ns));
		json_end(json);
	}
	json_end(json);
}

void report_parallelism(struct output *out, const struct systrace_path *path)
{
	size_t count = SLOTS;
	struct st_load *slots = must(st_history_load(&path->history, &count));

	if (out->format == FORMAT_JSON)
		print_rows(out, slots, count, path->history.origin_ns);
	else
		print_chart(out, slots, count, &path->history);
	free(slots);
}
