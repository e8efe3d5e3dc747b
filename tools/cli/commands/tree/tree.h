/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of `systrace tree`. */
#ifndef CLI_TREE_H
#define CLI_TREE_H

#include "report/columns.h"
#include "totals/programs.h"

struct tree {
	struct output *out;
	const struct options *options;
	const struct systrace_totals *totals;
	struct st_programs programs;
	bool *kept;		/* by id: the processes to show */
	bool verbose;
	bool single;		/* --show: JSON and CSV have the column "rerun" */
};

/* draw.c: calls @row for a process and its kept descendants, with the drawing before each. */
typedef void tree_row_fn(void *data, const struct systrace_process *process, const char *branches);
void tree_draw(const struct tree *tree, const struct systrace_process *process, tree_row_fn *row,
	       void *data);
/* list.c */
extern const struct layout tree_list_layout;
void tree_print_list(const struct tree *tree);
/* detail.c */
void tree_print_process(const struct tree *tree, const struct systrace_process *process);
void tree_print_environments(const struct tree *tree);
/* rerun.c: a bash command, which the caller frees; NULL if too little is known. */
char *tree_rerun(const struct tree *tree, const struct systrace_process *process);

/* measures.c: the numbers that a process has. */

enum measure_id {
	MEASURE_WALL,
	MEASURE_CPU,
	MEASURE_USER,
	MEASURE_SYS,
	MEASURE_RSS,
	MEASURE_OWN_RSS,
	MEASURE_MINOR_FAULTS,
	MEASURE_MAJOR_FAULTS,
	MEASURE_BLOCKS_IN,
	MEASURE_BLOCKS_OUT,
	MEASURE_VOLUNTARY,
	MEASURE_INVOLUNTARY,
	MEASURE_LIFETIME,
	MEASURE_BUCKET,
	MEASURES = MEASURE_BUCKET + ST_BUCKETS
};

struct measured {
	uint64_t value[MEASURES];
	bool known[MEASURES];
};

struct measured tree_measure(const struct systrace_totals *totals, const struct systrace_process *process);
/* In list.c. */
const struct column *tree_measure_column(enum measure_id id);
const char *tree_measure_label(enum measure_id id);
/* "0", "SIGKILL", "exec", "running" or "?". */
struct words tree_status(const struct systrace_totals *totals, const struct systrace_process *process);
bool tree_has_failed(const struct systrace_process *process);
/* With CLONE_PARENT, the process that made it; otherwise NULL. */
const struct systrace_process *tree_creator(const struct tree *tree, const struct systrace_process *process);
/* Its arguments, quoted, or "[comm]" if they are not known. The caller frees it. */
char *tree_command_line(const struct tree *tree, const struct systrace_process *process);

/* stats.c */
extern const struct layout tree_stats_layout;
void tree_print_stats(const struct tree *tree);

#endif /* CLI_TREE_H */
