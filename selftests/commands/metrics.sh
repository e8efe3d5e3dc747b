#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# `systrace metrics` against the module. selftests/prometheus/ takes its output on to a server.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"

file=$scratch/systrace.prom

# sample PREFIX: the value of the line that begins so
sample() {
	local line

	while read -r line; do
		[[ $line != "$1"* ]] || echo "${line##* }"
	done <"$file"
}

# Prints the counters of the first file that are lower in the second, or gone from it.
fallen() {
	awk '/^#/ { next } { value = $NF; $NF = "" } NR == FNR { old[$0] = value; next }
		value >= old[$0] { delete old[$0] } END { for (name in old) print name }' "$1" "$2"
}

# Runs children that write 1 + 2 + ... + 10 bytes.
work() { (echo 0 >"$group/cgroup.procs" && "$workloads/family" many 10 && :); }

module_unload
check_fails 'without the module' 125 'not loaded.*modprobe systrace' systrace metrics
module_load watch=none
check_fails 'under watch=none' 125 'watch=none.*echo all' systrace metrics

group=/sys/fs/cgroup/metrics.$$
labels="cgroup=\"/metrics.$$\",command=\"family\""
mkdir "$group"
echo all >"$parameters/watch"
work
systrace metrics -o "$file"
check_equal 'bytes by cgroup and command' 55 "$(sample "systrace_io_bytes_total{$labels,direction=\"write\"}")"
check_match 'seconds too' '[1-9]' "$(sample "systrace_task_seconds_total{$labels,bucket=\"oncpu\"}")"
check_equal 'the cgroup has a name' 1 \
	"$(sample "systrace_cgroup_info{cgroup=\"/metrics.$$\",container=\"metrics.$$\"}")"

# The second name keeps the old file, as a reader that has it open does.
ln "$file" "$scratch/old"
rmdir "$group" && mkdir "$group"
work
systrace metrics -o "$file"
check 'the file is replaced, not rewritten' test ! "$file" -ef "$scratch/old"
check_equal 'a cgroup that is made again goes on counting' 110 \
	"$(sample "systrace_io_bytes_total{$labels,direction=\"write\"}")"
check_equal 'no counter falls' '' "$(fallen "$scratch/old" "$file")"

# This shell is idle while its child sleeps, and a stopped one is not.
(echo 0 >"$group/cgroup.procs" && printf parent >/proc/self/comm && sleep 0.2 && :)
(echo 0 >"$group/cgroup.procs" && printf stopped >/proc/self/comm && kill -STOP $BASHPID) &
wait_until in_state $! T
pause 0.2
systrace metrics -o "$file"
kill -CONT $! && wait $!
# uwait_ms FAMILY COMMAND
uwait_ms() {
	local seconds

	seconds=$(sample "systrace_$1_seconds_total{cgroup=\"/metrics.$$\",command=\"$2\",bucket=\"uwait\"}")
	[[ $seconds ]] && echo $((10#${seconds/./} / 1000000))
}
check 'a wait for a child is idle' test "$(uwait_ms idle parent)" -ge 100
check 'a stop is a wait' test "$(uwait_ms task stopped)" -ge 100
check_equal '... but not an idle one' 0 "$(uwait_ms idle stopped)"

echo 4 >"$parameters/max_series"
echo time >"$parameters/watch"
work
systrace metrics >"$file"
check_equal 'max_series bounds the series' 5 "$(grep -c 'bucket="oncpu"' "$file")"
check_match '... and the rest is summed' '[1-9]' \
	"$(sample 'systrace_task_seconds_total{cgroup="[overflow]",command="[overflow]",bucket="oncpu"}')"
check_equal 'watch=time claims no bytes' '' "$(sample systrace_io_bytes_total)"
rmdir "$group"
finish
