/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes a timeline the sideband of an Intel PT decoder. Link with -lsystrace-ipt.
 *
 * Give the decoder the adapter's image once, and pass on each of its events:
 *
 *	pt_insn_set_image(decoder, systrace_ipt_image(ipt));
 *	while (status & pts_event_pending) {
 *		status = pt_insn_event(decoder, &event, sizeof(event));
 *		systrace_ipt_event(ipt, &event, sizeof(event));
 *	}
 *
 * The timeline's times must be on the trace's clock: see struct systrace_perf_config.
 * Failures are negative errnos, not libipt's codes.
 */
#ifndef SYSTRACE_IPT_H
#define SYSTRACE_IPT_H

#include "timeline.h"

struct pt_event;
struct pt_image;
struct pt_image_section_cache;
struct systrace_ipt;

/*
 * Sections go through "cache", which must outlast the adapter, as must the
 * timeline. NULL for lack of memory, or if either is NULL.
 */
struct systrace_ipt *systrace_ipt_new(struct systrace_timeline *timeline,
				      struct pt_image_section_cache *cache);
/* Frees the image too. Takes NULL. */
void systrace_ipt_free(struct systrace_ipt *ipt);

/* The current context's code on top of the kernel's. It is always the same object. */
struct pt_image *systrace_ipt_image(struct systrace_ipt *ipt);

/* Advances the timeline to the event, which the mark's "data" points to, and updates the image. */
int systrace_ipt_event(struct systrace_ipt *ipt, const struct pt_event *event, size_t size);

/*
 * Only updates the image, for a caller that runs the timeline or changes an image itself.
 * Code that cannot be read is left out, and reported as SYSTRACE_ERROR_SECTION_LOST.
 */
int systrace_ipt_update(struct systrace_ipt *ipt);

#endif /* SYSTRACE_IPT_H */
