#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Calls on every CPU at once, each with a ring of its own. `make stress` gives this run 32 CPUs.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"

cpus=$(nproc) calls=$(scaled 2500)
# On each CPU, more calls than the smallest ring holds.
everywhere="for cpu in $(seq -s ' ' 0 $((cpus - 1))); do taskset -c \$cpu $workloads/trace_loop 1 $calls & done; wait"
note "$cpus CPUs"

tasks() { sed -E 's|.*/([0-9]+) .*|\1|' /proc/loadavg; }

module_load
start=$(stat_of memory_bytes) tasks_at_start=$(tasks)
check 'a recording is made' systrace record -q --max-hold 0 --ring-size 64k -o "$scratch/recording" sh -c "$everywhere"
systrace syscalls --json -i "$scratch/recording" -o "$scratch/report" 2>/dev/null
check_json 'its totals have every call' "$scratch/report" \
	"(.syscalls[] | select(.name == \"close\").errnos.EBADF) == $cpus * $calls"
# shellcheck disable=SC2016 # for awk
check_equal "it has each call's record, and each thread's in order" "$((cpus * calls)) 0" "$(
	systrace trace -w -e close --failure -i "$scratch/recording" 2>/dev/null | awk '
		{ sub(/^[^:]*\): /, "") }
		/ close\(fd: -/ { calls++; gaps += $3 + 0 != --last[$1] }
		END { print calls + 0, gaps + 0 }')"

storm_start
for command in why locks 'io --pages' 'record --force'; do
	# shellcheck disable=SC2086 # a command and its flag
	run systrace $command -o "$scratch/output" -a -d 500ms
	check_equal "$command -a under a storm" 0 "$status"
done
check 'the tables are sound' tables_are_sound
storm_end
# The kernel has started workers on each CPU meanwhile, and the tables keep 2 KiB for a live thread.
# With lockdep's maps in them, its two largest records are twice the size: 1,024 and 256 bytes more.
per_thread=2048
[[ ${SYSTRACE_KERNEL-} != debug* ]] || ((per_thread += 1024 + 256))
new_tasks=$(($(tasks) - tasks_at_start))
note "$new_tasks more threads; $start bytes at the start, and now $(stat_of memory_bytes)"
check_memory_returns $((start + (new_tasks > 0 ? new_tasks : 0) * per_thread))
check 'the module unloads' module_unload
finish
