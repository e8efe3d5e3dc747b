// SPDX-License-Identifier: GPL-2.0
/* systrace dump */
#include <elf.h>
#include <sys/wait.h>

#include "base/fail.h"
#include "commands/command.h"
#include "decode/decode.h"
#include "fields.h"
#include "session/session.h"
#include "util/names.h"

enum { FLAG_UNTIL = FLAG_LONG };

struct dump {
	struct line line;
	uint64_t until;
	bool introduced;
};

static void dump_header(struct dump *dump)
{
	static const char *const scopes[] = { "all", "pids", "command", "cgroup" };
	const struct systrace_info *info = dump->line.info;

	ST_ARRAY(const char *) words = {};
	struct line *line = &dump->line;

	for (size_t at = 0; at < info->command_size; at += strlen(info->command + at) + 1)
		*must(st_array_push(&words)) = info->command + at;
	if (words.count)
		must(st_array_push(&words));
	line_begin(line, "header", &(struct systrace_event){ .cpu = -1, .comm = "" });
	field_text(line, "started", rfc3339(info->begin_realtime).text);
	field_text(line, "host", info->host);
	field_text(line, "kernel", info->kernel);
	field_text(line, "machine", info->machine == EM_X86_64 ? "x86_64" :
				    info->machine == EM_AARCH64 ? "aarch64" : NULL);
	field_text(line, "systrace", info->version);
	field_text(line, "scope", info->scope < ARRAY_SIZE(scopes) ? scopes[info->scope] : NULL);
	field_words(line, "command", words.items);
	line_end(line);
	st_array_free(&words);
	dump->introduced = true;
}

static void dump_lost(struct line *line, const struct systrace_event *event)
{
	const struct systrace_lost *lost = &event->lost;
	bool ring = lost->kind == SYSTRACE_LOST_RING;

	field_text(line, "cause", ring ? st_loss_key(lost->cause) : "recording");
	field_uint(line, "count", lost->count);
	field_instant(line, "since_ns", lost->since);
	if (!ring) {
		field_uint(line, "offset", lost->offset);
		field_flag(line, "cut", lost->kind == SYSTRACE_LOST_CUT);
	}
}

static void dump_begin(struct line *line, const struct systrace_event *event)
{
	field_uint(line, "process_key", event->process);
	field_uint(line, "parent_key", event->begin.parent);
	field_uint(line, "ppid", event->begin.ppid);
	field_sparse(line, "creator_tid", event->begin.creator_tid);
	field_flag(line, "thread", event->begin.thread);
	field_flag(line, "earlier", event->begin.earlier);
}

static void dump_exec(struct line *line, const struct systrace_event *event)
{
	field_uint(line, "process_key", event->process);
	field_uint(line, "parent_key", event->exec.parent);
	field_uint(line, "ppid", event->exec.ppid);
	field_uint(line, "old_tid", event->exec.old_tid);
}

static void dump_program(struct line *line, const struct systrace_event *event)
{
	field_text(line, "exe", event->command.exe);
	field_text(line, "cwd", event->command.cwd);
	field_words(line, "argv", event->command.argv);
	field_words(line, "env", event->command.env);
	field_flag(line, "cut", event->command.cut);
}

static void dump_exit(struct line *line, const struct systrace_event *event)
{
	uint32_t status = event->exit.status;

	if (!event->exit.status_unknown && WIFEXITED(status))
		field_uint(line, "exit_status", WEXITSTATUS(status));
	else
		field_text(line, "exit_status", NULL);
	if (!event->exit.status_unknown && !WIFEXITED(status))
		field_uint(line, "signal", WTERMSIG(status));
	else
		field_text(line, "signal", NULL);
	field_flag(line, "last", event->exit.last);
}

static void dump_state(struct line *line, const struct systrace_event *event)
{
	static const char *const wakers[] = {
		NULL, "task", "interrupt", "network", "loopback", "kernel",
	};
	const struct systrace_state *state = &event->state;

	field_text(line, "from", st_reason_key(state->before));
	field_text(line, "to", state->ended ? "ended" : st_reason_key(state->reason));
	field_text(line, "waker", state->waker < ARRAY_SIZE(wakers) ? wakers[state->waker] : NULL);
	field_sparse(line, "waker_tid", state->waker_tid);
	field_sparse(line, "file", state->file.id);
	field_text(line, "on", state->file.name);
	field_flag(line, "gap", state->gap);
}

static void dump_name(struct line *line, const struct systrace_event *event)
{
	field_uint(line, "file", event->name.id);
	field_int(line, "fd", event->name.fd);
	field_text(line, "file_type", st_type_name(event->name.type));
	field_text(line, "path", event->name.name);
}

static void dump_pages(struct line *line, const struct st_call_pages *pages)
{
	field_sparse(line, "pages_allocated", pages->allocated);
	field_sparse(line, "pages_freed", pages->freed);
	field_sparse(line, "pages_dirtied", pages->dirtied);
	field_sparse(line, "pages_cleaned", pages->cleaned);
	field_sparse(line, "pages_reclaimed", pages->reclaimed);
	field_sparse(line, "woke_kswapd", pages->woke_kswapd);
	field_sparse(line, "kswapd_freed", pages->kswapd_freed);
	field_sparse(line, "written_back", pages->written_back);
}

static void dump_call(struct line *line, const struct systrace_event *event)
{
	const struct systrace_call *call = &event->call;

	if (line->json) {
		decode_call_json(line->json, call, line->info->machine);
		field_instant(line, "begin_ns", call->begin);
	} else {
		text_char(&line->text, ' ');
		decode_call(&line->text, call, line->info->machine);
		field_uint(line, "duration_ns", call->end - call->begin);
	}
	field_sparse(line, "off_cpu_ns", call->off_cpu_ns);
	if (call->stack)
		field_uint(line, "stack_bytes", call->stack->length);
	if (call->pages)
		dump_pages(line, call->pages);
}

static void dump_async(struct line *line, const struct systrace_event *event)
{
	const struct systrace_call *call = &event->call;

	field_text(line, "interface", call->nr & ST_ASYNC_AIO ? "aio" : "io_uring");
	field_uint(line, "opcode", call->nr & ~ST_ASYNC_AIO);
	field_int(line, "fd", (int32_t)call->args[0]);
	field_text(line, "path", call->files[0].name);
	field_int(line, "ret", call->ret);
	field_uint(line, "duration_ns", call->end - call->begin);
}

static void dump_signal(struct line *line, const struct systrace_event *event)
{
	field_int(line, "signal", event->signal.signo);
	field_int(line, "code", event->signal.code);
	field_int(line, "sender_pid", event->signal.sender_pid);
	field_int(line, "status", event->signal.status);
	field_hex(line, "fault_address", event->signal.address);
}

static void dump_map(struct line *line, const struct systrace_event *event)
{
	field_hex(line, "start", event->map.start);
	field_hex(line, "end", event->map.end);
	if (event->type == SYSTRACE_EVENT_MAP) {
		field_uint(line, "offset", event->map.offset);
		field_text(line, "path", event->map.name);
	}
}

static void dump_unknown(struct line *line, const struct systrace_event *event)
{
	field_uint(line, "record_type", event->unknown.type);
	field_uint(line, "size", event->unknown.size);
}

static void (*const printers[SYSTRACE_EVENT_TYPES])(struct line *, const struct systrace_event *) = {
	[SYSTRACE_EVENT_LOST] = dump_lost,
	[SYSTRACE_EVENT_BEGIN] = dump_begin,
	[SYSTRACE_EVENT_EXEC] = dump_exec,
	[SYSTRACE_EVENT_COMMAND] = dump_program,
	[SYSTRACE_EVENT_EXIT] = dump_exit,
	[SYSTRACE_EVENT_STATE] = dump_state,
	[SYSTRACE_EVENT_NAME] = dump_name,
	[SYSTRACE_EVENT_CALL] = dump_call,
	[SYSTRACE_EVENT_ASYNC] = dump_async,
	[SYSTRACE_EVENT_SIGNAL] = dump_signal,
	[SYSTRACE_EVENT_MAP] = dump_map,
	[SYSTRACE_EVENT_UNMAP] = dump_map,
	[SYSTRACE_EVENT_UNKNOWN] = dump_unknown,
};

static void start(struct session *session)
{
	struct dump *dump = session->data;

	dump->line.out = &session->out;
	dump->line.info = systrace_timeline_info(session->timeline);
}

static void dump_event(struct session *session, const struct systrace_event *event)
{
	bool pending = event->type == SYSTRACE_EVENT_CALL && event->call.pending;
	struct dump *dump = session->data;
	struct line *line = &dump->line;

	if (!dump->introduced)
		dump_header(dump);
	if (excess(event->time, line->info->begin) > dump->until) {
		session_stop(session);
		return;
	}
	if (!session_shows(session, event))
		return;
	line_begin(line, pending ? "pending" : systrace_event_type_name(event->type), event);
	if (printers[event->type])
		printers[event->type](line, event);
	line_end(line);
}

static int run(int argc, char **argv)
{
	struct dump dump = { .until = UINT64_MAX };
	struct options options;
	struct session session = {
		.options = &options,
		.output_flags = OUTPUT_BARE | OUTPUT_PRIVATE,
		.streams = true,
		.no_times = true,
		.data = &dump,
		.started = start,
		.event = dump_event,
	};

	options_begin(&options, &dump_command, argc, argv);
	while (options_next(&options))
		dump.until = option_time(&options, NS_PER_S);
	if (options.operand_count + !!options.input > 1)
		fail("dump reads one recording\n  name it once, with or without -i");
	if (!options.input)
		options.input = options.operands ? options.operands[0] : DEFAULT_RECORDING;

	session_run(&session);
	if (!dump.introduced)
		dump_header(&dump);
	text_free(&dump.line.text);
	return session_finish(&session);
}

static const struct flag flags[] = {
	{ FLAG_UNTIL, "until", "TIME", "stop this long after the run's start, as in 10, 1.5s or 200ms" },
	{}
};

const struct command dump_command = {
	.name = "dump",
	.summary = "Print a recording's events",
	.operands = "[FILE]",
	.description =
		"Prints each event of a recording (by default " DEFAULT_RECORDING ") in time order: its\n"
		"time in seconds, CPU, type, thread and fields. Damage to the file is shown\n"
		"where it lies, and what follows it is still read.\n",
	.examples =
		"systrace dump --until 20ms\n"
		"systrace dump --json build.data | jq 'select(.type == \"command\").argv'\n",
	.takes = TAKES_INPUT | TAKES_OUTPUT | TAKES_JSON | TAKES_OPERANDS,
	.flags = flags,
	.run = run,
};
