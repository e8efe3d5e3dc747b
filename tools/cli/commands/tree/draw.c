// SPDX-License-Identifier: GPL-2.0
/* The walk through the kept processes, and the lines that join them. */
#include <string.h>

#include "tree.h"

/* Deeper levels are numbered and not indented, so that a long chain of execs stays readable. */
#define DEPTH_DRAWN 24
#define LEVEL_SIZE 32

static const struct systrace_process *first_kept(const struct tree *tree,
						 const struct systrace_process *process)
{
	while (process && !tree->kept[process->id])
		process = process->next_sibling;
	return process;
}

/* @more tells, for each level below the root, whether a later sibling is to come. */
static void draw_branches(char *text, const bool *more, size_t depth, bool unicode)
{
	static const char *const pieces[2][2][2] = {
		{ { "   ", "|  " }, { "`- ", "|- " } },
		{ { "   ", "│  " }, { "└─ ", "├─ " } },
	};
	const size_t drawn = depth < DEPTH_DRAWN ? depth : DEPTH_DRAWN;

	*text = '\0';
	for (size_t level = 0; level < drawn; level++)
		text = stpcpy(text, pieces[unicode][level + 1 == drawn][more[level]]);
	if (depth > drawn)
		snprintf(text, LEVEL_SIZE, "(level %zu) ", depth);
}

void tree_draw(const struct tree *tree, const struct systrace_process *process, tree_row_fn *row,
	       void *data)
{
	char branches[DEPTH_DRAWN * sizeof("└─ ") + LEVEL_SIZE];
	bool more[DEPTH_DRAWN] = {};
	size_t depth = 0;

	for (;;) {
		const struct systrace_process *next = first_kept(tree, process->first_child);

		if (depth && depth <= DEPTH_DRAWN)
			more[depth - 1] = first_kept(tree, process->next_sibling);
		draw_branches(branches, more, depth, tree->out->unicode);
		row(data, process, branches);
		if (next)
			depth++;
		while (!next && depth) {
			next = first_kept(tree, process->next_sibling);
			if (!next) {
				process = process->parent;
				depth--;
			}
		}
		if (!next)
			return;
		process = next;
	}
}
