// SPDX-License-Identifier: GPL-2.0
/* Sums the totals of two runs under names that mean the same in both. */
#include <string.h>

#include "base/fail.h"
#include "base/types.h"
#include "diff.h"

/* The start of the kernel's usual ip_local_port_range. */
#define FIRST_EPHEMERAL_PORT 32768

static struct diff_side *side_of(struct diff_rows *rows, enum diff_side_id side, uint8_t type,
				 const char *name)
{
	char *key = format_text("%c%s", 'A' + type, name);
	struct st_dict_entry *entry = must(st_dict_add(&rows->by_name, key, strlen(key)));
	struct diff_row *row = entry->value;

	if (!row) {
		row = must(st_arena_alloc(&rows->by_name.arena, sizeof(*row)));
		row->name = entry->key + 1;
		row->type = type;
		entry->value = row;
	}
	free(key);
	return &row->sides[side];
}

/* Whether the digits at @at are an inode, a pid or a client's port. */
static bool is_incidental(const struct systrace_file_total *file, const char *at, const char *end)
{
	switch (file->type) {
	case ST_TYPE_NET:
		if (at[-1] == ':' && (!*end || *end == '-'))
			return strtoul(at, NULL, 10) >= FIRST_EPHEMERAL_PORT;
		return at[-1] == '[' && !strcmp(end, "]");
	case ST_TYPE_UNIX:
	case ST_TYPE_PIPE:
		return file->name[0] != '/' && at[-1] == '[' && !strcmp(end, "]");
	case ST_TYPE_PSEUDO:
		return !strncmp(file->name, "/proc/", 6) && at[-1] == '/' && (!*end || *end == '/');
	default:
		return false;
	}
}

/* The file's name, with "*" for each number that would differ in a second run. */
static char *lasting_name(const struct systrace_file_total *file)
{
	char *name = must(strdup(file->name)), *to = name;

	for (const char *at = file->name; *at;) {
		const size_t digits = strspn(at, "0123456789"), length = digits ?: 1;

		if (digits && at > file->name && is_incidental(file, at, at + digits))
			*to++ = '*';
		else
			to = mempcpy(to, at, length);
		at += length;
	}
	*to = '\0';
	return name;
}

static void add_file(struct diff *diff, enum diff_side_id id, const struct systrace_file_total *file)
{
	char *name = lasting_name(file);
	struct diff_side *side = side_of(&diff->files, id, file->type, name);

	/* Waits in poll and in page faults are outside any I/O call. */
	side->ns += file->io.io_ns > file->io.wait_ns ? file->io.io_ns : file->io.wait_ns;
	side->read_bytes += file->io.read_bytes;
	side->write_bytes += file->io.write_bytes;
	diff->total.sides[id].read_bytes += file->io.read_bytes;
	diff->total.sides[id].write_bytes += file->io.write_bytes;
	free(name);
}

static void add_process(struct diff *diff, enum diff_side_id id, const struct systrace_process *process)
{
	struct diff_side *side = side_of(&diff->commands, id, ST_TYPE_NONE,
					 process->id ? process->comm : ST_OVERFLOW_NAME);

	side->processes += !!process->id;
	side->ns += process->lifetime_ns;
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		side->part_ns[bucket] += process->bucket_ns[bucket];
}

static void add_buckets(struct diff *diff, enum diff_side_id id, const struct systrace_totals *totals)
{
	struct diff_side *buckets[ST_BUCKETS];

	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		buckets[bucket] = side_of(&diff->buckets, id, ST_TYPE_NONE, st_bucket_name(bucket));
	st_array_for_each(thread, &totals->threads) {
		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			buckets[bucket]->ns += thread->bucket_ns[bucket];
		for (int reason = 0; reason < ST_REASONS; reason++)
			buckets[st_reason_bucket(reason)]->part_ns[reason] += thread->reason_ns[reason];
	}
}

void diff_add(struct diff *diff, enum diff_side_id side, const struct systrace_totals *totals)
{
	diff->total.sides[side].ns = totals->wall_ns;
	diff->total.sides[side].processes = totals->processes.count;
	add_buckets(diff, side, totals);
	st_array_for_each(process, &totals->processes)
		add_process(diff, side, process);
	if (totals->overflow.lifetime_ns)
		add_process(diff, side, &totals->overflow);
	st_array_for_each(file, &totals->files)
		if (type_info(file->type)->file)
			add_file(diff, side, file);
}

static uint64_t time_change(const struct diff_row *row)
{
	return diff_distance(row->sides[DIFF_A].ns, row->sides[DIFF_B].ns);
}

static uint64_t byte_change(const struct diff_row *row)
{
	return diff_distance(diff_bytes(&row->sides[DIFF_A]), diff_bytes(&row->sides[DIFF_B]));
}

static int by_change(const void *left, const void *right)
{
	const struct diff_row *a = *(const struct diff_row *const *)left;
	const struct diff_row *b = *(const struct diff_row *const *)right;

	return ST_COMPARE(time_change(b), time_change(a)) ?:
	       ST_COMPARE(byte_change(b), byte_change(a)) ?:
	       strcmp(a->name, b->name) ?: ST_COMPARE(a->type, b->type);
}

static void sort_rows(struct diff_rows *rows)
{
	st_dict_for_each(entry, &rows->by_name)
		*must(st_array_push(&rows->sorted)) = entry->value;
	st_array_sort(&rows->sorted, by_change);
}

void diff_sort(struct diff *diff)
{
	sort_rows(&diff->buckets);
	sort_rows(&diff->commands);
	sort_rows(&diff->files);
}

static void free_rows(struct diff_rows *rows)
{
	st_array_free(&rows->sorted);
	st_dict_free(&rows->by_name);
}

void diff_free(struct diff *diff)
{
	free_rows(&diff->buckets);
	free_rows(&diff->commands);
	free_rows(&diff->files);
}
