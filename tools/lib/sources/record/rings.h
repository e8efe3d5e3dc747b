/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A live watch's rings. They are emptied in rounds: a round takes from each ring
 * all that it holds, which is called a slice.
 */
#ifndef ST_RECORD_RINGS_H
#define ST_RECORD_RINGS_H

#include <sys/utsname.h>

#include "device/device.h"
#include "sources/record/records.h"
#include "sources/record/survey.h"

struct st_mapped_ring {
	struct st_ring_page *page;
	const uint8_t *data;
	uint64_t tail;
};

struct st_rings;

/* Gets whole records of one CPU, or of -1 for those that userspace made. They last for the call. */
typedef int st_slice_fn(void *data, int cpu, const void *records, size_t size);

/* Something that gets each round first, and passes on what it makes of it. */
struct st_stage {
	void *self;		/* NULL if there is none */
	int (*slice)(void *self, int cpu, const void *records, size_t size, st_slice_fn *take, void *data);
	int (*end_round)(void *self, struct st_rings *rings, st_slice_fn *take, void *data);
};

struct st_rings {
	struct st_device device;
	struct systrace_info info;
	struct utsname system;
	struct st_mapped_ring *rings;
	unsigned int count;
	size_t mapping_size;
	volatile __u64 *progress;	/* as in struct st_ring_page; NULL without events */
	struct st_survey survey;
	struct st_stage stage;
	struct st_rings **holder;	/* if set, it points here until the rings are unmapped */
	int error;			/* why a timeline could not read them */
	uint64_t pending_asked;
	/* Of the last round. */
	uint64_t until;
	bool stopped;		/* it took all that there will ever be */
};

/* The struct must not move afterwards. After a failure there is nothing to close. */
int st_rings_open(struct st_rings *rings, int fd, const struct st_config *config);
/* Empties the rings. The slices hold every record up to "until", and maybe some later ones. */
int st_rings_take(struct st_rings *rings, st_slice_fn *take, void *data);
/* For a watch that is closed first. From then on a round gives -EBADF. */
void st_rings_unmap(struct st_rings *rings);
void st_rings_close(struct st_rings *rings);

/* live.c: systrace_timeline_add_rings(), with a @holder, which may be NULL. */
int st_rings_attach(struct st_rings **holder, int fd, const struct st_config *config,
		    struct systrace_timeline *timeline, enum systrace_role role);

#endif /* ST_RECORD_RINGS_H */
