// SPDX-License-Identifier: GPL-2.0
/* Process contexts, by pid and by process id. */
#include "timeline/internal.h"

struct systrace_context *systrace_context_get(struct systrace_context *context)
{
	if (context)
		context->references++;
	return context;
}

void systrace_context_put(struct systrace_context *context)
{
	if (!context || --context->references)
		return;
	st_image_free(&context->image);
	free(context);
}

struct systrace_context *systrace_context_find(struct systrace_timeline *timeline, uint32_t pid)
{
	return st_map_get(&timeline->contexts, pid);
}

int systrace_context_remove(struct systrace_timeline *timeline, uint32_t pid)
{
	struct systrace_context *context = st_map_remove(&timeline->contexts, pid);

	if (!context)
		return -ESRCH;
	if (st_map_get(&timeline->processes, context->process) == context)
		st_map_remove(&timeline->processes, context->process);
	systrace_context_put(context);
	return 0;
}

struct systrace_context *st_context_renew(struct systrace_timeline *timeline, uint32_t pid,
					  uint64_t process)
{
	struct systrace_context *context = calloc(1, sizeof(*context));

	systrace_context_remove(timeline, pid);
	if (!context || st_map_put(&timeline->contexts, pid, context)) {
		free(context);
		return NULL;
	}
	context->image.timeline = timeline;
	context->image.pid = pid;
	context->process = process;
	context->comm = "";
	context->references = 1;
	if (process && st_map_put(&timeline->processes, process, context)) {
		systrace_context_remove(timeline, pid);
		return NULL;
	}
	return context;
}

struct systrace_context *systrace_context_create(struct systrace_timeline *timeline, uint32_t pid)
{
	return systrace_context_find(timeline, pid) ?: st_context_renew(timeline, pid, 0);
}

void st_contexts_free(struct systrace_timeline *timeline)
{
	systrace_context_put(timeline->current);
	st_map_for_each(entry, &timeline->contexts)
		systrace_context_put(entry->value);
	st_map_free(&timeline->contexts);
	st_map_free(&timeline->processes);
	st_image_free(&timeline->kernel);
}

uint32_t systrace_context_pid(const struct systrace_context *context)
{
	return context->image.pid;
}

uint64_t systrace_context_process(const struct systrace_context *context)
{
	return context->process;
}

const char *systrace_context_comm(const struct systrace_context *context)
{
	return context->comm;
}

struct systrace_image *systrace_context_image(struct systrace_context *context)
{
	return &context->image;
}
