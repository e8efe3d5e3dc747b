/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ST_BASE_LIMITS_H
#define ST_BASE_LIMITS_H

struct st_limits {
	unsigned int threads;
	unsigned int files;
	unsigned int memory_mb;
	unsigned int series;
	unsigned int keep_ended;
	unsigned int keep_seconds;
};

extern struct st_limits st_limits;

#endif /* ST_BASE_LIMITS_H */
