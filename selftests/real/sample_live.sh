#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each report watches a cgroup while it is recorded too, and must say the same with -i.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs gzip
. "$(dirname "$0")/../lib/runtime.sh"

# Each watch reads the clock for itself at its start, and at a birth, an exec and a call. These leave
# out what depends on that. The waits that remain are the same to the nanosecond.
declare -A same=(
	[time]='[.waits[], (.tasks[] | del(.lifetime_ns, .kwait_ns, .reasons["kwait.runqueue"]))] | sort'
	[io]='[.types[], .processes[], .files[] | del(.io_ns)] | sort'
	[syscalls]='.syscalls | map({name, calls, errors, errnos}) | sort'
	[tree]='.processes | map(with_entries(select(.key | test("(begin|end|wall|lifetime|cpu|user|sys|kwait)_ns") | not)))'
	[why]='.path | map(select(.tid) | del(.start_ns, select(.reason | IN("running", "runqueue")).ns))'
)
new_cgroup
systrace record -qo run.st -G "$cgroup" &
watchers=($!)
for report in "${!same[@]}"; do
	systrace "$report" --json -o "$report.live" -G "$cgroup" &
	watchers+=($!)
done
wait_until stat_is watches ${#watchers[@]}
for watcher in "${watchers[@]}"; do wait_until sleeps_in "$watcher" poll; done
# A watch of a command lasts until its last thread has left the CPU, which is later than its parent can tell.
systrace time -o /dev/null "$workloads/accounted" "$cgroup" /dev/null sh -c 'seq 30000 | gzip >packed && exec sync packed' ||
	die 'the job failed'
kill -TERM "${watchers[@]}"
wait "${watchers[@]}"

for report in "${!same[@]}"; do
	systrace "$report" --json -o "$report.read" -i run.st
	check_json "$report" "$report.live" "[., \$read[0] | ${same[$report]}] | (.[0] | length) > 2 and .[0] == .[1]" \
		--slurpfile read "$report.read"
done
finish
