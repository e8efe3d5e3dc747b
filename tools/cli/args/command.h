/* SPDX-License-Identifier: GPL-2.0 */
/* What a command is. One description drives its parsing and its --help. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

/* Ids from here up have no letter. Those from FLAG_COMMON up are taken. */
#define FLAG_LONG	256
#define FLAG_COMMON	1024

struct flag {
	int id;			/* its letter, or FLAG_LONG + n; 0 ends the list */
	const char *name;	/* without the dashes */
	const char *value;	/* such as "FILE"; NULL if it takes none */
	const char *help;	/* a phrase, wrapped when printed */
};

/* The common options that a command takes. */
enum takes {
	TAKES_COMMAND	= 1 << 0,	/* CMD ARGS..., -u */
	TAKES_SCOPE	= 1 << 1,	/* -p, -G, --container, -a, -d */
	TAKES_INPUT	= 1 << 2,	/* -i, and so TAKES_PART */
	TAKES_OUTPUT	= 1 << 3,	/* -o */
	TAKES_JSON	= 1 << 4,
	TAKES_CSV	= 1 << 5,
	TAKES_LIMIT	= 1 << 6,
	TAKES_RINGS	= 1 << 7,	/* --lossy, --ring-size, --max-hold */
	TAKES_OPERANDS	= 1 << 8,	/* words that are not a CMD; options may follow them */
	TAKES_COLUMNS	= 1 << 9,	/* the command calls columns_choose() */
	TAKES_IDLE	= 1 << 10,
	TAKES_PART	= 1 << 11,	/* a window and filters, for a recording */
	TAKES_SAMPLING	= 1 << 12,	/* --rate, --stack-size */
	TAKES_STACKS	= 1 << 13,	/* --stacks, and those */
	TAKES_TABLE	= TAKES_LIMIT | TAKES_COLUMNS,
	TAKES_REPORT	= TAKES_COMMAND | TAKES_SCOPE | TAKES_INPUT | TAKES_OUTPUT | TAKES_JSON,
};

struct command {
	const char *name;
	const char *summary;		/* one line: the question that it answers */
	const char *operands;		/* for the usage line, with TAKES_OPERANDS: "A B" */
	const char *description;	/* lines of at most 78 columns, each with its \n */
	const char *examples;		/* likewise; they are indented when printed */
	unsigned int takes;		/* enum takes */
	const struct flag *flags;	/* its own, or NULL. A common one with that name gives way. */
	/* argv[0] is the command's name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

#endif /* CLI_COMMAND_H */
