#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A ninja build, with more jobs than CPUs.
# shellcheck disable=SC2016 # the dollars in single quotes are ninja's
. "$(dirname "$0")/../lib/testlib.sh"
require_programs ninja gcc
. "$(dirname "$0")/../lib/runtime.sh"

parts=(one two three)
for part in "${parts[@]}"; do
	printf '#include <stdio.h>\nvoid %s(void) { puts(__func__); }\n' "$part" >"$part.c"
done
echo 'int main(void) { return 0; }' >main.c
{
	printf 'rule cc\n command = gcc -pipe -MD -MF $out.d -c $in -o $out\n depfile = $out.d\n deps = gcc\n'
	printf 'rule link\n command = gcc $in -o $out && echo linked\n'
	for part in main "${parts[@]}"; do echo "build $part.o: cc $part.c"; done
	echo "build program: link main.o ${parts[*]/%/.o}"
} >build.ninja

keep_in_memory sh gcc as ld "$(gcc -print-prog-name=cc1)"
compare sh -c 'rm -f ./*.o program && exec ninja -j3'
check 'the program was built' ./program
finish
