#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the commands do differently when they write to a terminal.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
require_programs script
recording=selftests/data/recordings/version1.data

# on_terminal ARGUMENT...: sets $status, and $out to all that the terminal was sent
on_terminal() {
	run env SHELL=/bin/bash script -qec "systrace ${*@Q}" /dev/null </dev/null
}

# slowly ARGUMENT...: the same, on a recording that takes a second to arrive
slowly() {
	rm -f "$scratch/pipe"
	mkfifo "$scratch/pipe"
	{ pause 1 && cat "$recording"; } >"$scratch/pipe" &
	on_terminal "$@" -i "$scratch/pipe"
}

# Prints the exit status, and whether progress was shown.
progress_of() {
	slowly "$@"
	if [[ $out == *$'\rreading: '* ]]; then echo "$status shown"; else echo "$status hidden"; fi
}

slowly tree
check_match 'a long read shows its progress, and wipes it' $'\rreading: [^\r]*\r\033\\[K.*sleep 0.4' "$out"
for command in 'io --log' 'io --log --csv' dump trace; do
	read -ra words <<<"$command"
	check_equal "not among the lines of $command" '0 hidden' "$(progress_of "${words[@]}")"
	check_equal 'unless they go to a file' '0 shown' "$(progress_of "${words[@]}" -o "$scratch/$command")"
done

on_terminal export --format upt -i "$recording"
check_match 'a binary format is refused' '^125 .*give -o FILE' "$status $out"
finish
