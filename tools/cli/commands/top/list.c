// SPDX-License-Identifier: GPL-2.0
/* The screen's list of processes or threads. */
#include "screen.h"

#include <string.h>
#include <sys/param.h>

#include "print/width.h"

#define HEAD_LINES	3
#define FOOT_LINES	2
#define ID_WIDTH_MAX	7

long screen_rows(const struct screen *screen)
{
	return MAX(LINES - HEAD_LINES - FOOT_LINES - !!screen->top->hidden, 1);
}

/* A name in exactly @width columns. */
static void put_name(const struct screen *screen, attr_t style, const char *name, int width)
{
	char *cut = text_cut(safe(name), MAX(width, 0), screen->unicode);

	screen_put(style, "%s%*s", cut, MAX(width - (int)text_width(cut), 0), "");
	free(cut);
}

static attr_t bucket_style(const struct screen *screen, int bucket, bool solid)
{
	if (!screen->colour)
		return A_NORMAL;
	return COLOR_PAIR(bucket + 1) | (solid && bucket != ST_BUCKET_UWAIT ? A_REVERSE : A_NORMAL);
}

/* "1.50 MiB" as "1.5M" and "312 ms" as "312ms", in at most five columns. */
static struct words compact(struct words words, bool size)
{
	char *unit, *space = strchr(words.text, ' ');
	double number = strtod(words.text, &unit);
	struct words brief;

	if (unit != space)
		*space = '\0';
	else
		unit++;
	snprintf(brief.text, sizeof(brief.text), "%.*f%.*s", number < 9.95 && !strchr("Bn", *unit),
		 number, size ? 1 : 2, unit);
	return brief;
}

static struct words compact_rate(const struct top *top, uint64_t bytes)
{
	return bytes ? compact(human_size(top_rate(top, bytes)), true) : (struct words){ "-" };
}

static int comm_width(void)
{
	return COLS < 100 ? 12 : 15;
}

static int id_width(const struct top *top)
{
	uint32_t largest = 100;

	st_array_for_each(row, &top->rows)
		largest = MAX(largest, row->id);
	return MIN(snprintf(NULL, 0, " %u", largest), ID_WIDTH_MAX);
}

static int bar_width(void)
{
	return MIN(MAX((COLS - 40) / 4, 10), BAR_WIDTH_MAX);
}

static void draw_row(const struct screen *screen, const struct top_row *row, int id_room, bool selected)
{
	const struct top *top = screen->top;
	const struct systrace_thread *thread = row->thread;
	attr_t style = selected ? A_REVERSE : row->threads ? A_NORMAL : A_DIM;
	char bar[BAR_WIDTH_MAX + 1], age[sizeof(struct words) + 1] = "";

	screen_put(style, "%*u ", id_room, row->id);
	put_name(screen, style, row->comm, comm_width());
	screen_put(style, "%4.0f%%", (double)top_rate(top, row->bucket_ns[ST_BUCKET_ONCPU]) / 1e7);
	screen_put(A_NORMAL, " ");
	top_bar(row, bar, bar_width());
	for (const char *letter = bar; *letter; letter++) {
		attr_t colour = A_DIM;

		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			if (bucket_info[bucket].letter == *letter)
				colour = bucket_style(screen, bucket, true);
		screen_put(colour, "%c", *letter);
	}
	if (row->threads)
		snprintf(age, sizeof(age), "%s%s", top_state_is_older(top, thread) ? ">" : "",
			 compact(human_time(top_state_ns(top, thread)), false).text);
	screen_put(A_NORMAL, " %5s %5s %6s ", compact_rate(top, row->read_bytes).text,
		   compact_rate(top, row->write_bytes).text, age);
	screen_put(!row->threads || top_is_idle(thread) ? A_DIM :
		   bucket_style(screen, st_reason_bucket(thread->reason), false), "%s ", top_state_words(thread).text);
	put_name(screen, A_NORMAL, top_object_name(top, thread) ?: "", COLS - 1 - getcurx(stdscr));
}

static void place_cursor(struct screen *screen)
{
	const struct top *top = screen->top;
	long count = (long)top->rows.count;

	for (long i = 0; screen->pinned && i < count; i++)
		if (top->rows.items[i].process->key == screen->process &&
		    top->rows.items[i].id == screen->id)
			screen->cursor = i;
	screen->cursor = MAX(MIN(screen->cursor, count - 1), 0);
	screen->first_row = MAX(MIN(screen->first_row, MIN(screen->cursor, count - screen_rows(screen))),
				MAX(screen->cursor - screen_rows(screen) + 1, 0));
}

/* The line above the keys. */
static void draw_note(const struct screen *screen)
{
	const struct top *top = screen->top;
	const struct top_row *row = st_array_at(&top->rows, (size_t)screen->cursor);
	char *name = row && top_object(row->thread) ? top_whole_name(top, top_object(row->thread)) : NULL;

	if (name && LINES > HEAD_LINES + FOOT_LINES && move(LINES - FOOT_LINES, 0) != ERR) {
		screen_put(A_DIM, "%u waits on ", row->thread->tid);
		put_name(screen, A_NORMAL, name, COLS - 1 - getcurx(stdscr));
	}
	free(name);
}

void screen_draw_list(struct screen *screen)
{
	const struct top *top = screen->top;
	int id_room = id_width(top);

	place_cursor(screen);
	if (move(1, 0) == ERR)
		return;
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		screen_put(bucket_style(screen, bucket, true), "%c", bucket_info[bucket].letter);
		screen_put(A_NORMAL, " %s  ", st_bucket_name(bucket));
	}
	screen_put(A_DIM, "%c", TOP_IDLE_MARK);
	screen_put(A_NORMAL, " idle");
	if (move(2, 0) == ERR)
		return;
	screen_put(A_BOLD | A_UNDERLINE, "%*s %-*s  CPU %-*s  READ WRITE    FOR %-*s", id_room,
		   top->by_thread ? "TID" : "PID", comm_width(), "COMMAND", bar_width(), "TIME", COLS, "NOW");
	for (long i = screen->first_row;
	     i < MIN((long)top->rows.count, screen->first_row + screen_rows(screen)); i++)
		if (move(HEAD_LINES + i - screen->first_row, 0) != ERR)
			draw_row(screen, &top->rows.items[i], id_room, i == screen->cursor);
	if (top->hidden && move(HEAD_LINES + MIN((long)top->rows.count, screen_rows(screen)), 0) != ERR)
		screen_put(A_DIM, "and %s idle kernel thread%s (i shows them)", human_count(top->hidden).text,
			   top->hidden == 1 ? "" : "s");
	draw_note(screen);
}
