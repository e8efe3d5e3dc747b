// SPDX-License-Identifier: GPL-2.0
/* This is a library of its own, so it reaches the timeline only through the public API. */
#include <errno.h>
#include <intel-pt.h>
#include <string.h>
#include <systrace/ipt.h>

#include "util/containers.h"

/* A mapping's section in the cache, so that each is added, or reported, only once. */
struct section_key {
	const char *name;
	uint64_t start, end, offset, inode, file_size, mtime_ns;
};

struct section {
	bool tried;
	int id;			/* negative if it cannot be read */
};

struct systrace_ipt {
	struct systrace_timeline *timeline;
	struct pt_image_section_cache *cache;
	struct pt_image *image;
	struct st_dict sections;
	uint64_t user_version, kernel_version;
	uint64_t time;
	bool tracing, in_kernel;
};

struct systrace_ipt *systrace_ipt_new(struct systrace_timeline *timeline,
				      struct pt_image_section_cache *cache)
{
	struct systrace_ipt *ipt = timeline && cache ? calloc(1, sizeof(*ipt)) : NULL;

	if (!ipt)
		return NULL;
	ipt->timeline = timeline;
	ipt->cache = cache;
	ipt->image = pt_image_alloc("systrace");
	if (ipt->image)
		return ipt;
	free(ipt);
	return NULL;
}

void systrace_ipt_free(struct systrace_ipt *ipt)
{
	if (!ipt)
		return;
	pt_image_free(ipt->image);
	st_dict_free(&ipt->sections);
	free(ipt);
}

struct pt_image *systrace_ipt_image(struct systrace_ipt *ipt)
{
	return ipt->image;
}

static int load_section(struct systrace_ipt *ipt, struct systrace_image *image,
			const struct systrace_map *map)
{
	struct systrace_error error = {
		.size = sizeof(error),
		.kind = SYSTRACE_ERROR_SECTION_LOST,
		.error = systrace_image_check(image, map->start),
		.file = map->name,
		.offset = map->offset,
	};

	if (!error.error) {
		int id = pt_iscache_add_file(ipt->cache, map->name, map->offset,
					     map->end - map->start, map->start);

		if (id > 0)
			return id;
		error.error = id == -pte_nomem ? -ENOMEM : -ENODATA;
	}
	systrace_timeline_report(ipt->timeline, &error);
	return error.error;
}

static int add_image(struct systrace_ipt *ipt, struct systrace_image *image)
{
	const struct systrace_map *map;

	for (size_t i = 0; image && (map = systrace_image_mapping(image, i)); i++) {
		const struct section_key key = {
			map->name, map->start, map->end, map->offset,
			map->inode, map->file_size, map->mtime_ns,
		};
		struct section *section = st_dict_value(&ipt->sections, &key, sizeof(key),
							sizeof(*section));

		if (!section)
			return -ENOMEM;
		if (!section->tried)
			*section = (struct section){ true, load_section(ipt, image, map) };
		if (section->id > 0 && pt_image_add_cached(ipt->image, ipt->cache, section->id, NULL) < 0)
			return -ENOMEM;
	}
	return 0;
}

int systrace_ipt_update(struct systrace_ipt *ipt)
{
	struct systrace_context *context = systrace_timeline_current(ipt->timeline);
	struct systrace_image *kernel = systrace_timeline_kernel_image(ipt->timeline);
	struct systrace_image *user = context ? systrace_context_image(context) : NULL;
	uint64_t user_version = user ? systrace_image_version(user) : 0;
	int err;

	if (user_version == ipt->user_version && systrace_image_version(kernel) == ipt->kernel_version)
		return 0;
	if (pt_image_remove_by_asid(ipt->image, NULL) < 0)
		return -EINVAL;
	err = add_image(ipt, kernel) ?: add_image(ipt, user);
	ipt->user_version = err ? UINT64_MAX : user_version;
	ipt->kernel_version = systrace_image_version(kernel);
	return err;
}

/*
 * Where the code that follows the event runs. Tracing that is off may come on in any
 * process, and so may tracing after an overflow.
 */
static enum systrace_place place_after(struct systrace_ipt *ipt, const struct pt_event *event)
{
	switch (event->type) {
	case ptev_enabled:
		ipt->tracing = true;
		ipt->in_kernel = event->variant.enabled.ip >> 63;
		return SYSTRACE_PLACE_UNTRACED;
	case ptev_overflow:
		ipt->tracing = !event->ip_suppressed;
		ipt->in_kernel = event->variant.overflow.ip >> 63;
		return SYSTRACE_PLACE_UNTRACED;
	case ptev_disabled:
	case ptev_async_disabled:
	case ptev_stop:
		ipt->tracing = false;
		break;
	case ptev_paging:
	case ptev_async_paging:
		/* Only the kernel changes address spaces, but a status update changes nothing. */
		if (!event->status_update)
			return SYSTRACE_PLACE_KERNEL;
		break;
	case ptev_async_branch:
		if (!event->ip_suppressed)
			ipt->in_kernel = event->variant.async_branch.to >> 63;
		break;
	case ptev_tick:
		if (!event->ip_suppressed)
			ipt->in_kernel = event->variant.tick.ip >> 63;
		break;
	case ptev_exec_mode:
		/* It can come first when decoding begins in the middle of a trace. */
		if (!event->ip_suppressed && event->status_update) {
			ipt->tracing = true;
			ipt->in_kernel = event->variant.exec_mode.ip >> 63;
		}
		break;
	default:
		break;
	}
	if (!ipt->tracing)
		return SYSTRACE_PLACE_UNTRACED;
	return ipt->in_kernel ? SYSTRACE_PLACE_KERNEL : SYSTRACE_PLACE_USER;
}

int systrace_ipt_event(struct systrace_ipt *ipt, const struct pt_event *event, size_t size)
{
	struct systrace_mark mark = { .size = sizeof(mark), .data = event };
	struct pt_event whole = {};
	int progress;

	memcpy(&whole, event, size < sizeof(whole) ? size : sizeof(whole));
	if (whole.has_tsc)
		ipt->time = whole.tsc;
	mark.time = ipt->time;
	mark.place = place_after(ipt, &whole);
	progress = systrace_timeline_advance(ipt->timeline, &mark);
	return progress < 0 ? progress : systrace_ipt_update(ipt);
}
