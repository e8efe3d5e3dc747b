// SPDX-License-Identifier: GPL-2.0
/* The files, peers and locks that were waited on, and the waits that fit no reason. */
#include <string.h>
#include <sys/param.h>

#include "base/types.h"
#include "report.h"

#define USUAL_ROWS 5

/* All processes' waits on one thing. */
struct wait {
	const struct systrace_file_total *longest;	/* the process that waited most */
	uint64_t waits, wait_ns, processes;
	struct systrace_waits reasons;	/* the longest first */
};

struct waits {
	struct wait *items;
	size_t count, room;
};

static int by_time(const void *left, const void *right)
{
	const struct wait *a = left, *b = right;

	return ST_COMPARE(b->wait_ns, a->wait_ns) ?: strcmp(a->longest->label, b->longest->label);
}

static int by_reason_time(const void *left, const void *right)
{
	const struct st_reason_waits *a = left, *b = right;

	return ST_COMPARE(b->wait_ns, a->wait_ns) ?: ST_COMPARE(a->reason, b->reason);
}

static struct waits gather(const struct systrace_totals *totals, bool stacks)
{
	struct st_dict things = {};
	struct waits rows = {};

	st_array_for_each(file, &totals->files) {
		const uintptr_t key[] = { (uintptr_t)file->label, file->type };
		struct wait *wait;

		if (!file->io.wait_ns ||
		    (stacks ? file->type != ST_TYPE_STACK : !type_info(file->type)->listed))
			continue;
		wait = must(st_dict_value(&things, key, sizeof(key), sizeof(*wait)));
		if (!wait->longest || file->io.wait_ns > wait->longest->io.wait_ns)
			wait->longest = file;
		wait->waits += file->io.waits;
		wait->wait_ns += file->io.wait_ns;
		wait->processes++;
		st_array_for_each(waits, &file->reasons)
			if (st_waits_add(&wait->reasons, waits))
				fail_no_memory();
	}
	st_dict_for_each(entry, &things)
		*must(st_array_push(&rows)) = *(const struct wait *)entry->value;
	st_dict_free(&things);
	st_array_for_each(row, &rows)
		st_array_sort(&row->reasons, by_reason_time);
	st_array_sort(&rows, by_time);
	return rows;
}

static void free_waits(struct waits *rows)
{
	st_array_for_each(row, rows)
		st_array_free(&row->reasons);
	st_array_free(rows);
}

/* Text gives the share of each reason that has a twentieth, if there are several such. */
static struct cell get_reason(const struct query *query)
{
	const struct wait *wait = query->row;
	const struct st_reason_waits *reasons = wait->reasons.items;
	enum colour colour = COLOUR_BUCKET + st_reason_bucket(reasons[0].reason);
	struct text text = {};
	size_t count = 1;

	while (query->text && count < wait->reasons.count && reasons[count].wait_ns >= wait->wait_ns / 20)
		count++;
	if (count == 1)
		return cell_coloured(colour, cell_text(reasons[0].reason ? st_reason_key(reasons[0].reason) : NULL));
	for (size_t i = 0; i < count; i++)
		text_printf(&text, "%s%s %.0f%%", i ? ", " : "", st_reason_key(reasons[i].reason),
			    100.0 * (double)reasons[i].wait_ns / (double)wait->wait_ns);
	return cell_coloured(colour, cell_take(text.bytes));
}

static struct cell get_reasons(const struct query *query)
{
	const struct wait *wait = query->row;
	struct pairs pairs = pairs_begin(query->json);

	/* The overflow row's waits have no reason. */
	st_array_for_each(waits, &wait->reasons)
		if (waits->reason)
			pairs_add(&pairs, st_reason_key(waits->reason), waits->wait_ns);
	return pairs_end(&pairs);
}

GETTER(comm, struct wait, cell_text(row->longest->process->comm))
GETTER(type, struct wait, cell_text(st_type_name(row->longest->type)))
GETTER(name, struct wait, cell_text(query->text ? row->longest->label : row->longest->name))
GETTER(host_name, struct wait, cell_text(row->longest->host_name))

static const struct column columns[] = {
	{ "wait_ns", "TIME", COLUMN_TIME, .get = FIELD(struct wait, wait_ns) },
	{ "waits", "WAITS", COLUMN_COUNT, .get = FIELD(struct wait, waits) },
	{ "reason", "REASON", COLUMN_TEXT, .get = get_reason },
	{ "comm", "MOSTLY BY", COLUMN_TEXT, .get = get_comm },
	{ "processes", NULL, COLUMN_COUNT, .get = FIELD(struct wait, processes) },
	{ "type", NULL, COLUMN_TEXT, .get = get_type },
	{ "name", "ON", COLUMN_TEXT | COLUMN_CUT, .get = get_name },
	{ "host_name", NULL, COLUMN_TEXT, .get = get_host_name },
	{ "reasons", NULL, COLUMN_TEXT, .get = get_reasons },
};

void time_print_waits(const struct time_view *view, uint64_t counted)
{
	static const struct layout layout = { "waits", COLUMNS(columns) };
	struct table table = time_table(view, &layout, "Waited on longest");
	struct waits rows = gather(view->totals, false);
	bool text = view->out->format == FORMAT_TEXT;

	table.limit = MIN(rows.count, options_limit(view->options, USUAL_ROWS));
	/* What is under a thousandth of the whole explains nothing. */
	while (text && !view->options->limit && table.limit &&
	       rows.items[table.limit - 1].wait_ns < counted / 1000)
		table.limit--;
	if (table.limit || !text)
		table_print(&table, rows.items, rows.count);
	free_waits(&rows);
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
	static const struct layout layout = { "stacks", COLUMNS(columns) };
	struct waits rows = gather(view->totals, true);
	size_t limit = options_limit(view->options, 2 * (size_t)USUAL_ROWS);
	size_t shown = MIN(rows.count, limit);

	if (view->out->format == FORMAT_JSON) {
		table_print(&((struct table){ &layout, view->out }), rows.items, shown);
	} else if (shown) {
		output_heading(view->out, "Kernel stacks of the waits that fit no reason");
		for (size_t i = 0; i < shown; i++)
			print_stack(view, &rows.items[i]);
		output_rest(view->out, rows.count, shown);
	}
	free_waits(&rows);
}
