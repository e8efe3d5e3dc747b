#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # wait_until calls the functions
# `systrace trace` while things happen: filters in the kernel, blocked calls, floods, and itself.
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/tracelib.sh"
module_load watch=none
cd "$scratch" || exit 1

# filtered NAME CALLS FLAG...: what is left of trace_mix's calls, live and from a recording
filtered() {
	systrace trace -w -o live "${@:3}" "$workloads/trace_mix" "$scratch"
	systrace trace -w -o replayed "${@:3}" -i mix.rec
	check_equal "$1" "$2, $2" "$(calls_of live), $(calls_of replayed)"
}

mkdir in
systrace record -o mix.rec "$workloads/trace_mix" "$scratch" 2>/dev/null
filtered 'names and classes' 'mkdirat openat openat openat unlinkat socket getppid' \
	-e '%file,%net,getppid,!execve,readlink*'
filtered 'failures' 'mkdirat openat unlinkat' --failure -e '%file,%desc,!readlink*'
filtered 'a duration that is reached' nanosleep --duration 40 -e nanosleep
filtered 'one that is not' '' --duration 10m
filtered 'a folder' 'mkdirat openat write close unlinkat' -P "$scratch/in"

systrace trace -s --json -e close,getppid -o summary "$workloads/trace_loop" 2 50
check_json 'the summary alone' summary \
	'length == 1 and (.[0].syscalls | map([.name, .calls, .errnos])) == [["close", 100, {"EBADF": 100}]]' -s

mkfifo fifo
systrace trace -o blocked -e openat "$workloads/trace_mix" "$scratch" fifo &
tracer=$!
wait_until has_line 'flags: RDONLY\|NOCTTY\) \.\.\.' blocked
: >fifo
wait $tracer
printf '%s\n' 'openat(dfd: CWD, filename: "fifo", flags: RDONLY|NOCTTY) ...' \
	'... [continued]: openat()) = 3*' '+++ exited with 0 +++' >expected
check_lines 'a blocked call is shown, and then its end' expected blocked

exec {held}<>fifo
(read -r -u "$held" _) &
reader=$!
wait_until in_state $reader S
systrace trace -o attached -p $reader &
tracer=$!
wait_until has_line ' read\(' attached
echo >&"$held"
wait $tracer
printf '%s\n' "read(fd: $held<$scratch/fifo>, *) ..." '... [continued]: read()) = 1' >expected
check_lines 'a call that was blocked before the trace began' expected attached

# counted FILE: the closes of trace_loop, how many were out of turn, and the losses marked and summed
counted() {
	awk '
		{ sub(/^[^:]*\): /, "") }
		/ close\(fd: -/ { calls++; gaps += $3 + 0 != --last[$1] }
		/^!!! LOST [0-9]+ syscall/ { marked += $3 }
		/^!!! LOST in all: [0-9]+ syscall/ { summed += $5 }
		END { print calls + 0, gaps + 0, marked + 0, summed + 0 }' "$1"
}

systrace trace -w --ring-size 64k -e close -o flood "$workloads/trace_loop" 4 3000 2>/dev/null
read -r calls gaps marked summed < <(counted flood)
check_equal 'a command loses no line, and each thread is in order' '12000 0 0' "$calls $gaps $summed"

# The tracer is stopped during the flood, so that its ring must overflow.
systrace trace -w -a --ring-size 64k -e close --failure -o lossy 2>warning &
tracer=$!
ready() { "$workloads/trace_loop" 1 1 && has_line 'close\(fd: -1\)' lossy; }
wait_until ready
kill -STOP $tracer
wait_until in_state $tracer T
"$workloads/trace_loop" 1 8000
kill -CONT $tracer
kill -TERM $tracer
wait $tracer
read -r calls gaps marked summed < <(counted lossy)
check_equal 'under -a losses are marked where they happen' "$summed" "$marked"
check 'and with the lines they make up the flood' test "$summed" -gt 3000 -a $((calls + summed)) -gt 8000
check_match 'and there is a warning' "not exact: .*syscall records dropped" "$(<warning)"

# The numbers of calls tell the three runs apart.
group=/sys/fs/cgroup/trace.$$
mkdir "$group" "$group/inner"
in_cgroup() { (echo 0 >"$1/cgroup.procs" && exec "${@:2}"); }
systrace trace -w -G "$group" -e close --failure -o grouped &
tracer=$!
wait_until sleeps_in $tracer poll
in_cgroup "$group" "$workloads/trace_loop" 1 3
"$workloads/trace_loop" 1 5
in_cgroup "$group/inner" "$workloads/trace_loop" 1 9
kill -TERM $tracer
wait $tracer
check_equal '-G shows a cgroup and those below it, and nothing else' '0 12 0 0 0' "$? $(counted grouped)"
wait_until rmdir "$group/inner"
wait_until rmdir "$group"

systrace trace -a -w > >(exec cat >everything) &
tracer=$!
seen() { "$workloads/trace_loop" 1 "$1" && has_line "close\(fd: -$1\)" everything; }
wait_until seen 1
wait_until seen 2
kill -TERM $tracer
wait $tracer
check_equal 'neither the tool nor its reader is traced' '' \
	"$(grep -m3 -E "\): (systrace/$tracer|cat/[0-9]+) (write|ioctl|ppoll|read\(fd: 0)" everything)"
finish
