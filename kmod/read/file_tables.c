// SPDX-License-Identifier: GPL-2.0
/*
 * The debugfs tables that have lines for a process's files: fds and waits. The
 * module keeps a row for each thread and number, so a process's are added up here.
 */
#include <linux/jhash.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "model/row.h"
#include "read/field.h"
#include "read/views.h"

#define USUAL_LINE 64
#define TYPE_NAME(id, name) name,

struct line {
	const struct st_row *row;	/* the first that it stands for */
	const struct st_name *source;	/* of these two, or NULL */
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

static void take_rows(struct sheet *sheet, struct list_head *rows,
		      const struct st_thread_view *view, struct task_struct *task)
{
	const struct st_row *row;
	struct line *line;

	list_for_each_entry(row, rows, link.list) {
		if (row->key.kind == ST_ROW_SPILL)
			continue;
		line = &sheet->lines[sheet->count++];
		line->row = row;
		line->source = st_row_name(row);
		line->name = st_name_text(row, line->source, &line->length);
		line->fd = st_row_open(row, task) ? row->key.fd : -1;
		st_io_add(&line->io, &row->io);
		if (view && view->row == row) {
			line->io.waits++;
			line->io.wait_ns += view->row_ns;
		}
		if (row->family && !(st_row_flags(row) & ST_FILE_UNCONNECTED)) {
			line->same_inode = sheet->by_inode[row->key.file.inode & sheet->mask];
			sheet->by_inode[row->key.file.inode & sheet->mask] = line;
		}
		cond_resched();
	}
}

/* One thread may have made a socket that another connected. */
static void take_connected_name(const struct sheet *sheet, struct line *line)
{
	const struct line *other = sheet->by_inode[line->row->key.file.inode & sheet->mask];

	for (; other && st_row_flags(line->row) & ST_FILE_UNCONNECTED; other = other->same_inode) {
		if (other->row->key.file.inode == line->row->key.file.inode) {
			line->source = other->source;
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
			    st_names_agree(first->source, line->source))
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
static int add_lines(struct st_cursor *cursor, struct st_group *group, bool by_number,
		     void (*add)(struct seq_file *out, u32 pid, const struct line *line))
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NOWARN;
	size_t count = count_rows(group), i;
	struct task_struct *task = NULL;
	struct st_thread_view view;
	struct st_thread *thread;
	struct sheet sheet = {};
	char *unused;

	if (!count)
		return 0;
	/* Have the buffer grow before the work is done, not after each try. */
	if (count * USUAL_LINE > seq_get_buf(cursor->out, &unused)) {
		seq_commit(cursor->out, -1);
		return 0;
	}
	sheet.mask = roundup_pow_of_two(count) - 1;
	sheet.lines = kvcalloc(count, sizeof(*sheet.lines), gfp);
	sheet.by_name = kvcalloc(2 * (sheet.mask + 1), sizeof(*sheet.by_name), gfp);
	if (!sheet.lines || !sheet.by_name)
		goto free;
	sheet.by_inode = sheet.by_name + sheet.mask + 1;

	if (by_number)
		task = st_group_get_task(group);
	list_for_each_entry(thread, &group->threads, link.list) {
		st_thread_view(thread, cursor->now, &view);
		take_rows(&sheet, &thread->rows, &view, task);
	}
	take_rows(&sheet, &group->rows, NULL, task);
	if (task)
		put_task_struct(task);
	merge(&sheet);
	for (i = 0; i < sheet.count; i++)
		if (!sheet.lines[i].merged)
			add(cursor->out, group->pid, &sheet.lines[i]);
free:
	kvfree(sheet.by_name);
	kvfree(sheet.lines);
	return sheet.by_inode ? 0 : -ENOMEM;
}

static void add_type(struct seq_file *out, const struct line *line)
{
	static const char *const types[] = { ST_TYPE_LIST(TYPE_NAME) };

	seq_printf(out, "%s ", types[line->row ? line->row->type : ST_TYPE_NONE]);
}

static void add_fd(struct seq_file *out, u32 pid, const struct line *line)
{
	const struct st_io *io = &line->io;

	if (!(io->opens | io->reads | io->writes | io->syncs | io->errors))
		return;
	st_field_number(out, pid);
	if (line->fd < 0)
		st_field_text(out, "", 0);
	else
		st_field_number(out, line->fd);
	add_type(out, line);
	st_field_number(out, io->opens);
	st_field_number(out, io->reads);
	st_field_number(out, io->read_bytes);
	st_field_number(out, io->writes);
	st_field_number(out, io->write_bytes);
	st_field_number(out, io->syncs);
	st_field_number(out, io->errors);
	st_field_number(out, io->io_ns);
	st_field_text(out, line->name, line->length);
	st_field_end_line(out);
}

static void add_wait(struct seq_file *out, u32 pid, const struct line *line)
{
	if (!line->io.waits)
		return;
	st_field_number(out, pid);
	add_type(out, line);
	st_field_number(out, line->io.waits);
	st_field_number(out, line->io.wait_ns);
	st_field_text(out, line->name, line->length);
	st_field_end_line(out);
}

static struct line overflow_line(const struct st_cursor *cursor)
{
	static const char name[] = "[overflow]";

	return (struct line){
		.name = name, .length = sizeof(name) - 1, .fd = -1, .io = cursor->pass.overflow.io,
	};
}

static int add_fds(struct st_cursor *cursor, struct st_group *group)
{
	return add_lines(cursor, group, true, add_fd);
}

static void add_overflow_fd(struct st_cursor *cursor)
{
	struct line line = overflow_line(cursor);

	add_fd(cursor->out, 0, &line);
}

const struct st_view st_view_fds = {
	.header = "pid fd type opens reads read_bytes writes write_bytes syncs errors io_ns name",
	.group = add_fds,
	.tail = add_overflow_fd,
};

static int add_waits(struct st_cursor *cursor, struct st_group *group)
{
	return add_lines(cursor, group, false, add_wait);
}

static void add_overflow_wait(struct st_cursor *cursor)
{
	struct line line = overflow_line(cursor);

	add_wait(cursor->out, 0, &line);
}

const struct st_view st_view_waits = {
	.header = "pid type waits wait_ns name",
	.group = add_waits,
	.tail = add_overflow_wait,
};
