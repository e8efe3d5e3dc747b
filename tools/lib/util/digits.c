// SPDX-License-Identifier: GPL-2.0
#include "util/digits.h"

#define TEN(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
#define SIXTEEN(d) TEN(d) d "a" d "b" d "c" d "d" d "e" d "f"
#define EACH_DIGIT(X) X("0") X("1") X("2") X("3") X("4") X("5") X("6") X("7") X("8") X("9")
#define EACH_LETTER(X) X("a") X("b") X("c") X("d") X("e") X("f")

const char st_decimal_pairs[] = EACH_DIGIT(TEN);
const char st_hex_pairs[] = EACH_DIGIT(SIXTEEN) EACH_LETTER(SIXTEEN);

/* A double holds each of these exactly. */
const uint64_t st_powers_of_ten[] = {
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
};
