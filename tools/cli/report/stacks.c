// SPDX-License-Identifier: GPL-2.0
#include "stacks.h"

#include <sys/param.h>

#include "print/width.h"

#define BRIEF_FRAMES	3
#define BRIEF_WIDTH	60

struct st_profile profile_of_all(const struct st_history *history, const struct st_stacks *stacks)
{
	struct st_profile profile = { history, stacks };

	if (st_profile_add_all(&profile) || st_profile_finish(&profile))
		fail_no_memory();
	return profile;
}

char *frame_name(const struct st_frame *frame)
{
	static const char *const kinds[ST_FRAME_KINDS] = {
		[ST_FRAME_FILE] = "unknown", [ST_FRAME_GONE] = "unknown", [ST_FRAME_JIT] = "compiled code",
		[ST_FRAME_KERNEL] = "kernel", [ST_FRAME_UNMAPPED] = "unknown", [ST_FRAME_CUT] = "deeper callers",
		[ST_FRAME_BROKEN] = "unknown callers",
	};

	if (frame->symbol || (frame->file && *frame->file == '['))
		return must(strdup(frame->symbol ?: frame->file));
	if (!frame->function)
		return must(strdup("[no stack]"));
	return format_text("[%s]", frame->file ? basename(frame->file) : kinds[frame->kind]);
}

char *frame_in_brief(const struct st_frame *frame)
{
	char *name = frame_name(frame), *cut = text_cut(name, BRIEF_WIDTH, false);

	free(name);
	return cut;
}

char *stack_in_brief(const struct st_stacks *stacks, uint32_t stack)
{
	const uint32_t own = st_stack_own(stacks, stack);
	unsigned int shown = 0;
	struct text text = {};
	uint32_t last = 0;

	st_stack_for_each(at, stacks, own) {
		const struct st_frame *frame = st_stack_frame(stacks, at);
		char *name;

		if (at != own && (frame->plumbing > st_stack_frame(stacks, own)->plumbing || frame->function == last))
			continue;
		name = frame_in_brief(frame);
		if (!shown || text.length + strlen(name) <= BRIEF_WIDTH)
			text_printf(&text, "%s%s", shown++ ? " < " : "", name);
		else
			shown = BRIEF_FRAMES;
		free(name);
		last = frame->function;
		if (shown == BRIEF_FRAMES)
			break;
	}
	return text.bytes;
}

void stack_json(struct json *json, const char *key, const struct st_stacks *stacks, uint32_t stack)
{
	json_begin_array(json, key);
	st_stack_for_each(at, stacks, stack) {
		const struct st_frame *frame = st_stack_frame(stacks, at);

		if (frame->kind >= ST_FRAME_CUT)
			break;
		json_begin_object(json, NULL);
		json_uint(json, "address", frame->address);
		json_text(json, "symbol", frame->symbol);
		json_text(json, "file", frame->kind == ST_FRAME_KERNEL ? "[kernel]" : frame->file);
		json_uint(json, "offset", frame->offset);
		json_end(json);
	}
	json_end(json);
}

static int by_time(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return ST_COMPARE(b->ns, a->ns) ?: ST_COMPARE(a->stack, b->stack);
}

struct places places_gather(const struct st_stacks *stacks, struct st_weights weights, bool by_crew)
{
	struct places places = {};
	struct st_dict known = {};

	st_array_for_each(weight, &weights) {
		const uintptr_t key[] = {
			st_stack_frame(stacks, st_stack_own(stacks, weight->stack))->function, by_crew ? (uintptr_t)weight->crew : 0,
		};
		size_t *number = must(st_dict_value(&known, key, sizeof(key), sizeof(*number)));
		struct place *place = *number ? st_array_at(&places, *number - 1) : NULL;

		if (!place) {
			place = must(st_array_push(&places));
			*place = (struct place){ weight->crew, weight->stack, 0, weight->track };
			*number = places.count;
		}
		place->ns += weight->ns;
		place->threads = MAX(place->threads, weight->threads);
	}
	st_dict_free(&known);
	st_array_sort(&places, by_time);
	return places;
}
