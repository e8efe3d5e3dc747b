#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each workload makes calls and prints the lines that `systrace trace` must show for them.
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/tracelib.sh"
module_load watch=none
cd "$scratch" || exit 1

# traced NAME STATUS WORKLOAD ARGS...
traced() {
	systrace trace --whole --strings 8 -o "$3.trace" "$workloads/$3" "${@:4}" >"$3.expected"
	check_equal "$1: the exit status is the command's" "$2" $?
	check_lines "$1" "$3.expected" "$3.trace"
}

traced 'files and memory' 0 trace_files "$scratch"
traced 'sockets and polls' 0 trace_sockets
traced 'structs, and what they point to' 0 trace_structs
traced 'AIO' 0 trace_requests aio
if is_blind io_uring; then
	skip io_uring "the kernel's tracepoints do not name its requests"
else
	traced io_uring 0 trace_requests uring
fi
traced 'outputs that were not written, and odd numbers' 0 trace_outputs
for report in syscalls 'trace -s --failure'; do
	# shellcheck disable=SC2086 # a command and its flags
	systrace $report -o odd "$workloads/trace_outputs" >/dev/null
	check_match "$report counts the call -1 by its number" $'\nsyscall_-1 +1 +1 ' "$(<odd)"
done

: >held
pause 0
pause 600 40<held 41</dev/null &
first=$!
sleep 600 40<held 41</dev/null &
second=$!
wait_until has_line '^sleep$' "/proc/$second/comm"
wait_until test -e "/proc/$first/fd/41"
traced 'processes and signals' 139 trace_tasks "$first" "$(<"/proc/$first/comm")" "$second" sleep \
	"$scratch/held"

if [[ -x $workloads/trace_calls32 ]]; then
	traced 'a 32-bit program' 0 trace_calls32
else
	skip 'a 32-bit program' 'not an x86 machine'
fi
finish
