// SPDX-License-Identifier: GPL-2.0
#include "base/fail.h"
#include "coarse.h"

/* A key is looked for among this many of the latest. A miss only makes the page larger. */
#define LOOK_BACK 64

static bool same_key(const struct stretch *a, const struct stretch *b)
{
	return a->reason == b->reason && a->of == b->of;
}

/* The latest stretch is held back, to be merged with the next if their keys are equal. */
static void put(struct coarse *coarse, struct stretch stretch)
{
	const struct stretch *held = &coarse->held;

	if (held->ns && stretch.ns && same_key(held, &stretch)) {
		stretch.ns += held->ns;
	} else if (held->ns) {
		if (coarse->json) {
			json_uint(coarse->json, NULL, held->ns);
			json_uint(coarse->json, NULL, held->reason);
			json_uint(coarse->json, NULL, held->of);
		}
		coarse->count++;
	}
	coarse->held = stretch;
}

static void put_gathered(struct coarse *coarse)
{
	st_array_for_each(stretch, &coarse->gathered)
		put(coarse, *stretch);
	coarse->gathered.count = 0;
	coarse->gathered_ns = 0;
}

static struct stretch *gathered_with_key(struct coarse *coarse, const struct stretch *key)
{
	size_t count = coarse->gathered.count;
	struct stretch *found;

	for (size_t back = 1; back <= count && back <= LOOK_BACK; back++) {
		found = &coarse->gathered.items[count - back];
		if (same_key(found, key))
			return found;
	}
	found = must(st_array_push(&coarse->gathered));
	*found = (struct stretch){ .reason = key->reason, .of = key->of };
	return found;
}

void coarse_add(struct coarse *coarse, struct stretch stretch)
{
	if (!stretch.ns)
		return;
	if (stretch.ns >= coarse->resolution_ns) {
		put_gathered(coarse);
		put(coarse, stretch);
		return;
	}
	gathered_with_key(coarse, &stretch)->ns += stretch.ns;
	coarse->gathered_ns += stretch.ns;
	if (coarse->gathered_ns >= coarse->resolution_ns)
		put_gathered(coarse);
}

void coarse_end(struct coarse *coarse)
{
	put_gathered(coarse);
	put(coarse, (struct stretch){});
	st_array_free(&coarse->gathered);
}
