// SPDX-License-Identifier: GPL-2.0
#include "screen.h"

#include <curses.h>
#include <locale.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "print/width.h"

#define HEAD_LINES	3
#define FOOT_LINES	2
#define ESCAPE_DELAY_MS	50

_Static_assert(ST_BUCKETS == 8, "add the new bucket's letter to the help");

static const char help[] =
	"Keys\n"
	"  Up Down PgUp PgDn Home End, j k    move\n"
	"  Enter    open the process: its threads, files and calls\n"
	"  Esc      go back, or clear the filter\n"
	"  t        show threads or processes\n"
	"  s S      sort by the next or the previous key\n"
	"  /        filter by command or pid\n"
	"  Space    pause or resume\n"
	"  q        quit\n"
	"\n"
	"TIME splits the last interval\n"
	"  #  on a CPU                       Q  run queue, or other kernel wait\n"
	"  U  futex, file lock, semaphore    N  network\n"
	"  .  sleep, pipe, poll, idle        D  disk\n"
	"  K  kernel lock                    F  page fault\n"
	"\n"
	"NOW is what a thread does or waits on, and FOR how long (> at least).\n"
	"A process shows one of its threads. READ and WRITE are bytes a second.\n"
	"The order \"busy\" is by time on a CPU or held up by the kernel or a disk.\n";

void screen_open(struct screen *screen)
{
	const char *no_colour = getenv("NO_COLOR");

	screen->unicode = locale_is_utf8();
	setlocale(LC_CTYPE, screen->unicode ? "C.UTF-8" : "C");
	if (!newterm(NULL, stdout, stdin))
		fail("cannot use the terminal '%s'\n  set TERM, or give -b for plain snapshots",
		     safe(getenv("TERM") ?: ""));
	atexit(screen_close);
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	screen->colour = has_colors() && !(no_colour && *no_colour);
	if (!screen->colour)
		return;
	start_color();
	use_default_colors();
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
		init_pair((short)(bucket + 1), bucket_info[bucket].curses_colour, -1);
}

void screen_close(void)
{
	if (stdscr && !isendwin())
		endwin();
}

long screen_rows(void)
{
	return MAX(LINES - HEAD_LINES - FOOT_LINES, 1);
}

/* Adds text that is fit for a terminal, up to the edge. */
static __printf(2, 3) void put(attr_t style, const char *format, ...)
{
	int line = getcury(stdscr), room = COLS - 1 - getcurx(stdscr);
	char text[4096];
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	length = text_prefix(text, MAX(room, 0));
	attrset(style);
	addnstr(text, (int)length);
	attrset(A_NORMAL);
	if (getcury(stdscr) != line)
		move(line, COLS - 1);
}

/* A name in exactly @width columns. */
static void put_name(const struct screen *screen, attr_t style, const char *name, int width)
{
	char *cut = text_cut(safe(name), MAX(width, 0), screen->unicode);

	put(style, "%s%*s", cut, MAX(width - (int)text_width(cut), 0), "");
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

static int bar_width(void)
{
	return MIN(MAX((COLS - 40) / 4, 10), BAR_WIDTH_MAX);
}

static void draw_row(const struct screen *screen, const struct top_row *row, bool selected)
{
	const struct top *top = screen->top;
	const struct systrace_thread *thread = row->thread;
	attr_t style = selected ? A_REVERSE : row->threads ? A_NORMAL : A_DIM;
	char bar[BAR_WIDTH_MAX + 1], age[sizeof(struct words) + 1] = "";

	put(style, "%7u ", row->id);
	put_name(screen, style, row->comm, comm_width());
	put(style, "%4.0f%%", (double)top_rate(top, row->bucket_ns[ST_BUCKET_ONCPU]) / 1e7);
	put(A_NORMAL, " ");
	top_bar(row, bar, bar_width());
	for (const char *letter = bar; *letter; letter++) {
		attr_t colour = A_NORMAL;

		for (int bucket = 0; bucket < ST_BUCKETS; bucket++)
			if (bucket_info[bucket].letter == *letter)
				colour = bucket_style(screen, bucket, true);
		put(colour, "%c", *letter);
	}
	if (row->threads)
		snprintf(age, sizeof(age), "%s%s", top_state_is_older(thread) ? ">" : "",
			 compact(human_time(top_state_ns(top, thread)), false).text);
	put(A_NORMAL, " %5s %5s %6s ", compact_rate(top, row->read_bytes).text,
	    compact_rate(top, row->write_bytes).text, age);
	put(!row->threads || thread->reason == ST_REASON_IDLE ? A_DIM :
	    bucket_style(screen, st_reason_bucket(thread->reason), false), "%s ", top_state(thread));
	put_name(screen, A_NORMAL, top_object(thread) ?: "", COLS - 1 - getcurx(stdscr));
}

static void draw_head(const struct screen *screen)
{
	const struct top *top = screen->top;

	move(0, 0);
	put(A_BOLD, "systrace top ");
	if (screen->paused)
		put(A_REVERSE, "PAUSED");
	if (!top->now)
		return;
	if (top->now->lost)
		put(A_REVERSE, " NOT EXACT: %s lost ", human_count(top->now->lost).text);
	put(A_NORMAL, " %s thread%s, %.2f CPUs busy, read %s/s, written %s/s",
	    human_count(top->total.threads).text, top->total.threads == 1 ? "" : "s",
	    (double)top_rate(top, top->total.bucket_ns[ST_BUCKET_ONCPU]) / NS_PER_S,
	    human_size(top_rate(top, top->total.read_bytes)).text,
	    human_size(top_rate(top, top->total.write_bytes)).text);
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
	screen->first_row = MAX(MIN(screen->first_row, MIN(screen->cursor, count - screen_rows())),
				MAX(screen->cursor - screen_rows() + 1, 0));
}

static void draw_list(struct screen *screen)
{
	const struct top *top = screen->top;
	const struct top_row *row;

	place_cursor(screen);
	if (move(1, 0) == ERR)
		return;
	for (int bucket = 0; bucket < ST_BUCKETS; bucket++) {
		put(bucket_style(screen, bucket, true), "%c", bucket_info[bucket].letter);
		put(A_NORMAL, " %s  ", st_bucket_name(bucket));
	}
	if (move(2, 0) == ERR)
		return;
	put(A_BOLD | A_UNDERLINE, "%7s %-*s  CPU %-*s  READ WRITE    FOR %-*s",
	    top->by_thread ? "TID" : "PID", comm_width(), "COMMAND", bar_width(), "TIME", COLS, "NOW");
	for (long i = screen->first_row;
	     i < MIN((long)top->rows.count, screen->first_row + screen_rows()); i++)
		if (move(HEAD_LINES + i - screen->first_row, 0) != ERR)
			draw_row(screen, &top->rows.items[i], i == screen->cursor);
	row = top->rows.count ? &top->rows.items[screen->cursor] : NULL;
	if (!row || !top_object(row->thread) || LINES <= HEAD_LINES + FOOT_LINES)
		return;
	move(LINES - FOOT_LINES, 0);
	put(A_DIM, "%u waits on ", row->thread->tid);
	put_name(screen, A_NORMAL, top_object(row->thread), COLS - 1 - getcurx(stdscr));
}

/* Lines that are not indented are headings. */
static void draw_text(struct screen *screen, const char *text)
{
	long lines = 0, room = MAX(LINES - 3, 0);

	for (const char *c = text; *c; c++)
		lines += *c == '\n';
	screen->first_line = MAX(MIN(screen->first_line, lines - room), 0);
	for (long line = -screen->first_line; *text && line < room; line++) {
		int length = (int)strcspn(text, "\n");

		if (line >= 0 && move(2 + line, 0) != ERR)
			put(!length || *text == ' ' || text[length - 1] == '.' ? A_NORMAL : A_BOLD, "%.*s", length,
			    text);
		text += length + 1;
	}
}

static void draw_process(struct screen *screen)
{
	const struct systrace_process *process = st_totals_find_process(screen->top->now, screen->process);
	struct output out = { .width = COLS - 1, .unicode = screen->unicode };
	char *text;
	size_t size;

	out.file = must(open_memstream(&text, &size));
	if (process)
		top_print_process(screen->top, &out, process);
	else
		fputs("The process has ended.\n", out.file);
	if (fclose(out.file))
		fail_no_memory();
	draw_text(screen, text);
	free(text);
}

static void draw_foot(const struct screen *screen)
{
	const struct top *top = screen->top;

	move(LINES - 1, 0);
	clrtoeol();
	if (screen->typing || (*top->filter && screen->page == PAGE_LIST))
		put(A_BOLD, "filter: %s%s  ", safe(top->filter), screen->typing ? "_" : "");
	if (screen->typing)
		put(A_DIM, "Enter keep  Esc clear");
	else if (screen->page != PAGE_LIST)
		put(A_DIM, "Esc back  Up Down scroll  Space pause  q quit");
	else
		put(A_DIM, "s sort: %s  t %s  / filter  Enter open  ? help  q quit",
		    top_sort_keys[top->sort].name, top->by_thread ? "processes" : "threads");
}

void screen_draw(struct screen *screen)
{
	erase();
	draw_head(screen);
	if (screen->page == PAGE_HELP)
		draw_text(screen, help);
	else if (screen->page == PAGE_PROCESS)
		draw_process(screen);
	else
		draw_list(screen);
	draw_foot(screen);
	refresh();
}
