#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Allocations and user copies that fail, where the module is on the stack.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"

faults=(/sys/kernel/debug/{failslab,fail_page_alloc,fail_usercopy})
[[ -e ${faults[0]}/require-start && $(uname -m) == x86_64 ]] ||
	skip_all 'the kernel cannot inject faults into one module: that takes FAULT_INJECTION_STACKTRACE_FILTER'

# fail PERCENT
fail() {
	local fault

	for fault in "${faults[@]}"; do echo "$1" >"$fault/probability"; done
}

for fault in "${faults[@]}"; do
	# Where x86-64 loads modules. This kernel has no others.
	echo 0xffffffffa0000000 >"$fault/require-start"
	echo 0xffffffffff000000 >"$fault/require-end"
	echo 0 >"$fault/verbose"
	echo -1 >"$fault/times"
	[[ ! -e $fault/ignore-gfp-wait ]] || echo N >"$fault/ignore-gfp-wait"
done
echo 0 >"${faults[1]}/min-order"
trap 'fail 0; testlib_clean_up' EXIT

refused=0
for percent in 1 1 2 2 3 3 5 5 8 8 12 12 20 20 30 30 50 50 100; do
	fail $percent
	insmod "$SYSTRACE_MODULE" 2>/dev/null || ((++refused))
	module_unload
	fail 0
done
check "loading fails cleanly: $refused times of 19" test $refused -gt 0

module_load
start=$(stat_of memory_bytes)
storm_start
crashed=0
for percent in 1 2 5 10 20 40 100; do
	fail $percent
	for command in time io record; do
		rm -f "$scratch/output"
		run systrace $command -d 300ms -o "$scratch/output" -p "$storm_pid"
		((status == 0 || status == 125)) || ((++crashed))
	done
	cat "$tables"/* &>/dev/null
	fail 0
done
check_equal 'the tool reports, or says that it cannot' 0 $crashed
check 'the tables are sound' tables_are_sound
check "what was dropped is counted: $(stat_of lost)" test "$(stat_of lost)" -gt 0
storm_end
check_memory_returns "$start"
finish
