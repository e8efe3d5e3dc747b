#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Fifty loads and unloads under storms of fork, exec, rename and I/O.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"

modes=(all time all none all)
cycles=$(scaled 50) unsound=0 failed_tools=0 slowest=0
storm_start
for ((cycle = 0; cycle < cycles; cycle++)); do
	module_load "watch=${modes[cycle % 5]}"
	case $((cycle % 5)) in
	0) tables_are_sound || ((++unsound)) ;;
	1) echo all >"$parameters/watch" ;;
	3) systrace record --force -d 100ms -o "$scratch/recording" -p "$storm_pid" 2>"$scratch/err" || ((++failed_tools)) ;;
	esac
	began=$SECONDS
	module_unload
	((SECONDS - began <= slowest)) || slowest=$((SECONDS - began))
done
note "the slowest unload took $slowest s"
check_equal 'the tables were sound' 0 $unsound
check_equal 'each recording succeeded' 0 $failed_tools
storm_end
finish
