// SPDX-License-Identifier: GPL-2.0
/*
 * Prints each file that was opened in a recording, and who opened it. If the
 * recording was made with --max-stack, it also names the function that made the call.
 *
 *	cc opens.c $(pkg-config --cflags --libs libsystrace) -o opens
 *	./opens systrace.data
 */
#include <inttypes.h>
#include <string.h>
#include <systrace/timeline.h>

/* Names come from the traced programs, so they must not reach a terminal as they are. */
static void print_text(const char *text)
{
	for (; *text; text++)
		printf(*text >= ' ' && *text <= '~' ? "%c" : "\\x%02x", (unsigned char)*text);
}

static int on_call(const struct systrace_event *event, void *data)
{
	const struct systrace_call *call = &event->call;
	struct systrace_location where = { .size = sizeof(where) };

	if (call->op != ST_OP_OPEN || !call->returned.name)
		return 0;
	print_text(event->comm);
	printf("/%" PRIu32 " ", event->pid);
	print_text(call->returned.name);
	if (call->stack && event->context &&
	    !systrace_image_resolve(systrace_context_image(event->context), call->stack->ip, &where)) {
		printf(" in ");
		print_text(where.symbol ? where.symbol : where.file);
	}
	putchar('\n');
	return 0;
}

static int on_error(const struct systrace_error *error, void *data)
{
	if (error->kind != SYSTRACE_ERROR_SECTION_LOST)
		fprintf(stderr, "events are missing near offset %" PRIu64 "\n", error->offset);
	return error->kind == SYSTRACE_ERROR_SOURCE ? error->error : 0;
}

static int report(struct systrace_timeline *timeline, const char *path)
{
	int err = systrace_timeline_add_recording(timeline, path, SYSTRACE_PRIMARY);

	if (!err)
		err = systrace_timeline_visit(timeline, SYSTRACE_EVENT_BIT(SYSTRACE_EVENT_CALL),
					      on_call, NULL);
	if (!err)
		err = systrace_timeline_on_error(timeline, on_error, NULL);
	return err ? err : systrace_timeline_run(timeline, UINT64_MAX);
}

int main(int argc, char **argv)
{
	const char *path = argc > 1 ? argv[1] : "systrace.data";
	struct systrace_timeline *timeline = systrace_timeline_new();
	int result;

	if (!timeline)
		return 1;
	result = report(timeline, path);
	if (result < 0)
		fprintf(stderr, "%s: %s\n", path, strerror(-result));
	systrace_timeline_free(timeline);
	return result < 0;
}
