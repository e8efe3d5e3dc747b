// SPDX-License-Identifier: GPL-2.0
/* Call chains. */
#include <errno.h>

#include "decode.h"
#include "timeline/unwind.h"

static struct systrace_image *unwind(struct st_chain *chain, const struct systrace_event *event,
				     unsigned int machine, size_t max)
{
	struct systrace_image *image = event->context ? systrace_context_image(event->context) : NULL;

	st_unwind(chain, max, event->call.stack, image, machine);
	return image;
}

/* Its file is NULL where none is mapped. */
static struct systrace_location locate(struct systrace_image *image, uint64_t address)
{
	struct systrace_location place = { .size = sizeof(place) };

	if (!image || systrace_image_resolve(image, address, &place) || !*place.file)
		return (struct systrace_location){};
	return place;
}

static void put_frame(struct text *out, struct systrace_image *image, uint64_t address)
{
	struct systrace_location place = locate(image, address);

	if (place.symbol)
		text_name(out, place.symbol);
	else
		text_hex(out, place.file ? place.offset : address);
	text_add(out, " (");
	text_name(out, place.file ?: "no file");
	if (place.file_error == -ESTALE)
		text_add(out, ", since changed");
	text_add(out, ")\n");
}

void decode_stack(struct text *out, const struct systrace_event *event, unsigned int machine,
		  size_t max, size_t indent)
{
	struct systrace_image *image;
	struct st_chain chain;

	if (!event->call.stack)
		return;
	image = unwind(&chain, event, machine, max);
	for (size_t i = 0; i < chain.count + chain.cut; i++) {
		text_spaces(out, indent);
		if (i < chain.count)
			put_frame(out, image, chain.addresses[i]);
		else
			text_add(out, "... (beyond the copied stack)\n");
	}
}

void decode_stack_json(struct json *json, const struct systrace_event *event, unsigned int machine,
		       size_t max)
{
	struct systrace_image *image;
	struct st_chain chain;

	if (!event->call.stack)
		return;
	image = unwind(&chain, event, machine, max);
	json_begin_array(json, "stack");
	for (size_t i = 0; i < chain.count; i++) {
		struct systrace_location place = locate(image, chain.addresses[i]);

		json_begin_object(json, NULL);
		json_uint(json, "address", chain.addresses[i]);
		json_text(json, "symbol", place.symbol);
		json_text(json, "file", place.file);
		json_uint(json, "offset", place.offset);
		if (place.file_error == -ESTALE)
			json_boolean(json, "changed", true);
		else if (place.file_error == -ENOENT)
			json_boolean(json, "missing", true);
		json_end(json);
	}
	json_end(json);
	if (chain.cut)
		json_boolean(json, "stack_cut", true);
}
