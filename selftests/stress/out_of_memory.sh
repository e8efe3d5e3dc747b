#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The OOM killer, in a cgroup and on the whole machine, during a storm and a watch.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"

hog="echo 1000 >/proc/self/oom_score_adj; exec nice -n -20 $workloads/hog"

# check_killed NAME SCRIPT
check_killed() {
	run systrace time --json -o "$scratch/report" sh -c "$2"
	check_equal "$1: the hog is killed" 137 "$status"
	check_json "$1: its time is reported" "$scratch/report" '.tasks | any(.comm == "hog" and .oncpu_ns > 0)'
	check "$1: the tables are sound" tables_are_sound
}

module_load
start=$(stat_of memory_bytes)
storm_start fork exec threads rename sockets

echo +memory >/sys/fs/cgroup/cgroup.subtree_control
cgroup=$(mktemp -d -p /sys/fs/cgroup)
echo 8M >"$cgroup/memory.max"
check_killed cgroup "echo 0 >$cgroup/cgroup.procs; $hog"
rmdir "$cgroup"

if [[ ${SYSTRACE_GUEST-} ]]; then
	# Filling most of the memory with a file is far quicker than leaving it all to the hog.
	mkdir "$scratch/ballast"
	mount -t tmpfs -o size=100% ballast "$scratch/ballast"
	read -r _ free_kb _ < <(grep MemFree /proc/meminfo)
	nice -n -20 fallocate -l $((free_kb * 9 / 10))K "$scratch/ballast/file"
	check_killed machine "$hog"
	umount "$scratch/ballast"
else
	skip machine 'only a throw-away guest is run out of memory'
fi
storm_end
check_memory_returns "$start"
finish
