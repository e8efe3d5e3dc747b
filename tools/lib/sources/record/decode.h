/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the module's records, in time order, into events. */
#ifndef ST_RECORD_DECODE_H
#define ST_RECORD_DECODE_H

#include <systrace/timeline.h>

#include "systrace.h"
#include "util/containers.h"
#include "util/mounts.h"

/* Start from zero, and set "info". */
struct st_decoder {
	const struct systrace_info *info;
	struct st_map attached;		/* by tid: what the next call will carry */
	struct st_attached *latest;	/* one more of those, or NULL */
	struct st_attached *spare;
	struct st_map commands;		/* by tid: text that is still coming in */
	struct st_mounts mounts;
};

/* How many bytes from the start are whole, well-formed records. They must be 8-aligned. */
size_t st_records_valid(const void *records, size_t size);

/* The record must be valid. "time" replaces its own. */
int st_decode(struct st_decoder *decoder, struct systrace_timeline *timeline,
	      const struct st_record *record, int cpu, uint64_t time);
void st_decoder_free(struct st_decoder *decoder);

/* Only the common part is cleared, as this runs for every record. */
static inline void st_event_start(struct systrace_event *event, enum systrace_event_type type,
				  uint32_t tid, int cpu, uint64_t time)
{
	event->size = sizeof(*event);
	event->type = type;
	event->time = time;
	event->at = time;
	event->cpu = cpu;
	event->tid = tid;
	event->pid = 0;
	event->process = 0;
	event->comm = NULL;
	event->context = NULL;
}

/* call.c. "event" has been started. */
size_t st_call_fields_size(uint32_t widths);
int st_decode_attachment(struct st_decoder *decoder, const struct st_record *record);
int st_decode_call(struct st_decoder *decoder, struct systrace_timeline *timeline,
		   const struct st_rec_call *record, struct systrace_event *event);
void st_attachments_free(struct st_decoder *decoder);

/* command.c. Flushing emits what there is of a command whose rest will not come. */
int st_decode_text(struct st_decoder *decoder, struct systrace_timeline *timeline,
		   const struct st_rec_text *record, int cpu, uint64_t time);
int st_command_flush(struct st_decoder *decoder, struct systrace_timeline *timeline, uint32_t tid,
		     uint64_t time);
int st_commands_flush(struct st_decoder *decoder, struct systrace_timeline *timeline, uint64_t time);
void st_commands_free(struct st_decoder *decoder);

#endif /* ST_RECORD_DECODE_H */
