// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "primes.h"

void print_primes(const bool *composite, int limit)
{
	for (int n = 2; n < limit; n++)
		if (!composite[n])
			printf("%d\n", n);
}
