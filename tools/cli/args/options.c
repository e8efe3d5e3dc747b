// SPDX-License-Identifier: GPL-2.0
#include "options.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "base/fail.h"
#include "base/text.h"
#include "help.h"
#include "systrace.h"

#define RATE_MAX 10000

enum {
	FLAG_JSON = FLAG_COMMON,
	FLAG_CSV,
	FLAG_LIMIT,
	FLAG_COLUMNS,
	FLAG_IDLE,
	FLAG_STACKS,
	FLAG_RATE,
	FLAG_STACK_SIZE,
	FLAG_LOSSY,
	FLAG_RING_SIZE,
	FLAG_MAX_HOLD,
	FLAG_CONTAINER,
	FLAG_BEGIN,
	FLAG_END,
	FLAG_PROCNAME,
	FLAG_TID,
	FLAG_VERSION,
};

static const struct {
	unsigned int needs;	/* any of these, of enum takes */
	struct flag flag;
} common_flags[] = {
	{ TAKES_SCOPE | TAKES_PART, { 'p', "pid", "PID[,PID]", "only these processes and their descendants" } },
	{ TAKES_SCOPE | TAKES_PART, { 'G', "cgroup", "CGROUP", "only this cgroup and those below it" } },
	{ TAKES_SCOPE | TAKES_PART, { FLAG_CONTAINER, "container", "NAME", "only this container, pod or systemd unit" } },
	{ TAKES_SCOPE, { 'a', "all", NULL, "watch the whole machine" } },
	{ TAKES_SCOPE, { 'd', "stop-after", "TIME",
			 "stop after TIME (10, 1.5s, 200ms); CMD then gets SIGTERM" } },
	{ TAKES_COMMAND, { 'u', "user", "USER", "run CMD as USER" } },
	{ TAKES_INPUT, { 'i', "input", "FILE", "report on a recording; needs no privilege" } },
	{ TAKES_PART, { FLAG_BEGIN, "begin", "TIME",
			"of a recording, only from TIME on: into the run (1.5), before its end (-10), or of day (14:05:30)" } },
	{ TAKES_PART, { FLAG_END, "end", "TIME", "of a recording, only up to TIME" } },
	{ TAKES_PART, { FLAG_PROCNAME, "procname", "NAMES", "of a recording, " WHO_PROCNAME_HELP } },
	{ TAKES_PART, { FLAG_TID, "tid", "TIDS", "of a recording, " WHO_TID_HELP } },
	{ TAKES_OUTPUT, { 'o', "output", "FILE", "write to FILE" } },
	{ TAKES_JSON, { FLAG_JSON, "json", NULL, "print JSON" } },
	{ TAKES_CSV, { FLAG_CSV, "csv", NULL, "print comma-separated values" } },
	{ TAKES_LIMIT, { FLAG_LIMIT, "limit", "N", "show at most N rows of each table; 0 for all" } },
	{ TAKES_COLUMNS, { FLAG_COLUMNS, "columns", "KEYS",
			   "show only these columns, in this order; 'help' lists them" } },
	{ TAKES_IDLE, { FLAG_IDLE, "idle", NULL, "rank waits for work with the others" } },
	{ TAKES_STACKS, { FLAG_STACKS, "stacks", NULL, "sample the functions that run and wait, as 'systrace profile' does" } },
	{ TAKES_STACKS | TAKES_SAMPLING, { FLAG_RATE, "rate", "HZ", "stacks to take in a second of a thread's time (149)" } },
	{ TAKES_STACKS | TAKES_SAMPLING, { FLAG_STACK_SIZE, "stack-size", "SIZE",
					   "how much of each stack to unwind: 1k to 32k (16k)" } },
	{ TAKES_RINGS, { FLAG_LOSSY, "lossy", NULL,
			 "drop and count events rather than slow the program" } },
	{ TAKES_RINGS, { FLAG_RING_SIZE, "ring-size", "SIZE",
			 "each CPU's buffer for events: 64k to 256M" } },
	{ TAKES_RINGS, { FLAG_MAX_HOLD, "max-hold", "TIME",
			 "how long a full ring may hold a thread while systrace takes nothing; 0 for no limit" } },
	{ 0, { 'h', "help", NULL, "print this help" } },
	{ 0, { FLAG_VERSION, "version", NULL, "print the version" } },
};

#define usage_error(options, format, ...)				\
	fail(format "\n  see '%s --help'", ##__VA_ARGS__, command_title((options)->command))

/* What getopt_long returns for the flag at @index, when it is given by name. */
#define BY_NAME(index) (2 * FLAG_COMMON + (int)(index))

static bool has_letter(const struct options *options, int id)
{
	return id < FLAG_LONG && strchr(options->letters, id);
}

static bool has_name(const struct options *options, const char *name)
{
	for (const struct option *known = options->longs; known->name; known++)
		if (!strcmp(known->name, name))
			return true;
	return false;
}

static void add_flag(struct options *options, struct flag flag)
{
	char *letters = strchr(options->letters, '\0');
	struct option *next = options->longs;

	assert(options->flag_count < FLAGS_MAX);
	while (next->name)
		next++;
	if (flag.name)
		*next = (struct option){ flag.name, flag.value ? required_argument : no_argument,
					 NULL, BY_NAME(options->flag_count) };
	if (flag.id < FLAG_LONG) {
		letters[0] = (char)flag.id;
		letters[1] = flag.value ? ':' : '\0';
	}
	options->flags[options->flag_count++] = flag;
}

void options_begin(struct options *options, const struct command *command, int argc, char **argv)
{
	const unsigned int takes = command->takes | (command->takes & TAKES_INPUT ? TAKES_PART : 0);

	*options = (struct options){ .command = command, .argc = argc, .argv = argv };
	/* CMD's own options are not ours. */
	stpcpy(options->letters, command->takes & TAKES_COMMAND ? "+:" : ":");
	for (const struct flag *flag = command->flags; flag && flag->id; flag++)
		add_flag(options, *flag);
	options->own_count = options->flag_count;
	for (size_t i = 0; i < ARRAY_SIZE(common_flags); i++) {
		struct flag flag = common_flags[i].flag;

		if ((common_flags[i].needs && !(takes & common_flags[i].needs)) || has_name(options, flag.name))
			continue;
		/* Where the command has taken the letter, the name remains. */
		if (has_letter(options, flag.id))
			flag.id += FLAG_LONG;
		add_flag(options, flag);
	}
	optind = 0;
	opterr = 0;
}

uint64_t option_time(const struct options *options, uint64_t unit_ns)
{
	uint64_t ns;

	if (!parse_time(options->value, unit_ns, &ns) || ns > INT64_MAX)
		fail("%s: '%s' is not a time\n  give a number, with or without a unit: 10, 1.5s, 200ms, 50us",
		     options->flag, safe(options->value));
	return ns;
}

uint64_t option_size(const struct options *options)
{
	uint64_t bytes;

	if (!parse_size(options->value, &bytes))
		fail("%s: '%s' is not a size\n  give bytes, with or without a unit: 512, 64k, 1.5M",
		     options->flag, safe(options->value));
	return bytes;
}

uint64_t option_count(const struct options *options, uint64_t min, uint64_t max)
{
	uint64_t count;

	if (!parse_count(options->value, &count) || count < min || count > max)
		fail("%s: '%s' is not valid\n  give a whole number from %" PRIu64 " to %" PRIu64,
		     options->flag, safe(options->value), min, max);
	return count;
}

char **option_list(const struct options *options, const char *separators)
{
	char **words = split_list(options->value, separators);

	if (!*words) {
		free(words);
		usage_error(options, "%s has an empty name or list", options->flag);
	}
	return words;
}

size_t option_index(const struct options *options, const void *array, size_t count, size_t size)
{
	char list[512] = "";

	for (size_t i = 0; i < count; i++) {
		const char *name = *(const char *const *)((const char *)array + i * size);
		size_t used = strlen(list);

		if (!strcasecmp(name, options->value))
			return i;
		snprintf(list + used, sizeof(list) - used, "%s%s", used ? ", " : "", name);
	}
	fail("%s: unknown value '%s'\n  give one of: %s", options->flag, safe(options->value), list);
}

size_t options_limit(const struct options *options, size_t usual)
{
	return options->limit ?: options->format == FORMAT_TEXT ? usual : SIZE_MAX;
}

static void take_pids(struct options *options)
{
	char **words = split_list(options->value, "\n, ");
	uint64_t pid;

	for (char **word = words; word == words || *word; word++) {
		if (!*word || !parse_count(*word, &pid) || !pid || pid > INT32_MAX)
			fail("%s: '%s' is not a pid\n  give numbers, as in -p 812,815 or -p \"$(pidof NAME)\"",
			     options->flag, safe(*word ?: ""));
		*must(st_array_push(&options->pids)) = (int32_t)pid;
	}
	free(words);
	if (options->pids.count > ST_PIDS_MAX)
		fail("%s: more than %d pids\n  name their parent, or use -G or -a", options->flag,
		     ST_PIDS_MAX);
}

static void take_ring_size(struct options *options)
{
	uint64_t size = option_size(options);

	if (size < ST_RING_MIN || size > ST_RING_MAX)
		fail("%s: '%s' is out of range\n  give a size from 64k to 256M", options->flag,
		     safe(options->value));
	for (options->ring_size = ST_RING_MIN; options->ring_size < size;)
		options->ring_size *= 2;
}

static void take_stack_size(struct options *options)
{
	uint64_t size = option_size(options);

	if (size < 1024 || size > ST_STACK_MAX)
		fail("%s: '%s' is out of range\n  give a size from 1k to 32k", options->flag, safe(options->value));
	options->stack_size = size & ~7U;
}

static void take_format(struct options *options, enum format format)
{
	if (options->format != FORMAT_TEXT && options->format != format)
		usage_error(options, "--json and --csv exclude each other");
	options->format = format;
}

static void take_common(struct options *options, int id)
{
	switch (id < FLAG_COMMON ? id % FLAG_LONG : id) {
	case 'p':
		take_pids(options);
		break;
	case 'G':
		options->cgroup = options->value;
		break;
	case FLAG_STACKS:
		options->stacks = true;
		break;
	case FLAG_RATE:
		options->rate_hz = option_count(options, 1, RATE_MAX);
		break;
	case FLAG_STACK_SIZE:
		take_stack_size(options);
		break;
	case FLAG_CONTAINER:
		options->container = options->value;
		break;
	case FLAG_BEGIN:
	case FLAG_END:
		*(id == FLAG_BEGIN ? &options->begin : &options->end) = moment_parse(options->flag, options->value);
		break;
	case FLAG_PROCNAME:
		who_add_names(&options->who, options);
		break;
	case FLAG_TID:
		who_add_tids(&options->who, options);
		break;
	case 'a':
		options->all = true;
		break;
	case 'd':
		options->duration_ns = option_time(options, NS_PER_S);
		if (!options->duration_ns)
			usage_error(options, "%s needs a time above zero", options->flag);
		break;
	case 'u':
		options->user = options->value;
		break;
	case 'i':
		options->input = options->value;
		break;
	case 'o':
		options->output = options->value;
		break;
	case FLAG_JSON:
	case FLAG_CSV:
		take_format(options, id == FLAG_JSON ? FORMAT_JSON : FORMAT_CSV);
		break;
	case FLAG_LIMIT:
		options->limit = option_count(options, 0, UINT32_MAX) ?: SIZE_MAX;
		break;
	case FLAG_COLUMNS:
		options->columns = options->value;
		break;
	case FLAG_IDLE:
		options->idle = true;
		break;
	case FLAG_LOSSY:
		options->lossy = true;
		break;
	case FLAG_RING_SIZE:
		take_ring_size(options);
		break;
	case FLAG_MAX_HOLD:
		options->max_hold_ns = option_time(options, NS_PER_S);
		options->has_max_hold = true;
		break;
	case FLAG_VERSION:
		help_version();
	default:
		help_command(stdout, options->command, options->flags);
		help_exit();
	}
}

static _Noreturn void reject(const struct options *options, bool lacks_value)
{
	const char *word = options->argv[optind - 1];
	struct hint hint = {};

	if (lacks_value)
		usage_error(options, "option %s needs a value", safe(word));
	if (optopt >= BY_NAME(0))
		usage_error(options, "option --%s takes no value",
			    options->flags[optopt - BY_NAME(0)].name);
	if (optopt)
		usage_error(options, "unknown option -%s", safe((char[]){ (char)optopt, '\0' }));
	hint.typed = strndupa(word + 2, strcspn(word + 2, "="));
	for (const struct option *known = options->longs; known->name; known++)
		hint_offer(&hint, known->name);
	if (hint.best)
		usage_error(options, "unknown option %s: did you mean --%s?", safe(word), hint.best);
	usage_error(options, "unknown option %s", safe(word));
}

static void check_whole(struct options *options)
{
	int scopes = !!options->pids.count + !!options->cgroup + !!options->container + options->all;
	unsigned int takes = options->command->takes;
	bool command = options->operands && (takes & TAKES_COMMAND);

	if (options->operands && !(takes & (TAKES_COMMAND | TAKES_OPERANDS)))
		usage_error(options, "unexpected argument '%s'", safe(options->operands[0]));
	if (options->input && (options->all || command || options->duration_ns))
		usage_error(options, "-i reads a recording, so a command, -a and -d do not apply");
	if (scopes > 1 && !options->input && takes & TAKES_SCOPE)
		usage_error(options, "-p, -G, --container and -a exclude each other");
	if (command && options->pids.count)
		usage_error(options, "give either -p or a command ('%s'); -d limits the time",
			    safe(options->operands[0]));
	if (options->user && !command)
		usage_error(options, "-u needs a command to run");
}

int options_next(struct options *options)
{
	int id;

	while ((id = getopt_long(options->argc, options->argv, options->letters, options->longs,
				 NULL)) != -1) {
		size_t index = 0;

		if (id == '?' || id == ':')
			reject(options, id == ':');
		if (id >= BY_NAME(0)) {
			index = id - BY_NAME(0);
			snprintf(options->flag, sizeof(options->flag), "--%s",
				 options->flags[index].name);
		} else {
			while (options->flags[index].id != id)
				index++;
			snprintf(options->flag, sizeof(options->flag), "-%c", id);
		}
		options->value = optarg;
		if (index < options->own_count)
			return options->flags[index].id;
		take_common(options, options->flags[index].id);
	}
	options->operand_count = options->argc - optind;
	options->operands = options->operand_count ? options->argv + optind : NULL;
	check_whole(options);
	return 0;
}
