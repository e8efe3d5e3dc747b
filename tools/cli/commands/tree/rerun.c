// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/fail.h"
#include "tree.h"
#include "util/quote.h"

static void add_word(FILE *file, const char *word, unsigned int flags)
{
	fputc(' ', file);
	if (st_quote_word(file, word, flags))
		fail_no_memory();
}

/*
 * Whether the executable's path can stand in for argv[0]. If it cannot, argv[0]
 * has to be kept: busybox, xz and a Python in a venv all act on it.
 */
static bool is_own_name(const char *name, const char *exe)
{
	const char *base = strrchr(exe, '/');

	if (!strncmp(name, "./", 2))
		name += 2;
	return !strcmp(name, exe) || (base && !strcmp(name, base + 1));
}

static void print_launcher(FILE *file, const struct st_program *program)
{
	const bool own_name = is_own_name(program->argv[0], program->exe);

	if (program->env) {
		fputs("env -i --", file);
		for (size_t i = 0; i < program->envc; i++)
			if (strchr(program->env[i], '='))
				add_word(file, program->env[i], ST_QUOTE_VALUES);
		/* env cannot set argv[0], and takes any word with a '=' for a variable. */
		if (!own_name || strchr(program->exe, '=')) {
			fputs(" /bin/bash -c 'exec -a \"$0\" \"$@\"'", file);
			add_word(file, program->argv[0], 0);
		}
		fputc(' ', file);
	} else if (!own_name) {
		fputs("exec -a", file);
		add_word(file, program->argv[0], 0);
		fputc(' ', file);
	}
}

char *tree_rerun(const struct tree *tree, const struct systrace_process *process)
{
	const struct st_program *program = st_programs_get(&tree->programs, process);
	char *text = NULL;
	size_t size;
	FILE *file;

	/* A command that is cut short could do harm. */
	if (!program->exe || !program->cwd || !program->argc || program->cut)
		return NULL;
	file = must(open_memstream(&text, &size));
	fputs("(cd", file);
	add_word(file, program->cwd, 0);
	fputs(" && ", file);
	print_launcher(file, program);
	if (st_quote_word(file, program->exe, 0))
		fail_no_memory();
	for (size_t i = 1; i < program->argc; i++)
		add_word(file, program->argv[i], 0);
	fputc(')', file);
	if (fclose(file))
		fail_no_memory();
	return text;
}
