/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A timeline merges the records of its sources in time order, keeps a context for
 * each process (image.h), and shows each event to its visitors (event.h).
 *
 * One timeline is for one thread at a time. Functions that return int give a
 * negative errno on failure. Structs carry their size and only grow at the end.
 * A callback may look things up, but must not run, advance or free the timeline.
 */
#ifndef SYSTRACE_TIMELINE_H
#define SYSTRACE_TIMELINE_H

#include <stdio.h>

#include "event.h"
#include "image.h"

struct st_config;

/* NULL for lack of memory. */
struct systrace_timeline *systrace_timeline_new(void);
/* Destroys the sources too. Takes NULL. */
void systrace_timeline_free(struct systrace_timeline *timeline);

/* Where and how a run was watched. Strings are never NULL. */
struct systrace_info {
	uint32_t size;
	uint32_t machine;	/* as in ELF: EM_X86_64, EM_AARCH64; it picks the syscall table */
	uint64_t begin;		/* the run's start on the events' clock; set by the first event */
	uint64_t begin_realtime;	/* the same instant on CLOCK_REALTIME */
	uint32_t features;	/* enum st_feature */
	uint32_t scope;		/* these six as in struct st_config */
	uint32_t collect;
	uint32_t events;
	uint32_t flags;
	uint32_t ring_size;
	uint32_t stack_size;
	uint32_t cpus;
	uint32_t max_stack;	/* the frames asked for */
	uint32_t strings;	/* the bytes of buffers asked for */
	const char *version;	/* of the program that watched */
	const char *kernel;	/* uname's release */
	const char *kernel_build;	/* uname's version */
	const char *host;
	const char *command;	/* the watched command, each word ending with a NUL */
	size_t command_size;
};

/* That of the first source that has one; else all zero and empty. Never NULL. */
const struct systrace_info *systrace_timeline_info(const struct systrace_timeline *timeline);

/* A file by its id, as it is named now. NULL if it has no name yet. */
const struct systrace_file *systrace_timeline_file(const struct systrace_timeline *timeline,
						   uint32_t id);
/* A live thread's command, kept as long as the timeline; NULL if it is not known. */
const char *systrace_timeline_comm(const struct systrace_timeline *timeline, uint32_t tid);

/*
 * Callbacks are called in the order in which they were added. One that returns a
 * negative errno stops the run, which returns that value and can be resumed.
 */
typedef int systrace_visitor_fn(const struct systrace_event *event, void *data);

/* "types" is made of SYSTRACE_EVENT_BIT()s. Contexts already reflect the event. */
int systrace_timeline_visit(struct systrace_timeline *timeline, uint64_t types,
			    systrace_visitor_fn *visit, void *data);

/* A primary source has switched to another context, which is borrowed. */
typedef int systrace_switch_fn(struct systrace_context *context, void *data);

int systrace_timeline_on_switch(struct systrace_timeline *timeline, systrace_switch_fn *notify,
				void *data);
/* Takes switches only from this CPU of rings and recordings; -1, the default, is any. */
void systrace_timeline_follow_cpu(struct systrace_timeline *timeline, int cpu);
/* The context of the last switch, or NULL. */
struct systrace_context *systrace_timeline_current(const struct systrace_timeline *timeline);

enum systrace_error_kind {
	SYSTRACE_ERROR_SOURCE,		/* it failed with "error", and was dropped */
	SYSTRACE_ERROR_SIDEBAND_LOST,	/* records are missing: images may be wrong */
	SYSTRACE_ERROR_TRACE_LOST,
	SYSTRACE_ERROR_SECTION_LOST,	/* mapped code at "offset" of "file" cannot be read */
};

struct systrace_error {
	uint32_t size;
	enum systrace_error_kind kind;
	int32_t error;		/* a negative errno, or 0 */
	const char *file;	/* never NULL */
	uint64_t offset;
};

typedef int systrace_error_fn(const struct systrace_error *error, void *data);

int systrace_timeline_on_error(struct systrace_timeline *timeline, systrace_error_fn *notify,
			       void *data);

/* Prints each record, just before it is applied, through its source. NULL stops that. */
void systrace_timeline_print_to(struct systrace_timeline *timeline, FILE *stream);

enum systrace_progress {
	SYSTRACE_END,		/* no record is left */
	SYSTRACE_READY,		/* there is a next record */
	SYSTRACE_LATER,		/* a live source has nothing more for now */
};

/* Applies the records up to and including "until". Returns an enum systrace_progress. */
int systrace_timeline_run(struct systrace_timeline *timeline, uint64_t until);

enum systrace_place {
	SYSTRACE_PLACE_UNKNOWN,
	SYSTRACE_PLACE_USER,	/* still in a process's code: a switch has to wait */
	SYSTRACE_PLACE_KERNEL,
	SYSTRACE_PLACE_UNTRACED,	/* tracing is off, or is just coming on */
};

/* An event of the caller's own, such as one from a hardware trace. */
struct systrace_mark {
	uint32_t size;
	enum systrace_place place;
	uint64_t time;
	uint32_t kind;		/* these two are for the caller's own sources */
	const void *data;
};

/* Runs until the mark's time, then shows the mark to every source, finished ones too. */
int systrace_timeline_advance(struct systrace_timeline *timeline,
			      const struct systrace_mark *mark);

/* Only a primary source switches contexts. A secondary one keeps images up to date. */
enum systrace_role { SYSTRACE_SECONDARY, SYSTRACE_PRIMARY };

/* A source whose fetch or apply fails is reported and dropped; the others go on. */
struct systrace_source {
	uint32_t size;
	enum systrace_role role;
	const char *name;	/* for errors; it and "info" must last until destroy */
	const struct systrace_info *info;	/* or NULL */
	void *data;
	/*
	 * Moves to the next record. Returns SYSTRACE_READY and its time, SYSTRACE_END, or
	 * SYSTRACE_LATER and the time up to which nothing more will come.
	 */
	int (*fetch)(void *data, uint64_t *time);
	/* Applies the fetched record if "mark" is NULL; otherwise takes note of the mark. */
	int (*apply)(void *data, struct systrace_timeline *timeline,
		     const struct systrace_mark *mark);
	/* The rest may be NULL. Prints the fetched record as a line. */
	int (*print)(void *data, FILE *stream);
	void (*destroy)(void *data);
	/* Where in its file the source is, for errors. */
	uint64_t (*offset)(void *data);
};

/* Copies the struct. The timeline owns "data" from now on, even if this fails. */
int systrace_timeline_add_source(struct systrace_timeline *timeline,
				 const struct systrace_source *source);

/*
 * For a source's apply. Emitting updates threads, files and contexts, fills in
 * the event, and calls the visitors; a loss goes to the error notifiers too. These
 * fail only for lack of memory or a bad argument, never because of a callback.
 */
int systrace_timeline_emit(struct systrace_timeline *timeline, struct systrace_event *event);
int systrace_timeline_switch(struct systrace_timeline *timeline,
			     struct systrace_context *context);
int systrace_timeline_report(struct systrace_timeline *timeline,
			     const struct systrace_error *error);

/*
 * A file from "systrace record". -EMEDIUMTYPE: it is of another kind.
 * -EPROTONOSUPPORT: of a newer version. -ENODATA: it is empty, or cut in its first bytes.
 */
int systrace_timeline_add_recording(struct systrace_timeline *timeline, const char *path,
				    enum systrace_role role);

/* A file from uproctrace. */
int systrace_timeline_add_upt(struct systrace_timeline *timeline, const char *path,
			      enum systrace_role role);

/*
 * The rings of an open /dev/systrace, just after ST_IOC_START with "config". Each
 * run takes what they hold and returns SYSTRACE_LATER: poll the descriptor in
 * between. After ST_IOC_STOP the next run takes the rest and returns SYSTRACE_END.
 * The descriptor stays the caller's, and must outlast the timeline.
 */
int systrace_timeline_add_rings(struct systrace_timeline *timeline, int fd,
				const struct st_config *config, enum systrace_role role);

/* A file of raw perf_event records, as one perf ring held them, with sample_id_all. */
struct systrace_perf_config {
	uint32_t size;
	enum systrace_role role;
	const char *path;
	const char *sysroot;	/* put before the paths of mapped files; or NULL */
	uint64_t sample_type;	/* as in perf_event_attr; needs PERF_SAMPLE_TIME */
	/* From perf_event_mmap_page, to turn times into TSC values. Not if time_mult is 0. */
	uint64_t time_zero;
	uint32_t time_mult;
	uint32_t time_shift;
};

int systrace_timeline_add_perf(struct systrace_timeline *timeline,
			       const struct systrace_perf_config *config);

#endif /* SYSTRACE_TIMELINE_H */
