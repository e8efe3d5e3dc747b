// SPDX-License-Identifier: GPL-2.0
/* From the options to a started watch. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/fail.h"
#include "calls/calls.h"
#include "container.h"
#include "state.h"
#include "util/cgroups.h"
#include "watch/watch.h"

#define STOP_SLACK_NS (250 * NS_PER_MS)

/* As a folder, or as /proc/PID/cgroup names it. */
static int open_cgroup(const char *name)
{
	static const char *const roots[] = { "", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/" };

	for (size_t i = 0; *name && i < ARRAY_SIZE(roots); i++) {
		char *path = format_text("%s%s", roots[i], name);
		int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		struct statfs system;

		free(path);
		if (fd < 0)
			continue;
		if (!fstatfs(fd, &system) && system.f_type == CGROUP2_SUPER_MAGIC)
			return fd;
		close(fd);
	}
	fail("-G: there is no cgroup '%s'\n"
	     "  name a cgroup v2 folder, or a path as /proc/PID/cgroup shows it", safe(name));
}

void scope_check(struct session *session)
{
	const struct options *options = session->options;
	struct session_state *state = session->state;

	st_array_for_each(pid, &options->pids)
		if (kill(*pid, 0) && errno == ESRCH)
			fail("-p: there is no process %d\n  find its pid with 'pgrep NAME' or 'ps ax'",
			     *pid);
	if (options->container && !st_cgroup_mount())
		fail("--container: there is no cgroup v2 at /sys/fs/cgroup\n  name the container's first process with -p");
	if (options->container && !state->cgroup)
		state->cgroup = container_find(options->container, st_cgroup_mount(), "");
	else if (options->cgroup && !state->cgroup)
		state->cgroup = must(strdup(options->cgroup));
	if (state->cgroup)
		close(open_cgroup(state->cgroup));
}

static int output_fd(const struct session *session)
{
	if (session->no_output)
		return session->streams ? session->own_output : -1;
	return fileno(session->out.file);
}

/* A command may wait for whoever pages its trace. A server must not. */
static uint64_t usual_max_hold(const struct session *session)
{
	if (session->config.scope != ST_SCOPE_COMMAND)
		return NS_PER_S;
	return session->streams && is_piped(output_fd(session)) ? 0 : 10 * NS_PER_S;
}

static void bound_holds(const struct session *session, struct st_config *config)
{
	const struct options *options = session->options;

	if (!(session->watch->device.info.features & ST_FEATURE_MAX_HOLD)) {
		warning("warning: the loaded module is older than this program, and cannot bound a hold\n"
			"  run 'rmmod systrace' when it is free, so that the new one is loaded");
		return;
	}
	config->max_hold_ns = options->has_max_hold ? options->max_hold_ns : usual_max_hold(session);
	/* This process stops the watch at -d if it can, which loses nothing. */
	if (options->duration_ns)
		config->hold_until_ns = options->duration_ns + STOP_SLACK_NS;
}

static void mute_drains(struct session *session, struct st_config *config)
{
	const struct options *options = session->options;
	struct drains *drains = &session->state->drains;

	drains_find(drains, output_fd(session));
	config->muted = (uintptr_t)drains->pids;
	config->muted_count = drains->count;
	st_array_for_each(pid, &options->pids)
		for (uint32_t i = 1; i < drains->count; i++)
			if (drains->pids[i] == *pid)
				warning("warning: process %d reads this output, so its own events are left out\n"
					"  write to a file with -o to see them", *pid);
}

static _Noreturn void explain_start(int err, struct session *session)
{
	if (err == -ESRCH) {
		scope_check(session);
		fail("the process has already ended\n  find a running one with 'pgrep NAME' or 'ps ax'");
	}
	if (err == -ENOMEM)
		fail("the module has no memory for this watch\n"
		     "  give a smaller --ring-size, or raise /sys/module/systrace/parameters/max_memory_mb");
	if (err == -EBUSY)
		fail("a process is in too many watches\n  end one of the other systrace commands");
	if (err == -ETIMEDOUT)
		fail("cannot start the watch: this kernel attaches no probe while RCU grace periods stand still\n"
		     "  a real-time task is starving a CPU's ksoftirqd or kworkers: pause it for a moment, or raise those above it with chrt");
	fail("cannot start the watch: %s\n  'dmesg | tail' may say why, and 'systrace doctor' checks the rest",
	     strerror(-err));
}

void scope_start(struct session *session)
{
	const struct options *options = session->options;
	struct st_config *config = &session->config;
	int err;

	config->size = sizeof(*config);
	config->scope = ST_SCOPE_ALL;
	if (options->pids.count) {
		config->scope = ST_SCOPE_PIDS;
		config->pids = (uintptr_t)options->pids.items;
		config->pid_count = options->pids.count;
	} else if (session->state->cgroup) {
		config->scope = ST_SCOPE_CGROUP;
		config->cgroup_fd = open_cgroup(session->state->cgroup);
	} else if (session->child && !options->all) {
		config->scope = ST_SCOPE_COMMAND;
	}
	if (config->flags & ST_WATCH_AGES && !(session->watch->device.info.features & ST_FEATURE_FLIGHT))
		fail("the loaded module is older than this program, and cannot serve --keep\n"
		     "  run 'rmmod systrace' when it is free, so that the new one is loaded");
	if (config->leads && !(session->watch->device.info.features & ST_FEATURE_LEADS)) {
		if (config->lead_count)
			warning("warning: the loaded module is older than this program, so some arguments will be addresses\n"
				"  run 'rmmod systrace' when it is free, so that the new one is loaded");
		st_call_rules_without_leads(config);
	}
	if (config->events) {
		config->flags |= options->lossy ? ST_WATCH_LOSSY : 0;
		/* The scheduler cannot wait for a reader, so a path needs more room. */
		config->ring_size = options->ring_size ?:
				    st_watch_ring_size(session->watch, config, session->finds_path);
		while (config->ring_size < 4 * MAX(config->stack_size, config->wait_stack_size))
			config->ring_size *= 2;
		bound_holds(session, config);
		if (config->scope != ST_SCOPE_COMMAND)
			mute_drains(session, config);
	}
	err = systrace_watch_start(session->watch, config);
	if (session->state->cgroup)
		close(config->cgroup_fd);
	if (err)
		explain_start(err, session);
}
