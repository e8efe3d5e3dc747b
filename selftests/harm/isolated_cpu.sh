#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A CPU that is kept from the kernel's unbound workers, as isolcpus does, gets no work and no call
# from the module, even while the watched program runs there. The kernel's own tracing is the witness.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"

[[ -e /sys/devices/system/cpu/cpu1 ]] || skip_all 'there is no second CPU'
module_load watch=time
taskset -p 1 $$ >/dev/null
set_for_now /sys/devices/virtual/workqueue/cpumask 1

tracing=/sys/kernel/tracing/instances/systrace-test
mkdir $tracing || die 'cannot trace'
at_exit "rmdir $tracing"
echo workqueue:workqueue_execute_start >$tracing/set_event
# From 6.5 on, the functions that one CPU has another run can be traced too.
[[ ! -d $tracing/events/csd ]] || echo csd:csd_function_entry >>$tracing/set_event

for command in time 'record --force'; do
	# shellcheck disable=SC2086 # a command and its flag
	check "$command runs" systrace $command -o "$scratch/output" \
		taskset -c 1 sh -c "exec $workloads/storm /dev/shm 0.3 fork threads sockets >/dev/null"
done
wait_until stat_is watches 1
echo 0 >$tracing/tracing_on

ours() { grep -o '[a-z_.0-9]* \[systrace\]' "$tracing/per_cpu/cpu$1/trace" | sort -u; }
check_match 'the other CPU does work for the module' systrace "$(ours 0)"
check_equal 'the isolated one does none' '' "$(ours 1)"
finish
