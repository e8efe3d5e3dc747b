/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A growable array, two hash maps and an arena. Zeroed memory is an empty one.
 *
 * Out of memory, what adds returns NULL and leaves the container as it was. The
 * library passes that on as -ENOMEM; a command wraps the call in must().
 */
#ifndef ST_CONTAINERS_H
#define ST_CONTAINERS_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#endif

/* For qsort: negative, zero or positive, and never overflowing. */
#define ST_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define ST_ARRAY(type) struct { typeof(type) (*items); size_t count, room; }

/* Adds @n zeroed items and returns the first. Earlier items may move. */
#define st_array_extend(a, n)								\
	((typeof((a)->items))st_array_grow(&(a)->items, &(a)->count, &(a)->room, (n),	\
					   sizeof(typeof(*(a)->items))))
#define st_array_push(a) st_array_extend(a, 1)
/* Returns 0 or -ENOMEM. */
#define st_array_append(a, ...)					\
	({ typeof(*(a)->items) item_ = __VA_ARGS__, *slot_ = st_array_push(a);	\
	   slot_ ? (*slot_ = item_, 0) : -ENOMEM; })
/* NULL past the last. */
#define st_array_at(a, index) ((index) < (a)->count ? &(a)->items[index] : NULL)
#define st_array_sort(a, compare) \
	st_sort((a)->items, (a)->count, sizeof(typeof(*(a)->items)), compare)
#define st_array_free(a) (free((a)->items), (a)->items = NULL, (a)->count = 0, (a)->room = 0)

/* Declares @item, a pointer to each in turn. */
#define st_array_for_each(item, a) \
	for (__auto_type item = (a)->items; item && item < (a)->items + (a)->count; item++)

void *st_array_grow(void *items, size_t *count, size_t *room, size_t n, size_t size);
/* qsort, but @items may be NULL if there are none. */
void st_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* Many small objects that never move and are freed together. */
struct st_arena {
	struct st_arena_block *blocks;
	size_t left;
};

/* Zeroed, and aligned for any integer or pointer. */
void *st_arena_alloc(struct st_arena *arena, size_t size);
/* A copy of @size bytes, with a NUL after them. */
void *st_arena_copy(struct st_arena *arena, const void *bytes, size_t size);
void st_arena_free(struct st_arena *arena);

/* Any u64 to a pointer. The map does not own the values. */
struct st_map_entry {
	uint64_t key;
	void *value;
	bool used;
};

struct st_map {
	struct st_map_entry *entries;
	size_t count, room;
};

void *st_map_get(const struct st_map *map, uint64_t key);
/* Where @key's value is kept, NULL-filled if it is new. Valid until the next change. */
void **st_map_slot(struct st_map *map, uint64_t key);
/* Returns 0 or -ENOMEM. */
int st_map_put(struct st_map *map, uint64_t key, void *value);
/* Returns the value that it had, or NULL. */
void *st_map_remove(struct st_map *map, uint64_t key);
/* The entry after @entry, or the first for NULL. The order differs from run to run. */
struct st_map_entry *st_map_next(const struct st_map *map, struct st_map_entry *entry);
void st_map_free(struct st_map *map);

#define st_map_for_each(entry, map) \
	for (struct st_map_entry *entry = NULL; (entry = st_map_next(map, entry));)

/* Any bytes to a pointer. Keys are copied, entries never move, and they keep their order. */
struct st_dict_entry {
	struct st_dict_entry *next;	/* in the order added */
	struct st_dict_entry *twin;	/* with the same hash */
	void *value;
	size_t size;
	char key[];			/* with a NUL after it */
};

struct st_dict {
	struct st_map hashes;
	struct st_arena arena;		/* may hold the values too */
	struct st_dict_entry *first, *last;
	size_t count;
};

void *st_dict_get(const struct st_dict *dict, const void *key, size_t size);
/* @key's entry, whose value is NULL if it is new. */
struct st_dict_entry *st_dict_add(struct st_dict *dict, const void *key, size_t size);
/* @key's value, which is first made of @value_size zeroed bytes that the dict owns. */
void *st_dict_value(struct st_dict *dict, const void *key, size_t size, size_t value_size);
void st_dict_free(struct st_dict *dict);

#define st_dict_for_each(entry, dict) \
	for (struct st_dict_entry *entry = (dict)->first; entry; entry = entry->next)

#endif /* ST_CONTAINERS_H */
