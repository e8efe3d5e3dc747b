#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# structs.tbl lays its structs out as the compiler does from the kernel's headers, for each ABI.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs python3 gcc

# laid_out ABI COMPILER...
laid_out() {
	run python3 -B "$(dirname "$0")/struct_layouts.py" "$@" -I"$scratch"
	if ((status)); then not_ok "$1" "$err"; else ok "$1: $out"; fi
}

# One header includes the C library's <unistd.h>, which is there only for this machine.
: >"$scratch/unistd.h"
if [[ $(uname -m) == x86_64 ]]; then
	laid_out x86_64 gcc
	laid_out i386 gcc -m32 -I/usr/include/x86_64-linux-gnu
	# The two machines size and align their types alike, so arm64's headers are enough.
	laid_out arm64 gcc -U__x86_64__ -I/usr/aarch64-linux-gnu/include
else
	laid_out arm64 gcc
fi
finish
