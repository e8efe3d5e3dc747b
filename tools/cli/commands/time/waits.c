// SPDX-License-Identifier: GPL-2.0
/* The files, peers and locks that were waited on, and the waits that fit no reason. */
#include <string.h>
#include <sys/param.h>

#include "base/fail.h"
#include "names.h"
#include "report.h"

#define USUAL_ROWS 5

/* All processes' waits on one thing. */
struct wait {
	const struct st_file *longest;	/* the process that waited most */
	uint64_t waits, wait_ns, processes;
};

struct waits {
	struct wait *items;
	size_t count, room;
};

static int by_time(const void *left, const void *right)
{
	const struct wait *a = left, *b = right;

	return ST_COMPARE(b->wait_ns, a->wait_ns) ?: strcmp(a->longest->name, b->longest->name);
}

static struct waits gather(const struct st_profile *profile, bool stacks)
{
	struct st_dict things = {};
	struct waits rows = {};

	st_array_for_each(file, &profile->files) {
		const uintptr_t key[] = { (uintptr_t)file->name, file->type };
		struct wait *wait;

		if (!file->io.wait_ns || (file->type == ST_TYPE_STACK) != stacks)
			continue;
		wait = must(st_dict_value(&things, key, sizeof(key), sizeof(*wait)));
		if (!wait->longest || file->io.wait_ns > wait->longest->io.wait_ns)
			wait->longest = file;
		wait->waits += file->io.waits;
		wait->wait_ns += file->io.wait_ns;
		wait->processes++;
	}
	st_dict_for_each(entry, &things)
		*must(st_array_push(&rows)) = *(const struct wait *)entry->value;
	st_dict_free(&things);
	st_array_sort(&rows, by_time);
	return rows;
}

static void print_wait(struct table *table, const struct wait *wait)
{
	const struct st_file *file = wait->longest;

	cell_uint(table, wait->wait_ns);
	cell_uint(table, wait->waits);
	cell_colour(table, COLOUR_BUCKET + st_reason_bucket(file->reason));
	cell_text(table, file->reason ? st_reason_key(file->reason) : NULL);
	cell_text(table, file->process->comm);
	cell_uint(table, wait->processes);
	cell_text(table, st_type_name(file->type));
	cell_text(table, file->name);
}

static const struct column columns[] = {
	{ "wait_ns", "TIME", COLUMN_TIME },
	{ "waits", "WAITS", COLUMN_COUNT },
	{ "reason", "REASON", COLUMN_TEXT },
	{ "comm", "MOSTLY BY", COLUMN_TEXT },
	{ "processes", NULL, COLUMN_COUNT },
	{ "type", NULL, COLUMN_TEXT },
	{ "name", "ON", COLUMN_TEXT, COLUMN_CUT },
};

void time_print_waits(const struct time_view *view, uint64_t counted)
{
	struct waits rows = gather(view->profile, false);
	size_t limit = options_limit(view->options, USUAL_ROWS);
	size_t shown = MIN(rows.count, limit);
	bool text = view->out->format == FORMAT_TEXT;
	struct table *table;

	/* What is under a thousandth of the whole explains nothing. */
	while (text && !view->options->limit && shown && rows.items[shown - 1].wait_ns < counted / 1000)
		shown--;
	if (shown || !text) {
		table = time_table(view, "waits", "Waited on longest", columns, ARRAY_SIZE(columns));
		for (size_t i = 0; i < shown; i++)
			print_wait(table, &rows.items[i]);
		table_end(table);
		output_rest(view->out, rows.count, shown);
	}
	st_array_free(&rows);
}

static void print_stack(const struct time_view *view, const struct wait *wait)
{
	char *functions = must(strdup(wait->longest->name)), *rest = functions, *function;
	FILE *file = view->out->file;

	fprintf(file, "  %s in %s wait%s, mostly by %s\n", time_words(view, wait->wait_ns).text,
		human_count(wait->waits).text, wait->waits == 1 ? "" : "s",
		safe(wait->longest->process->comm));
	while ((function = strsep(&rest, "\n")))
		if (*function)
			fprintf(file, "      %s\n", safe(function));
	free(functions);
}

void time_print_stacks(const struct time_view *view)
{
	struct waits rows = gather(view->profile, true);
	size_t limit = options_limit(view->options, 2 * (size_t)USUAL_ROWS);
	size_t shown = MIN(rows.count, limit);

	if (view->out->format == FORMAT_JSON) {
		struct table *table = table_begin(view->out, "stacks", columns, ARRAY_SIZE(columns));

		for (size_t i = 0; i < shown; i++)
			print_wait(table, &rows.items[i]);
		table_end(table);
	} else if (shown) {
		output_heading(view->out, "Kernel stacks of the waits that fit no reason");
		for (size_t i = 0; i < shown; i++)
			print_stack(view, &rows.items[i]);
		output_rest(view->out, rows.count, shown);
	}
	st_array_free(&rows);
}
