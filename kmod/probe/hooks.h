/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_PROBE_HOOKS_H
#define ST_PROBE_HOOKS_H

/* Probes are attached in groups, each while some watch needs it. */
enum st_hook_group {
	ST_HOOKS_TIME		= 1 << 0,
	ST_HOOKS_CGROUP		= 1 << 1,
	ST_HOOKS_CALLS		= 1 << 2,
	ST_HOOKS_PAGES		= 1 << 3,
	ST_HOOKS_SIGNALS	= 1 << 4,
	ST_HOOKS_RSS		= 1 << 5,
	ST_HOOKS_NEIGHBOURS	= 1 << 6,
};

/* Both need st_watches_lock. */
int st_hooks_get(unsigned int groups);
void st_hooks_put(unsigned int groups);

unsigned int st_hooks_attached(unsigned int groups);
/* A bit for each enum st_blind that this kernel has. */
unsigned int st_hooks_blind(void);
void st_hooks_init(void);

#endif /* ST_PROBE_HOOKS_H */
