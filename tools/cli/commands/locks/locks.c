// SPDX-License-Identifier: GPL-2.0
/* systrace locks: which locks held threads up, and who had them. */
#include "analysis/locks.h"

#include "analysis/path.h"
#include "commands/command.h"
#include "report/deadlocks.h"
#include "report/stacks.h"
#include "session/session.h"

#define USUAL_LOCKS	8
#define USUAL_DETAILS	3
#define USUAL_PARTIES	3
#define TOO_SMALL	100	/* text leaves out details below this part of the largest */

#define LOCKS ((const struct st_locks *)query->context)
#define OF(member) FIELD(struct st_lock, member)

/* A waiter or a holder. */
struct party {
	const char *role;
	struct place place;
	uint64_t whole_ns;
};

static uint64_t held_up_ns(const struct st_lock *lock)
{
	return lock->wait_ns - lock->idle_ns;
}

static bool is_bare(const struct st_history_file *file)
{
	return !file || (!file->symbol && *file->name != '/');
}

static struct places parties_of(const struct st_profile *profile, const struct st_lock *lock)
{
	return places_gather(profile->stacks, st_profile_tagged(profile, lock->tag), true);
}

static char *name_of(const struct st_locks *locks, const struct st_lock *lock)
{
	const struct st_stacks *stacks = locks->waiters.stacks;
	struct places waiters = is_bare(lock->file) ? parties_of(&locks->waiters, lock) : (struct places){};
	uint32_t stack = waiters.count ? waiters.items[0].stack : 0;
	char *function, *name;

	st_array_free(&waiters);
	if (!stack)
		return must(strdup(lock->file ? lock->file->label : "[unnamed]"));
	function = frame_in_brief(st_stack_frame(stacks, st_stack_own(stacks, stack)));
	name = lock->file ? format_text("in %s (%s)", function, lock->file->label) : format_text("in %s", function);
	free(function);
	return name;
}

/* Text has the name of the threads that have most. */
static struct cell list_parties(const struct query *query, const struct st_profile *profile)
{
	struct places places = parties_of(profile, query->row);
	struct cell cell = query->json ? cell_written() : cell_text(places.count ? place_comm(&places.items[0]) : NULL);
	struct json *json = query->json;

	if (json)
		json_begin_array(json, NULL);
	for (size_t i = 0; json && i < places.count; i++) {
		const struct place *place = &places.items[i];

		json_begin_object(json, NULL);
		json_text(json, "comm", place_comm(place));
		json_uint(json, "ns", place->ns);
		json_uint(json, "tid", place->track->tid);
		json_uint(json, "pid", place->track->process->pid);
		json_uint(json, "threads", place->threads);
		stack_json(json, "stack", profile->stacks, place->stack);
		json_end(json);
	}
	if (json)
		json_end(json);
	st_array_free(&places);
	return cell;
}

GETTER(held_up, struct st_lock, cell_uint(held_up_ns(row)))
GETTER(name, struct st_lock, cell_take(name_of(LOCKS, row)))
GETTER(symbol, struct st_lock, cell_text(row->file ? row->file->symbol : NULL))
GETTER(on, struct st_lock, cell_text(row->file ? row->file->name : NULL))
GETTER(pid, struct st_lock, cell_uint(row->process->pid))
GETTER(inferred, struct st_lock, cell_uint(row->wait_ns - row->read_ns - row->unknown_ns))
GETTER(waiters, struct st_lock, list_parties(query, &LOCKS->waiters))
GETTER(holders, struct st_lock, list_parties(query, &LOCKS->holders))

static const struct column columns[] = {
	{ "held_up_ns", "HELD UP", COLUMN_TIME | COLUMN_SPARSE, "wait_ns less idle_ns", get_held_up },
	{ "wait_ns", NULL, COLUMN_TIME, "the time that threads waited on it", OF(wait_ns) },
	{ "idle_ns", "IDLE", COLUMN_TIME | COLUMN_SPARSE | COLUMN_OPTIONAL, "the part that waited for work", OF(idle_ns) },
	{ "waits", "WAITS", COLUMN_COUNT, "how often they did", OF(waits) },
	{ "max_ns", "LONGEST", COLUMN_TIME, "the longest wait", OF(max_ns) },
	{ "kind", "KIND", COLUMN_TEXT, "mutex, condition, join, file and so on", OF(kind) },
	{ "pid", "PID", COLUMN_ID, "the process of its first waiter", get_pid },
	{ "name", "LOCK", COLUMN_TEXT | COLUMN_CUT, "its symbol, its file, or else the function that waits", get_name },
	{ "symbol", NULL, COLUMN_TEXT, "the variable that it lies in", get_symbol },
	{ "on", NULL, COLUMN_TEXT, "its name in the waits of 'systrace time'", get_on },
	{ "waiters", NULL, COLUMN_TEXT, "the threads that waited, and where", get_waiters },
	{ "holders", "MOSTLY HELD BY", COLUMN_TEXT, "the threads that had it meanwhile, and where", get_holders },
	{ "inferred_ns", NULL, COLUMN_TIME, "the part of wait_ns whose holder is told by who woke a waiter", get_inferred },
	{ "unknown_ns", NULL, COLUMN_TIME, "the part of wait_ns whose holder is not known", OF(unknown_ns) },
};

static const struct layout layout = { "locks", COLUMNS(columns) };

GETTER(share, struct party, cell_share(row->place.ns, row->whole_ns))
GETTER(where, struct party, cell_take(row->place.stack ? stack_in_brief(LOCKS->waiters.stacks, row->place.stack) : NULL))

static struct cell get_threads(const struct query *query)
{
	const struct place *place = &((const struct party *)query->row)->place;

	if (!place->crew)
		return cell_text("[not known]");
	return place->threads > 1 ? cell_format("%s (%u threads)", place_comm(place), place->threads) :
				    cell_format("%s (tid %u)", place_comm(place), place->track->tid);
}

static void add_parties(struct table *table, const char *role, const struct st_profile *profile, const struct st_lock *lock,
			uint64_t unknown_ns)
{
	struct places places = parties_of(profile, lock);
	size_t limit = options_limit(table->options, USUAL_PARTIES);

	for (size_t i = 0; i < places.count && i < limit; i++)
		if (!i || table->options->limit || places.items[i].ns >= lock->wait_ns / TOO_SMALL)
			table_add(table, &(struct party){ i ? "" : role, places.items[i], lock->wait_ns });
	if (unknown_ns >= lock->wait_ns / TOO_SMALL && unknown_ns)
		table_add(table, &(struct party){ places.count ? "" : role, { .ns = unknown_ns }, lock->wait_ns });
	st_array_free(&places);
}

static void print_parties(struct session *session, const struct st_locks *locks, const struct st_lock *lock)
{
	static const struct column party_columns[] = {
		{ NULL, "", COLUMN_TEXT, .get = FIELD(struct party, role) },
		{ NULL, "TIME", COLUMN_TIME, .get = FIELD(struct party, place.ns) },
		{ NULL, "SHARE", COLUMN_SHARE, .get = get_share },
		{ NULL, "THREADS", COLUMN_TEXT, .get = get_threads },
		{ NULL, "IN", COLUMN_TEXT | COLUMN_OPTIONAL | COLUMN_CUT, .get = get_where },
	};
	static const struct layout parties = { NULL, COLUMNS(party_columns) };
	struct table table = { &parties, &session->out, session->options, locks, .indent = 2 };
	char *name = name_of(locks, lock);

	output_heading(&session->out, "%s %s", lock->kind, safe(name));
	free(name);
	table_begin(&table);
	add_parties(&table, "waited", &locks->waiters, lock, 0);
	add_parties(&table, lock->idle_ns > lock->wait_ns / 2 ? "woke" : "held", &locks->holders, lock, lock->unknown_ns);
	table_end(&table);
}

static int by_wait(const void *left, const void *right)
{
	const struct st_lock *a = left, *b = right;

	return ST_COMPARE(b->wait_ns, a->wait_ns) ?: ST_COMPARE(a->tag, b->tag);
}

static void print_details(struct session *session, const struct st_locks *locks, size_t count)
{
	const struct options *options = session->options;
	const struct st_lock *first = locks->ranked.items;
	bool inferred = false;

	for (size_t i = 0; i < count && i < options_limit(options, USUAL_DETAILS); i++) {
		if (!options->limit && !options->idle && held_up_ns(&first[i]) < held_up_ns(first) / TOO_SMALL)
			break;
		print_parties(session, locks, &first[i]);
		inferred |= first[i].wait_ns > first[i].read_ns + first[i].unknown_ns;
	}
	if (inferred)
		fputs("\nHolders are inferred from who woke the waiters. Their stacks show where they let go.\n", session->out.file);
	if (count && !session->stacks->sampling.wait_period_ns)
		fputs("The recording has no stacks: make it with --stacks to see the functions.\n", session->out.file);
}

static void print(struct session *session, struct st_locks *locks)
{
	const struct options *options = session->options;
	struct output *out = &session->out;
	struct table table = { &layout, out, options, locks, options_limit(options, USUAL_LOCKS), .indent = 2 };
	bool all = options->idle || out->format != FORMAT_TEXT;
	uint64_t idle_ns = 0;
	size_t count = 0;

	if (options->idle)
		st_array_sort(&locks->ranked, by_wait);
	st_array_for_each(lock, &locks->ranked) {
		count += all || held_up_ns(lock);
		idle_ns += all || held_up_ns(lock) ? 0 : lock->idle_ns;
	}
	deadlocks_print(out, session->totals, (struct deadlock_sources){ &locks->waiters });
	output_heading(out, count ? "Locks that held threads up, in %s" : "No lock held a thread up, in %s",
		       human_time(session->totals->wall_ns).text);
	table_print(&table, locks->ranked.items, count);
	if (out->format != FORMAT_TEXT)
		return;
	if (idle_ns)
		fprintf(out->file, "  Idle: %s waiting on conditions and joins; --idle ranks them too.\n", human_time(idle_ns).text);
	print_details(session, locks, count);
}

static int run(int argc, char **argv)
{
	struct options options;
	struct session session = {
		.options = &options, .finds_path = true, .only_waits = true,
		.config.events = ST_EVENTS_STACKS, .optional_events = ST_EVENTS_STACKS,
	};
	struct st_locks locks = {};

	options_begin(&options, &locks_command, argc, argv);
	options_next(&options);
	columns_choose(&options, &layout);
	session_run(&session);
	locks.waiters = (struct st_profile){ &session.path->history, session.stacks };
	locks.holders = locks.waiters;
	if (st_locks_find(&locks, session.totals))
		fail_no_memory();
	print(&session, &locks);
	if (locks.ranked.count || session.out.format == FORMAT_JSON)
		sampling_print(&session.out, &locks.waiters, true);
	st_locks_free(&locks);
	return session_finish(&session);
}

const struct command locks_command = {
	.name = "locks",
	.summary = "Which locks held threads up, and who held them?",
	.description =
		"Ranks futexes, file locks and kernel locks by the time that threads waited for\n"
		"them, with who waited, who held them, and in which functions. Condition\n"
		"variables and joins are waits for work, and are set apart. Deadlocks come\n"
		"first, also those that are older than the watch.\n",
	.examples =
		"systrace locks -d 10 -p 812\n"
		"systrace locks --limit 0 -i run.st\n",
	.takes = TAKES_REPORT | TAKES_TABLE | TAKES_RINGS | TAKES_IDLE | TAKES_SAMPLING,
	.run = run,
};
