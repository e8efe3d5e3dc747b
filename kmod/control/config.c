// SPDX-License-Identifier: GPL-2.0
/* Checks a program's struct st_config, and makes a running watch of it. */
#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "control/watch.h"
#include "model/thread.h"
#include "stream/pieces.h"
#include "stream/ring.h"

#define KNOWN_COLLECT	(2 * ST_COLLECT_NEIGHBOURS - 1)
#define KNOWN_EVENTS	(2 * ST_EVENTS_STACKS - 1)
#define KNOWN_FLAGS	(2 * ST_WATCH_AGES - 1)
#define KNOWN_CAPTURE_FLAGS (2 * ST_CAPTURE_PATH - 1)
#define CONFIG_SIZE_V1	offsetofend(struct st_config, min_duration_ns)

static_assert(KNOWN_COLLECT < BIT(BITS_PER_BYTE * sizeof_field(struct st_thread, collect)));
static_assert(KNOWN_EVENTS < BIT(BITS_PER_BYTE * sizeof_field(struct st_thread, events)));

/* Adds what the things asked for depend on. */
static void complete_config(struct st_config *config)
{
	if (config->events & ST_EVENTS_ENV)
		config->events |= ST_EVENTS_PROCESS;
	if (config->events & ST_EVENTS_STACKS)
		config->events |= ST_EVENTS_STATE;
	if (config->events & (ST_EVENTS_CALLS | ST_EVENTS_MAPS) ||
	    config->collect & ST_COLLECT_PAGES)
		config->collect |= ST_COLLECT_DETAIL;
	if (config->collect & ST_COLLECT_DETAIL)
		config->collect |= ST_COLLECT_CALLS;
	if (config->scope == ST_SCOPE_ALL || config->scope == ST_SCOPE_CGROUP)
		config->flags |= ST_WATCH_LOSSY;
}

static bool config_valid(const struct st_config *config)
{
	u32 most_pids = config->scope == ST_SCOPE_PIDS ? ST_PIDS_MAX :
			config->scope == ST_SCOPE_COMMAND;

	if (config->scope > ST_SCOPE_CGROUP || config->collect & ~KNOWN_COLLECT ||
	    config->events & ~KNOWN_EVENTS || config->flags & ~KNOWN_FLAGS)
		return false;
	if (config->flags & ST_WATCH_RECENT && config->collect & ST_COLLECT_PAGES)
		return false;
	if (config->flags & ST_WATCH_AGES && (config->flags & ST_WATCH_RECENT || config->collect & ST_COLLECT_PAGES))
		return false;
	if (config->stall_ns && !(config->events & ST_EVENTS_STATE))
		return false;
	if (config->pid_count > most_pids || (most_pids && !config->pid_count))
		return false;
	if (config->muted_count > ST_MUTED_MAX || config->rule_count > 2 * ST_RULE_NR_MAX ||
	    config->paths_size > SZ_16K || config->lead_count > ST_LEADS_MAX || config->reserved)
		return false;
	if (config->events & ST_EVENTS_STACKS &&
	    (!is_power_of_2(config->wait_period_ns) || config->wait_period_ns < ST_WAIT_PERIOD_MIN ||
	     config->wait_stack_size % 8 || config->wait_stack_size > min(ST_STACK_MAX, config->ring_size / 4)))
		return false;
	return !config->events ||
	       (is_power_of_2(config->ring_size) && config->ring_size >= ST_RING_MIN &&
		config->ring_size <= ST_RING_MAX &&
		config->stack_size <= min(ST_STACK_MAX, config->ring_size / 4));
}

static bool rule_valid(const struct st_rule *rule, u32 lead_count)
{
	const struct st_capture *capture;
	u32 bytes = 0;

	if (rule->nr >= ST_RULE_NR_MAX || rule->compat > 1 || rule->args > 6 ||
	    rule->fd_args >= BIT(6) || hweight8(rule->fd_args) > 2)
		return false;
	for (capture = rule->captures; capture < rule->captures + ST_CAPTURES; capture++) {
		if (capture->kind >= ST_CAPTURE_KINDS || capture->flags & ~KNOWN_CAPTURE_FLAGS ||
		    capture->arg > ST_ARG_RET || capture->len_arg > ST_ARG_RET ||
		    capture->if_arg > ST_ARG_RET)
			return false;
		if (capture->kind == ST_CAPTURE_PIECES ?
		    capture->max > ST_PIECES_MAX || capture->unit >= lead_count || capture->flags & ST_CAPTURE_PATH :
		    capture->max > ST_CAPTURE_MAX)
			return false;
		bytes += capture->max;
	}
	return bytes <= ST_CAPTURES * ST_CAPTURE_MAX;
}

static int take_filter(struct st_watch *watch, const struct st_config *config)
{
	struct st_filter *filter = kvzalloc(sizeof(*filter), GFP_KERNEL);
	struct st_lead *leads;
	struct st_rule *rule;
	char *paths;
	u32 i;

	if (!filter)
		return -ENOMEM;
	watch->filter = filter;
	filter->stack_size = config->stack_size;
	filter->min_duration = config->min_duration_ns;

	leads = vmemdup_user(u64_to_user_ptr(config->leads), config->lead_count * sizeof(*leads));
	if (IS_ERR(leads))
		return PTR_ERR(leads);
	filter->leads = leads;
	if (!st_leads_valid(leads, config->lead_count))
		return -EINVAL;

	rule = vmemdup_user(u64_to_user_ptr(config->rules), config->rule_count * sizeof(*rule));
	if (IS_ERR(rule))
		return PTR_ERR(rule);
	filter->rules = rule;
	for (i = 0; i < config->rule_count; i++, rule++) {
		if (!rule_valid(rule, config->lead_count))
			return -EINVAL;
		filter->by_nr[rule->compat][rule->nr] = rule;
	}

	paths = memdup_user_nul(u64_to_user_ptr(config->paths), config->paths_size);
	if (IS_ERR(paths))
		return PTR_ERR(paths);
	filter->paths = paths;
	filter->paths_size = config->paths_size;
	return 0;
}

static int configure(struct st_watch *watch, const struct st_config *config)
{
	struct cgroup *cgroup;
	int err;

	put_pid_ns(watch->ns);
	watch->ns = get_pid_ns(task_active_pid_ns(current));
	watch->opener = get_pid(task_tgid(current));
	watch->events = config->events;
	watch->wait_stack_size = config->wait_stack_size;
	watch->wait_period_ns = config->wait_period_ns;
	watch->stall_ns = config->stall_ns ?: U64_MAX;
	watch->holds.max_ns = config->max_hold_ns;
	watch->holds.until_ns = config->hold_until_ns;

	watch->muted_count = config->muted_count;
	if (copy_from_user(watch->muted, u64_to_user_ptr(config->muted),
			   config->muted_count * sizeof(pid_t)))
		return -EFAULT;
	if (config->scope == ST_SCOPE_CGROUP) {
		cgroup = cgroup_get_from_fd(config->cgroup_fd);
		if (IS_ERR(cgroup))
			return PTR_ERR(cgroup);
		watch->cgroup = cgroup;
	}
	if (config->events & ST_EVENTS_CALLS) {
		err = take_filter(watch, config);
		if (err)
			return err;
	}
	return config->events ? st_rings_alloc(watch, config->ring_size) : 0;
}

struct st_watch *st_watch_from_user(const struct st_config __user *user)
{
	struct st_config config;
	struct st_watch *watch;
	pid_t *pids;
	u32 size;
	int err;

	if (get_user(size, &user->size))
		return ERR_PTR(-EFAULT);
	if (size < CONFIG_SIZE_V1 || size > PAGE_SIZE)
		return ERR_PTR(-EINVAL);
	err = copy_struct_from_user(&config, sizeof(config), user, size);
	if (err)
		return ERR_PTR(err);
	complete_config(&config);
	if (!config_valid(&config))
		return ERR_PTR(-EINVAL);

	pids = vmemdup_user(u64_to_user_ptr(config.pids), config.pid_count * sizeof(*pids));
	if (IS_ERR(pids))
		return ERR_CAST(pids);
	watch = st_watch_create(config.scope, config.collect, config.flags);
	err = watch ? configure(watch, &config) : -ENOMEM;
	if (!err)
		err = st_watch_start(watch, pids, config.pid_count);
	kvfree(pids);
	if (err) {
		st_watch_put(watch);
		return ERR_PTR(err);
	}
	return watch;
}
