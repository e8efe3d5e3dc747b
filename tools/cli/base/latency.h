/* SPDX-License-Identifier: GPL-2.0 */
/* The durations of like things, in constant space. Only percentiles are estimates. */
#ifndef CLI_LATENCY_H
#define CLI_LATENCY_H

#include "totals/totals.h"

/* A power of two is split into 1 << precision bins. */
enum latency_precision {
	LATENCY_MODULE	= 3,	/* as in struct st_count */
	LATENCY_FINE	= 7,
};

/* Set "precision", and zero the rest. */
struct latency {
	enum latency_precision precision;
	uint64_t count, total_ns, min_ns, max_ns;
	__uint128_t squares;

	ST_ARRAY(uint64_t) bins;
};

size_t latency_bin(enum latency_precision precision, uint64_t ns);
void latency_add(struct latency *latency, uint64_t ns);
/* Needs LATENCY_MODULE. */
void latency_add_total(struct latency *latency, const struct systrace_call_total *total);
/* Both have one precision. */
void latency_merge(struct latency *latency, const struct latency *more);
void latency_free(struct latency *latency);

uint64_t latency_mean(const struct latency *latency);
/* The standard deviation of a sample; 0 for fewer than two. */
uint64_t latency_deviation(const struct latency *latency);
/* By nearest rank, and within one bin of the truth. False if no bin is filled. */
bool latency_percentile(const struct latency *latency, unsigned int percent, uint64_t *ns);

/* Octave 0 is 0 ns; octave n is from 1 << (n - 1) up to twice that. */
#define LATENCY_OCTAVES 65
unsigned int latency_octave(uint64_t ns);
void latency_octaves(const struct latency *latency, uint64_t counts[LATENCY_OCTAVES]);

#endif /* CLI_LATENCY_H */
