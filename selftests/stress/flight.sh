#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A flight recorder under a storm of processes, files and connections: its memory stays level, and its saves whole.
# FLIGHT_SECONDS chooses a longer run.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"
# shellcheck source=selftests/lib/flight.sh
. "$(dirname "$0")/../lib/flight.sh"

size_kb=4096 periods=12
module_load watch=none
cd "$scratch" || exit

# Sets $kb, of the module and of the recorder. Its rings are in the module's figure.
measure() {
	read_stat memory_bytes
	kb=$((stat_value / 1024 + $(awk '/^RssAnon/ { print $2 }' "/proc/$recorder/status")))
}

# shellcheck disable=SC2317 # called by wait_until
is_within_bounds() { measure && ((kb <= size_kb + overhead_kb)); }

storm_start
for flags in --time-only '' '--time-only --stacks'; do
	mode=${flags:-'with calls'} folder=saves${flags// /} early=0 late=0 most=0 samples=''
	overhead_kb=32768
	[[ $flags != *--stacks ]] || ((overhead_kb += $(nproc) * 16384))
	# shellcheck disable=SC2086
	recorder_start "$folder" --keep 3s --max-size ${size_kb}K --max-saves 2 $flags -a
	# A ring gets its pages as it is first written, and a recorder that was stopped must catch up.
	kill -STOP "$recorder"
	for ((cpu = 0; cpu < $(nproc); cpu++)); do taskset -c $cpu "$workloads/load" pingpong 6000 >/dev/null; done
	pause 10
	kill -CONT "$recorder"
	ask_for_save 1
	wait_until is_within_bounds
	for ((period = 0; period < periods; period++)); do
		pause $((${FLIGHT_SECONDS:-48} / periods))
		measure
		samples+=" $kb"
		((kb <= most)) || most=$kb
		((period >= periods / 2)) || early=$most
		((period < periods * 3 / 4 || (late && kb >= late))) || late=$kb
		((period % 4 < 3)) || ask_for_save $((period / 4 + 2))
	done
	recorder_stop
	note "$mode, KiB:$samples"$'\n'"$(<"$recorder_log")"
	check "$mode: memory is within --max-size and the overhead" test $most -le $((size_kb + overhead_kb))
	# With steady growth, the lowest late sample would be 1.6 times the highest early one.
	check "$mode: it does not grow" test $late -le $((early * 13 / 10))
	check_equal "$mode: the recorder ends well, with its last two saves" '0 2' "$status $(files_in "$folder")"
	check "$mode: a save is about that size at most" test "$(stat -c %s "$save")" -le $((size_kb * 1280))
done
storm_end
finish
