// SPDX-License-Identifier: GPL-2.0
/* The counters of files and syscalls in a window, from the calls that end in it. */
#include <string.h>

#include "calls/table.h"
#include "part/sums.h"
#include "totals/call_sums.h"

/* By the rules of the module's st_transfer_add(). */
static int add_transfer(struct st_part *part, uint32_t file, enum st_op op, const struct systrace_call *call,
			uint64_t ns)
{
	struct st_part_use *use = st_part_use(part, file);

	if (!use)
		return 0;
	use->io.io_ns += ns;
	if (st_call_failed(call)) {
		use->io.errors++;
		return st_counts_add_one(&use->errnos, -call->ret);
	}
	use->io.opens += op == ST_OP_OPEN;
	use->io.closes += op == ST_OP_CLOSE;
	use->io.syncs += op == ST_OP_SYNC;
	use->io.reads += op == ST_OP_READ;
	use->io.writes += op == ST_OP_WRITE;
	use->io.read_bytes += op == ST_OP_READ ? call->bytes : 0;
	use->io.write_bytes += op == ST_OP_WRITE ? call->bytes : 0;
	return 0;
}

/* These have no op, but their time and errors are their socket's. */
static bool gives_address(const struct systrace_call *call, unsigned int machine)
{
	const struct st_call_type *type = st_call_type(st_call_abi(machine, call->compat), call->nr);

	if (!type || call->ret == -EINPROGRESS || call->ret == -EALREADY)
		return false;
	return !strcmp(type->name, "connect") || !strcmp(type->name, "bind") || !strcmp(type->name, "listen");
}

static int add_to_files(struct st_part *part, const struct systrace_event *event)
{
	const struct systrace_call *call = &event->call;
	const uint32_t first = call->files[0].id, second = call->files[1].id;
	const uint64_t ns = call->end - call->begin;

	switch (call->op) {
	case ST_OP_NONE:
		if (!first || event->type != SYSTRACE_EVENT_CALL || !gives_address(call, part->whole->machine))
			return 0;
		break;
	case ST_OP_OPEN:
		if (call->returned.id || !second || st_call_failed(call))
			return add_transfer(part, call->returned.id, ST_OP_OPEN, call, ns);
		return add_transfer(part, first, ST_OP_OPEN, call, ns) ?: add_transfer(part, second, ST_OP_OPEN, call, 0);
	case ST_OP_METADATA:
		return add_transfer(part, call->returned.id, call->op, call, ns);
	case ST_OP_COPY:
		return add_transfer(part, call->reversed ? second : first, ST_OP_READ, call, ns) ?:
		       add_transfer(part, call->reversed ? first : second, ST_OP_WRITE, call, ns);
	case ST_OP_CLOSE:
	case ST_OP_READ:
	case ST_OP_WRITE:
	case ST_OP_SYNC:
		break;
	}
	return add_transfer(part, first, call->op, call, ns);
}

static int add_to_total(struct st_part *part, const struct systrace_event *event)
{
	const struct st_life *life = st_part_life(part, event);
	const struct systrace_call *call = &event->call;
	const uint64_t key[] = {
		(uintptr_t)life, event->process, call->nr, call->compat, st_call_total_op(call, part->whole->machine),
	};
	struct systrace_call_total *total = life ? st_dict_value(&part->calls, key, sizeof(key), sizeof(*total)) : NULL;

	if (!total)
		return -ENOMEM;
	total->tid = event->tid;
	total->thread = life->thread;
	total->process = total->process ?: st_totals_find_process(part->whole, event->process);
	return st_call_total_add(total, call, part->whole->machine);
}

int st_part_add_call(struct st_part *part, const struct systrace_event *event)
{
	int err = event->call.no_return ? 0 : add_to_files(part, event);

	return err || event->type != SYSTRACE_EVENT_CALL ? err : add_to_total(part, event);
}
