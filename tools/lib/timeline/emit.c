// SPDX-License-Identifier: GPL-2.0
/* An event's way to the visitors: its files get their names, and images are updated first. */
#include "stacks/stacks.h"
#include "timeline/internal.h"

const char *systrace_event_type_name(enum systrace_event_type type)
{
	static const char *const names[SYSTRACE_EVENT_TYPES] = {
		"lost", "begin", "exec", "command", "rename", "exit", "state", "name",
		"call", "async", "signal", "map", "unmap", "switch", "unknown",
	};

	return names[(unsigned int)type < SYSTRACE_EVENT_TYPES ? type : SYSTRACE_EVENT_UNKNOWN];
}

const char *st_timeline_intern(struct systrace_timeline *timeline, const char *text)
{
	struct st_dict_entry *entry = st_dict_add(&timeline->strings, text, strlen(text));

	return entry ? entry->key : NULL;
}

void st_timeline_keep_stacks(struct systrace_timeline *timeline, struct st_stacks *stacks)
{
	timeline->stacks = stacks;
}

int st_timeline_take_stacks(struct systrace_timeline *timeline, const struct st_record *record)
{
	return timeline->stacks ? st_stacks_take(timeline->stacks, record) : 0;
}

int systrace_timeline_visit(struct systrace_timeline *timeline, uint64_t types,
			    systrace_visitor_fn *visit, void *data)
{
	if (!visit)
		return -EINVAL;
	return st_array_append(&timeline->visitors, { .visit = visit, .data = data, .types = types });
}

int systrace_timeline_on_switch(struct systrace_timeline *timeline, systrace_switch_fn *notify,
				void *data)
{
	if (!notify)
		return -EINVAL;
	return st_array_append(&timeline->switch_notifiers, { .switched = notify, .data = data });
}

int systrace_timeline_on_error(struct systrace_timeline *timeline, systrace_error_fn *notify,
			       void *data)
{
	if (!notify)
		return -EINVAL;
	return st_array_append(&timeline->error_notifiers, { .failed = notify, .data = data });
}

int systrace_timeline_report(struct systrace_timeline *timeline, const struct systrace_error *error)
{
	struct systrace_error whole;

	st_copy_sized(&whole, sizeof(whole), error, error->size);
	whole.size = sizeof(whole);
	whole.file = whole.file ?: "";
	for (size_t i = 0; i < timeline->error_notifiers.count; i++) {
		const struct st_callback *callback = &timeline->error_notifiers.items[i];

		st_timeline_heed(timeline, callback->failed(&whole, callback->data));
	}
	return 0;
}

void systrace_timeline_follow_cpu(struct systrace_timeline *timeline, int cpu)
{
	timeline->followed_cpu = cpu;
}

struct systrace_context *systrace_timeline_current(const struct systrace_timeline *timeline)
{
	return timeline->current;
}

int systrace_timeline_switch(struct systrace_timeline *timeline, struct systrace_context *context)
{
	struct systrace_context *previous = timeline->current;

	if (!context)
		return -EINVAL;
	if (context == previous ||
	    (timeline->applying && timeline->applying->ops.role != SYSTRACE_PRIMARY))
		return 0;
	timeline->current = systrace_context_get(context);
	systrace_context_put(previous);
	for (size_t i = 0; i < timeline->switch_notifiers.count; i++) {
		const struct st_callback *callback = &timeline->switch_notifiers.items[i];

		st_timeline_heed(timeline, callback->switched(context, callback->data));
	}
	return 0;
}

const struct systrace_file *systrace_timeline_file(const struct systrace_timeline *timeline,
						   uint32_t id)
{
	return st_map_get(&timeline->files, id);
}

static int name_file(struct systrace_timeline *timeline, struct systrace_file *file)
{
	void **slot = st_map_slot(&timeline->files, file->id);

	file->name = st_timeline_intern(timeline, file->name ?: "");
	if (!slot || !file->name)
		return -ENOMEM;
	if (!*slot)
		*slot = st_arena_alloc(&timeline->strings.arena, sizeof(*file));
	if (!*slot)
		return -ENOMEM;
	*(struct systrace_file *)*slot = *file;
	timeline->recent_files[file->id % ST_RECENT] = *slot;
	return 0;
}

static inline void fill_file(struct systrace_timeline *timeline, struct systrace_file *file)
{
	const uint32_t id = file->id;
	const struct systrace_file **known = &timeline->recent_files[id % ST_RECENT];

	if (id && (!*known || (*known)->id != id))
		*known = st_map_get(&timeline->files, id);
	if (id && *known)
		*file = **known;
	else
		*file = (struct systrace_file){ .id = id, .fd = -1 };
}

/* False for a call that is reported as pending just after it has ended. */
static bool follow_call(struct st_tracked *thread, struct systrace_call *call)
{
	if (call->pending) {
		thread->pending_begin = call->begin;
		return thread->call_begin != call->begin;
	}
	call->continued = call->begin && thread->pending_begin == call->begin;
	thread->call_begin = call->begin;
	return true;
}

static __attribute__((__cold__)) void report_loss(struct systrace_timeline *timeline, const struct systrace_lost *lost)
{
	const struct st_source *source = timeline->applying;
	struct systrace_error error = {
		.size = sizeof(error),
		.kind = lost->kind == SYSTRACE_LOST_TRACE ? SYSTRACE_ERROR_TRACE_LOST :
							    SYSTRACE_ERROR_SIDEBAND_LOST,
		.file = lost->file,
		.offset = lost->offset,
	};

	if (!error.file && source) {
		error.file = source->ops.name;
		error.offset = st_source_offset(source);
	}
	systrace_timeline_report(timeline, &error);
}

static int follow_map(struct systrace_timeline *timeline, const struct systrace_event *event)
{
	const struct systrace_map *map = &event->map;
	struct systrace_image *image = &timeline->kernel;

	if (map->start >= map->end || (!map->kernel && !event->context))
		return 0;
	if (!map->kernel)
		image = &event->context->image;
	if (event->type == SYSTRACE_EVENT_UNMAP)
		return systrace_image_unmap(image, map->start, map->end);
	return systrace_image_map(image, map, sizeof(*map));
}

/* The event's thread is running now. */
static inline void follow_cpu(struct systrace_timeline *timeline, const struct systrace_event *event)
{
	if (event->context && event->context != timeline->current && event->cpu >= 0 &&
	    (timeline->followed_cpu < 0 || timeline->followed_cpu == event->cpu))
		systrace_timeline_switch(timeline, event->context);
}

int st_timeline_emit(struct systrace_timeline *timeline, struct systrace_event *event)
{
	struct st_tracked *thread = st_thread_unchanged(timeline, event), *found = NULL;
	int err = 0;

	if (thread) {
		st_thread_describe(thread, event);
	} else {
		err = st_threads_apply(timeline, event, &found);
		if (err)
			return err;
		thread = found;
	}
	switch (event->type) {
	case SYSTRACE_EVENT_CALL:
		if (thread && !follow_call(thread, &event->call))
			return 0;
		__attribute__((__fallthrough__));
	case SYSTRACE_EVENT_ASYNC:
		fill_file(timeline, &event->call.files[0]);
		fill_file(timeline, &event->call.files[1]);
		fill_file(timeline, &event->call.returned);
		break;
	case SYSTRACE_EVENT_STATE:
		if (thread)
			st_sequence_follow(timeline, thread, &event->state);
		fill_file(timeline, &event->state.file);
		if (event->state.reason == ST_REASON_ONCPU && !event->state.ended)
			follow_cpu(timeline, event);
		break;
	case SYSTRACE_EVENT_EXEC:
		/* A source without STATE events makes its own switches. */
		if (st_timeline_has_states(timeline))
			follow_cpu(timeline, event);
		break;
	case SYSTRACE_EVENT_NAME:
		err = name_file(timeline, &event->name);
		break;
	case SYSTRACE_EVENT_MAP:
	case SYSTRACE_EVENT_UNMAP:
		err = follow_map(timeline, event);
		break;
	case SYSTRACE_EVENT_LOST:
		report_loss(timeline, &event->lost);
		break;
	default:
		break;
	}
	for (size_t i = 0; !err && i < timeline->visitors.count; i++) {
		const struct st_callback *callback = &timeline->visitors.items[i];

		if (callback->types & SYSTRACE_EVENT_BIT(event->type))
			st_timeline_heed(timeline, callback->visit(event, callback->data));
	}
	return err;
}

int systrace_timeline_emit(struct systrace_timeline *timeline, struct systrace_event *event)
{
	struct systrace_event whole;
	int err;

	if (event->size < offsetof(struct systrace_event, lost) ||
	    (unsigned int)event->type >= SYSTRACE_EVENT_TYPES)
		return -EINVAL;
	if (event->size >= sizeof(*event))
		return st_timeline_emit(timeline, event);

	/* From a source built against an older header. */
	st_copy_sized(&whole, sizeof(whole), event, event->size);
	whole.size = sizeof(whole);
	err = st_timeline_emit(timeline, &whole);
	whole.size = event->size;
	memcpy(event, &whole, whole.size);
	return err;
}
