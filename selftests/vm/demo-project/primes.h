/* SPDX-License-Identifier: GPL-2.0 */
#include <stdbool.h>

void sieve(bool *composite, int limit);
void print_primes(const bool *composite, int limit);
