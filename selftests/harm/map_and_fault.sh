#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An unprivileged program changes its address space beside its page faults, under full preemption.
# A probe that waited for the preempted thread would freeze the machine.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"

reads=2000
module_load
preempt_fully
run taskset -c 0 setpriv --reuid 65534 "$workloads/map_and_fault" $reads
check_equal 'the program ends' '0 ' "$status $err"
# shellcheck disable=SC2016 # for awk
check_equal 'the module saw each of its reads' $reads "$(awk '
	NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
	$NF == "/dev/zero" { reads += $column["reads"] }
	END { print reads }' "$tables/fds")"
finish
