// SPDX-License-Identifier: GPL-2.0
/* `upt-tool FILE... COMMAND [FLAGS]`, with uproctrace's arguments and exit statuses. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <locale.h>
#include <string.h>
#include <time.h>

#include "base/fail.h"
#include "commands/command.h"
#include "upt.h"

#define EXIT_USAGE 2
#define EXIT_NO_COMMAND 3
#define SEE_HELP "\n  see: upt-tool --help"

static const char usage[] =
	"usage: upt-tool FILE... COMMAND [FLAGS]\n"
	"\n"
	"Report on uproctrace files, such as upt-trace writes.\n"
	"\n"
	"  dump                  every event\n"
	"  pstree                the process tree\n"
	"    -p, --pids            with proc_id, pid and ppid\n"
	"    -d, --details         with times and usage\n"
	"    -f, --format FORMAT   plain, table, csv or json\n"
	"  psinfo                one process in full\n"
	"    -i, --proc_id N       which one, as `pstree -p` numbers them\n"
	"  stats                 least, mean, most and total usage\n"
	"    -p, --per-trace       for each file, not for all together\n";

#define LAST_OPTIONS { "help", no_argument, NULL, 'h' }, {}

static const struct subcommand {
	const char *name;
	void (*run)(const struct upt_settings *settings);
	const char *letters;
	struct option longs[5];
} subcommands[] = {
	{ "dump", upt_dump, ":h", { LAST_OPTIONS } },
	{ "psinfo", upt_psinfo, ":hi:", { { "proc_id", required_argument, NULL, 'i' }, LAST_OPTIONS } },
	{ "stats", upt_stats, ":hp", { { "per-trace", no_argument, NULL, 'p' }, LAST_OPTIONS } },
	{ "pstree", upt_pstree, ":hpdf:", {
		{ "pids", no_argument, NULL, 'p' },
		{ "details", no_argument, NULL, 'd' },
		{ "format", required_argument, NULL, 'f' },
		LAST_OPTIONS
	} },
};

static _Noreturn void help(void)
{
	fputs(usage, stdout);
	exit(EXIT_SUCCESS);
}

static enum upt_format parse_format(const char *text)
{
	static const char *const names[] = {
		[UPT_PLAIN] = "plain", [UPT_TABLE] = "table", [UPT_CSV] = "csv", [UPT_JSON] = "json",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(text, names[i]))
			return i;
	errx(EXIT_USAGE, "--format takes plain, table, csv or json, not '%s'", safe(text));
}

static long long parse_id(const char *text)
{
	long long id;
	char *end;

	errno = 0;
	id = strtoll(text, &end, 10);
	if (errno || end == text || *end)
		errx(EXIT_USAGE, "--proc_id takes a number, not '%s'", safe(text));
	return id;
}

/* argv[0] is the subcommand's name. */
static void parse_flags(struct upt_settings *settings, const struct subcommand *sub, int argc,
			char **argv)
{
	bool has_id = false;
	int letter;

	optind = 0;
	while ((letter = getopt_long(argc, argv, sub->letters, sub->longs, NULL)) != -1) {
		switch (letter) {
		case 'h':
			help();
		case 'p':
			*(sub->run == upt_stats ? &settings->per_trace : &settings->pids) = true;
			break;
		case 'd':
			settings->details = true;
			break;
		case 'f':
			settings->format = parse_format(optarg);
			break;
		case 'i':
			settings->proc_id = parse_id(optarg);
			has_id = true;
			break;
		case ':':
			errx(EXIT_USAGE, "%s needs a value" SEE_HELP, safe(argv[optind - 1]));
		default:
			errx(EXIT_USAGE, "%s has no flag %s" SEE_HELP, sub->name,
			     safe(optopt ? (char[]){ '-', (char)optopt, 0 } : argv[optind - 1]));
		}
	}
	if (optind < argc)
		errx(EXIT_USAGE, "files come before the command, but '%s' is after it" SEE_HELP,
		     safe(argv[optind]));
	if (sub->run == upt_psinfo && !has_id)
		errx(EXIT_USAGE, "psinfo needs --proc_id N\n  `upt-tool FILE pstree -p` shows them");
}

static const struct subcommand *find_subcommand(const char *name, bool has_files)
{
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++)
		if (!strcmp(name, subcommands[i].name))
			return &subcommands[i];
	if (!strcmp(name, "gui"))
		errx(EXIT_USAGE, "there is no gui\n"
		     "  use pstree; or, for a page to browse, run CMD again: systrace export -o FILE.html CMD");
	if (!has_files)
		errx(EXIT_NO_COMMAND, "no command follows the file" SEE_HELP);
	errx(EXIT_USAGE, "the last word must be dump, pstree, psinfo or stats, not '%s'" SEE_HELP,
	     safe(name));
}

static int run(int argc, char **argv)
{
	struct upt_settings settings = { .files = argv + 1 };
	const struct subcommand *sub;
	int at = 0;

	/* The command is the last word before any flag. */
	while (at + 1 < argc && argv[at + 1][0] != '-')
		at++;
	if (at + 1 < argc && (!strcmp(argv[at + 1], "-h") || !strcmp(argv[at + 1], "--help")))
		help();
	if (!at) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	settings.file_count = at - 1;
	sub = find_subcommand(argv[at], settings.file_count);
	parse_flags(&settings, sub, argc - at, argv + at);
	if (!settings.file_count)
		errx(EXIT_USAGE, "no file comes before the command" SEE_HELP);

	tzset();
	setlocale(LC_CTYPE, "C.UTF-8");
	sub->run(&settings);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return EXIT_SUCCESS;
}

const struct command upt_tool_command = { .name = "upt-tool", .run = run };
