// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "base/fail.h"
#include "base/units.h"
#include "filter.h"

void io_filter_check(const struct io_filter *filter)
{
	if (filter->min_ns > filter->max_ns)
		fail("--min (%s) is above --max (%s)\n  a bare number is in microseconds",
		     human_time(filter->min_ns).text, human_time(filter->max_ns).text);
	if (filter->min_bytes > filter->max_bytes)
		fail("--minsize (%s) is above --maxsize (%s)\n  swap them, or leave one out",
		     human_size(filter->min_bytes).text, human_size(filter->max_bytes).text);
	if (filter->begin >= filter->end)
		fail("--begin (%s) is not before --end (%s)\n  both count from the start of the watch",
		     human_time(filter->begin).text, human_time(filter->end).text);
}

void io_filter_free(struct io_filter *filter)
{
	who_free(&filter->who);
	st_array_for_each(path, &filter->paths)
		free(*path);
	st_array_free(&filter->paths);
}

bool io_filter_name(const struct io_filter *filter, const char *name)
{
	/* Names such as pipe:[7] look like globs, and should match themselves. */
	st_array_for_each(path, &filter->paths) {
		if (name && (!strcmp(*path, name) || !fnmatch(*path, name, FNM_LEADING_DIR)))
			return true;
	}
	return !filter->paths.count;
}

bool io_filter_request(const struct io_filter *filter, const struct request *request,
		       const struct systrace_timeline *timeline)
{
	uint64_t duration = request_duration(request);

	if (duration < filter->min_ns || duration > filter->max_ns)
		return false;
	if (request->end < filter->begin || request->end >= filter->end)
		return false;
	if (filter->kinds && !(filter->kinds & 1U << request->kind))
		return false;
	if (filter->sized && request->kind != REQUEST_READ && request->kind != REQUEST_WRITE)
		return false;
	if (request->bytes < filter->min_bytes || request->bytes > filter->max_bytes)
		return false;
	return who_has(&filter->who, request->tid, request->comm, !filter->who.names.count ? NULL :
		       systrace_timeline_comm(timeline, request->pid));
}
