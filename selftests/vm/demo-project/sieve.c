// SPDX-License-Identifier: GPL-2.0
#include "primes.h"

void sieve(bool *composite, int limit)
{
	for (int prime = 2; prime * prime < limit; prime++)
		for (int n = prime * prime; !composite[prime] && n < limit; n += prime)
			composite[n] = true;
}
