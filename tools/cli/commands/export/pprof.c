// SPDX-License-Identifier: GPL-2.0
/* A profile for "go tool pprof": a measure for each bucket and one for their sum, with a label for idle waits. */
#include <unistd.h>
#include <zlib.h>

#include "analysis/path.h"
#include "export.h"
#include "pprof.pb-c.h"
#include "report/stacks.h"
#include "session/session.h"
#include "util/escape.h"

#define ONLY_MAPPING 1

struct pprof {
	gzFile file;
	struct st_dict strings;
	struct text bytes;
};

#define PUT(pprof, ...) put_part(pprof, &(StPprof__Profile) { PROTOBUF_C_MESSAGE_INIT(&st_pprof__profile__descriptor), __VA_ARGS__ })
#define MESSAGE(Type, type, ...) (&(StPprof__##Type) { PROTOBUF_C_MESSAGE_INIT(&st_pprof__##type##__descriptor), __VA_ARGS__ })

static void put_part(struct pprof *pprof, const StPprof__Profile *part)
{
	uint8_t *room = (uint8_t *)text_room(&pprof->bytes, st_pprof__profile__get_packed_size(part));

	gzwrite(pprof->file, room, st_pprof__profile__pack(part, room));
}

static int64_t string(struct pprof *pprof, const char *text)
{
	struct st_dict_entry *entry = must(st_dict_add(&pprof->strings, text, strlen(text)));
	char *escaped;

	if (!entry->value) {
		entry->value = (void *)pprof->strings.count;
		escaped = must(st_escape_alloc(text, strlen(text), ST_ESCAPE_TERMINAL));
		PUT(pprof, .strings = escaped);
		free(escaped);
	}
	return (int64_t)(uintptr_t)entry->value - 1;
}

static void put_head(struct pprof *pprof, const struct session *session)
{
	const struct systrace_totals *totals = session->totals;
	int64_t unit, program;

	string(pprof, "");
	unit = string(pprof, "nanoseconds");
	for (unsigned int bucket = 0; bucket <= ST_BUCKETS; bucket++)
		PUT(pprof, .measure = MESSAGE(Measure, measure, string(pprof, bucket < ST_BUCKETS ? st_bucket_name(bucket) : "wall"), unit));
	program = string(pprof, totals->scope == ST_SCOPE_COMMAND && totals->processes.count ? totals->processes.items->comm : "systrace");
	PUT(pprof, .mapping = MESSAGE(Mapping, mapping, ONLY_MAPPING, program, true),
	    .has_began_ns = true, (int64_t)(totals->begin_realtime + session->path->history.origin_ns),
	    .has_duration_ns = true, (int64_t)totals->wall_ns, .has_usual_measure = true, string(pprof, "wall"));
	st_array_for_each(loss, &totals->losses) {
		char *text = format_text("Not exact: %s %s", human_count(loss->count).text, loss->text);

		PUT(pprof, .has_comment = true, string(pprof, text));
		free(text);
	}
}

/* Each function is also its one location. */
static void put_functions(struct pprof *pprof, const struct st_stacks *stacks)
{
	for (uint64_t id = 1; id <= stacks->functions.count; id++) {
		const struct st_frame *frame = &stacks->frames.items[stacks->functions.items[id - 1]];
		int64_t file = string(pprof, frame->kind == ST_FRAME_KERNEL ? "[kernel]" : frame->file ?: "");
		char *name = frame_name(frame);

		PUT(pprof, .location = MESSAGE(Location, location, id, ONLY_MAPPING, MESSAGE(Line, line, id)),
		    .function = MESSAGE(Function, function, id, string(pprof, name), file));
		free(name);
	}
}

static void put_sample(struct pprof *pprof, const struct st_stacks *stacks, const struct st_weight *weight)
{
	const struct st_crew *crew = weight->crew;
	const char *const texts[][2] = {
		{ "process", crew->first->process->comm }, { "thread", crew->comm },
		{ "reason", st_path_reason_key(crew->reason) }, { "idle", crew->idle ? "yes" : "no" },
	};
	StPprof__Label labels[ARRAY_SIZE(texts)], *pointers[ARRAY_SIZE(texts)];
	uint64_t locations[ST_STACK_DEPTH_MAX] = { 1 };
	int64_t values[ST_BUCKETS + 1] = {};
	size_t depth = 0;

	st_stack_for_each(at, stacks, weight->stack)
		locations[depth++] = st_stack_frame(stacks, at)->function + 1;
	values[st_path_reason_bucket(crew->reason)] = (int64_t)weight->ns;
	values[ST_BUCKETS] = (int64_t)weight->ns;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		int64_t key = string(pprof, texts[i][0]);

		labels[i] = *MESSAGE(Label, label, key, string(pprof, texts[i][1]));
		pointers[i] = &labels[i];
	}
	PUT(pprof, .sample = MESSAGE(Sample, sample, depth ?: 1, locations, ARRAY_SIZE(values), values, ARRAY_SIZE(texts), pointers));
}

int export_pprof(struct export *export)
{
	struct session session = {
		.options = &export->options, .finds_path = true, .config.events = ST_EVENTS_STACKS, .output_flags = OUTPUT_BARE,
	};
	struct st_profile profile;
	struct pprof pprof = {};

	if ((!export->options.output || !strcmp(export->options.output, "-")) && isatty(STDOUT_FILENO))
		fail("a profile is not text\n  give -o FILE.pb.gz");
	session_run(&session);
	profile = profile_of_all(&session.path->history, session.stacks);
	pprof.file = must(gzdopen(dup(fileno(session.out.file)), "w"));
	put_head(&pprof, &session);
	put_functions(&pprof, session.stacks);
	st_array_for_each(weight, &profile.weights)
		put_sample(&pprof, session.stacks, weight);
	if (gzclose(pprof.file) != Z_OK)
		fail("cannot write to %s: %m\n  the output is incomplete: make room, or write elsewhere", safe(session.out.name));
	st_dict_free(&pprof.strings);
	text_free(&pprof.bytes);
	st_profile_free(&profile);
	return session_finish(&session);
}
