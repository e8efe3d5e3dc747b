// SPDX-License-Identifier: GPL-2.0
/* why --stacks: the functions in which each cause's time was spent. */
#include "analysis/path.h"
#include "report.h"
#include "report/stacks.h"

#define USUAL_FUNCTIONS	3
#define TOO_SMALL	100	/* text leaves out a function below this part of the path */

struct row {
	const struct st_cause *cause;	/* NULL but in its first */
	struct place place;
};

static struct places places_of(const struct st_profile *profile, const struct st_cause *cause)
{
	return cause && profile->stacks ? places_gather(profile->stacks, st_profile_tagged(profile, cause->tag), false) :
					  (struct places){};
}

struct cell functions_cell(struct json *json, const struct st_profile *profile, const struct st_cause *cause)
{
	const struct st_stacks *stacks = profile->stacks;
	struct places places = places_of(profile, cause);
	struct cell cell = json ? cell_written() : cell_take(places.count ? stack_in_brief(stacks, places.items[0].stack) : NULL);

	if (json)
		json_begin_array(json, NULL);
	for (size_t i = 0; json && i < places.count; i++) {
		json_begin_object(json, NULL);
		json_text(json, "symbol", st_stack_frame(stacks, st_stack_own(stacks, places.items[i].stack))->symbol);
		json_uint(json, "ns", places.items[i].ns);
		stack_json(json, "stack", stacks, places.items[i].stack);
		json_end(json);
	}
	if (json)
		json_end(json);
	st_array_free(&places);
	return cell;
}

#define PATH ((const struct systrace_path *)query->context)

GETTER(share, struct row, cell_share(row->place.ns, st_path_ns(PATH)))
GETTER(state, struct row, cell_text(row->cause ? st_path_reason_phrase(row->cause->reason) : ""))
GETTER(thread, struct row, cell_text(place_comm(&row->place)))
GETTER(where, struct row, row->place.stack ? cell_take(stack_in_brief(PATH->profile.stacks, row->place.stack)) :
					     cell_text("[no stack]"))

void report_functions(struct output *out, const struct options *options, const struct systrace_path *path,
		      struct why_listing listing)
{
	static const struct column columns[] = {
		{ NULL, "TIME", COLUMN_TIME, .get = FIELD(struct row, place.ns) },
		{ NULL, "SHARE", COLUMN_SHARE, .get = get_share },
		{ NULL, "CAUSE", COLUMN_TEXT, .get = get_state },
		{ NULL, "THREAD", COLUMN_TEXT, .get = get_thread },
		{ NULL, "IN", COLUMN_TEXT | COLUMN_CUT, .get = get_where },
	};
	static const struct layout layout = { NULL, COLUMNS(columns) };
	struct table table = { &layout, out, .context = path, .indent = listing.indent,
			       .title = listing.indent ? NULL : "The functions of those causes" };
	size_t left = options_limit(options, listing.rows);

	table_begin(&table);
	st_array_for_each(cause, &path->causes) {
		struct places places;

		if (cause->idle && listing.idle_last)
			continue;
		if (!left--)
			break;
		places = places_of(&path->profile, cause);
		for (size_t i = 0; i < places.count && i < options_limit(options, USUAL_FUNCTIONS); i++)
			if (options->limit || places.items[i].ns >= st_path_ns(path) / TOO_SMALL)
				table_add(&table, &(struct row){ i ? NULL : cause, places.items[i] });
		st_array_free(&places);
	}
	table_end(&table);
}
