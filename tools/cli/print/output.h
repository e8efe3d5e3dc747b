/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a report goes. Write to "file" freely: a failed write is noticed by
 * output_flush() and output_close(), and ends the program with 125.
 */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "args/options.h"
#include "json.h"
#include "totals/totals.h"

/* Of the documents. It rises only if a key changes its meaning. */
#define OUTPUT_JSON_VERSION 1

/* The colour of a bucket is (enum colour)bucket + COLOUR_BUCKET. */
enum colour {
	COLOUR_NONE,		/* ends any other */
	COLOUR_BOLD,
	COLOUR_DIM,
	COLOUR_GOOD,
	COLOUR_WARN,
	COLOUR_BAD,
	COLOUR_BUCKET,
	COLOURS = COLOUR_BUCKET + ST_BUCKETS
};

enum output_flags {
	OUTPUT_STDERR	= 1 << 0,	/* without -o, standard error */
	OUTPUT_PRIVATE	= 1 << 1,	/* a new file has mode 0600 */
	/* A format of the command's own, or JSON Lines: losses are told on standard error. */
	OUTPUT_BARE	= 1 << 2,
	OUTPUT_QUIET	= 1 << 3,	/* with OUTPUT_BARE: only losses are told, not holds */
};

struct output {
	FILE *file;
	const char *name;		/* for messages */
	enum format format;
	unsigned int flags;		/* enum output_flags */
	bool terminal;
	bool piped;			/* a pipe, a socket or a terminal: somebody reads it now */
	size_t buffer_size;		/* more than this is not written in one piece */
	bool colour;			/* a terminal, and no NO_COLOR */
	bool unicode;			/* the locale is UTF-8 */
	unsigned int width;		/* of the terminal; 0 if it is not one */
	const struct systrace_totals *totals;	/* for the envelope and the closing line */
	bool times;			/* it shows where threads' time went */
	bool sampled;			/* so the closing line does not call it exact */
	bool spaced;			/* something is printed: a heading gets an empty line */

	/* Private. */
	struct json json;
	char *buffer;
	int error;
	bool enveloped, replaces;
};

/* @path is NULL or "-" for standard output. A file keeps its contents until output_begin(). */
void output_open(struct output *out, const char *path, enum format format, unsigned int flags);
/* Nothing can stop the run any more: empties the file. A session calls it. */
void output_begin(struct output *out);
/* Returns false once a write has failed. */
bool output_flush(struct output *out);
/* Ends the document, or says whether out->totals, if there is one, is exact. */
void output_close(struct output *out);

/*
 * The writer, inside the document's object, which has or will get "version",
 * "started", "wall_ns", "lost" and "losses". With OUTPUT_BARE, at the top.
 */
struct json *output_json(struct output *out);
/* With OUTPUT_BARE: adds those members, but for "version", to the object that is open. */
void output_envelope(struct output *out);

/* The escape sequence, or "" when there is no colour. */
const char *output_colour(const struct output *out, enum colour colour);
/* In text only: an empty line unless this is the first, then a bold title. */
void output_heading(struct output *out, const char *format, ...)
	__attribute__((__format__(__printf__, 2, 3)));
/* In text only: if fewer than @count rows were @shown, a line that says so. */
void output_rest(struct output *out, size_t count, size_t shown);
bool locale_is_utf8(void);
/* As output.piped. */
bool is_piped(int fd);

#define BAR_WIDTH_MAX 60
struct bar {
	char text[3 * BAR_WIDTH_MAX + 1];
};

/* @part of @whole, which would fill @width columns. It is not padded. */
struct bar output_bar(const struct output *out, uint64_t part, uint64_t whole, unsigned int width);

#endif /* CLI_OUTPUT_H */
