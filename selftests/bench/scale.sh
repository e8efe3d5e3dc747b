#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: icount wall
# Whether the cost of all counters stays flat with many threads, many files or a shared descriptor.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"
# shellcheck source=selftests/bench/modes.bash
. "$(dirname "$0")/modes.bash"

declare -A times=([getppid]=100000 [read]=100000 [readmany]=200000 [readshared]=100000 [pingpong]=5000
	[forkexec]=400)
if [[ $BENCH_PLACE == wall ]]; then shorter=2; else shorter=1; fi

# rows SITUATION OP...
rows() {
	local op round mode base traced
	local -A fastest=()

	for ((round = 0; round < rounds; round++)); do
		for mode in nothing all; do
			"mode_$mode"
			for op in "${@:2}"; do
				per_operation "$op" $((${times[$op]} / shorter))
				keep_fastest "$mode,$op"
			done
			leave_mode
		done
	done
	for op in "${@:2}"; do
		base=${fastest[nothing,$op]} traced=${fastest[all,$op]}
		printf '%-36s %-10s %9s %9s %9s\n' "$1" "$op" "$(rounded "$base")" \
			"$(rounded $((traced - base)))" "$(ratio "$traced" "$base")"
	done
}

printf '%-36s %-10s %9s %9s %9s\n' '' '' untraced added ratio
for threads in 10 10000; do
	crowd_start $threads 0 0 0
	rows "$threads live threads" getppid pingpong forkexec
	crowd_end
done
for files in 10 100000; do
	LOAD_FILES=$files rows "$files open files, read in turn" readmany
done
rows 'one thread on a descriptor' read
rows 'eight threads on one descriptor' readshared
