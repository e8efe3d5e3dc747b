// SPDX-License-Identifier: GPL-2.0
#include "primes.h"

int main(void)
{
	static bool composite[100];

	sieve(composite, sizeof(composite));
	print_primes(composite, sizeof(composite));
	return 0;
}
