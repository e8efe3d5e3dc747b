// SPDX-License-Identifier: GPL-2.0
/*
 * The symbols of futexes in a live run. Finding one means reading its program, so that is done
 * only for a futex that holds a thread up now, once, and not at every frame.
 */
#include <string.h>

#include "top.h"

#define PAUSE_NS	(5 * NS_PER_S)
#define REMEMBERED_MAX	4096

static struct text key_of(const struct systrace_file_total *file)
{
	struct text key = {};

	text_bytes(&key, (const char *)&file->process->key, sizeof(file->process->key));
	text_add(&key, file->name);
	return key;
}

/* "" for a futex that has no symbol, and NULL for one that was not looked up. */
static const char *recall(const struct top *top, const struct systrace_file_total *file)
{
	struct text key = key_of(file);
	const char *symbol = st_dict_get(&top->symbols, key.bytes, key.length);

	text_free(&key);
	return symbol;
}

static void remember(struct top *top, const struct systrace_file_total *file, const char *symbol)
{
	struct text key = key_of(file);

	must(st_dict_add(&top->symbols, key.bytes, key.length))->value =
		must(st_arena_copy(&top->symbols.arena, symbol, strlen(symbol)));
	text_free(&key);
}

void top_name_futexes(struct top *top)
{
	struct st_map wanted = {};

	if (top->now->end < top->next_lookup)
		return;
	if (top->symbols.count > REMEMBERED_MAX) {
		st_dict_free(&top->symbols);
		top->symbols = (struct st_dict){};
	}
	st_array_for_each(thread, &top->now->threads)
		if (thread->reason == ST_REASON_FUTEX && thread->waits_on && (top->idle || !thread->idle) &&
		    !recall(top, thread->waits_on))
			*must(st_map_slot(&wanted, (uintptr_t)thread->waits_on)) = (void *)thread->waits_on;
	/* The library looks up each futex that names an image. */
	st_array_for_each(use, &top->now->uses) {
		if (!st_map_get(&wanted, (uintptr_t)use->file))
			use->image = 0;
		if (use->image)
			top->next_lookup = top->now->end + PAUSE_NS;
	}
	if (st_totals_name_futexes(top->now))
		fail_no_memory();
	st_map_for_each(entry, &wanted)
		remember(top, entry->value, st_totals_symbol(top->now, entry->value) ?: "");
	st_map_free(&wanted);
}

const char *top_symbol(const struct top *top, const struct systrace_file_total *file)
{
	const char *symbol;

	if (!file || file->type != ST_TYPE_LOCK)
		return NULL;
	symbol = st_totals_symbol(top->now, file) ?: recall(top, file);
	return symbol && *symbol ? symbol : NULL;
}
