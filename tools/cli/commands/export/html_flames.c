// SPDX-License-Identifier: GPL-2.0
/*
 * The page's flame graph, as a tree of names: a process's, a thread's, and then functions. A node
 * lists its own time in cells of [view, idle, bucket], where the views are all threads and the path.
 */
#include "html.h"
#include "report/stacks.h"

/* Past this many, the deeper part of a stack that is new goes to its last known caller. */
#define NODES_MAX 100000

enum { VIEW_ALL, VIEW_PATH, VIEWS };

struct node {
	uint32_t parent, name;		/* indices; the root is its own parent */
	uint64_t ns[VIEWS * 2 * ST_BUCKETS];
};

struct tree {
	ST_ARRAY(struct node) nodes;
	struct st_map children;		/* by parent and name */
	struct st_dict names;
	uint32_t *function_names;
	uint64_t cut;
};

static uint32_t name_number(struct tree *tree, const char *name)
{
	struct st_dict_entry *entry = must(st_dict_add(&tree->names, name, strlen(name)));

	entry->value = entry->value ?: (void *)tree->names.count;
	return (uintptr_t)entry->value - 1;
}

/* Returns false if there is no room for it. */
static bool descend(struct tree *tree, uint32_t *node, uint32_t name)
{
	uint64_t key = (uint64_t)*node << 32 | name;
	uint32_t child = (uintptr_t)st_map_get(&tree->children, key);

	if (!child && tree->nodes.count < NODES_MAX) {
		child = tree->nodes.count;
		*must(st_array_push(&tree->nodes)) = (struct node){ *node, name };
		*must(st_map_slot(&tree->children, key)) = (void *)(uintptr_t)child;
	}
	*node = child ?: *node;
	return child;
}

static void add_profile(struct tree *tree, const struct st_profile *profile, unsigned int view)
{
	st_array_for_each(weight, &profile->weights) {
		const struct st_crew *crew = weight->crew;
		uint32_t names[ST_STACK_DEPTH_MAX + 2], node = 0;
		size_t depth = 0;

		st_stack_for_each(at, profile->stacks, weight->stack)
			names[depth++] = tree->function_names[st_stack_frame(profile->stacks, at)->function];
		if (!depth)
			names[depth++] = tree->function_names[0];
		if (strcmp(crew->comm, crew->first->process->comm) != 0)
			names[depth++] = name_number(tree, crew->comm);
		names[depth++] = name_number(tree, crew->first->process->comm);
		while (depth && descend(tree, &node, names[depth - 1]))
			depth--;
		tree->cut += depth != 0;
		tree->nodes.items[node].ns[(view * 2 + crew->idle) * ST_BUCKETS + st_path_reason_bucket(crew->reason)] += weight->ns;
	}
}

static void put_tree(struct json *json, const struct tree *tree)
{
	json_uint(json, "cut", tree->cut);
	json_begin_array(json, "names");
	st_dict_for_each(entry, &tree->names)
		json_text(json, NULL, entry->key);
	json_end(json);
	json_begin_array(json, "nodes");
	st_array_for_each(node, &tree->nodes) {
		json_begin_array(json, NULL);
		json_uint(json, NULL, node->parent);
		json_uint(json, NULL, node->name);
		for (size_t cell = 0; cell < ARRAY_SIZE(node->ns); cell++) {
			if (!node->ns[cell])
				continue;
			json_uint(json, NULL, cell);
			json_uint(json, NULL, node->ns[cell]);
		}
		json_end(json);
	}
	json_end(json);
}

void html_put_flames(struct json *json, const struct st_profile *path)
{
	const struct st_stacks *stacks = path->stacks;
	struct st_profile all = profile_of_all(path->history, stacks);
	struct tree tree = { .function_names = must(calloc(stacks->functions.count, sizeof(uint32_t))) };

	must(st_array_push(&tree.nodes))->name = name_number(&tree, "all");
	for (size_t i = 0; i < stacks->functions.count; i++) {
		char *name = frame_name(&stacks->frames.items[stacks->functions.items[i]]);

		tree.function_names[i] = name_number(&tree, name);
		free(name);
	}
	add_profile(&tree, &all, VIEW_ALL);
	add_profile(&tree, path, VIEW_PATH);
	json_begin_object(json, "flames");
	json_uint(json, "rate_hz", stacks->sampling.error ? 0 : stacks->sampling.rate_hz);
	json_uint(json, "samples", all.run_samples);
	json_uint(json, "wait_stacks", all.wait_samples);
	put_tree(json, &tree);
	json_end(json);
	st_profile_free(&all);
	st_array_free(&tree.nodes);
	st_map_free(&tree.children);
	st_dict_free(&tree.names);
	free(tree.function_names);
}
