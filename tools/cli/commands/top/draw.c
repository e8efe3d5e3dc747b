// SPDX-License-Identifier: GPL-2.0
#include "screen.h"

#include <locale.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/deadlocks.h"
#include "print/width.h"

#define ESCAPE_DELAY_MS	50

_Static_assert(ST_BUCKETS == 8, "add the new bucket's letter to the help");

static const char help[] =
	"Keys\n"
	"  Up Down PgUp PgDn Home End, j k    move\n"
	"  Enter    open the process: its threads, files and calls\n"
	"  Esc      go back, or clear the filter\n"
	"  t        show threads or processes\n"
	"  s S      sort by the next or the previous key\n"
	"  i        rank idle waits with the others, and show idle kernel threads\n"
	"  d        show deadlocks\n"
	"  /        filter by command or pid\n"
	"  Space    pause or resume\n"
	"  q        quit\n"
	"\n"
	"TIME splits the last interval\n"
	"  #  on a CPU                       Q  run queue, or other kernel wait\n"
	"  U  futex, file lock, semaphore    N  network\n"
	"  .  sleep, pipe, poll              D  disk\n"
	"  K  kernel lock                    F  page fault\n"
	"  _  idle: waiting for work or for children\n"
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

void screen_put(attr_t style, const char *format, ...)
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

static bool has_deadlock(const struct systrace_totals *totals)
{
	struct st_deadlocks deadlocks = {};
	bool any;

	if (st_deadlocks_find(&deadlocks, totals))
		fail_no_memory();
	any = deadlocks.count;
	st_array_free(&deadlocks);
	return any;
}

static void draw_head(const struct screen *screen)
{
	const struct top *top = screen->top;

	move(0, 0);
	screen_put(A_BOLD, "systrace top ");
	if (screen->paused)
		screen_put(A_REVERSE, "PAUSED");
	if (!top->now)
		return;
	if (has_deadlock(top->now))
		screen_put(A_REVERSE, " DEADLOCK: press d ");
	if (top->now->lost)
		screen_put(A_REVERSE, " NOT EXACT: %s lost ", human_count(top->now->lost).text);
	screen_put(A_NORMAL, " %s thread%s, %.2f CPUs busy, read %s/s, written %s/s",
		   human_count(top->total.threads).text, top->total.threads == 1 ? "" : "s",
		   (double)top_rate(top, top->total.bucket_ns[ST_BUCKET_ONCPU]) / NS_PER_S,
		   human_size(top_rate(top, top->total.read_bytes)).text,
		   human_size(top_rate(top, top->total.write_bytes)).text);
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
			screen_put(!length || *text == ' ' || text[length - 1] == '.' ? A_NORMAL : A_BOLD, "%.*s", length,
				   text);
		text += length + 1;
	}
}

static void draw_page(struct screen *screen)
{
	const struct systrace_process *process = st_totals_find_process(screen->top->now, screen->process);
	struct output out = { .width = COLS - 1, .unicode = screen->unicode };
	char *text;
	size_t size;

	out.file = must(open_memstream(&text, &size));
	if (screen->page == PAGE_DEADLOCKS && has_deadlock(screen->top->now))
		top_print_deadlocks(screen->top, &out);
	else if (screen->page == PAGE_DEADLOCKS)
		fputs("No watched thread is in a deadlock.\n", out.file);
	else if (process)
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
		screen_put(A_BOLD, "filter: %s%s  ", safe(top->filter), screen->typing ? "_" : "");
	if (screen->typing)
		screen_put(A_DIM, "Enter keep  Esc clear");
	else if (screen->page != PAGE_LIST)
		screen_put(A_DIM, "Esc back  Up Down scroll  Space pause  q quit");
	else
		screen_put(A_DIM, "s sort: %s  t %s  i idle  / filter  Enter open  ? help  q quit",
			   top_sort_keys[top->sort].name, top->by_thread ? "processes" : "threads");
}

void screen_draw(struct screen *screen)
{
	erase();
	draw_head(screen);
	if (screen->page == PAGE_HELP)
		draw_text(screen, help);
	else if (screen->page != PAGE_LIST)
		draw_page(screen);
	else
		screen_draw_list(screen);
	draw_foot(screen);
	refresh();
}
