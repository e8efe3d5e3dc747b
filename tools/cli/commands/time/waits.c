// SPDX-License-Identifier: GPL-2.0
/* The files, peers and locks that were waited on, and the waits that fit no reason. */
#include <string.h>
#include <sys/param.h>

#include "base/types.h"
#include "report.h"
#include "util/short_names.h"

#define USUAL_ROWS 5

/* All processes' waits on one thing. */
struct wait {
	const struct systrace_file_total *longest;	/* the process that waited most */
	const char *label;
	uint64_t waits, wait_ns, idle_ns, counted_ns, processes;
	struct systrace_waits reasons;	/* the longest first */
	const char *thread;		/* the threads of one name, or of one pool, that waited most */
	uint64_t thread_ns;
};

/* One pool's waits on one thing. */
struct waiters {
	const char *name;
	uint64_t ns;
};

struct waits {
	struct wait *items;
	size_t count, room;
	struct st_dict pools;
};

static int by_time(const void *left, const void *right)
{
	const struct wait *a = left, *b = right;

	return ST_COMPARE(b->counted_ns, a->counted_ns) ?: ST_COMPARE(b->wait_ns, a->wait_ns) ?:
	       strcmp(a->label, b->label);
}

static int by_reason_time(const void *left, const void *right)
{
	const struct st_reason_waits *a = left, *b = right;

	return ST_COMPARE(b->wait_ns, a->wait_ns) ?: ST_COMPARE(a->reason, b->reason);
}

static uint64_t counted_ns(const struct time_view *view, uint64_t wait_ns, uint64_t idle_ns)
{
	return wait_ns - (view->ranks_idle ? 0 : idle_ns);
}

/* Text has one row for all the connections to a peer. NULL for what is not listed. */
static struct wait *wait_of(const struct time_view *view, struct st_dict *things,
			    const struct systrace_file_total *file, bool stacks)
{
	bool folded = file->peer && view->out->format == FORMAT_TEXT;
	const char *label = folded ? file->peer : file->label;
	const uintptr_t key[] = { (uintptr_t)label, file->type, folded && file->serves };
	struct wait *wait;

	if (!file->io.wait_ns || (stacks ? file->type != ST_TYPE_STACK : !type_info(file->type)->listed))
		return NULL;
	wait = must(st_dict_value(things, key, sizeof(key), sizeof(*wait)));
	wait->label = !wait->label || wait->label == file->label ? file->label : label;
	return wait;
}

static void add_waiter(struct st_dict *pools, struct wait *wait, const char *comm, uint64_t ns)
{
	struct {
		char pool[3 * sizeof(void *)];
		const struct wait *wait;
	} key = { .wait = wait };
	struct waiters *waiters;

	st_pool_name(comm, key.pool);
	waiters = must(st_dict_value(pools, &key, sizeof(key), sizeof(*waiters)));
	if (waiters->name && strcmp(waiters->name, comm) != 0)
		comm = must(st_dict_add(pools, &key, sizeof(key)))->key;
	waiters->name = comm;
	waiters->ns += ns;
	if (waiters->ns >= wait->thread_ns) {
		wait->thread_ns = waiters->ns;
		wait->thread = comm;
	}
}

static void find_waiters(const struct time_view *view, struct st_dict *things, struct st_dict *pools, bool stacks)
{
	struct st_map comms = {};

	st_array_for_each(thread, &view->totals->threads)
		*must(st_map_slot(&comms, (uint64_t)thread->process->id << 32 | thread->tid)) = thread->comm;
	st_array_for_each(use, &view->totals->uses) {
		const struct systrace_process *process = use->file->process;
		struct wait *wait = use->io.wait_ns ? wait_of(view, things, use->file, stacks) : NULL;

		if (wait)
			add_waiter(pools, wait, st_map_get(&comms, (uint64_t)process->id << 32 | use->tid) ?: process->comm,
				   counted_ns(view, use->io.wait_ns, use->idle_ns));
	}
	st_map_free(&comms);
}

static struct waits gather(const struct time_view *view, bool stacks)
{
	struct st_dict things = {};
	struct waits rows = {};

	st_array_for_each(file, &view->totals->files) {
		struct wait *wait = wait_of(view, &things, file, stacks);

		if (!wait)
			continue;
		if (!wait->longest || file->io.wait_ns > wait->longest->io.wait_ns)
			wait->longest = file;
		wait->waits += file->io.waits;
		wait->wait_ns += file->io.wait_ns;
		wait->idle_ns += file->idle_ns;
		wait->counted_ns += counted_ns(view, file->io.wait_ns, file->idle_ns);
		wait->processes++;
		st_array_for_each(waits, &file->reasons)
			if (st_waits_add(&wait->reasons, waits))
				fail_no_memory();
	}
	find_waiters(view, &things, &rows.pools, stacks);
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
	st_dict_free(&rows->pools);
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

GETTER(time, struct wait, cell_uint(query->text ? row->counted_ns : row->wait_ns))
GETTER(comm, struct wait, cell_text(query->text ? row->thread : row->longest->process->comm))
GETTER(symbol, struct wait, cell_text(st_totals_symbol(query->context, row->longest)))
GETTER(type, struct wait, cell_text(st_type_name(row->longest->type)))
GETTER(name, struct wait, query->text && row->longest->serves ? cell_format("clients of %s", row->label) :
			  cell_text(query->text ? row->label : row->longest->name))
GETTER(host_name, struct wait, cell_text(row->longest->host_name))

static const struct column columns[] = {
	{ "wait_ns", "TIME", COLUMN_TIME, .get = get_time },
	{ "waits", "WAITS", COLUMN_COUNT, .get = FIELD(struct wait, waits) },
	{ "reason", "REASON", COLUMN_TEXT, .get = get_reason },
	{ "comm", "MOSTLY BY", COLUMN_TEXT, .get = get_comm },
	{ "processes", NULL, COLUMN_COUNT, .get = FIELD(struct wait, processes) },
	{ "type", NULL, COLUMN_TEXT, .get = get_type },
	{ "name", "ON", COLUMN_TEXT | COLUMN_CUT, .get = get_name },
	{ "host_name", NULL, COLUMN_TEXT, .get = get_host_name },
	{ "reasons", NULL, COLUMN_TEXT, .get = get_reasons },
	{ "idle_ns", NULL, COLUMN_TIME, .get = FIELD(struct wait, idle_ns) },
	{ "symbol", NULL, COLUMN_TEXT, .get = get_symbol },
	{ "thread", NULL, COLUMN_TEXT, .get = FIELD(struct wait, thread) },
};

void time_print_waits(const struct time_view *view, uint64_t counted)
{
	static const struct layout layout = { "waits", COLUMNS(columns) };
	struct table table = time_table(view, &layout, "Waited on longest");
	struct waits rows = gather(view, false);
	bool text = view->out->format == FORMAT_TEXT;

	table.limit = MIN(rows.count, options_limit(view->options, USUAL_ROWS));
	/* What is under a thousandth of the whole explains nothing. */
	while (text && !view->options->limit && table.limit &&
	       rows.items[table.limit - 1].counted_ns < MAX(counted / 1000, 1))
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
	struct waits rows = gather(view, true);
	size_t limit = options_limit(view->options, 2 * (size_t)USUAL_ROWS);
	size_t shown = MIN(rows.count, limit);

	if (view->out->format == FORMAT_JSON) {
		table_print(&((struct table){ &layout, view->out, .context = view->totals }), rows.items, shown);
	} else if (shown) {
		output_heading(view->out, "Kernel stacks of the waits that fit no reason");
		for (size_t i = 0; i < shown; i++)
			print_stack(view, &rows.items[i]);
		output_rest(view->out, rows.count, shown);
	}
	free_waits(&rows);
}
