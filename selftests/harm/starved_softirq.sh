#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Commands end while a spinner starves its CPU's softirq thread too, which on 6.1 stops the
# machine's normal RCU grace periods.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
# shellcheck source=selftests/lib/monopoly.sh
. "$(dirname "$0")/../lib/monopoly.sh"

# Only a kernel whose tracepoints cannot make do with an expedited grace period may refuse.
# shellcheck disable=SC2317 # called by check_ends
works_or_is_refused() {
	systrace "$@" && return
	! grep -qw start_poll_synchronize_rcu_expedited /proc/kallsyms && grep -q 'grace periods stand still' "$scratch/err"
}

module_load watch=none
cd /dev/shm || exit 1
# On PREEMPT_RT the kernel's own timers would stop.
if [[ $(uname -v) == *PREEMPT_RT* ]]; then monopoly_start; else monopoly_start bare; fi
# Each of these attaches the probes that the last one detached.
for command in time 'record --force' why; do
	# shellcheck disable=SC2086 # a command and its flag
	check_ends "$command" works_or_is_refused $command -o "$scratch/output" "${above_the_spinner[@]}" \
		"$workloads/storm" . 0.1 fork threads
done
monopoly_end
wait_until rmmod systrace 2>/dev/null
ok 'the module unloads once the spinner has gone'
finish
