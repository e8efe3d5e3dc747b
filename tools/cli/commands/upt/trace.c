// SPDX-License-Identifier: GPL-2.0
/* `upt-trace FILE CMD...`: runs a command, and appends its processes to a uproctrace file. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/units.h"
#include "commands/command.h"
#include "session/session.h"
#include "sources/upt/export.h"
#include "sources/upt/file.h"

#define EXIT_USAGE 2

static const char usage[] =
	"usage: upt-trace FILE CMD [ARGS...]\n"
	"\n"
	"Run CMD, and append each of its processes to FILE in uproctrace's format, with\n"
	"arguments, environment and usage. Read FILE with upt-tool or `systrace tree -i`.\n";

struct trace {
	const char *path;
	int fd;
	struct st_programs programs;
};

/* If the user forgot FILE, this is the command itself, and appending would corrupt it. */
static void check_kind(const char *path)
{
	char magic[ST_UPT_MAGIC_SIZE];
	struct stat status;
	ssize_t size;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	size = read(fd, magic, sizeof(magic));
	close(fd);
	if (size > 0 && memcmp(magic, ST_UPT_MAGIC, size) != 0)
		fail("%s is not a uproctrace file, so nothing is appended to it\n"
		     "  name a new file: upt-trace FILE.upt CMD...", safe(path));
}

static void open_file(struct session *session)
{
	struct trace *trace = session->data;

	/* Environments hold secrets. */
	trace->fd = open(trace->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	if (trace->fd < 0)
		fail("cannot append to %s: %s", safe(trace->path), strerror(errno));
}

static int run(int argc, char **argv)
{
	struct trace trace = { .path = argv[1], .programs.keep_env = true };
	const struct options options = {
		.command = &upt_trace_command, .operands = argv + 2, .operand_count = argc - 2,
	};
	struct session session = {
		.options = &options,
		.config.events = ST_EVENTS_PROCESS | ST_EVENTS_ENV,
		.no_output = true,
		.programs = &trace.programs,
		.data = &trace,
		.started = open_file,
	};
	int err;

	if (argc > 1 && (!strcmp(argv[1], "-h") || !strcmp(argv[1], "--help")))
		return fputs(usage, stdout) < 0 ? EXIT_FAILED : EXIT_SUCCESS;
	if (argc < 3) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	check_kind(trace.path);
	session_run(&session);

	err = st_upt_export(trace.fd, session.totals, &trace.programs);
	if (!err && close(trace.fd))
		err = -errno;
	if (err)
		fail("cannot write %s: %s", safe(trace.path), strerror(-err));
	st_array_for_each(lost, &session.totals->losses)
		warning("%s is not complete: %s %s", safe(trace.path), human_count(lost->count).text,
			lost->text);
	st_programs_free(&trace.programs);
	return session_finish(&session);
}

const struct command upt_trace_command = { .name = "upt-trace", .run = run };
