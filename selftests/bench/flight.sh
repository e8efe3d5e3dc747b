#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: icount
# What a flight recorder, with its unit's settings, costs a machine that does nothing.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"
# shellcheck source=selftests/bench/modes.bash
. "$(dirname "$0")/modes.bash"
# shellcheck source=tools/systemd/default/systrace-flight
. tools/systemd/default/systrace-flight

seconds=60

keep_in_memory sh -c 'sleep 0 && systrace --version'
busy sleep $seconds
idle_ns=$busy_ns
module_load watch=none
label='the recorder'
# shellcheck disable=SC2086
in_background systrace record -o "$out_dir/saves" $OPTIONS
sleep $seconds
busy sleep $seconds
echo "instructions a second: $((idle_ns / seconds)) idle, and $(((busy_ns - idle_ns) / seconds)) more with the recorder"
echo "memory: $(($(stat_of memory_bytes) / 1024)) KiB in the module, and $(awk '/^VmRSS/ { print $2 }' "/proc/$background/status") in the tool"
leave_mode
