// SPDX-License-Identifier: GPL-2.0
/* Prints the frequency of this machine's TSC, which an emulated x86 guest reads as its own. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

struct instant {
	double ms;
	unsigned long long cycles;
};

/* Of many tries, the one that was interrupted least. */
static struct instant now(void)
{
	unsigned long long least = -1ULL;
	struct instant best = { 0 };

	for (int i = 0; i < 100; i++) {
		unsigned long long before = __rdtsc(), took;
		struct timespec time;

		clock_gettime(CLOCK_MONOTONIC_RAW, &time);
		took = __rdtsc() - before;
		if (took < least) {
			least = took;
			best = (struct instant){ time.tv_sec * 1e3 + time.tv_nsec / 1e6, before };
		}
	}
	return best;
}

int main(void)
{
	struct instant begin = now(), end;

	usleep(200000);
	end = now();
	printf("%.0f\n", (end.cycles - begin.cycles) / (end.ms - begin.ms));
	return 0;
}
