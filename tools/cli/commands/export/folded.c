// SPDX-License-Identifier: GPL-2.0
/*
 * Folded stacks, for flame graphs. A line is a process's ancestry, then the user
 * stack of the call that it waited in, if that was recorded, then the bucket, the
 * reason and the file. Its weight is thread time in microseconds.
 */
#include <inttypes.h>
#include <string.h>

#include "base/fail.h"
#include "commands/why/history.h"
#include "escape.h"
#include "export.h"
#include "session/session.h"
#include "stacks.h"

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
	struct history history;
	struct stacks stacks;
	struct st_dict nodes;		/* by struct frame */
	bool off_cpu;
};

static void on_event(struct session *session, const struct systrace_event *event)
{
	struct folded *folded = session->data;

	history_visit(&folded->history, event);
	stacks_visit(&folded->stacks, &folded->history, session->timeline, event);
}

static struct node *child(struct folded *folded, const struct node *parent, const char *name)
{
	const struct frame frame = {
		.parent = parent ? &parent->frame : NULL,
		.name = history_name(&folded->history, history_intern(&folded->history, name)),
	};
	struct node *node = must(st_dict_value(&folded->nodes, &frame, sizeof(frame), sizeof(*node)));

	node->frame = frame;
	node->depth = parent ? parent->depth + 1 : 1;
	return node;
}

static void add_span(struct folded *folded, struct node *node, const struct span *span,
		     const struct stack *stack, uint64_t ns)
{
	for (size_t i = 0; stack && span->reason != ST_REASON_ONCPU && i < stack->count; i++)
		node = child(folded, node, history_name(&folded->history, stack->names[i]));
	node = child(folded, node, bucket_name(reason_bucket(span->reason)));
	if (span->reason != ST_REASON_ONCPU)
		node = child(folded, node, reason_name(span->reason));
	if (span->on)
		node = child(folded, node, history_name(&folded->history, span->on));
	node->ns += ns;
}

static void add_track(struct folded *folded, struct node *process, const struct track *track)
{
	struct span running = { .reason = ST_REASON_ONCPU };
	uint64_t running_ns = 0;

	st_array_for_each(span, &track->spans) {
		uint64_t ns = span_end(track, span) - span->start;

		if (span->reason == ST_REASON_ONCPU)
			running_ns += ns;
		else
			add_span(folded, process, span,
				 stacks_find(&folded->stacks, track, folded->history.begin + span->start + ns / 2), ns);
	}
	if (!folded->off_cpu)
		add_span(folded, process, &running, NULL, running_ns);
}

static void add_processes(struct folded *folded)
{
	struct node **nodes = must(calloc(folded->history.jobs.count + 1, sizeof(struct node *)));

	st_array_for_each(item, &folded->history.jobs) {
		const struct job *job = *item;
		struct node *parent = job->parent ? nodes[job->parent->index] : NULL;

		if (parent && parent->depth > ANCESTRY_MAX)
			parent = (struct node *)parent->frame.parent;
		else if (parent && parent->depth == ANCESTRY_MAX)
			parent = child(folded, parent, "[...]");
		nodes[job->index] = child(folded, parent, job->comm);
	}
	st_array_for_each(track, &folded->history.tracks)
		add_track(folded, nodes[(*track)->job->index], *track);
	free(nodes);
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
	struct session session = { .output_flags = OUTPUT_BARE, .event = on_event, .data = &folded };

	history_collect(&folded.history, &session, &export->options);
	add_processes(&folded);
	st_dict_for_each(entry, &folded.nodes) {
		const struct node *node = entry->value;

		if (node->ns >= NS_PER_US / 2)
			put_node(session.out.file, node);
	}
	st_dict_free(&folded.nodes);
	stacks_free(&folded.stacks);
	history_free(&folded.history);
	return session_finish(&session);
}
