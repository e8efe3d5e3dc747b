// SPDX-License-Identifier: GPL-2.0
/* The filter that keeps only the calls which touch one of a watch's paths. */
#include "model/row.h"
#include "stream/capture.h"
#include "stream/paths.h"

struct search {
	const struct st_filter *filter;
	const char *folder;		/* the name of the call's first descriptor, or NULL */
	size_t folder_length;
};

/* Whether "folder/name", or "name" if there is no folder, is one of the paths or under one. */
static bool listed(const struct st_filter *filter, const char *folder, size_t folder_length,
		   const char *name, size_t length)
{
	const char *path, *rest;
	size_t size;

	for (path = filter->paths; path < filter->paths + filter->paths_size;
	     path += strlen(path) + 1) {
		rest = path;
		if (folder) {
			if (strlen(path) <= folder_length || memcmp(path, folder, folder_length) ||
			    path[folder_length] != '/')
				continue;
			rest += folder_length + 1;
		}
		size = strlen(rest);
		if (size && size <= length && !memcmp(rest, name, size) &&
		    (size == length || name[size] == '/' || rest[size - 1] == '/'))
			return true;
	}
	return false;
}

/* A path counts as it was written, and also as under the call's first descriptor. */
static bool argument_listed(const char *path, size_t length, const void *context)
{
	const struct search *search = context;

	return listed(search->filter, NULL, 0, path, length) ||
	       (search->folder &&
		listed(search->filter, search->folder, search->folder_length, path, length));
}

bool st_call_touches_paths(const struct st_writer *writer, const struct st_call_event *call)
{
	struct search search = { .filter = writer->thread->watch->filter };
	const char *text;
	unsigned int i;
	size_t length;

	for (i = 0; i < ARRAY_SIZE(call->files); i++) {
		if (!call->files[i])
			continue;
		text = st_row_text(call->files[i], &length);
		if (listed(search.filter, NULL, 0, text, length))
			return true;
	}
	if (call->files[0])
		search.folder = st_row_text(call->files[0], &search.folder_length);
	return st_capture_any_path(writer, call, argument_listed, &search);
}
