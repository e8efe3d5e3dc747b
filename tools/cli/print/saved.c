// SPDX-License-Identifier: GPL-2.0
#include "saved.h"

#include "analysis/reasons.h"
#include "base/fail.h"
#include "base/text.h"

const char *stall_label(const struct systrace_totals *totals, const struct st_rec_stall *stall)
{
	const struct st_file_use *use = totals ? st_totals_find_use(totals, stall->file) : NULL;

	return use && use->file->type != ST_TYPE_STACK ? use->file->label : NULL;
}

static char *describe_stall(const struct st_stalls *stalls, const struct systrace_totals *totals)
{
	const struct st_rec_stall *stall = stalls->items;
	const char *label = stall_label(totals, stall);
	struct text text = {};

	text_printf(&text, "%s (%u) was %s%s%s for %s%s", safe(stall->comm), stall->h.tid, st_path_reason_phrase(stall->reason),
		    label ? " on " : "", safe(label ?: ""), human_time(stall->until - stall->since).text,
		    stall->h.flags & ST_STALL_PENDING ? ", and still was" : "");
	if (stalls->count > 1)
		text_printf(&text, "; %s more stall%s came with it", human_count(stalls->count - 1).text, stalls->count > 2 ? "s" : "");
	return text.bytes;
}

char *saved_cause(const struct st_rec_saved *saved, const struct st_stalls *stalls, const struct systrace_totals *totals)
{
	switch ((enum st_trigger)saved->trigger) {
	case ST_TRIGGER_SIGNAL:
		return format_text("SIGUSR2 asked for it");
	case ST_TRIGGER_STALL:
		return stalls->count ? describe_stall(stalls, totals) : format_text("a thread stalled");
	case ST_TRIGGER_EXIT:
		return format_text("the command failed, with exit status %u", saved->status);
	case ST_TRIGGER_NONE:
	case ST_TRIGGER_OTHER:
		break;
	}
	return format_text("of something that this version does not know");
}

char *saved_describe(const struct systrace_totals *totals)
{
	char *cause = saved_cause(&totals->saved, &totals->stalls, totals);
	struct text text = {};

	text_printf(&text, "Saved because %s.", cause);
	if (totals->saved.h.flags & ST_SAVED_CUT)
		text_printf(&text, "\nIt holds less than the %s of --keep: --max-size cut it short.",
			    human_time(totals->saved.keep_ns).text);
	free(cause);
	return text.bytes;
}

void saved_json(struct json *json, const struct systrace_totals *totals)
{
	json_begin_object(json, "save");
	json_text(json, "trigger", st_trigger_name(totals->saved.trigger));
	json_uint(json, "keep_ns", totals->saved.keep_ns);
	json_boolean(json, "cut_short", totals->saved.h.flags & ST_SAVED_CUT);
	if (totals->saved.trigger == ST_TRIGGER_EXIT)
		json_uint(json, "exit_status", totals->saved.status);
	json_begin_array(json, "stalls");
	st_array_for_each(stall, &totals->stalls) {
		json_begin_object(json, NULL);
		json_uint(json, "tid", stall->h.tid);
		json_uint(json, "pid", stall->pid);
		json_text(json, "comm", stall->comm);
		json_text(json, "reason", st_reason_key(stall->reason));
		json_text(json, "on", stall_label(totals, stall));
		json_uint(json, "start_ns", st_totals_offset(totals, stall->since));
		json_uint(json, "ns", stall->until - stall->since);
		json_boolean(json, "ended", !(stall->h.flags & ST_STALL_PENDING));
		json_end(json);
	}
	json_end(json);
	json_end(json);
}
