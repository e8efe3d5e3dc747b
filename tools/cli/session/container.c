// SPDX-License-Identifier: GPL-2.0
#include "container.h"

#include <dirent.h>
#include <string.h>

#include "choices.h"
#include "util/cgroups.h"

struct search {
	const char *typed;
	struct st_dict names;
	/* Each from a cgroup to its container's name. A whole name is preferred to a part of one. */
	struct st_dict exact, partial;
};

static void offer(struct search *search, const char *cgroup, const char *name)
{
	struct st_dict_entry *known = must(st_dict_add(&search->names, name, strlen(name)));

	if (st_container_matches(name, search->typed))
		must(st_dict_add(strcmp(name, search->typed) ? &search->partial : &search->exact, cgroup,
				 strlen(cgroup)))->value = known->key;
}

static const struct st_dict *matches(const struct search *search)
{
	return search->exact.count ? &search->exact : &search->partial;
}

static _Noreturn void refuse_ambiguous(const struct search *search)
{
	struct st_dict choices = {};

	st_dict_for_each(entry, matches(search))
		choices_add(&choices, "%s (%s)", (const char *)entry->value, entry->key);
	fail("--container: '%s' could mean several\n  give a whole name, or a cgroup with -G: %s",
	     safe(search->typed), choices_list(&choices));
}

static void search_free(struct search *search)
{
	st_dict_free(&search->names);
	st_dict_free(&search->exact);
	st_dict_free(&search->partial);
}

/* A cgroup that has the name of the one above it is only a part of that container. */
static void search_below(struct search *search, const char *mount, const char *root, const char *cgroup,
			 const char *above)
{
	char *folder = format_text("%s%s", mount, cgroup);
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, alphasort);

	for (int i = 0; i < count; i++) {
		const char *entry = entries[i]->d_name;

		if (entries[i]->d_type == DT_DIR && strcmp(entry, ".") != 0 && strcmp(entry, "..") != 0) {
			char *below = format_text("%s/%s", cgroup, entry), *name = must(st_container_name(below, root));

			if (strcmp(name, above) != 0)
				offer(search, below, name);
			search_below(search, mount, root, below, name);
			free(name);
			free(below);
		}
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	free(folder);
}

char *container_find(const char *typed, const char *mount, const char *root)
{
	struct search search = { typed };
	char *folder;

	search_below(&search, mount, root, "", "");
	if (!matches(&search)->count)
		fail("--container: nothing called '%s' is running\n  the containers, units and cgroups are: %s",
		     safe(typed), choices_list(&search.names));
	if (matches(&search)->count > 1)
		refuse_ambiguous(&search);
	folder = format_text("%s%s", mount, matches(&search)->first->key);
	search_free(&search);
	return folder;
}

void container_find_recorded(const char *typed, const struct systrace_totals *totals, const char *file,
			     struct st_dict *cgroups)
{
	struct search search = { typed };

	st_array_for_each(thread, &totals->threads)
		if (thread->cgroup && thread->container)
			offer(&search, thread->cgroup, thread->container);
	if (!matches(&search)->count)
		fail("--container: %s has no container '%s'\n  it has: %s", safe(file), safe(typed),
		     choices_list(&search.names));
	/* A restart can give one container another cgroup. */
	st_dict_for_each(entry, matches(&search)) {
		if (entry->value != matches(&search)->first->value)
			refuse_ambiguous(&search);
		must(st_dict_add(cgroups, entry->key, entry->size));
	}
	search_free(&search);
}
