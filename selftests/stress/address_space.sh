#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Address spaces that change beside page faults, under full preemption, a storm, and each kind of
# watch that looks at mappings.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"

reads=$(scaled 1000)
# Two share a CPU, and one roams.
churn="for cpus in 0 0 0,1; do taskset -c \$cpus $workloads/map_and_fault $reads & done; wait"

module_load
preempt_fully
start=$(stat_of memory_bytes)
storm_start exec files
for command in time 'io --pages' why 'locks --rate 999' 'record --force --max-stack 4'; do
	# shellcheck disable=SC2086 # a command and its flags
	run systrace $command -o "$scratch/output" sh -c "$churn"
	check_equal "$command succeeds" 0 "$status"
	check "$command: the tables are sound" tables_are_sound
done
systrace io --json -i "$scratch/output" -o "$scratch/report"
check_json 'the recording has every read' "$scratch/report" \
	"[.files[] | select(.name == \"/dev/zero\").reads] | add == 3 * $reads"
storm_end
check_memory_returns "$start"
finish
