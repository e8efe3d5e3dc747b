// SPDX-License-Identifier: GPL-2.0
#include "request.h"

#include "base/units.h"
#include "decode/decode.h"
#include "timeline/sockets.h"

const char *const request_kind_names[REQUEST_KINDS] = { "open", "read", "write", "sync", "close", "metadata" };
const char *const request_kind_plurals[REQUEST_KINDS] = {
	"opens", "reads", "writes", "syncs", "closes", "metadata calls that waited"
};

static const char *given_path(const struct systrace_call *call)
{
	for (uint32_t i = 0; i < call->data_count; i++) {
		if (call->data[i].flags & ST_CAPTURE_PATH)
			return (const char *)call->data[i].bytes;
	}
	return NULL;
}

static struct request common_part(const struct systrace_event *event,
				  const struct systrace_info *info)
{
	const struct systrace_call *call = &event->call;
	struct request request = {
		.process = event->process,
		.pid = event->pid,
		.tid = event->tid,
		.comm = event->comm,
		.begin = excess(call->begin, info->begin),
		.off_cpu_ns = call->off_cpu_ns,
		.file = call->files[0],
		.unfinished = call->pending || call->no_return,
		.async = event->type == SYSTRACE_EVENT_ASYNC,
		.abi = st_call_abi(info->machine, call->compat),
		.nr = call->nr,
		.args = call->args,
	};

	request.end = request.begin + excess(call->end, call->begin);
	if (!request.unfinished && decode_is_error(call->ret))
		request.error = -call->ret;
	else if (!request.unfinished)
		request.bytes = call->bytes;
	if (call->pages)
		request.pages = *call->pages;
	return request;
}

static unsigned int opens_of(const struct systrace_call *call, struct request *requests)
{
	requests[0].kind = REQUEST_OPEN;
	if (call->returned.id) {
		requests[0].file = call->returned;
		return 1;
	}
	if (!requests[0].error && call->files[0].id && call->files[1].id) {
		requests[1] = requests[0];
		requests[1].file = call->files[1];
		requests[0].pages = (struct st_call_pages){};
		return 2;
	}
	/* A descriptor argument is a directory or a listener, and is not what was to be opened. */
	requests[0].file = (struct systrace_file){ .fd = -1 };
	requests[0].given_path = given_path(call);
	return 1;
}

static unsigned int halves_of(const struct systrace_call *call, struct request *requests)
{
	requests[1] = requests[0];
	requests[0].kind = REQUEST_READ;
	requests[0].file = call->files[call->reversed];
	requests[0].pages = (struct st_call_pages){};
	requests[1].kind = REQUEST_WRITE;
	requests[1].file = call->files[!call->reversed];
	return 2;
}

static unsigned int one_of(enum request_kind kind, struct request *requests)
{
	requests[0].kind = kind;
	return 1;
}

static bool waits_for_work(const struct systrace_call *call, const struct systrace_timeline *timeline)
{
	if (call->files[0].type != ST_TYPE_NET && call->files[0].type != ST_TYPE_UNIX)
		return false;
	if (call->op == ST_OP_OPEN)
		return !call->files[1].id;
	return call->op == ST_OP_READ && (call->off_cpu_ns || call->pending) &&
	       st_timeline_socket(timeline, call->files[0].id).serves;
}

unsigned int requests_of(const struct systrace_event *event, const struct systrace_timeline *timeline,
			 struct request requests[REQUESTS_PER_CALL])
{
	const struct systrace_call *call = &event->call;

	requests[0] = common_part(event, systrace_timeline_info(timeline));
	requests[0].idle = waits_for_work(call, timeline);
	switch ((enum st_op)call->op) {
	case ST_OP_NONE:
		break;
	case ST_OP_OPEN:
		return opens_of(call, requests);
	case ST_OP_COPY:
		return halves_of(call, requests);
	case ST_OP_CLOSE:
		return one_of(REQUEST_CLOSE, requests);
	case ST_OP_READ:
		return one_of(REQUEST_READ, requests);
	case ST_OP_WRITE:
		return one_of(REQUEST_WRITE, requests);
	case ST_OP_SYNC:
		return one_of(REQUEST_SYNC, requests);
	case ST_OP_METADATA:
		requests[0].file = call->returned;
		return one_of(REQUEST_METADATA, requests);
	}
	return 0;
}

const char *request_call_name(const struct request *request, char buf[ST_CALL_NAME_MAX])
{
	if (!request->async)
		return st_call_name(request->abi, request->nr, 0, buf);
	snprintf(buf, ST_CALL_NAME_MAX, "%s:%s", request->nr & ST_ASYNC_AIO ? "aio" : "io_uring",
		 request_kind_names[request->kind]);
	return buf;
}

void request_count(const struct request *request, struct st_io *io)
{
	io->io_ns += request_duration(request);
	io->wait_ns += request->off_cpu_ns;
	if (request->error) {
		io->errors++;
		return;
	}
	switch (request->kind) {
	case REQUEST_OPEN:
		io->opens++;
		break;
	case REQUEST_READ:
		io->reads++;
		io->read_bytes += request->bytes;
		break;
	case REQUEST_WRITE:
		io->writes++;
		io->write_bytes += request->bytes;
		break;
	case REQUEST_SYNC:
		io->syncs++;
		break;
	case REQUEST_CLOSE:
		io->closes++;
		break;
	case REQUEST_METADATA:
		break;
	}
}
