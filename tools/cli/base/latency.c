// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "fail.h"
#include "latency.h"

unsigned int latency_octave(uint64_t ns)
{
	return ns ? 64 - __builtin_clzll(ns) : 0;
}

size_t latency_bin(enum latency_precision precision, uint64_t ns)
{
	unsigned int octave = latency_octave(ns), shift;

	if (octave <= precision)
		return ns;
	shift = octave - precision - 1;
	return ((size_t)shift << precision) + (ns >> shift);
}

static unsigned int bin_shift(unsigned int precision, size_t bin)
{
	return bin >> precision ? (bin >> precision) - 1 : 0;
}

static uint64_t bin_start(unsigned int precision, size_t bin)
{
	unsigned int shift = bin_shift(precision, bin);

	return (uint64_t)(bin - ((size_t)shift << precision)) << shift;
}

static void fill_bin(struct latency *latency, size_t bin, uint64_t count)
{
	if (bin >= latency->bins.count)
		must(st_array_extend(&latency->bins, bin + 1 - latency->bins.count));
	latency->bins.items[bin] += count;
}

static void widen(struct latency *latency, uint64_t min_ns, uint64_t max_ns)
{
	if (!latency->count || min_ns < latency->min_ns)
		latency->min_ns = min_ns;
	if (max_ns > latency->max_ns)
		latency->max_ns = max_ns;
}

void latency_add(struct latency *latency, uint64_t ns)
{
	widen(latency, ns, ns);
	latency->count++;
	latency->total_ns += ns;
	latency->squares += (__uint128_t)ns * ns;
	fill_bin(latency, latency_bin(latency->precision, ns), 1);
}

void latency_add_total(struct latency *latency, const struct systrace_call_total *total)
{
	size_t last = latency_bin(LATENCY_MODULE, UINT64_MAX);

	if (!total->calls)
		return;
	widen(latency, total->min_ns, total->max_ns);
	latency->count += total->calls;
	latency->total_ns += total->total_ns;
	latency->squares += total->squares;
	st_array_for_each(count, &total->counts) {
		if (count->key >= ST_COUNT_BIN && count->key - ST_COUNT_BIN <= last)
			fill_bin(latency, count->key - ST_COUNT_BIN, count->count);
	}
}

void latency_merge(struct latency *latency, const struct latency *more)
{
	if (!more->count)
		return;
	if (!latency->count || more->min_ns < latency->min_ns)
		latency->min_ns = more->min_ns;
	if (more->max_ns > latency->max_ns)
		latency->max_ns = more->max_ns;
	latency->count += more->count;
	latency->total_ns += more->total_ns;
	latency->squares += more->squares;
	if (more->bins.count > latency->bins.count)
		must(st_array_extend(&latency->bins, more->bins.count - latency->bins.count));
	for (size_t bin = 0; bin < more->bins.count; bin++)
		latency->bins.items[bin] += more->bins.items[bin];
}

void latency_free(struct latency *latency)
{
	st_array_free(&latency->bins);
}

uint64_t latency_mean(const struct latency *latency)
{
	return latency->count ? latency->total_ns / latency->count : 0;
}

uint64_t latency_deviation(const struct latency *latency)
{
	__uint128_t centre;

	if (latency->count < 2)
		return 0;
	/* In integers, because the two terms can agree in more digits than a double has. */
	centre = (__uint128_t)latency->total_ns * latency->total_ns / latency->count;
	if (latency->squares <= centre)
		return 0;
	return llround(sqrt((double)(latency->squares - centre) / (double)(latency->count - 1)));
}

/* Takes the bin's members to be evenly spread. */
static uint64_t within_bin(const struct latency *latency, size_t bin, uint64_t rank)
{
	__uint128_t width = 1ULL << bin_shift(latency->precision, bin);
	uint64_t ns = bin_start(latency->precision, bin) +
		      (width * rank - width / 2 - width % 2) / latency->bins.items[bin];

	if (ns < latency->min_ns)
		return latency->min_ns;
	return ns < latency->max_ns ? ns : latency->max_ns;
}

bool latency_percentile(const struct latency *latency, unsigned int percent, uint64_t *ns)
{
	uint64_t binned = 0, rank;
	size_t bin = 0;

	st_array_for_each(count, &latency->bins) {
		if (__builtin_add_overflow(binned, *count, &binned))
			return false;
	}
	if (!binned)
		return false;
	rank = ((__uint128_t)binned * percent + 99) / 100;
	if (rank <= 1 || rank >= binned) {
		*ns = rank >= binned ? latency->max_ns : latency->min_ns;
		return true;
	}
	while (rank > latency->bins.items[bin])
		rank -= latency->bins.items[bin++];
	*ns = within_bin(latency, bin, rank);
	return true;
}

void latency_octaves(const struct latency *latency, uint64_t counts[LATENCY_OCTAVES])
{
	memset(counts, 0, LATENCY_OCTAVES * sizeof(*counts));
	for (size_t bin = 0; bin < latency->bins.count; bin++)
		counts[latency_octave(bin_start(latency->precision, bin))] += latency->bins.items[bin];
}
