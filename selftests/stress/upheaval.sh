#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Under a storm: tools that are killed mid-watch, CPUs that come and go, and random requests.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"

online=/sys/devices/system/cpu/cpu1/online
commands=(time io syscalls tree trace record why locks)

module_load
start=$(stat_of memory_bytes) probes=$(stat_of probes) watches=$(stat_of watches)
storm_start

for ((round = 0; round < 2 * ${#commands[@]}; round++)); do
	rm -f "$scratch/output"
	systrace "${commands[round / 2]}" -o "$scratch/output" -p "$storm_pid" &
	wait_until stat_is watches $((watches + 1))
	# A stopped reader leaves its ring full, and the storm waiting for room.
	((round % 2)) || kill -STOP $!
	pause 0.5
	kill -KILL $!
	wait $! 2>/dev/null
	wait_until stat_is watches "$watches"
done
check_equal 'killed tools leave no probe behind' "$probes" "$(stat_of probes)"

if echo 1 2>/dev/null >$online; then
	systrace record -o "$scratch/recording" -p "$storm_pid" &
	wait_until stat_is watches $((watches + 1))
	for ((round = 0; round < 10; round++)); do
		for state in 0 1; do
			echo $state >$online || die "CPU 1 cannot be set to $state"
			pause 0.1
		done
	done
	kill -TERM $!
	wait $!
	check 'a recording outlasts ten CPU hotplugs' systrace time -o /dev/null -i "$scratch/recording"
else
	skip 'CPU hotplug' 'CPU 1 cannot go offline'
fi
check 'the tables are sound' tables_are_sound
storm_end
check_memory_returns "$start"

# This test loads the module for itself.
for seed in 2 3 4; do
	run env IOCTLS_SEED=$seed "IOCTLS_ROUNDS=$(scaled 300)" "$SYSTRACE_BUILD/selftests/module/ioctls" -t random_requests
	check_match "random requests, seed $seed" '^0 ' "$status $out $err"
done
finish
