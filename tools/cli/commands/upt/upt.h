/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of `upt-tool`. Its output follows uproctrace's to the byte. */
#ifndef CLI_UPT_H
#define CLI_UPT_H

#include <sys/queue.h>

#include "sources/upt/file.h"
#include "util/containers.h"

#define UPT_UNKNOWN "???"

enum upt_format { UPT_PLAIN, UPT_TABLE, UPT_CSV, UPT_JSON };

struct upt_settings {
	char **files;
	int file_count;
	bool pids, details, per_trace;
	enum upt_format format;
	long long proc_id;
};

/* The commands. */
void upt_dump(const struct upt_settings *settings);
void upt_pstree(const struct upt_settings *settings);
void upt_psinfo(const struct upt_settings *settings);
void upt_stats(const struct upt_settings *settings);

/* load.c: processes as uproctrace joins them, by rules that differ from those of `tree`. */

TAILQ_HEAD(upt_list, upt_process);

struct upt_process {
	size_t id;
	int32_t pid;
	const StUpt__Event *begin, *end;	/* either may be NULL */
	struct upt_process *parent;
	struct upt_list children;		/* by their latest event */

	TAILQ_ENTRY(upt_process) siblings;
};

struct upt_trace {
	ST_ARRAY(struct upt_process *) processes;	/* by id */
	struct upt_list roots;
	struct st_map alive;				/* by pid */

	ST_ARRAY(StUpt__Event *) events;
};

typedef void upt_event_fn(struct StUpt__Event *event, void *data);
typedef void upt_print_fn(const struct upt_trace *trace, const struct upt_settings *settings);

/* Gives each event to @take, which then owns it. A file that cannot be read ends the program. */
void upt_read_file(const char *path, upt_event_fn *take, void *data);
void upt_trace_load(struct upt_trace *trace, const char *path);
void upt_trace_free(struct upt_trace *trace);
/* Loads each file in turn, and puts its name above its output if there are several. */
void upt_print_all_traces(const struct upt_settings *settings, upt_print_fn *print);
void upt_print_title(const char *path);

/* The process's messages, or empty ones. */
const StUpt__Begin *upt_begin_of(const struct upt_process *process);
const StUpt__End *upt_end_of(const struct upt_process *process);

/* values.c: each text is the caller's to free, and is "???" for what is absent. */

struct upt_number {
	bool known;
	int64_t value;
};

#define UPT_FIELD(message, field) ((struct upt_number){ (message)->has_##field, (message)->field })

struct upt_number upt_add(struct upt_number a, struct upt_number b);
struct upt_number upt_ppid(const struct upt_process *process);
double upt_seconds(const StUpt__Time *time);
char *upt_number_text(struct upt_number number);
char *upt_memory_text(struct upt_number kib);
char *upt_duration_text(const StUpt__Time *time);
char *upt_instant_text(const StUpt__Event *event);
char *upt_command_text(const struct upt_process *process, unsigned int quote_flags);

/* table.c: rows of text cells, of which the first row is the headings. */

struct upt_table {
	size_t columns;		/* set once the headings are added */

	ST_ARRAY(char *) cells;
};

/* The table owns @cell from now on. */
void upt_table_add(struct upt_table *table, char *cell);
/* Prints the table and frees it. */
void upt_table_finish(struct upt_table *table, enum upt_format format);

#endif /* CLI_UPT_H */
