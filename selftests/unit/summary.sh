#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The last lines of `make test` must say what failed and why, however much did.
. "$(dirname "$0")/../lib/testlib.sh"
vm=$(realpath "$(dirname "$0")/../vm")
cd "$scratch" || exit 1

# summarise SCRIPT: runs it as a test program
summarise() {
	echo "$1" >planted.sh
	"$vm/run-tests" planted.sh >log
	echo "# host ended with status $?" >>log
	run "$vm/summary" log
}

summarise 'echo 1..1; echo "# a remark"; echo ok 1 good'
check_match 'a pass has only its totals' $'^0 log [^\n]*\n1 passed, 0 failed$' "$status $out"
summarise 'echo 1..2; echo "# a remark"; echo ok 1 good; echo "# expected 7"; echo not ok 2 bad'
check_match 'a case has its reason' $'^1 [^\n]*\nlog: planted: bad\n    expected 7\n1 passed, 1 failed$' "$status $out"
summarise 'echo "# gave up"; exit 3'
check_match 'so has a program that dies' $'\nlog: planted # exit=3[^\n]*\n    gave up\n' "$out"
# shellcheck disable=SC2016
summarise 'for n in {1..50}; do printf "# %01000d\n" {1..9}; echo not ok $n bad; done'
check_match 'many failures are counted' $'\nand 42 more\n0 passed, 50 failed$' "$out"
check 'and fit on a screen' test "$(wc -l <<<"$out")" -le 30 -a ${#out} -le 5000
finish
