#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the helpers call the functions
# systrace top's plain snapshots.
. "$(dirname "$0")/../lib/testlib.sh"
module_load

mkfifo "$scratch/fifo"
exec {fifo}<>"$scratch/fifo"
(printf stuck >/proc/self/comm && read -r -u $fifo _) &
stuck=$!
is_stuck() { [[ $(<"/proc/$stuck/comm") == stuck ]] && in_state "$stuck" S; }
wait_until is_stuck
pause 1

run systrace top -b -v -n 1 --interval 50ms -p $stuck
check_match 'what is it hung on, and for how long?' \
	"$stuck +$stuck +stuck +0.0% +\\.{10} +[0-9.]+ s +uwait.pipe +$scratch/fifo.*Threads.*Exact: nothing was lost\." "$out"

systrace top --json -n 1 --interval 10ms -o "$scratch/json" -p $stuck
check_json 'its age is from before the watch' "$scratch/json" \
	'.snapshots[0] | .rows[0].state_ns >= .time_ns + 1e9 and .rows[0].idle == false'

# shellcheck disable=SC2016
systrace top --json --interval 50ms -o "$scratch/json" \
	bash -c 'for i in 1 2 3 4 5; do printf %01000d 0; read -t 0.06 -u "$1"; done >/dev/null; :' - $fifo
check_json 'each snapshot has only its own interval, and together they have every byte' "$scratch/json" \
	'.lost == 0 and (.snapshots | length >= 2) and ([.snapshots[].rows[].write_bytes] | add) == 5000 and
	([.snapshots[].interval_ns] | add) == .wall_ns'

module_load watch=none
run systrace top -b -n 1 --interval 50ms -p $stuck
check_match 'an age that no watch knows is a lower bound' " +>[0-9.]+ m?s .*uwait.pipe" "$out"
run systrace top -b -n 1 --interval 50ms
check_match 'idle kernel threads are only counted' 'and [0-9]+ idle kernel threads' "$out"
finish
