#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: icount
# What each way of tracing adds to one operation, the tracer's own process included.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"
# shellcheck source=selftests/bench/modes.bash
. "$(dirname "$0")/modes.bash"

declare -A times=([getppid]=100000 [read]=100000 [filewrite]=20000 [openclose]=10000 [pingpong]=5000
	[forkexec]=400) base=()
declare -A limits=(
	[time,getppid]=0 [time,read]=0 [time,filewrite]=0 [time,openclose]=0 [time,pingpong]=1000
	[all,getppid]=165 [all,read]=270 [all,openclose]=1000 [all,pingpong]=2000 [all,forkexec]=14000
	[record,getppid]=341 [record,read]=484 [trace,getppid]=5000 [unwatched,getppid]=100
	[none,getppid]=0 [none,read]=0 [none,filewrite]=0 [none,openclose]=0 [none,pingpong]=0 [none,forkexec]=0
)
remarks=()

# A recorder does part of its work after the workload has ended. So count all that the machine
# does in a long run, less a short one.
per_recorded_operation() {
	local short_ns short_size lost

	busy "${wrapper[@]}" "$workloads/load" "$1" $(($2 / 10))
	short_ns=$busy_ns short_size=$(stat -c %s "$out_dir/output")
	busy "${wrapper[@]}" "$workloads/load" "$1" $(($2 / 10 + $2))
	tenths=$(((busy_ns - short_ns) * 10 / $2))
	[[ ${wrapper[1]} == record ]] || return 0
	lost=$(systrace syscalls --json -i "$out_dir/output" | jq .lost)
	[[ $lost == 0 ]] || remarks+=("record, $1: lost $lost")
	[[ $label != *--* && ($1 == getppid || $1 == read) ]] || return 0
	remarks+=("record, $1: $(decimal $((($(stat -c %s "$out_dir/output") - short_size) * 10 / $2)) 1) bytes a call, of at most 48")
}

measure() {
	local n=${times[$2]:-10000} runs=3

	[[ $1 != strace ]] || n=$((n / 10))
	[[ $2 == forkexec ]] || runs=1
	case $1 in
	record | no-calls) least_of $runs per_recorded_operation "$2" $((n * 3)) ;;
	trace) least_of $runs per_recorded_operation "$2" "$n" ;;
	*) least_of $runs per_operation "$2" "$n" ;;
	esac
}

# cell MODE OP: sets $text
cell() {
	local added limit=${limits[$1,$2]-}

	if [[ $1 == nothing ]]; then
		base[$2]=$tenths text=$(rounded "$tenths")
	else
		added=$(rounded $((tenths - ${base[$2]})))
		text=$added
		# Timer ticks and the allocator's state move a count by a little: allow 0.5 % on "nothing".
		[[ $limit != 0 ]] || limit=$((${base[$2]} / 2000))
		if [[ $limit ]] && ((added > limit)); then
			text+='!'
			remarks+=("MISSED: $label, $2: $added, of at most ${limits[$1,$2]}")
		fi
	fi
}

chosen_modes ours peers
echo 'Instructions added to one operation. The first row is absolute; "!" is over its limit.'
printf '%-36s' ''
printf '%11s' "${ops[@]}"
echo
for mode in nothing "${chosen[@]}"; do
	if "mode_$mode"; then
		printf '%-36s' "$label"
		for op in "${ops[@]}"; do
			measure "$mode" "$op"
			cell "$mode" "$op"
			printf '%11s' "$text"
		done
		echo
	else
		printf '%-36s not installed\n' "$label"
	fi
	leave_mode
done
((${#remarks[@]} == 0)) || printf '%s\n' "${remarks[@]}"
