#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# locks, on staged contention and on programs that were stuck before the watch began.
# shellcheck disable=SC2016,SC2317 # for jq; functions that wait_until calls
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/services.sh"

words='def lock($name): first(.locks[] | select(.symbol == $name));
	def in($name): any(.stack[]; .symbol == $name);
	def cycles: .deadlocks | map(length) | sort;
	def closed: all(.deadlocks[]; map(.held_by) == (map(.tid) | .[1:] + .[:1]));'

cp "$workloads/functions" job
systrace record -q --stacks --time-only -o run.st ./job contention
rm job
systrace locks --json -i run.st -o locks
check_json 'the contended mutex leads, by its symbol, though the program is gone' locks "$words"'
	.deadlocks == [] and (.locks[0] | .symbol == "cache_lock" and .kind == "mutex" and .idle_ns == 0 and
	.max_ns > 100e6 and (.waiters[0] | .comm == "request" and .threads == 4 and in("look_up")))'
check_json 'waiters that passed it on are not charged' locks "$words"'lock("cache_lock") | .wait_ns as $all |
	.holders[0] | .comm == "refresher" and in("refresh_cache") and .ns > 0.8 * $all'
check_json "an rwlock's reader waited for its writer" locks "$words"'
	first(.locks[] | select(.kind == "rwlock")) | (.symbol | startswith("table_lock")) and
	(.waiters[0] | in("read_table")) and (.holders[0] | in("rewrite_table"))'
check_json 'a condition variable is idle, and ranks below them' locks '
	(.locks | map(.kind) | index("condition") > index("rwlock")) and
	all(.locks[] | select(.kind == "condition"); .idle_ns == .wait_ns and .waiters[0].comm == "spare")'
run systrace locks -i run.st
check_match 'the text says that holders are inferred' "HELD UP$first_row cache_lock.*inferred from who woke" "$out"

# all_blocked PID: each thread but the first
all_blocked() {
	local task

	for task in /proc/"$1"/task/*; do
		[[ ${task##*/} == "$1" ]] || in_state "${task##*/}" S || return
	done
}

"$workloads/functions" deadlocks >stuck &
stuck=$!
wait_until test -s stuck
wait_until all_blocked $stuck
systrace record -q --stacks --time-only -d 1 -p $stuck -o stuck.st
systrace locks --json -i stuck.st -o locks
check_json 'two old cycles are found, without the thread that only queues behind one' locks "$words"'
	cycles == [2, 4] and closed and (.deadlocks[] | select(length == 2) | all(in("take_two")) and
	(map(.lock[:10]) | sort) == ["cache_lock", "queue_lock"])'
systrace why --json -d 1 -p $stuck -o why
check_json 'why has them too' why "$words"'cycles == [2, 4] and closed'
run systrace top -b -n 1 -d 1 -p $stuck
check_match 'and so has top' 'Deadlock.*cache_lock' "$out$err"

"$workloads/functions" file-deadlock >files &
both_wait() { (($(grep -c -e '->' /proc/locks) == 2)); }
wait_until both_wait
systrace locks --json -d 1 -p $! -o locks
check_json 'a flock and a POSIX lock make a cycle across processes' locks "$words"'cycles == [2] and closed and
	(.deadlocks[0] | all(in("lock_file")) and (map(.pid) | unique | length) == 2 and
	(map(.lock | sub(".*/"; "")) | sort) == ["a.lock", "b.lock"])'
finish
