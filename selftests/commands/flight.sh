#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The flight recorder's three triggers, and what a save holds.
# shellcheck disable=SC2016,SC2317 # for jq and the inner shells; called by wait_until
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/flight.sh"
require_programs jq flock
module_load watch=none
cd "$scratch" || exit

has_written() { [[ $(<'old name') =~ (1234567){$1} ]]; }

# 1,000 bytes at first, and then 7 at a time, at most 20 times a second.
echo 'exec 5>"old name" 6<> <(:); printf %01000d 0 >&5; trap "touch passed-on" USR2
	while :; do printf 1234567 >&5; read -t 0.05 -u 6; done' >writer.sh
: >'old name'
recorder_start asked --keep 1s bash writer.sh 'an argument'
wait_until has_written 40
check_equal 'nothing is written without a reason' 0 "$(files_in asked)"
ask_for_save 1
check_match 'SIGUSR2 saves, for the owner only' '^600 asked/.*-signal-.*\.st$' "$(stat -c '%a %n' "$save")"
systrace io --json -i "$save" -o io
check_json "a file from before has its name, and only the window's bytes" io \
	'.save.trigger == "signal" and .wall_ns == 1e9 and
	 (.files[] | select(.name == $name) | .writes <= 21 and .write_bytes == 7 * .writes)' --arg name "$scratch/old name"
check_match 'a process from before has its arguments' "bash writer.sh 'an argument'" "$(systrace tree -i "$save")"
recorder_stop
wait_until has_settled 2
check_equal 'the signal was not passed on; the end of a killed command is saved' '143 2' "$status $(files_in asked)$(ls passed-on 2>/dev/null)"
check_match 'and that save says so' 'Saved because the command failed, with exit status 143' "$(systrace time -i "$save")"

FAMILY_LOG=turns recorder_start leaderless --keep 1s --time-only "$workloads/family" leaderless
wait_until grep -qs 'turn 30' turns
ask_for_save 1
systrace time --json -i "$save" -o leaderless.json
check_json 'a first thread that ended before the window has no time in it' leaderless.json \
	'.lost == 0 and .totals.lifetime_ns == 1e9'
systrace why --json -i "$save" -o why
check_json 'nor is it on the path' why '.lost == 0 and all(.path[]; .tid != .pid and .bucket != "unknown")'
systrace record --time-only -d 0.3 -p "$(jq '.tasks[0].pid' leaderless.json)" -o attached.st
systrace why --json -i attached.st -o why
check_json 'nor when a watch begins after its end' why '.lost == 0 and all(.path[]; .tid != .pid and .bucket != "unknown")'
recorder_stop

systrace record --keep 1000s --time-only -a -o early false 2>early.log &
recorder=$!
wait "$recorder"
systrace dump --json -i early/*.st | jq -s . >early.json
check_json "a save that reaches the watch's start has this shell, and not the recorder" early.json \
	'map(select(.type == "begin") | .tid) | any(. == $shell) and all(. != $recorder)' \
	--argjson shell $$ --argjson recorder "$recorder"

systrace record --keep 5s --time-only -o fine true
check_equal 'a command that succeeds leaves nothing' '0 0' "$? $(files_in fine)"

# Three wait for a lock that this shell holds, and a fourth is idle. Only one scope has them all and no more.
exec {held}>lock
flock $held
mkfifo go never
bash -c 'read -r <>never & for n in 1 2 3; do (read -r <go; exec flock lock true) & echo $! >>waiters; done; wait' {held}>&- &
family=$!
has_waiters() { [[ -e waiters ]] && mapfile -t waiters <waiters && ((${#waiters[@]} == 3)); }
wait_until has_waiters
recorder_start hung --keep 60s --on-stall 2s --time-only -p "$family,${waiters[0]},${waiters[1]},${waiters[2]}"
exec {go}<>go
printf '\n\n\n' >&$go
for waiter in "${waiters[@]}"; do wait_until sleeps_in "$waiter" locks_lock; done
wait_until has_settled 1
systrace why --json -i "$save" -o why
check_json 'a hang is saved while it lasts, and why begins at it' why \
	'.save.trigger == "stall" and (.save.stalls[0] as $first | $first.on == $lock and ($first.ended | not) and
	 $first.ns >= 4e9 and .path[0].start_ns == $first.start_ns and .wall_ns == $first.ns)' --arg lock "$scratch/lock"
flock -u $held
for waiter in "${waiters[@]}"; do wait_until test ! -e "/proc/$waiter"; done
recorder_stop
check_equal 'three waiters, and the end of their wait, make one save' '0 1' "$status $(files_in hung)"
finish
