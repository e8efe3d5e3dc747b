// SPDX-License-Identifier: GPL-2.0
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buckets.h"
#include "base/fail.h"
#include "base/text.h"
#include "blind.h"
#include "saved.h"

#define BUFFER_SIZE (64 << 10)

/* A file that was made for a run that has not begun. */
static char *premature;

static void remove_premature(void)
{
	if (premature)
		unlink(premature);
}

static int open_path(struct output *out, const char *path)
{
	const int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY | O_CREAT;
	mode_t mode = out->flags & OUTPUT_PRIVATE ? 0600 : 0666;
	int fd = open(path, flags | O_EXCL, mode);
	struct stat status;

	if (fd >= 0) {
		free(premature);
		premature = must(strdup(path));
		atexit(remove_premature);
	} else if (errno == EEXIST) {
		fd = open(path, flags, mode);
	}
	if (fd < 0)
		fail("cannot write to %s: %m\n  give -o a file in a folder that exists and is writable",
		     safe(path));
	out->replaces = !fstat(fd, &status) && S_ISREG(status.st_mode);
	return fd;
}

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

bool locale_is_utf8(void)
{
	const char *locale = setting("LC_ALL") ?: setting("LC_CTYPE") ?: setting("LANG") ?: "C";

	return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
}

bool is_piped(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || isatty(fd));
}

static void learn_terminal(struct output *out)
{
	struct winsize size;

	out->unicode = locale_is_utf8();
	out->terminal = isatty(fileno(out->file));
	if (!out->terminal)
		return;
	out->colour = out->format == FORMAT_TEXT && !setting("NO_COLOR") &&
		      strcmp(setting("TERM") ?: "", "dumb") != 0;
	out->width = ioctl(fileno(out->file), TIOCGWINSZ, &size) || !size.ws_col ? 80 : size.ws_col;
}

void output_open(struct output *out, const char *path, enum format format, unsigned int flags)
{
	int fd;

	*out = (struct output){ .format = format, .flags = flags };
	if (path && strcmp(path, "-") != 0) {
		out->name = path;
		fd = open_path(out, path);
	} else {
		bool errors = !path && (flags & OUTPUT_STDERR);

		out->name = errors ? "standard error" : "standard output";
		fd = fcntl(errors ? STDERR_FILENO : STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
	}
	out->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!out->file)
		fail("cannot write to %s: %m\n  name a file with -o", safe(out->name));
	out->buffer = must(malloc(BUFFER_SIZE));
	out->piped = is_piped(fd);
	/* Small writes return often, so that a slow reader is told from one that has stalled. */
	out->buffer_size = out->piped ? PIPE_BUF : BUFFER_SIZE;
	setvbuf(out->file, out->buffer, _IOFBF, out->buffer_size);
	out->json = (struct json){ .file = out->file, .open_levels = flags & OUTPUT_BARE ? 0 : 2 };
	learn_terminal(out);
	/* Names are shown as UTF-8 in any locale, and are measured so. */
	if (format == FORMAT_TEXT)
		setlocale(LC_CTYPE, "C.UTF-8");
}

void output_begin(struct output *out)
{
	int fd = fileno(out->file);

	free(premature);
	premature = NULL;
	if (out->replaces && ftruncate(fd, lseek(fd, 0, SEEK_CUR)))
		out->error = errno;
	out->replaces = false;
}

bool output_flush(struct output *out)
{
	if (out->error)
		return false;
	if (fflush(out->file)) {
		out->error = errno;
	} else if (ferror(out->file)) {
		/* An earlier write failed, and its errno is gone: ask again. */
		out->error = write(fileno(out->file), "\n", 1) < 0 ? errno : EIO;
	}
	return !out->error;
}

void output_envelope(struct output *out)
{
	const struct systrace_totals *totals = out->totals;
	struct json *json = &out->json;

	json_text(json, "started", rfc3339(totals->begin_realtime).text);
	json_uint(json, "wall_ns", totals->wall_ns);
	if (totals->windowed)
		json_uint(json, "window_begin_ns", st_totals_offset(totals, st_totals_window_begin(totals)));
	json_uint(json, "lost", totals->lost);
	json_begin_object(json, "losses");
	st_array_for_each(loss, &totals->losses)
		json_uint(json, loss->key, loss->count);
	json_end(json);
	json_uint(json, "held_ns", totals->held_ns);
	blind_json(json, totals);
	if (totals->saved.trigger)
		saved_json(json, totals);
	out->enveloped = true;
}

struct json *output_json(struct output *out)
{
	if (!out->json.depth && !(out->flags & OUTPUT_BARE)) {
		json_begin_object(&out->json, NULL);
		json_uint(&out->json, "version", OUTPUT_JSON_VERSION);
		if (out->totals)
			output_envelope(out);
	}
	return &out->json;
}

static void end_document(struct output *out)
{
	struct json *json = output_json(out);

	while (json->depth > 1)
		json_end(json);
	if (out->totals && !out->enveloped)
		output_envelope(out);
	json_end(json);
}

/* "3 threads past max_threads: raise it; 1 ..." */
static char *describe_losses(const struct systrace_totals *totals)
{
	struct text text = {};

	st_array_for_each(loss, &totals->losses)
		text_printf(&text, "%s%s %s%s%s", text.length ? "; " : "", human_count(loss->count).text,
			    loss->text, loss->cure ? ": " : "", loss->cure ?: "");
	return text.bytes ?: must(strdup(""));
}

/* What ends the last line: nothing, unless a full ring held a thread. */
static char *describe_holds(const struct systrace_totals *totals)
{
	if (!totals->held_ns)
		return must(strdup(""));
	return format_text(" Threads were held for %s in all%s.", human_time(totals->held_ns).text,
			   totals->holds_cut && totals->lost ?
			   ", and let go before there was room: see --max-hold" : "");
}

static void tell_trigger(struct output *out)
{
	char *text = saved_describe(out->totals);

	if (out->format == FORMAT_TEXT && !(out->flags & OUTPUT_BARE))
		fprintf(out->file, "\n%s\n", text);
	else if (out->format != FORMAT_JSON && !(out->flags & OUTPUT_QUIET) && output_flush(out))
		warning("%s", text);
	free(text);
}

static void tell_blind(struct output *out)
{
	char *text = blind_describe(blind_that_matter(out->totals, out->times && !(out->flags & OUTPUT_BARE)), "; ");

	if (text && out->format == FORMAT_TEXT && !(out->flags & OUTPUT_BARE))
		fprintf(out->file, "\nOn this kernel, %s.\n", text);
	else if (text && out->format != FORMAT_JSON && !(out->flags & OUTPUT_QUIET) && output_flush(out))
		warning("on this kernel, %s", text);
	free(text);
}

static void tell_exactness(struct output *out)
{
	bool in_report = out->format == FORMAT_TEXT && !(out->flags & OUTPUT_BARE);
	char *losses = describe_losses(out->totals), *holds = describe_holds(out->totals);
	bool exact = !out->totals->lost;

	if (in_report)
		fprintf(out->file, "\n%s%s%s %s.%s\n",
			output_colour(out, exact ? COLOUR_GOOD : COLOUR_WARN),
			!exact ? "Not exact:" : out->sampled ? "Sampled:" : "Exact:", output_colour(out, COLOUR_NONE),
			exact ? "nothing was lost" : losses, holds);
	output_flush(out);
	/* Whoever is not reading the report as it appears is warned as well. */
	if (!exact && !(in_report && (out->terminal || (out->flags & OUTPUT_STDERR))))
		warning("warning: not exact: %s%s%s", losses, *holds ? "." : "", holds);
	else if (*holds && (out->flags & (OUTPUT_BARE | OUTPUT_QUIET)) == OUTPUT_BARE &&
		 out->format != FORMAT_JSON)
		warning("nothing was lost.%s", holds);
	free(holds);
	free(losses);
}

void output_close(struct output *out)
{
	output_begin(out);
	if (out->format == FORMAT_JSON && !(out->flags & OUTPUT_BARE))
		end_document(out);
	if (out->totals && out->totals->saved.trigger)
		tell_trigger(out);
	if (out->totals) {
		tell_blind(out);
		tell_exactness(out);
	}
	output_flush(out);
	if (fclose(out->file) && !out->error)
		out->error = errno;
	out->file = NULL;
	free(out->buffer);
	/* The reader has seen enough, as head does: end as SIGPIPE would have. */
	if (out->error == EPIPE)
		exit(EXIT_SIGNAL + SIGPIPE);
	if (out->error)
		fail("cannot write to %s: %s\n  the output is incomplete: make room, or write elsewhere",
		     safe(out->name), strerror(out->error));
}

const char *output_colour(const struct output *out, enum colour colour)
{
	static const char *const sequences[COLOUR_BUCKET] = {
		[COLOUR_NONE] = "\033[0m",
		[COLOUR_BOLD] = "\033[1m",
		[COLOUR_DIM] = "\033[2m",
		[COLOUR_GOOD] = "\033[32m",
		[COLOUR_WARN] = "\033[1;33m",
		[COLOUR_BAD] = "\033[31m",
	};

	if (!out->colour || colour >= COLOURS)
		return "";
	return colour < COLOUR_BUCKET ? sequences[colour] : bucket_info[colour - COLOUR_BUCKET].colour;
}

void output_heading(struct output *out, const char *format, ...)
{
	va_list arguments;

	if (out->format != FORMAT_TEXT)
		return;
	fprintf(out->file, "%s%s", out->spaced ? "\n" : "", output_colour(out, COLOUR_BOLD));
	va_start(arguments, format);
	vfprintf(out->file, format, arguments);
	va_end(arguments);
	fprintf(out->file, "%s\n", output_colour(out, COLOUR_NONE));
	out->spaced = true;
}

void output_rest(struct output *out, size_t count, size_t shown)
{
	if (out->format == FORMAT_TEXT && count > shown)
		fprintf(out->file, "  %sand %s more (--limit 0 shows all)%s\n",
			output_colour(out, COLOUR_DIM), human_count(count - shown).text,
			output_colour(out, COLOUR_NONE));
}

struct bar output_bar(const struct output *out, uint64_t part, uint64_t whole, unsigned int width)
{
	static const char *const blocks[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	struct bar bar = {};
	char *to = bar.text;
	unsigned int eighths;

	if (!whole)
		return bar;
	width = width < BAR_WIDTH_MAX ? width : BAR_WIDTH_MAX;
	eighths = ((__uint128_t)(part < whole ? part : whole) * width * 8 + whole / 2) / whole;
	if (!out->unicode) {
		memset(to, '#', (eighths + 4) / 8);
		return bar;
	}
	for (; eighths > 8; eighths -= 8)
		to = stpcpy(to, blocks[8]);
	stpcpy(to, blocks[eighths]);
	return bar;
}
