// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/fail.h"
#include "decode/decode.h"
#include "filter.h"

#define PATHS_SIZE_MAX (16 << 10)

#define for_each_path(path, filter)						\
	for (const char *path = (filter)->paths.items;				\
	     path && path < (filter)->paths.items + (filter)->paths.count;	\
	     path += strlen(path) + 1)

/* Frees @path, which may be NULL. */
static void take_path(struct trace_filter *filter, char *path)
{
	size_t length = path ? strlen(path) : 0;

	while (length > 1 && path[length - 1] == '/')
		path[--length] = '\0';
	for_each_path(known, filter)
		if (path && !strcmp(known, path))
			length = 0;
	if (length)
		memcpy(must(st_array_extend(&filter->paths, length + 1)), path, length + 1);
	free(path);
}

void trace_filter_add_path(struct trace_filter *filter, const char *path)
{
	char *folder = *path == '/' ? NULL : getcwd(NULL, 0);

	if (!*path)
		fail("-P: the path is empty\n  name a file, or a folder for all that is in it");
	take_path(filter, must(strdup(path)));
	take_path(filter, realpath(path, NULL));
	if (folder)
		take_path(filter, format_text("%s/%s", folder[1] ? folder : "",
					      strncmp(path, "./", 2) ? path : path + 2));
	free(folder);
	if (filter->paths.count > PATHS_SIZE_MAX)
		fail("-P: the paths are longer than %d bytes in all\n  name the folder that holds them",
		     PATHS_SIZE_MAX);
}

void trace_filter_configure(const struct trace_filter *filter, struct st_config *config)
{
	if (filter->failed)
		config->flags |= ST_WATCH_ONLY_FAILED;
	config->min_duration_ns = filter->min_ns;
	config->paths = (uintptr_t)filter->paths.items;
	config->paths_size = filter->paths.count;
}

bool trace_filter_is_per_call(const struct trace_filter *filter)
{
	return filter->failed || filter->succeeded || filter->min_ns || filter->paths.count;
}

static bool is_wanted(const struct trace_filter *filter, const char *name)
{
	if (!name)
		return false;
	for_each_path(path, filter) {
		size_t length = strlen(path);

		if (!strncmp(name, path, length) &&
		    (!name[length] || name[length] == '/' || path[length - 1] == '/'))
			return true;
	}
	return false;
}

/* As in the module, a path counts as it was written, and as under the call's first descriptor. */
static bool is_wanted_path(const struct trace_filter *filter, const char *folder, const char *path)
{
	char *joined = folder && *path ? format_text("%s/%s", folder, path) : NULL;
	bool wanted = is_wanted(filter, path) || is_wanted(filter, joined);

	free(joined);
	return wanted;
}

static bool touches_paths(const struct trace_filter *filter, const struct systrace_call *call)
{
	for (uint32_t i = 0; i < call->data_count; i++)
		if (call->data[i].flags & ST_CAPTURE_PATH &&
		    is_wanted_path(filter, call->files[0].name, (const char *)call->data[i].bytes))
			return true;
	return is_wanted(filter, call->files[0].name) || is_wanted(filter, call->files[1].name) ||
	       is_wanted(filter, call->returned.name);
}

bool trace_filter_passes(const struct trace_filter *filter, const struct systrace_call *call,
			 unsigned int machine)
{
	if ((filter->failed || filter->succeeded) &&
	    (call->pending || call->no_return || decode_is_error(call->ret) != filter->failed))
		return false;
	return call->end - call->begin >= filter->min_ns &&
	       st_call_set_has(&filter->calls, st_call_abi(machine, call->compat), call->nr) &&
	       (!filter->paths.count || touches_paths(filter, call));
}

bool trace_filter_passes_request(const struct trace_filter *filter, const struct systrace_call *request,
				 unsigned int machine)
{
	struct systrace_call call = *request;

	if (filter->calls.narrowed)
		call.nr = st_call_number(st_call_abi(machine, false), request->nr & ST_ASYNC_AIO ? "io_submit" : "io_uring_enter");
	return trace_filter_passes(filter, &call, machine);
}
