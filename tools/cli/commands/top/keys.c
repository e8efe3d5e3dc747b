// SPDX-License-Identifier: GPL-2.0
#include "screen.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define KEY_ESCAPE	0x1b
#define KEY_RUB_OUT	0x7f
#define KEY_CONTROL_L	0x0c
#define FAR		(1L << 30)

/* The session takes SIGWINCH, so ncurses has to be told. */
static void follow_size(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col &&
	    is_term_resized(size.ws_row, size.ws_col)) {
		resizeterm(size.ws_row, size.ws_col);
		clearok(curscr, true);
	}
}

static void rebuild(struct screen *screen)
{
	top_build(screen->top);
	screen->cursor = 0;
	screen->pinned = false;
}

static void type(struct screen *screen, int key)
{
	char *filter = screen->top->filter;
	size_t length = strlen(filter);

	if (key == '\n' || key == KEY_ENTER || key == KEY_ESCAPE)
		screen->typing = false;
	if (key == KEY_ESCAPE)
		length = 0;
	else if (key == KEY_BACKSPACE || key == KEY_RUB_OUT || key == '\b')
		length -= !!length;
	else if (key >= ' ' && key < KEY_MIN && length + 1 < sizeof(screen->top->filter))
		filter[length++] = (char)key;
	filter[length] = '\0';
	rebuild(screen);
}

static long distance(const struct screen *screen, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PPAGE:
		return -screen_rows(screen);
	case KEY_NPAGE:
		return screen_rows(screen);
	case KEY_HOME:
		return -FAR;
	case KEY_END:
		return FAR;
	default:
		return 0;
	}
}

static void select_row(struct screen *screen, long cursor)
{
	const struct top *top = screen->top;

	if (!top->rows.count)
		return;
	screen->cursor = MAX(MIN(cursor, (long)top->rows.count - 1), 0);
	screen->process = top->rows.items[screen->cursor].process->key;
	screen->id = top->rows.items[screen->cursor].id;
	/* At the top it stays there, and shows whatever ranks first. */
	screen->pinned = screen->cursor;
}

static void turn_to(struct screen *screen, enum page page)
{
	screen->page = page;
	screen->first_line = 0;
}

static void press_in_list(struct screen *screen, int key)
{
	struct top *top = screen->top;

	if (distance(screen, key)) {
		select_row(screen, screen->cursor + distance(screen, key));
	} else if ((key == '\n' || key == KEY_ENTER || key == KEY_RIGHT) && top->rows.count) {
		select_row(screen, screen->cursor);
		turn_to(screen, PAGE_PROCESS);
	} else if (key == 's' || key == 'S') {
		top->sort = (top->sort + (key == 's' ? 1 : TOP_SORTS - 1)) % TOP_SORTS;
		rebuild(screen);
	} else if (key == 't' || key == 'H') {
		top->by_thread = !top->by_thread;
		rebuild(screen);
	} else if (key == 'i') {
		top->idle = !top->idle;
		rebuild(screen);
	} else if (key == 'd' && top->now) {
		turn_to(screen, PAGE_DEADLOCKS);
	} else if (key == '/') {
		screen->typing = true;
	} else if (key == KEY_ESCAPE) {
		type(screen, key);
	}
}

static void press(struct screen *screen, int key)
{
	if (key == KEY_CONTROL_L)
		clearok(curscr, true);
	else if (screen->typing)
		type(screen, key);
	else if (key == ' ' || key == 'p')
		screen->paused = !screen->paused;
	else if (key == '?' || key == 'h')
		turn_to(screen, screen->page == PAGE_HELP ? PAGE_LIST : PAGE_HELP);
	else if (screen->page == PAGE_LIST)
		press_in_list(screen, key);
	else if (key == KEY_ESCAPE || key == KEY_LEFT || key == '\n')
		turn_to(screen, PAGE_LIST);
	else
		screen->first_line = MAX(screen->first_line + distance(screen, key), 0);
}

bool screen_read_keys(struct screen *screen)
{
	int key;

	follow_size();
	while ((key = getch()) != ERR) {
		if (key == 'q' && !screen->typing)
			return false;
		if (key != KEY_RESIZE)
			press(screen, key);
	}
	screen_draw(screen);
	return true;
}
