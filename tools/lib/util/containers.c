// SPDX-License-Identifier: GPL-2.0
/*
 * Keys come from traced programs and from files, so the hashes are seeded anew
 * in each run: no input can be built to collide.
 */
#include "util/containers.h"

#include <string.h>
#include <sys/auxv.h>

#define ARENA_BLOCK	(16 << 10)
#define ARENA_ALIGN	16

struct st_arena_block {
	struct st_arena_block *next;
	max_align_t bytes[];
};

void *st_array_grow(void *items, size_t *count, size_t *room, size_t n, size_t size)
{
	size_t needed, larger;
	char *bytes;

	memcpy(&bytes, items, sizeof(bytes));
	if (__builtin_add_overflow(*count, n, &needed))
		return NULL;
	if (needed > *room || !bytes) {
		larger = *room + *room / 2 + 4;
		if (larger < needed)
			larger = needed;
		bytes = reallocarray(bytes, larger, size);
		if (!bytes)
			return NULL;
		memcpy(items, &bytes, sizeof(bytes));
		*room = larger;
	}
	bytes += *count * size;
	*count = needed;
	return memset(bytes, 0, n * size);
}

void st_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, size, compare);
}

void *st_arena_alloc(struct st_arena *arena, size_t size)
{
	struct st_arena_block *block;
	size_t room;

	if (size > SIZE_MAX / 2)
		return NULL;
	size = (size + ARENA_ALIGN - 1) & ~(size_t)(ARENA_ALIGN - 1);
	if (!arena->blocks || size > arena->left) {
		room = size > ARENA_BLOCK ? size : ARENA_BLOCK;
		block = calloc(1, sizeof(*block) + room);
		if (!block)
			return NULL;
		block->next = arena->blocks;
		arena->blocks = block;
		arena->left = room;
	}
	arena->left -= size;
	return (char *)arena->blocks->bytes + arena->left;
}

void *st_arena_copy(struct st_arena *arena, const void *bytes, size_t size)
{
	void *copy = st_arena_alloc(arena, size + 1);

	return copy && size ? memcpy(copy, bytes, size) : copy;
}

void st_arena_free(struct st_arena *arena)
{
	while (arena->blocks) {
		struct st_arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
	arena->left = 0;
}

static uint64_t seed;

static uint64_t mix(uint64_t value)
{
	__uint128_t product = (__uint128_t)(value ^ seed) * 0x9e3779b97f4a7c15ULL;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static __attribute__((__constructor__)) void choose_seed(void)
{
	const char *random = (const char *)getauxval(AT_RANDOM);
	uint64_t halves[2] = {};

	if (random)
		memcpy(halves, random, sizeof(halves));
	/* Neither half alone: libc uses them as its stack and pointer guards. */
	seed = halves[0] ^ halves[1];
}

static size_t home(const struct st_map *map, uint64_t key)
{
	/* The room is mixed in, or copying one map into another would fill it in clumps. */
	return mix(mix(key) + map->room) & (map->room - 1);
}

/* @key's entry, or the free one where it belongs. There is always a free one. */
static struct st_map_entry *probe(const struct st_map *map, uint64_t key)
{
	size_t i = home(map, key);

	while (map->entries[i].used && map->entries[i].key != key)
		i = (i + 1) & (map->room - 1);
	return &map->entries[i];
}

static bool enlarge(struct st_map *map)
{
	struct st_map larger = { .count = map->count, .room = map->room ? 2 * map->room : 8 };

	larger.entries = calloc(larger.room, sizeof(*larger.entries));
	if (!larger.entries)
		return false;
	st_map_for_each(entry, map)
		*probe(&larger, entry->key) = *entry;
	free(map->entries);
	*map = larger;
	return true;
}

void *st_map_get(const struct st_map *map, uint64_t key)
{
	return map->count ? probe(map, key)->value : NULL;
}

void **st_map_slot(struct st_map *map, uint64_t key)
{
	struct st_map_entry *entry = map->room ? probe(map, key) : NULL;

	if (entry && entry->used)
		return &entry->value;
	if (!entry || 3 * (map->count + 1) > 2 * map->room) {
		if (!enlarge(map))
			return NULL;
		entry = probe(map, key);
	}
	*entry = (struct st_map_entry){ .key = key, .used = true };
	map->count++;
	return &entry->value;
}

int st_map_put(struct st_map *map, uint64_t key, void *value)
{
	void **slot = st_map_slot(map, key);

	if (!slot)
		return -ENOMEM;
	*slot = value;
	return 0;
}

void *st_map_remove(struct st_map *map, uint64_t key)
{
	struct st_map_entry *entry = map->count ? probe(map, key) : NULL;
	size_t mask = map->room - 1, hole;
	void *value;

	if (!entry || !entry->used)
		return NULL;
	value = entry->value;
	hole = entry - map->entries;
	/* Pull back each later entry whose search would now end at the hole. */
	for (size_t i = (hole + 1) & mask; map->entries[i].used; i = (i + 1) & mask) {
		if (((i - home(map, map->entries[i].key)) & mask) >= ((i - hole) & mask)) {
			map->entries[hole] = map->entries[i];
			hole = i;
		}
	}
	map->entries[hole] = (struct st_map_entry){};
	map->count--;
	return value;
}

struct st_map_entry *st_map_next(const struct st_map *map, struct st_map_entry *entry)
{
	for (size_t i = entry ? entry - map->entries + 1 : 0; i < map->room; i++)
		if (map->entries[i].used)
			return &map->entries[i];
	return NULL;
}

void st_map_free(struct st_map *map)
{
	free(map->entries);
	*map = (struct st_map){};
}

static uint64_t hash_bytes(const char *bytes, size_t size)
{
	uint64_t hash = mix(size), word;

	for (; size >= sizeof(word); bytes += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = mix(hash ^ word);
	}
	for (word = 0; size; size--)
		word = word << 8 | (unsigned char)*bytes++;
	return mix(hash ^ word);
}

static struct st_dict_entry *among_twins(struct st_dict_entry *entry, const void *key, size_t size)
{
	while (entry && (entry->size != size || (size && memcmp(entry->key, key, size) != 0)))
		entry = entry->twin;
	return entry;
}

void *st_dict_get(const struct st_dict *dict, const void *key, size_t size)
{
	struct st_dict_entry *entry = st_map_get(&dict->hashes, hash_bytes(key, size));

	entry = among_twins(entry, key, size);
	return entry ? entry->value : NULL;
}

struct st_dict_entry *st_dict_add(struct st_dict *dict, const void *key, size_t size)
{
	void **slot = st_map_slot(&dict->hashes, hash_bytes(key, size));
	struct st_dict_entry *entry;

	if (!slot)
		return NULL;
	entry = among_twins(*slot, key, size);
	if (entry)
		return entry;
	entry = st_arena_alloc(&dict->arena, sizeof(*entry) + size + 1);
	if (!entry)
		return NULL;
	if (size)
		memcpy(entry->key, key, size);
	entry->size = size;
	entry->twin = *slot;
	*slot = entry;
	*(dict->last ? &dict->last->next : &dict->first) = entry;
	dict->last = entry;
	dict->count++;
	return entry;
}

void *st_dict_value(struct st_dict *dict, const void *key, size_t size, size_t value_size)
{
	struct st_dict_entry *entry = st_dict_add(dict, key, size);

	if (!entry)
		return NULL;
	if (!entry->value)
		entry->value = st_arena_alloc(&dict->arena, value_size);
	return entry->value;
}

void st_dict_free(struct st_dict *dict)
{
	st_map_free(&dict->hashes);
	st_arena_free(&dict->arena);
	*dict = (struct st_dict){};
}
