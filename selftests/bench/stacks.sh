#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: icount
# What stacks cost on Redis, at the default rate, with their unwinding: a long run less a short one.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"
# shellcheck source=selftests/bench/modes.bash
. "$(dirname "$0")/modes.bash"

short=5000 more=50000
program=$PWD/selftests/bench/program
declare -A work=() bytes=()

# requests COUNT: sets $busy_ns and $size
requests() {
	rm -f "$out_dir/output"
	busy sh -c '"$@" && sleep 0.3' sh "${wrapper[@]}" "$program" redis "$1"
	size=$(stat -c %s "$out_dir/output" 2>/dev/null || echo 0)
}

# In tenths of a percent of the work without a tracer.
added() { rounded $((($1 - $2) * 10000 / work[nothing])); }

cd "$out_dir" || exit
keep_in_memory sh -c 'sleep 0 && systrace --version'
keep_in_memory "$program" redis 100
printf '%-36s%10s%24s\n' '' added 'bytes for each request'
for mode in nothing time-only stacks perf-dwarf offcputime; do
	if "mode_$mode"; then
		[[ $mode != stacks ]] || keep_in_memory "${wrapper[@]}" "$program" redis $short
		requests $short
		requests $short
		short_ns=$busy_ns short_size=$size
		requests $((short + more))
		work[$mode]=$((busy_ns - short_ns)) bytes[$mode]=$((size - short_size))
		printf '%-36s%8s %%%24s\n' "$label" "$(decimal "$(added "${work[$mode]}" "${work[nothing]}")" 1)" \
			"$(decimal $((bytes[$mode] * 10 / more)) 1)"
	else
		printf '%-36s not installed\n' "$label"
	fi
	leave_mode
done
over=$(added "${work[stacks]}" "${work[time-only]}")
echo "--stacks adds $(decimal "$over" 1) % to --time-only, of at most 3 %: $(verdict "$over" 30)"
