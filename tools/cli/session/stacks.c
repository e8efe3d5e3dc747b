// SPDX-License-Identifier: GPL-2.0
/* A session's sampled stacks. */
#include "stacks/stacks.h"

#include <string.h>
#include <sys/param.h>

#include "analysis/path.h"
#include "base/fail.h"
#include "sampler/sampler.h"
#include "state.h"
#include "timeline/feed.h"
#include "watch/watch.h"

void stacks_configure(struct session *session)
{
	const struct options *options = session->options;
	const char *flag = options->rate_hz ? "--rate" : options->stack_size ? "--stack-size" : NULL;
	struct st_config *config = &session->config;
	uint64_t period_ns = NS_PER_S / (options->rate_hz ?: USUAL_RATE_HZ);

	if (options->stacks)
		config->events |= ST_EVENTS_STACKS;
	if (flag && options->input)
		fail("%s applies to a live run, and %s is recorded\n  give it to 'systrace record --stacks'", flag,
		     safe(options->input));
	if (!(config->events & ST_EVENTS_STACKS)) {
		if (flag)
			fail("%s says how stacks are taken, and none are\n  give --stacks too", flag);
		return;
	}
	config->wait_stack_size = options->stack_size ?: USUAL_STACK_SIZE;
	for (config->wait_period_ns = ST_WAIT_PERIOD_MIN; config->wait_period_ns < period_ns;)
		config->wait_period_ns *= 2;
}

void stacks_start(struct session *session)
{
	struct systrace_watch *watch = session->watch;
	uint32_t rate_hz = session->only_waits ? 0 : session->options->rate_hz ?: USUAL_RATE_HZ;

	if (!(session->config.events & ST_EVENTS_STACKS))
		return;
	if (!(watch->device.info.features & ST_FEATURE_WAIT_STACKS))
		fail("the loaded module is older than this program, and takes no stacks\n"
		     "  run 'rmmod systrace' when it is free, so that the new one is loaded");
	watch->sampler = must(st_sampler_new(rate_hz, session->config.wait_stack_size));
	if (st_sampler_error(watch->sampler) && rate_hz)
		warning("warning: perf events are not available (%s), so running time gets no stacks\n"
			"  waits still do. It takes CONFIG_PERF_EVENTS, CAP_PERFMON, and no filter on perf_event_open",
			strerror(st_sampler_error(watch->sampler)));
}

void stacks_keep(struct session *session)
{
	session->stacks = must(calloc(1, sizeof(*session->stacks)));
	if ((session->config.events | session->optional_events) & ST_EVENTS_STACKS)
		st_timeline_keep_stacks(session->timeline, session->stacks);
}

void stacks_settle(struct session *session)
{
	struct st_stacks *stacks = session->stacks;

	if (!stacks)
		return;
	if (st_stacks_settle(stacks) ||
	    st_totals_add_loss(session->totals, "samples", stacks->sampling.lost,
			       "samples or mappings that were dropped before they could be used", "give a lower --rate"))
		fail_no_memory();
	if (session->weighs_path && session->path && stacks->sampling.wait_period_ns)
		session->path->profile.stacks = stacks;
}

void stacks_release(struct session *session)
{
	if (session->stacks)
		st_stacks_free(session->stacks);
	free(session->stacks);
}
