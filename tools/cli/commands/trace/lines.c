// SPDX-License-Identifier: GPL-2.0
#include <stdio_ext.h>
#include <sys/wait.h>
#include <time.h>

#include "base/fail.h"
#include "base/units.h"
#include "decode/decode.h"
#include "lines.h"
#include "util/digits.h"
#include "util/names.h"

/* Less than the output's buffer, so that a command that shares it never cuts into a line. */
#define STACK_INDENT	37
#define NO_DURATION	UINT64_MAX
#define MS_SIZE		(ST_DIGITS_MAX + 4)

static uint64_t since_begin(const struct lines *lines, uint64_t time)
{
	return excess(time, lines->info->begin);
}

static inline char *put_ms(char *to, uint64_t ns, unsigned int width)
{
	uint32_t us = (uint32_t)(ns % NS_PER_MS) / 1000;

	to = st_put_padded(to, ns / NS_PER_MS, width, ' ');
	*to++ = '.';
	return st_put_digits(st_put_digits(to, us / 100, 1), us % 100, 2);
}

static __attribute__((__noinline__)) char *put_time_of_day(char *to, uint64_t realtime)
{
	const time_t seconds = (time_t)(realtime / NS_PER_S);
	struct tm local = {};

	localtime_r(&seconds, &local);
	return st_put_padded(to + strftime(to, MS_SIZE, "%T.", &local), realtime % NS_PER_S / NS_PER_US, 6, '0');
}

static inline void put_times(struct lines *lines, uint64_t time, uint64_t duration)
{
	char *to = text_room(&lines->text, MS_SIZE + sizeof(" ( ms): ") + MS_SIZE);

	time = since_begin(lines, time) + (lines->clock == CLOCK_OF_TRACE ? 0 : lines->info->begin_realtime);
	to = lines->clock == CLOCK_OF_DAY ? put_time_of_day(to, time) : put_ms(to, time, 6);
	if (duration == NO_DURATION)
		to = text_put(to, " (         ): ");
	else
		to = text_put(put_ms(text_put(to, " ("), duration, 2), " ms): ");
	text_end_at(&lines->text, to);
}

static __attribute__((__noinline__)) void make_label(struct thread_label *label, const struct systrace_event *event)
{
	label->tid = event->tid;
	label->comm = event->comm;
	label->text.length = 0;
	text_name(&label->text, *event->comm ? event->comm : "?");
	text_char(&label->text, '/');
	text_uint(&label->text, event->tid);
	text_char(&label->text, ' ');
}

static __attribute__((__flatten__)) void put_head(struct lines *lines, const struct systrace_event *event,
						  uint64_t time, uint64_t duration)
{
	struct thread_label *label = &lines->labels[event->tid % ARRAY_SIZE(lines->labels)];

	/* A timeline keeps its names, so the same pointer is the same name. */
	if (label->tid != event->tid || label->comm != event->comm)
		make_label(label, event);
	put_times(lines, time, duration);
	text_bytes(&lines->text, label->text.bytes, label->text.length);
}

static void text_call(struct lines *lines, const struct systrace_event *event)
{
	const struct systrace_call *call = &event->call;
	unsigned int machine = lines->info->machine;
	/* It is "continued" only if its pending line was printed, which a filter may have prevented. */
	bool continued = call->continued && st_map_remove(&lines->pending, event->tid);

	if (call->pending)
		*must(st_map_slot(&lines->pending, event->tid)) = lines;
	put_head(lines, event, call->begin,
		 call->pending || call->no_return ? NO_DURATION : call->end - call->begin);
	if (continued && !call->pending)
		decode_continued(&lines->text, call, machine);
	else
		decode_call(&lines->text, call, machine);
	if (call->waits && call->off_cpu_ns >= lines->slow_ns)
		decode_waited(&lines->text, call);
	text_char(&lines->text, '\n');
	if (lines->max_stack)
		decode_stack(&lines->text, event, machine, lines->max_stack, STACK_INDENT);
}

static __attribute__((__cold__)) void text_lost(struct lines *lines, const struct systrace_event *event)
{
	const struct systrace_lost *lost = &event->lost;
	struct text *text = &lines->text;

	put_times(lines, event->time, NO_DURATION);
	text_add(text, output_colour(lines->out, COLOUR_WARN));
	text_add(text, "!!! LOST ");
	if (lost->kind == SYSTRACE_LOST_RING) {
		text_uint(text, lost->count);
		text_char(text, ' ');
		text_add(text, st_loss_text(lost->cause));
		text_add(text, " in the last ");
		text_end_at(text, put_ms(text_room(text, MS_SIZE), excess(event->time, lost->since), 1));
		text_add(text, " ms");
	} else if (lost->kind == SYSTRACE_LOST_CUT) {
		text_add(text, "the end of the recording");
	} else {
		text_uint(text, lost->count);
		text_add(text, " damaged bytes of the recording");
	}
	text_add(text, " !!!");
	text_add(text, output_colour(lines->out, COLOUR_NONE));
	text_char(text, '\n');
}

static void text_event(struct lines *lines, const struct systrace_event *event)
{
	struct text *text = &lines->text;

	switch (event->type) {
	case SYSTRACE_EVENT_CALL:
		text_call(lines, event);
		break;
	case SYSTRACE_EVENT_ASYNC:
		put_head(lines, event, event->call.begin, event->call.end - event->call.begin);
		decode_async(text, &event->call);
		text_char(text, '\n');
		break;
	case SYSTRACE_EVENT_SIGNAL:
		put_head(lines, event, event->at, NO_DURATION);
		text_add(text, "--- ");
		decode_signal_event(text, &event->signal, lines->info->machine);
		text_add(text, " ---\n");
		break;
	case SYSTRACE_EVENT_EXIT:
		put_head(lines, event, event->at, NO_DURATION);
		text_add(text, "+++ ");
		decode_status(text, event->exit.status);
		text_add(text, " +++\n");
		break;
	default:
		text_lost(lines, event);
	}
}

static struct json *json_head(struct lines *lines, const char *type,
			      const struct systrace_event *event, uint64_t time)
{
	struct json *json = output_json(lines->out);

	json_begin_object(json, NULL);
	json_text(json, "type", type);
	json_uint(json, "time_ns", since_begin(lines, time));
	if (lines->clock != CLOCK_OF_TRACE)
		json_text(json, "time",
			  rfc3339(lines->info->begin_realtime + since_begin(lines, time)).text);
	json_int(json, "cpu", event->cpu);
	json_uint(json, "tid", event->tid);
	json_uint(json, "pid", event->pid);
	if (event->tid)
		json_text(json, "comm", event->comm);
	return json;
}

static void json_signal_members(struct json *json, const struct systrace_signal *signal, unsigned int machine)
{
	char call[ST_CALL_NAME_MAX];
	const char *denied = decode_denied_call(signal, machine, call);
	struct text name = {};

	decode_signal_name(&name, signal->signo);
	json_int(json, "signal", signal->signo);
	json_bytes(json, "signal_name", name.bytes, name.length);
	json_int(json, "code", signal->code);
	json_int(json, "sender_pid", signal->sender_pid);
	json_int(json, "status", signal->status);
	json_uint(json, "address", signal->address);
	if (denied)
		json_text(json, "call", denied);
	text_free(&name);
}

static void json_exit_members(struct json *json, const struct systrace_exit *exit)
{
	if (WIFEXITED(exit->status)) {
		json_uint(json, "exit_status", WEXITSTATUS(exit->status));
		json_null(json, "signal");
	} else {
		json_null(json, "exit_status");
		json_uint(json, "signal", WTERMSIG(exit->status));
	}
	json_boolean(json, "last", exit->last);
}

static __attribute__((__noinline__)) void json_event(struct lines *lines, const struct systrace_event *event)
{
	const struct systrace_call *call = &event->call;
	struct json *json;

	switch (event->type) {
	case SYSTRACE_EVENT_CALL:
		json = json_head(lines, call->pending ? "pending" : "call", event, call->begin);
		decode_call_json(json, call, lines->info->machine);
		if (lines->max_stack)
			decode_stack_json(json, event, lines->info->machine, lines->max_stack);
		break;
	case SYSTRACE_EVENT_ASYNC:
		json = json_head(lines, "async", event, call->begin);
		decode_async_json(json, call);
		break;
	case SYSTRACE_EVENT_SIGNAL:
		json = json_head(lines, "signal", event, event->at);
		json_signal_members(json, &event->signal, lines->info->machine);
		break;
	case SYSTRACE_EVENT_EXIT:
		json = json_head(lines, "exit", event, event->at);
		json_exit_members(json, &event->exit);
		break;
	default:
		json = json_head(lines, "lost", event, event->time);
		json_text(json, "cause", event->lost.kind == SYSTRACE_LOST_RING ?
					 st_loss_key(event->lost.cause) : "recording");
		json_uint(json, "count", event->lost.count);
		json_uint(json, "since_ns", since_begin(lines, event->lost.since));
	}
	json_end(json);
}

bool lines_flush(struct lines *lines)
{
	if (lines->text.length)
		fwrite(lines->text.bytes, 1, lines->text.length, lines->out->file);
	lines->text.length = 0;
	return output_flush(lines->out);
}

bool lines_print(struct lines *lines, const struct systrace_event *event)
{
	if (lines->out->format == FORMAT_JSON) {
		json_event(lines, event);
		return __fpending(lines->out->file) < lines->out->buffer_size / 2 || lines_flush(lines);
	}
	text_event(lines, event);
	return lines->text.length < lines->out->buffer_size / 2 || lines_flush(lines);
}

void lines_sum_up(struct lines *lines, const struct systrace_totals *totals)
{
	struct json *json;

	lines_flush(lines);
	if (lines->out->format != FORMAT_JSON) {
		st_array_for_each(loss, &totals->losses)
			fprintf(lines->out->file, "!!! LOST in all: %ju %s !!!\n",
				(uintmax_t)loss->count, loss->text);
		return;
	}
	json = json_head(lines, "summary", &(struct systrace_event){ .cpu = -1 },
			 lines->info->begin + st_totals_offset(totals, totals->end));
	json_uint(json, "version", OUTPUT_JSON_VERSION);
	output_envelope(lines->out);
}

void lines_free(struct lines *lines)
{
	for (size_t i = 0; i < ARRAY_SIZE(lines->labels); i++)
		text_free(&lines->labels[i].text);
	text_free(&lines->text);
	st_map_free(&lines->pending);
}
