// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs tables that have rows for a process's files: fds and waits. The
 * module keeps a row for each thread and number, so a process's are added up here.
 */
#include <linux/jhash.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "io/name.h"
#include "read/views.h"

#define TYPE_NAME(id, name) name,

struct line {
	const struct st_row *row;	/* the first that it stands for */
	const char *name;
	size_t length;
	int fd;
	struct st_io io;
	struct line *same_name;		/* the two hash chains */
	struct line *same_inode;
	bool merged;
};

/* A process's rows, on their way to being lines. */
struct sheet {
	struct line *lines;
	struct line **by_name;
	struct line **by_inode;
	size_t count;
	size_t mask;
};

static size_t count_rows(struct st_group *group)
{
	struct st_thread *thread;
	struct list_head *node;
	size_t count = 0;

	st_group_for_each_thread(thread, group)
		list_for_each(node, st_thread_rows(thread))
			count++;
	list_for_each(node, &group->rows)
		count++;
	return count;
}

static void take_rows(struct st_cursor *cursor, struct sheet *sheet, struct list_head *rows,
		      const struct st_thread_view *view, struct task_struct *task)
{
	const struct st_row *row;
	struct line *line;

	list_for_each_entry(row, rows, link.list) {
		if (row->type == ST_TYPE_NONE) {
			st_totals_add_row(&cursor->overflow, row);
			continue;
		}
		line = &sheet->lines[sheet->count++];
		line->row = row;
		line->name = st_row_text(row, &line->length);
		line->fd = st_row_open(row, task) ? row->fd : -1;
		st_io_add(&line->io, &row->io);
		if (view && view->row == row)
			line->io.wait_ns += view->row_ns;
		if (row->family && !(row->flags & ST_FILE_UNCONNECTED)) {
			line->same_inode = sheet->by_inode[row->file.inode & sheet->mask];
			sheet->by_inode[row->file.inode & sheet->mask] = line;
		}
		cond_resched();
	}
}

/* One thread may have made a socket that another connected. */
static void take_connected_name(const struct sheet *sheet, struct line *line)
{
	const struct line *other = sheet->by_inode[line->row->file.inode & sheet->mask];

	for (; other && line->row->flags & ST_FILE_UNCONNECTED; other = other->same_inode) {
		if (other->row->file.inode == line->row->file.inode) {
			line->name = other->name;
			line->length = other->length;
		}
	}
}

static void merge(struct sheet *sheet)
{
	struct line *line, *first, **bucket;

	for (line = sheet->lines; line < sheet->lines + sheet->count; line++) {
		take_connected_name(sheet, line);
		bucket = &sheet->by_name[jhash(line->name, line->length, line->fd) & sheet->mask];
		for (first = *bucket; first; first = first->same_name)
			if (first->fd == line->fd && first->row->type == line->row->type &&
			    first->length == line->length &&
			    !memcmp(first->name, line->name, line->length))
				break;
		line->merged = first;
		if (first) {
			st_io_add(&first->io, &line->io);
		} else {
			line->same_name = *bucket;
			*bucket = line;
		}
		cond_resched();
	}
}

/* Without "by_number", all of a file's descriptors make one line. */
static void add_lines(struct st_cursor *cursor, struct st_group *group, bool by_number,
		      void (*add)(struct st_buffer *out, u32 pid, const struct line *line))
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NOWARN;
	size_t count = count_rows(group), i;
	struct task_struct *task = NULL;
	struct st_thread_view view;
	struct st_thread *thread;
	struct sheet sheet = {};

	if (!count)
		return;
	sheet.mask = roundup_pow_of_two(count) - 1;
	sheet.lines = kvcalloc(count, sizeof(*sheet.lines), gfp);
	sheet.by_name = kvcalloc(2 * (sheet.mask + 1), sizeof(*sheet.by_name), gfp);
	cursor->out.failed |= !sheet.lines || !sheet.by_name;
	if (cursor->out.failed)
		goto free;
	sheet.by_inode = sheet.by_name + sheet.mask + 1;

	if (by_number)
		task = st_group_get_task(group);
	list_for_each_entry(thread, &group->threads, link.list) {
		st_thread_view(thread, cursor->now, &view);
		take_rows(cursor, &sheet, &thread->rows, &view, task);
	}
	take_rows(cursor, &sheet, &group->rows, NULL, task);
	if (task)
		put_task_struct(task);
	merge(&sheet);
	for (i = 0; i < sheet.count; i++)
		if (!sheet.lines[i].merged)
			add(&cursor->out, group->pid, &sheet.lines[i]);
free:
	kvfree(sheet.by_name);
	kvfree(sheet.lines);
}

static void add_type(struct st_buffer *out, const struct line *line)
{
	static const char *const types[] = { ST_TYPE_LIST(TYPE_NAME) };

	st_buffer_print(out, "%s ", types[line->row ? line->row->type : ST_TYPE_NONE]);
}

static void add_fd(struct st_buffer *out, u32 pid, const struct line *line)
{
	const struct st_io *io = &line->io;

	if (!(io->opens | io->reads | io->writes | io->syncs | io->errors))
		return;
	st_buffer_number(out, pid);
	if (line->fd < 0)
		st_buffer_word(out, "");
	else
		st_buffer_number(out, line->fd);
	add_type(out, line);
	st_buffer_number(out, io->opens);
	st_buffer_number(out, io->reads);
	st_buffer_number(out, io->read_bytes);
	st_buffer_number(out, io->writes);
	st_buffer_number(out, io->write_bytes);
	st_buffer_number(out, io->syncs);
	st_buffer_number(out, io->errors);
	st_buffer_number(out, io->io_ns);
	st_buffer_text(out, line->name, line->length);
	st_buffer_end_row(out);
}

static void add_wait(struct st_buffer *out, u32 pid, const struct line *line)
{
	if (!line->io.waits)
		return;
	st_buffer_number(out, pid);
	add_type(out, line);
	st_buffer_number(out, line->io.waits);
	st_buffer_number(out, line->io.wait_ns);
	st_buffer_text(out, line->name, line->length);
	st_buffer_end_row(out);
}

static struct line overflow_line(const struct st_cursor *cursor)
{
	static const char name[] = "[overflow]";

	return (struct line){
		.name = name, .length = sizeof(name) - 1, .fd = -1, .io = cursor->overflow.io,
	};
}

static void add_fds(struct st_cursor *cursor, struct st_group *group)
{
	add_lines(cursor, group, true, add_fd);
}

static void add_overflow_fd(struct st_cursor *cursor)
{
	struct line line = overflow_line(cursor);

	add_fd(&cursor->out, 0, &line);
}

const struct st_view st_view_fds = {
	.header = "pid fd type opens reads read_bytes writes write_bytes syncs errors io_ns name",
	.group = add_fds,
	.tail = add_overflow_fd,
};

static void add_waits(struct st_cursor *cursor, struct st_group *group)
{
	add_lines(cursor, group, false, add_wait);
}

static void add_overflow_wait(struct st_cursor *cursor)
{
	struct line line = overflow_line(cursor);

	add_wait(&cursor->out, 0, &line);
}

const struct st_view st_view_waits = {
	.header = "pid type waits wait_ns name",
	.group = add_waits,
	.tail = add_overflow_wait,
};
