// SPDX-License-Identifier: GPL-2.0
#include "story_records.h"

#include <string.h>

struct st_rec_exec *st_records_exec(struct st_records *records, uint64_t process, uint64_t parent,
				    uint32_t ppid, const char *comm)
{
	struct st_rec_exec *exec = st_records_add(records, ST_REC_EXEC, sizeof(*exec));

	exec->at = records->time;
	exec->process = process;
	exec->parent = parent;
	exec->ppid = ppid;
	exec->old_tid = records->tid;
	memcpy(exec->comm, comm, strnlen(comm, ST_COMM_LEN - 1));
	return exec;
}

struct st_rec_exit *st_records_exit(struct st_records *records, uint64_t process, uint32_t status)
{
	struct st_rec_exit *record = st_records_add(records, ST_REC_EXIT, sizeof(*record));

	record->h.flags = ST_EXIT_LAST;
	record->at = records->time;
	record->process = process;
	record->status = status;
	return record;
}

struct st_rec_state *st_records_state(struct st_records *records, unsigned int reason,
				      enum st_reason before)
{
	struct st_rec_state *state = st_records_add(records, ST_REC_STATE, sizeof(*state));

	state->reason = reason;
	state->ended = before;
	return state;
}

struct st_rec_name *st_records_name(struct st_records *records, uint32_t file, int fd,
				    enum st_type type, const char *name)
{
	size_t length = strlen(name);
	struct st_rec_name *record = st_records_add_with(records, ST_REC_NAME, sizeof(*record), name, length);

	record->file = file;
	record->fd = fd;
	record->type = type;
	record->length = length;
	return record;
}

static void add_attachments(struct st_records *records, const struct systrace_call *call)
{
	const size_t header = sizeof(struct st_record);

	for (uint32_t i = 0; i < call->data_count; i++) {
		const struct systrace_data *data = &call->data[i];
		struct st_rec_data *record = st_records_add_with(records, ST_REC_DATA, sizeof(*record),
								 data->bytes, data->length);

		record->h.flags = data->cut ? ST_DATA_CUT : 0;
		record->capture = data->capture;
		record->kind = data->kind;
		record->arg = data->arg;
		record->capture_flags = data->flags;
		record->length = data->length;
	}
	if (call->stack) {
		struct st_record *record =
			st_records_add_with(records, ST_REC_STACK, header, (const char *)call->stack + header,
					    sizeof(*call->stack) - header + call->stack->length);

		record->flags = call->stack->h.flags;
	}
	if (call->pages)
		st_records_add_with(records, ST_REC_PAGES, header, call->pages, sizeof(*call->pages));
}

void st_records_call(struct st_records *records, enum st_record_type type,
		     const struct systrace_call *call)
{
	bool other_bytes = call->bytes && call->bytes != (uint64_t)call->ret;
	uint64_t fields[ST_FIELDS] = {
		[ST_FIELD_NR] = call->nr,
		[ST_FIELD_DURATION] = call->end - call->begin,
		[ST_FIELD_RET] = (uint64_t)call->ret << 1 ^ (call->ret < 0 ? UINT64_MAX : 0),
		[ST_FIELD_FILE0] = call->files[0].id,
		[ST_FIELD_FILE1] = call->files[1].id,
		[ST_FIELD_FILE_RET] = call->returned.id,
		[ST_FIELD_OFF_CPU] = call->off_cpu_ns,
		[ST_FIELD_DELAY] = records->time - call->end,
		[ST_FIELD_BYTES] = other_bytes ? call->bytes : 0,
	};
	uint8_t packed[sizeof(uint32_t) + sizeof(fields)];
	size_t length = sizeof(uint32_t);
	struct st_record *record;
	uint32_t widths = 0;

	memcpy(&fields[ST_FIELD_ARG0], call->args, sizeof(call->args));
	for (unsigned int i = 0; i < ST_FIELDS; i++) {
		unsigned int code = !!fields[i] + (fields[i] > UINT16_MAX) + (fields[i] > UINT32_MAX);

		memcpy(packed + length, &fields[i], sizeof(fields[i]));
		length += code ? 1U << code : 0;
		widths |= code << 2 * i;
	}
	memcpy(packed, &widths, sizeof(widths));

	add_attachments(records, call);
	record = st_records_add_with(records, type, sizeof(*record), packed, length);
	record->flags = call->op | (call->compat ? ST_CALL_COMPAT : 0) |
			(call->pending ? ST_CALL_PENDING : 0) |
			(call->no_return ? ST_CALL_NO_RETURN : 0) |
			(other_bytes ? ST_CALL_BYTES : 0) | (call->reversed ? ST_CALL_REVERSED : 0);
}

int st_writer_flush(struct st_file_writer *writer, int cpu, struct st_records *records)
{
	int err = records->error ?: st_writer_events(writer, cpu, records->bytes, records->size);

	records->size = 0;
	return err ?: st_writer_round(writer, records->time);
}
