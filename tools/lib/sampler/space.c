// SPDX-License-Identifier: GPL-2.0
#include "sampler/space.h"

#include <limits.h>
#include <sys/stat.h>

#include "calls/calls.h"
#include "sources/record/survey.h"
#include "timeline/host_names.h"
#include "timeline/internal.h"
#include "timeline/unwind.h"

#define KERNEL_FRAMES_MAX 128

static const char deleted[] = " (deleted)";

void st_space_end(struct st_space *space)
{
	if (space->compiled.count)
		st_jit_name(space);
	systrace_context_remove(space->all->timeline, space->pid);
	space->image = NULL;
}

static int make_image(struct st_space *space)
{
	struct systrace_context *context = st_context_renew(space->all->timeline, space->pid, 0);

	space->serial = ++space->all->serials;
	space->surveyed_round = 0;
	space->image = context ? &context->image : NULL;
	return context ? 0 : -ENOMEM;
}

static int take_surveyed(struct st_space *space, const struct st_rec_map *record)
{
	struct systrace_map map = {
		record->start, record->end, record->offset, record->inode, record->file_size, record->mtime_ns,
		strndup(record->name, record->length),
	};
	int err = map.name ? st_timeline_locate_code(space->all->timeline, &map, record) : -ENOMEM;

	err = err ?: systrace_image_map(space->image, &map, sizeof(map));
	free((char *)map.name);
	return err == -ENOMEM ? err : 0;
}

/* Adds what /proc shows now. */
static int survey(struct st_space *space)
{
	struct st_records records = { .tid = space->pid };
	const struct st_rec_map *record;
	int err;

	space->surveyed_round = space->all->round;
	if (st_procfs_usable())
		st_procfs_describe(&records, 0, ST_EVENTS_MAPS);
	err = records.error;
	for (size_t at = 0; at < records.size && !err; at += record->h.size) {
		record = (const void *)(records.bytes + at);
		err = take_surveyed(space, record);
	}
	st_records_free(&records);
	return err;
}

/* One that has had no fork or exec is older than the watch. */
static int need_image(struct st_space *space)
{
	return space->image ? 0 : make_image(space) ?: survey(space);
}

int st_space_renew(struct st_space *space, struct st_space *parent)
{
	st_space_end(space);
	if (!parent)
		return make_image(space);
	return need_image(parent) ?: make_image(space) ?: st_image_copy(space->image, parent->image);
}

/* perf gives only the inode's number. The rest lets the file be found under the process's own root. */
static void identify(const struct st_space *space, struct systrace_map *map)
{
	char path[PATH_MAX + 32];
	struct stat status;

	snprintf(path, sizeof(path), "/proc/%u/root%s", space->pid, map->name);
	if (stat(path, &status) && (stat(map->name, &status) || status.st_ino != map->inode))
		return;
	map->inode = status.st_ino;
	map->file_size = status.st_size;
	map->mtime_ns = status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec;
}

int st_space_map(struct st_space *space, const struct systrace_map *given)
{
	size_t length = strlen(given->name), mark = sizeof(deleted) - 1;
	bool gone = length > mark && !strcmp(given->name + length - mark, deleted);
	struct systrace_map map = *given;
	char name[PATH_MAX];
	int err;

	snprintf(name, sizeof(name), "%.*s", (int)(gone ? length - mark : length), given->name);
	map.name = name;
	if (map.inode && !gone)
		identify(space, &map);
	if (!map.inode) {
		map.name = strcmp(name, "[vdso]") ? "" : name;
		map.offset = 0;
	}
	err = need_image(space) ?: systrace_image_map(space->image, &map, sizeof(map));
	return err == -ENOMEM ? err : 0;
}

static bool is_compiled(const char *file)
{
	return !*file || !strncmp(file, "/memfd:", 7);
}

static uint32_t user_frame(struct st_space *space, uint64_t address, struct st_frame *frame)
{
	struct systrace_location place = { .size = sizeof(place) };
	struct st_catalog *catalog = &space->all->catalog;
	bool first = !space->compiled.count;
	uint32_t id;

	*frame = (struct st_frame){ .address = address, .kind = ST_FRAME_UNMAPPED };
	if (systrace_image_resolve(space->image, address, &place))
		return st_catalog_frame(catalog, frame);
	if (is_compiled(place.file)) {
		id = st_catalog_late_frame(catalog, &space->compiled, space->serial, ST_FRAME_JIT, address);
		if (first && space->compiled.count)
			st_jit_find(space);
		return id;
	}
	*frame = (struct st_frame){
		place.symbol, place.file, address, place.offset, place.file_error ? ST_FRAME_GONE : ST_FRAME_FILE,
	};
	return st_catalog_frame(catalog, frame);
}

/* Go's stacks end without a sign in the unwind tables. */
static bool is_outermost(const char *symbol)
{
	static const char *const roots[] = { "runtime.goexit", "runtime.mstart", "runtime.rt0_go", "runtime.mcall",
					     "runtime.systemstack", "runtime.morestack", "runtime.clone", "_start" };

	for (size_t i = 0; symbol && i < ARRAY_SIZE(roots); i++)
		if (!strncmp(symbol, roots[i], strlen(roots[i])))
			return true;
	return false;
}

/* So do the dynamic loader's, in a few instructions that have no symbol either. */
static bool is_loader_entry(const struct st_frame *last, const struct st_chain *chain)
{
	return chain->count > 1 && last->file && !last->symbol && !strncmp(basename(last->file), "ld-", 3);
}

static void unwind(struct st_space *space, const struct st_rec_stack *user, struct st_chain *chain)
{
	st_unwind(chain, ST_CHAIN_MAX, user, space->image, ST_MACHINE_NATIVE);
	if (chain->whole || !space->all->unsure || space->surveyed_round == space->all->round)
		return;
	space->all->catalog.out.error = survey(space) ?: space->all->catalog.out.error;
	st_unwind(chain, ST_CHAIN_MAX, user, space->image, ST_MACHINE_NATIVE);
}

/* Writes them backwards, from @end. Returns where the outermost is. */
static uint32_t *add_user_frames(struct st_space *space, const struct st_rec_stack *user, uint32_t *end)
{
	struct st_frame frame = {};
	struct st_chain chain;
	bool cut;

	unwind(space, user, &chain);
	for (size_t i = 0; i < chain.count; i++) {
		*--end = user_frame(space, chain.addresses[i], &frame);
		if (is_outermost(frame.symbol))
			return end;
	}
	cut = chain.cut || chain.count == ST_CHAIN_MAX;
	if (is_loader_entry(&frame, &chain))
		return end + 1;
	if (!chain.whole)
		*--end = st_catalog_frame(&space->all->catalog, &(struct st_frame){ .kind = cut ? ST_FRAME_CUT : ST_FRAME_BROKEN });
	return end;
}

uint32_t st_space_stack(struct st_space *space, const struct st_rec_stack *user, const uint64_t *kernel,
			size_t kernel_count)
{
	uint32_t frames[KERNEL_FRAMES_MAX + ST_CHAIN_MAX + 1], *end = frames + ARRAY_SIZE(frames), *at = end;
	struct st_spaces *all = space->all;

	/* But for the first, each is where a call returns to. */
	for (size_t i = 0; i < kernel_count && i < KERNEL_FRAMES_MAX; i++)
		*--at = st_catalog_late_frame(&all->catalog, &all->kernel, 0, ST_FRAME_KERNEL, kernel[i] - !!i);
	if (user && need_image(space))
		all->catalog.out.error = -ENOMEM;
	else if (user)
		at = add_user_frames(space, user, at);
	return st_catalog_stack(&all->catalog, at, end - at);
}
