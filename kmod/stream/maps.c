// SPDX-License-Identifier: GPL-2.0
/*
 * Code mappings. No tracepoint reports them on every kernel, so they are read
 * from the process after an exec, and after a call that may have changed them.
 */
#include <linux/file.h>
#include <linux/mman.h>

#include "base/compat.h"
#include "name/name.h"
#include "peek/vma.h"
#include "stream/maps.h"

void st_post_maps(struct st_thread *thread, unsigned long start, unsigned long end, bool cleared)
{
	struct st_stream *stream = thread->stream;

	stream->maps_start = start;
	stream->maps_end = end;
	stream->maps_cleared = cleared;
	st_post(thread, ST_JOB_MAPS, ST_CTX_PROBE);
}

/* After a mapping call that succeeded. */
void st_maps_after_call(struct st_thread *thread, const struct st_nr *nr, unsigned long ret)
{
	const unsigned long *args = thread->stream->call.args;
	bool changed = READ_ONCE(current->mm->exec_vm) != thread->stream->code_pages;
	unsigned long start = nr->flags & ST_NR_MAPS_RESULT ? ret : args[0];
	struct vm_area_struct *vma;

	if (nr->flags & ST_NR_MAPS_ANY)
		start = ret;
	/* The count of code pages stays the same if code replaces code, moves, or is writable. */
	vma = changed ? NULL : st_vma_peek(current->mm, start);
	if (!changed && !(st_peek_any(&vma->vm_flags, sizeof(long)) & VM_EXEC))
		return;
	if (nr->flags & ST_NR_MAPS_ANY)
		st_post_maps(thread, 0, ULONG_MAX, false);
	else
		st_post_maps(thread, start, start + PAGE_ALIGN(args[1]), false);
}

static bool lock_mappings(const struct st_writer *writer)
{
	return current->mm && writer->user.ctx == ST_CTX_SLEEP &&
	       !mmap_read_lock_killable(current->mm);
}

/* Describes the first code in a range, and takes a reference to its file. */
static bool next_code(unsigned long start, unsigned long end, struct st_rec_map *record,
		      struct file **file)
{
	VMA_ITERATOR(iterator, current->mm, start);
	struct vm_area_struct *vma;

	for_each_vma_range(iterator, vma, end) {
		if (!(vma->vm_flags & VM_EXEC))
			continue;
		record->start = vma->vm_start;
		record->end = vma->vm_end;
		record->offset = vma->vm_file ? (u64)vma->vm_pgoff << PAGE_SHIFT : 0;
		*file = vma->vm_file ? get_file(vma->vm_file) : NULL;
		return true;
	}
	return false;
}

static void write_map(const struct st_writer *writer, struct st_rec_map *record, struct file *file)
{
	const char *text = record->start == (unsigned long)current->mm->context.vdso ? "[vdso]" : "";
	struct st_name *name = NULL;
	struct timespec64 mtime;

	if (file) {
		mtime = inode_get_mtime(file_inode(file));
		record->mtime_ns = timespec64_to_ns(&mtime);
		record->file_size = i_size_read(file_inode(file));
		record->inode = d_inode(file_user_path(file)->dentry)->i_ino;
		name = st_name_of_file(file, writer->user.ctx);
		fput(file);
		if (!name)
			st_watch_lose(writer->thread->watch, ST_LOSS_PROCESS_DETAILS, 1);
	}
	record->length = name ? name->length : strlen(text);
	st_write(writer, &record->h, sizeof(*record), name ? name->text : text,
		 record->length + (name ? name->location_size : 0));
	st_name_free(name, writer->user.ctx);
}

bool st_write_maps(const struct st_writer *writer)
{
	const struct st_stream *stream = writer->thread->stream;
	struct st_rec_unmap unmap = {
		.h.type = ST_REC_UNMAP,
		.process = writer->thread->process->id,
		.start = stream->maps_start,
		.end = stream->maps_end,
	};
	struct st_rec_map map;
	struct file *file;
	unsigned long at;
	bool found;

	if (!stream->maps_cleared)
		st_write(writer, &unmap.h, sizeof(unmap), NULL, 0);
	/* The lock is never held while waiting for the reader. */
	for (at = unmap.start; at < unmap.end; at = map.end) {
		if (!lock_mappings(writer)) {
			st_watch_lose(writer->thread->watch, ST_LOSS_PROCESS_DETAILS, 1);
			break;
		}
		map = (struct st_rec_map){ .h.type = ST_REC_MAP, .process = unmap.process };
		found = next_code(at, unmap.end, &map, &file);
		mmap_read_unlock(current->mm);
		if (!found)
			break;
		write_map(writer, &map, file);
	}
	return true;
}
