// SPDX-License-Identifier: GPL-2.0
#include "analysis/requests.h"

#include <sys/param.h>

#include "util/units.h"

#define SPANS_TO_READ	6	/* from a wake-up to the read that it leads to */
#define ANSWERS_SEARCHED 256

int st_requests_take(const struct st_exchange *exchange, void *requests)
{
	return st_array_append(&((struct st_requests *)requests)->exchanges, *exchange);
}

static const struct st_track *track_at(const struct st_history *history, uint32_t tid, uint64_t time)
{
	const struct st_track *track = st_history_track(history, tid);

	while (track && track->continues && st_track_begin(track) > time && track->creator < track->index)
		track = st_track_at(history, track->creator);
	return track && st_track_begin(track) <= time && time <= track->end ? track : NULL;
}

/* A request that woke its server began then, and not when the server got a CPU and read it. */
static void begin_at_arrival(struct st_request *request, const struct st_history *history)
{
	const struct st_span *span = st_track_span_before(request->first, request->begin);
	uint32_t on;

	for (int i = 0; i < SPANS_TO_READ && span > request->first->spans.items && st_reason_is_active(span->reason); i++)
		span--;
	on = st_span_wait(history, span)->on;
	if (on && st_history_label(history, on) == request->connection->label)
		request->begin = MIN(request->begin, st_span_end(request->first, span));
}

static int place(struct st_requests *requests, const struct st_history *history,
		 const struct st_exchange *exchange, const struct st_file_use *use)
{
	uint64_t end = exchange->answered ? excess(exchange->end, history->begin) : history->wall_ns;
	struct st_request request = {
		/* A stream that is never answered is no slower than its last part. */
		.begin = excess(exchange->answered ? exchange->begin : exchange->end, history->begin),
		.answered = excess(exchange->answered, history->begin),
		.end = MIN(end, history->wall_ns), .connection = use->file, .unanswered = !exchange->answered,
	};

	if (request.begin >= request.end)
		return 0;
	request.first = track_at(history, exchange->first_tid, request.begin);
	request.last = track_at(history, exchange->last_tid, request.end);
	if (!exchange->served)
		return request.first && exchange->answered ? st_array_append(&requests->sent, request) : 0;
	if (!request.last || request.last->hidden)
		return 0;
	if (request.first)
		begin_at_arrival(&request, history);
	return st_array_append(&requests->served, request);
}

static int slowest_first(const void *left, const void *right)
{
	const struct st_request *a = left, *b = right;

	return ST_COMPARE(b->end - b->begin, a->end - a->begin) ?: ST_COMPARE(a->begin, b->begin);
}

static int by_answer(const void *left, const void *right)
{
	return ST_COMPARE(((const struct st_request *)left)->answered, ((const struct st_request *)right)->answered);
}

int st_requests_place(struct st_requests *requests, const struct st_history *history,
		      const struct systrace_totals *totals)
{
	st_array_for_each(exchange, &requests->exchanges) {
		const struct st_file_use *use = st_totals_find_use(totals, exchange->file);

		if (use && place(requests, history, exchange, use))
			return -ENOMEM;
	}
	st_array_free(&requests->exchanges);
	st_array_sort(&requests->served, slowest_first);
	st_array_sort(&requests->sent, by_answer);
	return 0;
}

const struct st_request *st_requests_answered(const struct st_requests *requests,
					      const struct st_history_file *file, uint64_t time)
{
	size_t low = 0, high = requests->sent.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (requests->sent.items[middle].answered < time)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = low; i < MIN(requests->sent.count, low + ANSWERS_SEARCHED); i++)
		if (requests->sent.items[i].connection->label == file->label && requests->sent.items[i].begin < time)
			return &requests->sent.items[i];
	return NULL;
}

void st_requests_free(struct st_requests *requests)
{
	st_array_free(&requests->exchanges);
	st_array_free(&requests->served);
	st_array_free(&requests->sent);
}
