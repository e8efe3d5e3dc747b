// SPDX-License-Identifier: GPL-2.0
/* What the options name: something to watch, or part of a recording. */
#include "options.h"

const char *options_filter(const struct options *options)
{
	return options->pids.count ? "-p" : options->cgroup ? "-G" : options->container ? "--container" :
	       options->who.tids.count ? "--tid" : options->who.names.count ? "--procname" : NULL;
}

const char *options_part(const struct options *options)
{
	return options->begin.kind ? "--begin" : options->end.kind ? "--end" : options_filter(options);
}

bool options_watch(const struct options *options)
{
	return options->operands || options->pids.count || options->cgroup || options->container || options->all;
}

void options_free(const struct options *options)
{
	struct who who = options->who;

	who_free(&who);
	free(options->pids.items);
}
