#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Idle waits, peers, requests and neighbours, on workloads whose answers are known.
# shellcheck disable=SC2016 # the dollars in single quotes are jq's
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/services.sh"

connection=$(systrace time --by thread --json -o idle "$workloads/waiters") || die 'the waiters failed'
check_json 'each wait for work is idle, and each other is not' idle '
	def held: .ulock_ns + .uwait_ns + .net_ns - .idle_ns;
	[.tasks[] | select(.comm | test("^[ih]-"))] | (length == 26) and (map(select(
		if .comm < "i" then held < 200e6 else held != 0 or .idle_ns < 200e6 end) | "\(.comm): \(held) held, \(.idle_ns) idle;") |
		if length == 0 then true else error(join(" ")) end)'
check_json 'a join is idle, a pool is one group, a lock has its symbol, and epoll its descriptor' idle '
	([.waits[] | select(.thread == "waiters" and .reason == "ulock.futex")] | max_by(.wait_ns) | .wait_ns > 0 and .idle_ns == .wait_ns) and
	(.groups[] | select(.name == "i-pool-*").threads) == 2 and
	(.waits[] | select(.symbol == "contended_lock") | .thread == "h-mutex" and .idle_ns == 0) and
	(.waits[] | select(.name == $connection) | .thread == "h-loop" and .wait_ns >= 200e6 and .idle_ns == 0) and
	.totals.idle_ns == ([.tasks[].idle_ns] | add) and all(.totals, .tasks[]; .user_ns + .sys_ns == .oncpu_ns)
	' --arg connection "$connection"

# On PREEMPT_RT, about one reader in a thousand finds its socket still locked by the packet that woke it.
systrace time --by thread --json -o owing "$workloads/waiters" 500 || die 'the requests failed'
check_json 'a condition is never idle while an answer is owed' owing '
	.waits[] | select(.thread == "owing" and .reason == "ulock.futex") | .waits >= 500 and .idle_ns == 0'

# Two requests on each of two slow connections, with long pauses between, and three quick connections.
cat >job <<EOF
read -r < <($workloads/backend 7061 100)
read -r < <($workloads/backend 7062 0)
$workloads/backend ask 7062 3 5 0 && $workloads/backend ask 7061 2 2 150
EOF
systrace record -qo run.st bash job || die 'the requests failed'
pkill -x backend
systrace io --by peer --json -i run.st -o peers
check_json "a peer's row has its connections, exchanges and bytes, from both ends" peers '
	(.peers | map(select(.name | startswith("tcp:"))) |
		map([.name, .role, .connections, .exchanges, .errors, .read_bytes, .write_bytes]) | sort) == [
		["tcp:127.0.0.1:7061", "client", 2, 4, 0, 4 * 41, 4 * 18], ["tcp:127.0.0.1:7061", "server", 2, 4, 0, 4 * 18, 4 * 41],
		["tcp:127.0.0.1:7062", "client", 3, 15, 0, 15 * 41, 15 * 18], ["tcp:127.0.0.1:7062", "server", 3, 15, 0, 15 * 18, 15 * 41]] and
	all(.peers[] | select(.name | endswith(":7061")); .mean_ns >= 100e6 and .max_ns >= .mean_ns)'
systrace why --slowest 19 --json -i run.st -o slowest
check_json "a slow request's path has its server's sleep, and not its client's" slowest '
	(.exchanges | length) == 19 and all(.exchanges[]; .ns == ([.causes[].ns] | add) and all(.causes[]; .idle | not)) and
	([.exchanges[] | select(.peer | endswith(":7061")) | .pid as $server |
		all(.causes[] | select(.reason == "sleep"); .pid == $server) and any(.causes[]; .reason == "sleep")] ==
	 [true, true, true, true])'

# The hog is not watched, and its cgroup is gone before the report.
mkdir /sys/fs/cgroup/hog.service || die 'cannot make a cgroup'
at_exit '[[ ! -d /sys/fs/cgroup/hog.service ]] || rmdir /sys/fs/cgroup/hog.service'
mkfifo enough gone
(
	taskset -c 0 bash -c 'echo 0 >/sys/fs/cgroup/hog.service/cgroup.procs; printf hog >/proc/self/comm; >ready
		while :; do :; done' &
	read -r <enough
	kill $! && wait $!
	rmdir /sys/fs/cgroup/hog.service
	echo >gone
) 2>/dev/null &
wait_until test -e ready
# The kernel's count also has the waits between the fork and the watch's beginning.
systrace time --json -o neighbours taskset -c 0 bash -c 'read -r _ before _ </proc/self/schedstat
	until read -r _ waited _ </proc/self/schedstat && ((waited - before > 300000000)); do :; done; echo >enough; read -r <gone'
check_json 'a wait for a CPU is put down to who had it' neighbours '
	(.totals.reasons | .["kwait.runqueue"] + .["kwait.preempted"]) as $waited | ([.preempted_by[].ns] | add) <= $waited and
	(.preempted_by[0] | [.comm, .cgroup, .container] == ["hog", "/hog.service", "hog.service"] and .ns >= 150e6)'
finish
