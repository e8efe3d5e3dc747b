// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "totals/programs.h"

static struct st_program *program_for(struct st_programs *programs, uint64_t key)
{
	void **slot = st_map_slot(&programs->by_key, key);

	if (slot && !*slot)
		*slot = st_arena_alloc(&programs->arena, sizeof(struct st_program));
	return slot ? *slot : NULL;
}

/* These two leave *@to alone if there is nothing to copy, and return false for lack of memory. */
static bool copy_text(struct st_arena *arena, char **to, const char *text)
{
	if (text)
		*to = st_arena_copy(arena, text, strlen(text));
	return !text || *to;
}

static bool copy_vector(struct st_arena *arena, char ***to, size_t *to_count,
			const char *const *words, size_t count)
{
	char **copy;

	if (!words)
		return true;
	copy = st_arena_alloc(arena, (count + 1) * sizeof(*copy));
	if (!copy)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!copy_text(arena, &copy[i], words[i]))
			return false;
	*to = copy;
	*to_count = count;
	return true;
}

int st_programs_add(struct st_programs *programs, const struct systrace_event *event)
{
	const struct systrace_command *command = &event->command;
	struct st_arena *arena = &programs->arena;
	struct st_program *program;

	if (event->type != SYSTRACE_EVENT_EXEC && event->type != SYSTRACE_EVENT_COMMAND)
		return 0;
	program = program_for(programs, event->process);
	if (!program)
		return -ENOMEM;
	if (event->type == SYSTRACE_EVENT_EXEC) {
		program->exec_time = event->at;
		return 0;
	}

	program->cut = command->cut;
	if (copy_text(arena, &program->exe, command->exe) &&
	    copy_text(arena, &program->cwd, command->cwd) &&
	    copy_vector(arena, &program->argv, &program->argc, command->argv, command->argc) &&
	    copy_vector(arena, &program->env, &program->envc,
			programs->keep_env ? command->env : NULL, command->envc))
		return 0;
	return -ENOMEM;
}

/* A process that writes a title over its arguments fills the rest of them with NULs or spaces. */
static void trim_title(struct st_program *program)
{
	size_t length;

	if (program->exec_time || !program->argc)
		return;
	/* One word and one empty argument are more likely a command. */
	if (program->argc == 2 && !strchr(program->argv[0], ' '))
		return;
	for (size_t i = 1; i < program->argc; i++)
		if (program->argv[i][0])
			return;
	for (length = strlen(program->argv[0]); length && program->argv[0][length - 1] == ' ';)
		program->argv[0][--length] = '\0';
	program->argc = 1;
	program->argv[1] = NULL;
}

int st_programs_finish(struct st_programs *programs, const struct systrace_totals *totals)
{
	st_map_for_each(entry, &programs->by_key)
		if (entry->value)
			trim_title(entry->value);
	/* Parents come first, so the fork of a fork inherits too. */
	st_array_for_each(process, &totals->processes) {
		const struct systrace_process *creator =
			st_totals_find_process(totals, process->creator_key) ?: process->parent;
		const char *title = st_map_get(&totals->titles, process->key);
		const struct st_program *parent;
		struct st_program *program;

		if (!st_process_is_fork(process) || !creator ||
		    st_map_get(&programs->by_key, process->key))
			continue;
		parent = st_programs_get(programs, creator);
		program = program_for(programs, process->key);
		if (!program)
			return -ENOMEM;
		/* The parent may have changed its folder and environment since its exec. */
		*program = (struct st_program){
			.exe = parent->exe,
			.argv = parent->argv,
			.argc = parent->argc,
			.cut = parent->cut && !title,
		};
		if (title && !copy_vector(&programs->arena, &program->argv, &program->argc, &title, 1))
			return -ENOMEM;
	}
	return 0;
}

const struct st_program *st_programs_get(const struct st_programs *programs,
					 const struct systrace_process *process)
{
	static const struct st_program unknown;
	const struct st_program *program = st_map_get(&programs->by_key, process->key);

	return program && process->key ? program : &unknown;
}

void st_programs_free(struct st_programs *programs)
{
	st_map_free(&programs->by_key);
	st_arena_free(&programs->arena);
}
