#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each command ends while a real-time spinner monopolises a CPU, even if the watched program runs
# there, and makes the module name its files and find memory for its threads.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
# shellcheck source=selftests/lib/monopoly.sh
. "$(dirname "$0")/../lib/monopoly.sh"

module_unload
cd /dev/shm || exit 1
job=("${above_the_spinner[@]}" "$workloads/storm" . 0.1 fork threads)
monopoly_start

check_ends 'the tool loads and unloads the module' systrace time "${job[@]}"
check 'and it is gone' test ! -d /sys/module/systrace
check_ends insmod insmod "$SYSTRACE_MODULE"
for command in time syscalls 'io --pages' tree why trace 'record --force' 'top -b'; do
	# shellcheck disable=SC2086 # a command and its flag
	check_ends "$command" systrace $command -o "$scratch/output" "${job[@]}"
done
check_ends 'time -a' systrace time -a -d 100ms
check_ends metrics systrace metrics
check_ends doctor sh -c 'systrace doctor | grep "watch.*works"'
check_ends 'the tables' cat "$tables"/*
check_ends 'a change of parameter' sh -c "echo time >$parameters/watch"
check_ends rmmod module_unload
monopoly_end
finish
