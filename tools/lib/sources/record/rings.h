/* SPDX-License-Identifier: GPL-2.0 */
/* A live watch's rings, taken a round at a time and in whole slices. */
#ifndef ST_RECORD_RINGS_H
#define ST_RECORD_RINGS_H

#include <sys/utsname.h>

#include "sources/record/records.h"
#include "sources/record/survey.h"
#include "device/device.h"

struct st_mapped_ring {
	struct st_ring_page *page;
	const uint8_t *data;
	uint64_t tail;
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
	uint64_t pending_asked;
	/* Of the last round. */
	uint64_t until;
	bool stopped;		/* it took all that there will ever be */
};

/* Gets whole records of one CPU, or of -1 for those made from /proc. They last for the call. */
typedef int st_slice_fn(void *data, int cpu, const void *records, size_t size);

/* The struct must not move afterwards. After a failure there is nothing to close. */
int st_rings_open(struct st_rings *rings, int fd, const struct st_config *config);
/* Empties the rings. The slices hold every record up to "until", and maybe some later ones. */
int st_rings_take(struct st_rings *rings, st_slice_fn *take, void *data);
void st_rings_close(struct st_rings *rings);

#endif /* ST_RECORD_RINGS_H */
