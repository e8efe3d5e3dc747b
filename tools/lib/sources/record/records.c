// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "sources/record/format.h"
#include "sources/record/records.h"
#include "util/mounts.h"

#define TEXT_PIECE 4096

void st_records_free(struct st_records *records)
{
	free(records->bytes);
	*records = (struct st_records){};
}

void *st_records_add(struct st_records *records, enum st_record_type type, size_t size)
{
	static uint64_t scratch[128];
	struct st_record *record = NULL;

	size = (size + 7) & ~7UL;
	if (size >= sizeof(*record) && size <= ST_RECORD_MAX && !records->error)
		record = st_array_grow(&records->bytes, &records->size, &records->capacity, size, 1);
	if (!record) {
		records->error = records->error ?: size > ST_RECORD_MAX ? -E2BIG : -ENOMEM;
		return scratch;
	}
	*record = (struct st_record){
		.size = size, .type = type, .tid = records->tid, .time = records->time,
	};
	return record;
}

void *st_records_add_with(struct st_records *records, enum st_record_type type, size_t size,
			  const void *tail, size_t length)
{
	char *record = st_records_add(records, type, size + length);

	if (length && !records->error)
		memcpy(record + size, tail, length);
	return record;
}

struct st_record *st_records_copy(struct st_records *records, const struct st_record *record)
{
	struct st_record *copy = st_records_add(records, record->type, record->size);

	return records->error ? copy : memcpy(copy, record, record->size);
}

struct st_rec_begin *st_records_begin(struct st_records *records, uint64_t process, uint32_t pid,
				      uint64_t parent, uint32_t ppid, const char *comm)
{
	struct st_rec_begin *begin = st_records_add(records, ST_REC_BEGIN, sizeof(*begin));

	begin->h.flags = records->tid == pid ? 0 : ST_BEGIN_THREAD;
	begin->at = records->time;
	begin->process = process;
	begin->parent = parent;
	begin->pid = pid;
	begin->ppid = ppid;
	memcpy(begin->comm, comm, strnlen(comm, ST_COMM_LEN - 1));
	return begin;
}

void st_records_text(struct st_records *records, uint64_t process, enum st_text_kind kind,
		     const void *text, size_t length)
{
	size_t offset = 0;

	do {
		size_t piece = length - offset < TEXT_PIECE ? length - offset : TEXT_PIECE;
		struct st_rec_text *record =
			st_records_add_with(records, ST_REC_TEXT, sizeof(*record),
					    piece ? (const char *)text + offset : "", piece);

		record->h.flags = kind;
		record->process = process;
		record->total = length;
		record->offset = offset;
		record->length = piece;
		offset += piece;
	} while (offset < length);
}

static void add_map(struct st_records *records, uint64_t process, const struct systrace_map *map,
		    const char *tail, size_t size)
{
	struct st_rec_map *record = st_records_add_with(records, ST_REC_MAP, sizeof(*record), tail, size);

	record->process = process;
	record->start = map->start;
	record->end = map->end;
	record->offset = map->offset;
	record->inode = map->inode;
	record->file_size = map->file_size;
	record->mtime_ns = map->mtime_ns;
	record->length = map->name ? strlen(map->name) : 0;
}

void st_records_map(struct st_records *records, uint64_t process, const struct systrace_map *map)
{
	add_map(records, process, map, map->name, map->name ? strlen(map->name) : 0);
}

void st_records_placed_map(struct st_records *records, uint64_t process, const struct systrace_map *map,
			   const struct st_place *place)
{
	char tail[PATH_MAX + sizeof(place->location) + sizeof(place->inner)];
	char *end = mempcpy(tail, map->name, strlen(map->name));

	end = mempcpy(end, &place->location, sizeof(place->location));
	end = mempcpy(end, place->inner, place->location.length);
	add_map(records, process, map, tail, end - tail);
}
