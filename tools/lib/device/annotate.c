// SPDX-License-Identifier: GPL-2.0
#include "device/annotate.h"

#include <stdio.h>
#include <string.h>

#include "device/owners.h"
#include "systrace.h"
#include "util/cgroups.h"
#include "util/scout.h"

#define TITLE_MAX 256

struct annotation {
	struct st_mount_records notes;
	struct st_map cgroups;		/* an id to its CGROUP record, or else to NULL */
	bool titles;
	uint64_t unread;		/* titles */
};

int st_note_add(struct st_mount_records *notes, uint8_t type, uint64_t id, const char *first, const char *second)
{
	size_t size = (sizeof(struct st_rec_note) + strlen(first) + strlen(second) + 2 + 7) & ~7UL;
	struct st_rec_note *note = (void *)st_array_extend(notes, size);

	if (!note)
		return -ENOMEM;
	note->h = (struct st_record){ .size = size, .type = type };
	note->id = id;
	stpcpy(stpcpy(note->text, first) + 1, second);
	return 0;
}

/* A server's workers are forks that write over their arguments, to say what each is for. */
static int add_title(struct annotation *annotation, const struct st_rec_process *process)
{
	char path[32], title[TITLE_MAX] = "";
	size_t length;
	FILE *file;

	if (!annotation->titles || process->h.flags)
		return 0;
	if (st_memory_is_stuck(process->h.tid, process->h.tid)) {
		annotation->unread++;
		return 0;
	}
	snprintf(path, sizeof(path), "/proc/%u/cmdline", process->h.tid);
	file = fopen(path, "re");
	if (!file)
		return 0;
	length = fread(title, 1, sizeof(title) - 1, file);
	fclose(file);
	while (length && (!title[length - 1] || title[length - 1] == ' '))
		title[--length] = '\0';
	/* Several words are the arguments that it was forked with. */
	return length && strlen(title) == length ? st_note_add(&annotation->notes, ST_REC_TITLE, process->id, title, "") : 0;
}

static int want_cgroup(struct annotation *annotation, uint64_t id)
{
	return !id || st_map_slot(&annotation->cgroups, id) ? 0 : -ENOMEM;
}

static int look_at(struct annotation *annotation, const struct st_record *record)
{
	const struct st_rec_summary *summary = (const void *)record;

	switch (record->type) {
	case ST_REC_SUMMARY:
		annotation->titles = record->flags & ST_SUMMARY_STOPPED && summary->events & ST_EVENTS_PROCESS;
		return 0;
	case ST_REC_PROCESS:
		return add_title(annotation, (const void *)record);
	case ST_REC_THREAD:
		return record->size < sizeof(struct st_rec_thread) ? 0 :
		       want_cgroup(annotation, ((const struct st_rec_thread *)record)->cgroup);
	case ST_REC_NEIGHBOUR:
		return want_cgroup(annotation, ((const struct st_rec_neighbour *)record)->cgroup);
	case ST_REC_CGROUP:
		/* These come last, when it is known which are wanted. */
		st_map_for_each(entry, &annotation->cgroups)
			if (entry->key == ((const struct st_rec_cgroup *)record)->id)
				entry->value = (void *)record;
		return 0;
	default:
		return 0;
	}
}

static int name_cgroup(struct annotation *annotation, uint64_t id, const struct st_rec_cgroup *removed)
{
	char *path = removed ? strndup(removed->path, removed->length) : st_cgroup_path(id);
	char *container = path ? st_container_name(path, "") : NULL;
	int err = 0;

	if (container && strlen(container) > NAME_MAX)
		container[NAME_MAX] = '\0';
	if (path)
		err = st_note_add(&annotation->notes, ST_REC_CGROUP_NAME, id, path, container ?: "");
	free(container);
	free(path);
	return err;
}

static int add_owners(struct annotation *annotation, const struct st_mount_records *records)
{
	struct st_owners owners = {};
	int err = st_owners_find(&owners, records->items, records->count);

	st_array_for_each(owner, &owners) {
		char *room = st_array_extend(&annotation->notes, sizeof(*owner));

		if (room)
			memcpy(room, owner, sizeof(*owner));
		else
			err = -ENOMEM;
	}
	st_array_free(&owners);
	return err;
}

void st_snapshot_lose_details(struct st_mount_records *records, uint64_t count)
{
	struct st_rec_summary *summary = (void *)records->items;

	if (records->count >= offsetof(struct st_rec_summary, lost[ST_LOSS_PROCESS_DETAILS + 1]) &&
	    summary->h.type == ST_REC_SUMMARY)
		summary->lost[ST_LOSS_PROCESS_DETAILS] += count;
}

int st_snapshot_annotate(struct st_mount_records *records)
{
	struct annotation annotation = {};
	const struct st_record *record;
	int err = 0;

	for (size_t at = 0; at < records->count && !err; at += record->size) {
		record = (const void *)(records->items + at);
		err = record->size ? look_at(&annotation, record) : -EBADMSG;
	}
	st_snapshot_lose_details(records, annotation.unread);
	st_map_for_each(entry, &annotation.cgroups)
		err = err ?: name_cgroup(&annotation, entry->key, entry->value);
	err = err ?: add_owners(&annotation, records);
	if (!err && annotation.notes.count) {
		char *room = st_array_extend(records, annotation.notes.count);

		if (room)
			memcpy(room, annotation.notes.items, annotation.notes.count);
		else
			err = -ENOMEM;
	}
	st_map_free(&annotation.cgroups);
	st_array_free(&annotation.notes);
	return err;
}
