#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: wall
# How much longer one operation takes under each way of tracing.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"
# shellcheck source=selftests/bench/modes.bash
. "$(dirname "$0")/modes.bash"

declare -A times=([getppid]=100000 [read]=50000 [filewrite]=10000 [openclose]=3000 [pingpong]=600
	[forkexec]=40) labels=() fastest=()

# measure MODE
measure() {
	local op n

	# The machine idled while that tracer started, and a first run after that is often slow.
	[[ -z $background ]] || per_operation getppid 200000
	for op in "${ops[@]}"; do
		n=${times[$op]:-10000}
		[[ $1 != strace ]] || n=$((n / 100 + 5))
		per_operation "$op" "$n"
		keep_fastest "$1,$op"
	done
}

# cell MODE OP
cell() {
	if [[ -z ${fastest[$1,$2]-} ]]; then
		echo -
	elif [[ $1 == nothing ]]; then
		rounded "${fastest[$1,$2]}"
	else
		ratio "${fastest[$1,$2]}" "${fastest[nothing,$2]}"
	fi
}

chosen_modes ours peers
echo "Time for one operation, as a multiple of the first row, which is in nanoseconds. Best of $rounds rounds."
for ((round = 0; round < rounds; round++)); do
	for mode in nothing "${chosen[@]}"; do
		if "mode_$mode"; then measure "$mode"; else label+=': not installed'; fi
		labels[$mode]=$label
		leave_mode
	done
done

printf '%-36s' ''
printf '%11s' "${ops[@]}"
echo
for mode in nothing "${chosen[@]}"; do
	printf '%-36s' "${labels[$mode]}"
	for op in "${ops[@]}"; do printf '%11s' "$(cell "$mode" "$op")"; done
	echo
done
