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

run systrace top -b -v -n 1 --interval 50ms -p $stuck
check_match 'what is it hung on, and since before the watch?' \
	"$stuck +$stuck +stuck +0.0% +\\.{10} +>[0-9.]+ m?s +uwait.pipe +$scratch/fifo.*Threads.*Exact: nothing was lost\." "$out"

# shellcheck disable=SC2016
systrace top --json --interval 50ms -o "$scratch/json" \
	bash -c 'for i in 1 2 3 4 5; do printf %01000d 0; read -t 0.06 -u "$1"; done >/dev/null; :' - $fifo
check_json 'each snapshot has only its own interval, and together they have every byte' "$scratch/json" \
	'.lost == 0 and (.snapshots | length >= 2) and ([.snapshots[].rows[].write_bytes] | add) == 5000 and
	([.snapshots[].interval_ns] | add) == .wall_ns'
finish
