// SPDX-License-Identifier: GPL-2.0
/* why --slowest: a critical path for each of the slowest requests that were served. */
#include <sys/param.h>

#include "analysis/path.h"
#include "report.h"

#define USUAL_CAUSES 4

static void begin_request(struct output *out, const struct st_history *history, const struct st_request *request)
{
	const char *peer = request->connection->peer ?: request->connection->name;
	uint64_t start_ns = history->origin_ns + request->begin, ns = request->end - request->begin;
	const struct st_track *track = request->last;
	struct json *json;

	if (out->format == FORMAT_TEXT) {
		output_heading(out, "%s%s on %s, at %s, by %s (tid %u)", human_time(ns).text,
			       request->unanswered ? " and still unanswered" : "", safe(peer), human_time(start_ns).text,
			       safe(track->comm), track->tid);
		return;
	}
	json = output_json(out);
	json_begin_object(json, NULL);
	json_text(json, "peer", peer);
	json_text(json, "connection", request->connection->name);
	json_uint(json, "tid", track->tid);
	json_uint(json, "pid", track->process->pid);
	json_text(json, "comm", track->comm);
	json_uint(json, "start_ns", start_ns);
	json_uint(json, "ns", ns);
	json_boolean(json, "unanswered", request->unanswered);
}

void report_slowest(struct output *out, const struct options *options, struct systrace_path *path,
		    struct st_requests *requests, size_t count)
{
	bool json = out->format == FORMAT_JSON;

	if (st_requests_place(requests, &path->history, path->totals))
		fail_no_memory();
	count = MIN(count, requests->served.count);
	if (json)
		json_begin_array(output_json(out), "exchanges");
	else if (count)
		output_heading(out, "The slowest %s of %s requests served", human_count(count).text,
			       human_count(requests->served.count).text);
	else
		fputs("No watched thread served a request: none read from an accepted connection.\n", out->file);
	for (size_t i = 0; i < count; i++) {
		if (st_path_find_request(path, requests, &requests->served.items[i]))
			fail_no_memory();
		begin_request(out, &path->history, &requests->served.items[i]);
		report_causes(out, options, path, (struct why_listing){ USUAL_CAUSES, .indent = 2 });
		if (json)
			json_end(output_json(out));
	}
	if (json)
		json_end(output_json(out));
}
