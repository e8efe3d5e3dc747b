// SPDX-License-Identifier: GPL-2.0
/* A memory image: which file's code lies at which address. */
#include "timeline/internal.h"

struct systrace_image *systrace_timeline_kernel_image(struct systrace_timeline *timeline)
{
	return &timeline->kernel;
}

const struct systrace_map *systrace_image_mapping(const struct systrace_image *image, size_t index)
{
	return index < image->sections.count ? &image->sections.items[index].map : NULL;
}

uint64_t systrace_image_version(const struct systrace_image *image)
{
	return image->version;
}

/* The index of the first section that ends above the address. */
static size_t first_above(const struct systrace_image *image, uint64_t address)
{
	size_t low = 0, high = image->sections.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (image->sections.items[middle].map.end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* Clears the range, keeping what sticks out at either side, and puts "filling" there. */
static int replace_range(struct systrace_image *image, uint64_t start, uint64_t end,
			 const struct st_section *filling)
{
	size_t first = first_above(image, start), past = first, count = image->sections.count;
	struct st_section pieces[3], *items = image->sections.items;
	size_t added = 0;

	while (past < count && items[past].map.start < end)
		past++;
	if (past == first && !filling)
		return 0;
	if (past > first && items[first].map.start < start) {
		pieces[added] = items[first];
		pieces[added++].map.end = start;
	}
	if (filling)
		pieces[added++] = *filling;
	if (past > first && items[past - 1].map.end > end) {
		pieces[added] = items[past - 1];
		pieces[added].map.offset += end - pieces[added].map.start;
		pieces[added++].map.start = end;
	}

	if (added > past - first && !st_array_extend(&image->sections, added - (past - first)))
		return -ENOMEM;
	items = image->sections.items;
	memmove(&items[first + added], &items[past], (count - past) * sizeof(*items));
	memcpy(&items[first], pieces, added * sizeof(*items));
	image->sections.count = count - (past - first) + added;
	image->version = ++image->timeline->image_versions;
	return 0;
}

int systrace_image_map(struct systrace_image *image, const struct systrace_map *map, size_t size)
{
	struct st_section section;

	st_copy_sized(&section.map, sizeof(section.map), map, size);
	if (section.map.start >= section.map.end)
		return -EINVAL;
	section.object = st_object_find(&image->timeline->objects, &section.map, image->pid);
	if (!section.object)
		return -ENOMEM;
	section.map.name = st_object_name(section.object);
	section.map.kernel = image == &image->timeline->kernel;
	return replace_range(image, section.map.start, section.map.end, &section);
}

int systrace_image_unmap(struct systrace_image *image, uint64_t start, uint64_t end)
{
	return start < end ? replace_range(image, start, end, NULL) : -EINVAL;
}

int st_image_copy(struct systrace_image *image, const struct systrace_image *from)
{
	size_t count = from->sections.count;

	if (!count)
		return 0;
	if (!st_array_extend(&image->sections, count))
		return -ENOMEM;
	memcpy(image->sections.items, from->sections.items, count * sizeof(struct st_section));
	image->version = from->version;
	return 0;
}

static const struct st_section *section_at(const struct systrace_image *image, uint64_t address)
{
	size_t index = first_above(image, address);

	if (index == image->sections.count || image->sections.items[index].map.start > address)
		return NULL;
	return &image->sections.items[index];
}

const struct st_section *st_image_section(const struct systrace_image *image, uint64_t address)
{
	return section_at(image, address) ?: section_at(&image->timeline->kernel, address);
}

void st_image_free(struct systrace_image *image)
{
	st_unwinder_free(image->unwinder);
	st_array_free(&image->sections);
}

int systrace_image_check(struct systrace_image *image, uint64_t address)
{
	const struct st_section *section = st_image_section(image, address);

	return section ? st_object_check(section->object) : -ENXIO;
}

int systrace_image_resolve(struct systrace_image *image, uint64_t address,
			   struct systrace_location *location)
{
	struct systrace_location whole = { .size = location->size };
	const struct st_section *section = st_image_section(image, address);

	if (location->size < offsetof(struct systrace_location, symbol))
		return -EINVAL;
	if (!section)
		return -ENXIO;
	whole.file = section->map.name;
	whole.offset = st_section_offset(section, address);
	if (st_object_locate(section->object, &whole))
		systrace_timeline_report(image->timeline, &(struct systrace_error){
			.size = sizeof(struct systrace_error), .kind = SYSTRACE_ERROR_SECTION_LOST,
			.error = whole.file_error, .file = whole.file, .offset = whole.offset,
		});
	st_copy_sized(location, whole.size, &whole, sizeof(whole));
	return 0;
}
