#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Loads, watches and unloads while a real-time spinner monopolises a CPU, with a storm on the other
# and bursts that outrank the spinner.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"
# shellcheck source=selftests/lib/monopoly.sh
. "$(dirname "$0")/../lib/monopoly.sh"

commands=(time 'io --pages' why trace 'record --force')
modes=(all time none)
burst=("${above_the_spinner[@]}" "$workloads/storm" /dev/shm 0.3 fork threads rename)

[[ ! -e /run/job/heartbeat ]] || check 'if this guest sticks, it shows its stacks' grep -qw unknown_nmi_panic /proc/cmdline
monopoly_start
storm_start fork exec threads sockets
for ((cycle = 0; cycle < $(scaled 10); cycle++)); do
	mode=${modes[cycle % 3]} command=${commands[cycle % 5]}
	check_ends "load with watch=$mode" module_load "watch=$mode"
	# shellcheck disable=SC2086 # a command and its flag
	check_ends "$command" systrace $command -o "$scratch/output" "${burst[@]}"
	check_ends 'the tables are sound' tables_are_sound
done

# Another tracer detaches on the spinner's CPU, where the worker for its grace period is then starved.
events=$scratch/tracing/events/sched/sched_process_free
mkdir "$scratch/tracing"
mount -t tracefs none "$scratch/tracing"
at_exit "umount $scratch/tracing"
module_load watch=none
pause_spinner sh -c "echo 1 >$events/enable"
[[ $(<"$events/enable") == 1 ]] || die 'cannot trace'
"${above_the_spinner[@]}" sh -c "echo 0 >$events/enable" &
wait_until eval "has_ended $! || in_state $! D"
# shellcheck disable=SC2317 # called by check
ends_or_is_refused() { run_to_end systrace time true || was_refused; }
check 'a watch does not hang behind a grace period that is stuck' ends_or_is_refused
note "$(<"$scratch/err")"
pause_spinner
check_ends 'and starts after a pause of the spinner' systrace time true
check_ends rmmod module_unload
monopoly_end
storm_end
finish
