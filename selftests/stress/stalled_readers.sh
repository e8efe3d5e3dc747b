#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Readers that stall for good, all on one storm: tools that are stopped, tools whose pipe is never
# read, and tables left half read. The storm must go on, and all memory must come back.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"

# The kernel's count of processes and threads made.
forks() { sed -n 's/^processes //p' /proc/stat; }
# shellcheck disable=SC2317 # called by wait_until
storm_went_on() {
	local line

	while read -r line; do
		[[ $line != processes* ]] || ((${line#* } < $1)) || return 0
	done </proc/stat
	return 1
}

module_load keep_seconds=1
start=$(stat_of memory_bytes) watches=$(stat_of watches) tools=()
storm_start
mkfifo "$scratch/pipe"
exec {unread}<>"$scratch/pipe"

# stall COMMAND OUTPUT SCOPE...
stall() {
	systrace "$1" --ring-size 64k -o "${@:2}" 2>/dev/null &
	tools+=($!)
	wait_until stat_is watches $((watches + ${#tools[@]}))
	[[ $2 == */pipe ]] || kill -STOP $!
}

stall trace "$scratch/pipe" -p "$storm_pid"
stall record "$scratch/pipe" -p "$storm_pid"
stall trace "$scratch/pipe" -a
stall why "$scratch/why" -p "$storm_pid"
stall tree "$scratch/tree" -p "$storm_pid"
stall record "$scratch/recording" -p "$storm_pid"
for table in tasks fds syscalls waits; do
	exec {half_read}<"$tables/$table"
	read -rn 200 -u $half_read _
	open_tables+=("$half_read")
done

# Each step makes more records than a ring holds.
for ((step = 0; step < 10; step++)); do
	wait_until storm_went_on $(($(forks) + $(scaled 300)))
done
ok 'the storm goes on'
check 'the tables are sound' tables_are_sound
check 'another watch works meanwhile' systrace time -o /dev/null -d 300ms -p "$storm_pid"
storm_end

kill -CONT "${tools[-1]}"
wait "${tools[-1]}"
systrace time --json -i "$scratch/recording" -o "$scratch/report" 2>/dev/null
check_json 'a recorder that comes back tells what it lost, and how long it held' "$scratch/report" \
	'.losses.call_events > 0 and .held_ns >= 980e6'

kill -KILL "${tools[@]}" 2>/dev/null
wait 2>/dev/null
for fd in "$unread" "${open_tables[@]}"; do exec {fd}<&-; done
wait_until stat_is watches "$watches"
check_memory_returns "$start"
finish
