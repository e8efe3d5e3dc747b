# SPDX-License-Identifier: GPL-2.0
# The build that `make run` reports on: small, as the guest's compiler may be emulated.
primes: main.o sieve.o print.o
	$(CC) -o $@ $^

main.o sieve.o print.o: primes.h
