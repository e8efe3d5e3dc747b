/* SPDX-License-Identifier: GPL-2.0 */
/* The interactive view: keys.c changes this state, and draw.c and list.c show it. */
#ifndef CLI_TOP_SCREEN_H
#define CLI_TOP_SCREEN_H

#include <curses.h>

#include "top.h"

enum page { PAGE_LIST, PAGE_PROCESS, PAGE_DEADLOCKS, PAGE_HELP };

struct screen {
	struct top *top;
	enum page page;
	bool paused, typing, colour, unicode;
	long cursor;		/* the selected row */
	bool pinned;		/* the cursor follows this row when the order changes: */
	uint64_t process;	/* its key; also the process that is open */
	uint32_t id;
	long first_row, first_line;	/* how far the list and the other pages are scrolled */
};

/* draw.c */
void screen_open(struct screen *screen);
void screen_close(void);
void screen_draw(struct screen *screen);
/* Adds text that is fit for a terminal, up to the edge. */
void screen_put(attr_t style, const char *format, ...) __printf(2, 3);

/* list.c */
void screen_draw_list(struct screen *screen);
/* How many rows of the list fit. */
long screen_rows(const struct screen *screen);

/* keys.c: takes what was typed, and redraws. Returns false to quit. */
bool screen_read_keys(struct screen *screen);

#endif /* CLI_TOP_SCREEN_H */
