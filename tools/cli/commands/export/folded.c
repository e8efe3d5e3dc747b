// SPDX-License-Identifier: GPL-2.0
/*
 * Folded stacks, for flame graphs. A line is a process's ancestry, then the user
 * stack of the call that it waited in, if that was recorded, then the bucket, the
 * reason and the file. With sampled stacks it is a process's name, its thread's if that
 * differs, the stack, the bucket and the reason. Its weight is thread time in microseconds.
 */
#include <inttypes.h>
#include <string.h>

#include "analysis/path.h"
#include "base/fail.h"
#include "export.h"
#include "report/stacks.h"
#include "session/session.h"
#include "stacks.h"
#include "util/escape.h"

#define ANCESTRY_MAX 100	/* deeper processes hang from "[...]" */

struct frame {
	const struct frame *parent;
	const char *name;	/* interned */
};

/* One distinct stack. */
struct node {
	struct frame frame;
	unsigned int depth;
	uint64_t ns;
};

struct folded {
	const struct st_history *history;
	struct stacks stacks;
	struct st_dict nodes;		/* by struct frame */
	bool off_cpu;
};

static void on_event(struct session *session, const struct systrace_event *event)
{
	struct folded *folded = session->data;

	stacks_visit(&folded->stacks, &session->path->history, session->timeline, event);
}

static struct node *child(struct folded *folded, const struct node *parent, const char *name)
{
	const struct frame frame = {
		.parent = parent ? &parent->frame : NULL,
		.name = stacks_intern(&folded->stacks, name),
	};
	struct node *node = must(st_dict_value(&folded->nodes, &frame, sizeof(frame), sizeof(*node)));

	node->frame = frame;
	node->depth = parent ? parent->depth + 1 : 1;
	return node;
}

static struct node *state_under(struct folded *folded, struct node *node, unsigned int reason)
{
	node = child(folded, node, st_path_bucket_name(st_path_reason_bucket(reason)));
	return reason == ST_REASON_ONCPU ? node : child(folded, node, st_path_reason_name(reason));
}

static void add_span(struct folded *folded, struct node *node, const struct st_span *span,
		     const struct stack *stack, uint64_t ns)
{
	uint32_t on = st_span_wait(folded->history, span)->on;

	for (size_t i = 0; stack && span->reason != ST_REASON_ONCPU && i < stack->count; i++)
		node = child(folded, node, stack->names[i]);
	node = state_under(folded, node, span->reason);
	if (on)
		node = child(folded, node, st_history_label(folded->history, on));
	node->ns += ns;
}

static void add_track(struct folded *folded, struct node *process, const struct st_track *track)
{
	struct st_span running = { .reason = ST_REASON_ONCPU };
	uint64_t running_ns = 0;

	st_array_for_each(span, &track->spans) {
		uint64_t ns = st_span_end(track, span) - span->start;

		if (span->reason == ST_REASON_ONCPU)
			running_ns += ns;
		else
			add_span(folded, process, span,
				 stacks_find(&folded->stacks, track, folded->history->begin + span->start + ns / 2), ns);
	}
	if (!folded->off_cpu)
		add_span(folded, process, &running, NULL, running_ns);
}

static void add_processes(struct folded *folded)
{
	struct node **nodes = must(calloc(folded->history->processes.count + 1, sizeof(struct node *)));

	st_array_for_each(item, &folded->history->processes) {
		const struct st_history_process *process = *item;
		struct node *parent = process->parent ? nodes[process->parent->index] : NULL;

		if (parent && parent->depth > ANCESTRY_MAX)
			parent = (struct node *)parent->frame.parent;
		else if (parent && parent->depth == ANCESTRY_MAX)
			parent = child(folded, parent, "[...]");
		nodes[process->index] = child(folded, parent, process->comm);
	}
	st_array_for_each(track, &folded->history->tracks)
		if (!(*track)->hidden)
			add_track(folded, nodes[(*track)->process->index], *track);
	free(nodes);
}

static void add_weight(struct folded *folded, const struct st_stacks *stacks, const struct st_weight *weight)
{
	const struct st_crew *crew = weight->crew;
	struct node *node = child(folded, NULL, crew->first->process->comm);
	const struct st_frame *frames[ST_STACK_DEPTH_MAX];
	size_t depth = 0;

	if (strcmp(crew->comm, crew->first->process->comm) != 0)
		node = child(folded, node, crew->comm);
	st_stack_for_each(at, stacks, weight->stack)
		frames[depth++] = st_stack_frame(stacks, at);
	while (depth--) {
		char *name = frame_name(frames[depth]);

		node = child(folded, node, name);
		free(name);
	}
	state_under(folded, node, crew->reason)->ns += weight->ns;
}

static void add_samples(struct folded *folded, const struct st_stacks *stacks)
{
	struct st_profile profile = profile_of_all(folded->history, stacks);

	st_array_for_each(weight, &profile.weights)
		if (!folded->off_cpu || weight->crew->reason != ST_REASON_ONCPU)
			add_weight(folded, stacks, weight);
	st_profile_free(&profile);
}

/*
 * Besides ";", readers give a meaning to a last word that is a number (a second
 * weight), and to an ending such as "_[k]".
 */
static void put_name(FILE *file, const char *name)
{
	char *text = must(st_escape_alloc(name, strlen(name), ST_ESCAPE_TERMINAL));

	for (const char *c = text; *c; c++) {
		if (*c == ';' || (*c == ' ' && !c[strspn(c, " .0123456789")]) ||
		    (*c == '_' && c[1] == '[' && c[2] && !strcmp(c + 3, "]")))
			fprintf(file, "\\x%02x", *c);
		else
			fputc(*c, file);
	}
	free(text);
}

static void put_node(FILE *file, const struct node *node)
{
	const struct frame **frames = must(calloc(node->depth, sizeof(struct frame *)));
	size_t count = 0;

	for (const struct frame *frame = &node->frame; frame; frame = frame->parent)
		frames[count++] = frame;
	while (count--) {
		put_name(file, frames[count]->name);
		fputc(count ? ';' : ' ', file);
	}
	fprintf(file, "%" PRIu64 "\n", (uint64_t)((node->ns + NS_PER_US / 2) / NS_PER_US));
	free(frames);
}

int export_folded(struct export *export)
{
	struct folded folded = { .off_cpu = export->off_cpu };
	struct session session = {
		.options = &export->options, .finds_path = true, .wants_all_events = true,
		.output_flags = OUTPUT_BARE, .event = on_event, .data = &folded,
		.optional_events = export->options.stacks ? 0 : ST_EVENTS_STACKS,
	};

	session_run(&session);
	folded.history = &session.path->history;
	if (session.stacks->sampling.wait_period_ns)
		add_samples(&folded, session.stacks);
	else
		add_processes(&folded);
	st_dict_for_each(entry, &folded.nodes) {
		const struct node *node = entry->value;

		if (node->ns >= NS_PER_US / 2)
			put_node(session.out.file, node);
	}
	st_dict_free(&folded.nodes);
	stacks_free(&folded.stacks);
	return session_finish(&session);
}
