// SPDX-License-Identifier: GPL-2.0
/*
 * Sources, and their merge.
 *
 * Every source that has not ended is in the heap, by the time of its next record. A live
 * source with nothing to give is there by the time up to which nothing more will come,
 * so that no other source gets ahead of it.
 */
#include "timeline/internal.h"

struct systrace_timeline *systrace_timeline_new(void)
{
	struct systrace_timeline *timeline = calloc(1, sizeof(*timeline));

	if (timeline) {
		timeline->followed_cpu = -1;
		timeline->kernel.timeline = timeline;
	}
	return timeline;
}

void systrace_timeline_free(struct systrace_timeline *timeline)
{
	if (!timeline)
		return;
	st_array_for_each(source, &timeline->sources) {
		if ((*source)->ops.destroy)
			(*source)->ops.destroy((*source)->ops.data);
		free(*source);
	}
	st_array_free(&timeline->sources);
	st_array_free(&timeline->due);
	st_array_free(&timeline->visitors);
	st_array_free(&timeline->switch_notifiers);
	st_array_free(&timeline->error_notifiers);
	st_threads_free(timeline);
	st_contexts_free(timeline);
	st_objects_free(&timeline->objects);
	st_map_free(&timeline->files);
	st_map_free(&timeline->host_names);
	st_map_free(&timeline->sockets);
	st_dict_free(&timeline->strings);
	free(timeline);
}

const struct systrace_info *systrace_timeline_info(const struct systrace_timeline *timeline)
{
	static const struct systrace_info none = {
		.size = sizeof(none),
		.version = "", .kernel = "", .kernel_build = "", .host = "", .command = "",
	};

	return timeline->info ?: &none;
}

void systrace_timeline_print_to(struct systrace_timeline *timeline, FILE *stream)
{
	timeline->print = stream;
	timeline->horizon = 0;
}

const uint64_t *st_timeline_horizon(const struct systrace_timeline *timeline)
{
	return &timeline->horizon;
}

static int add_source(struct systrace_timeline *timeline, const struct systrace_source *ops)
{
	struct st_source *source, **slot;

	if (!ops->fetch || !ops->apply)
		return -EINVAL;
	if (timeline->applying)
		return -EBUSY;
	source = calloc(1, sizeof(*source));
	slot = source ? st_array_push(&timeline->sources) : NULL;
	if (!slot || !st_heap_push(&timeline->due, 0, timeline->sources.count - 1)) {
		timeline->sources.count -= !!slot;
		free(source);
		return -ENOMEM;
	}
	source->ops = *ops;
	source->state = SYSTRACE_LATER;
	*slot = source;
	timeline->info = timeline->info ?: ops->info;
	timeline->objects.info = timeline->info;
	return 0;
}

int systrace_timeline_add_source(struct systrace_timeline *timeline,
				 const struct systrace_source *source)
{
	struct systrace_source ops;
	int err;

	st_copy_sized(&ops, sizeof(ops), source, source->size);
	err = add_source(timeline, &ops);
	if (err && ops.destroy)
		ops.destroy(ops.data);
	return err;
}

/* It is destroyed only with the timeline, which may still use its info. */
static void drop(struct systrace_timeline *timeline, struct st_source *source, int err)
{
	struct systrace_error error = {
		.size = sizeof(error),
		.kind = SYSTRACE_ERROR_SOURCE,
		.error = err,
		.file = source->ops.name,
		.offset = st_source_offset(source),
	};

	source->dropped = true;
	systrace_timeline_report(timeline, &error);
}

static void apply(struct systrace_timeline *timeline, struct st_source *source,
		  const struct systrace_mark *mark)
{
	int err;

	timeline->applying = source;
	err = source->ops.apply(source->ops.data, timeline, mark);
	if (err < 0)
		drop(timeline, source, err);
	timeline->applying = NULL;
}

/* The source is at the top of the heap. */
static void fetch(struct systrace_timeline *timeline, struct st_source *source)
{
	uint64_t time = 0;
	int state = source->dropped ? SYSTRACE_END : source->ops.fetch(source->ops.data, &time);

	if (state == SYSTRACE_READY || state == SYSTRACE_LATER) {
		source->state = state;
		st_heap_replace_top(&timeline->due, time, timeline->due.items[0].index);
		return;
	}
	source->state = SYSTRACE_END;
	st_heap_pop(&timeline->due);
	if (state != SYSTRACE_END)
		drop(timeline, source, state < 0 ? state : -EINVAL);
}

static int merge(struct systrace_timeline *timeline, uint64_t until)
{
	timeline->runs++;
	while (timeline->due.count && !timeline->stop) {
		struct st_heap_item top = timeline->due.items[0];
		struct st_source *source = timeline->sources.items[top.index];

		if (source->dropped) {
			st_heap_pop(&timeline->due);
			continue;
		}
		if (top.time > until)
			return source->state;
		if (source->state == SYSTRACE_LATER) {
			if (source->polled == timeline->runs)
				return SYSTRACE_LATER;
			source->polled = timeline->runs;
		} else {
			if (timeline->print && source->ops.print)
				st_timeline_heed(timeline,
						 source->ops.print(source->ops.data, timeline->print));
			/* With no other source, and nothing to print, there is no need to come back for each. */
			timeline->horizon = timeline->due.count == 1 && !timeline->print ? until : 0;
			apply(timeline, source, NULL);
		}
		fetch(timeline, source);
	}
	return SYSTRACE_END;
}

static int outcome(struct systrace_timeline *timeline, int progress)
{
	int stop = timeline->stop;

	timeline->stop = 0;
	return stop ?: progress;
}

int systrace_timeline_run(struct systrace_timeline *timeline, uint64_t until)
{
	if (timeline->applying)
		return -EBUSY;
	return outcome(timeline, merge(timeline, until));
}

int systrace_timeline_advance(struct systrace_timeline *timeline, const struct systrace_mark *mark)
{
	struct systrace_mark whole;
	int progress;

	st_copy_sized(&whole, sizeof(whole), mark, mark->size);
	whole.size = sizeof(whole);
	timeline->advancing = true;
	progress = systrace_timeline_run(timeline, whole.time);
	timeline->advancing = false;
	if (progress < 0)
		return progress;
	st_array_for_each(source, &timeline->sources) {
		if (!(*source)->dropped)
			apply(timeline, *source, &whole);
	}
	return outcome(timeline, progress);
}
