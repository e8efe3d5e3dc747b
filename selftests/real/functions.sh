#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# profile and locks in each language. In every program the work is in a function named recount.
# shellcheck disable=SC2016 # for jq
. "$(dirname "$0")/../lib/testlib.sh"
require_programs java node python3 runc
. "$(dirname "$0")/../lib/runtime.sh"

words='def hot($name): first(.functions[] | select(.symbol // "" | test($name))).oncpu_ns // 0;
	def in($name): any(.stack[]; .symbol // "" | test($name));'

# take COMMAND...: leaves profile.json and locks.json
take() {
	systrace record -qf --stacks --time-only -o run.st "$@" || die "failed: $*"
	report profile
	report locks
	note "$(systrace profile --limit 3 -i run.st; systrace locks --limit 2 -i run.st)"
}

# runs_in NAME REGEX MILLISECONDS
runs_in() { check_json "$1" profile.json "$words"'hot($name) > $ms * 1e6' --arg name "$2" --argjson ms "$3"; }

held_by_recount() {
	check_json "$1" locks.json "$words"'.locks[0] | .wait_ns as $all | (.waiters[0] | in("peek")) and
		([.holders[] | select(in("recount")).ns] | add) > 0.8 * $all'
}

take "$built/hot-cc"
runs_in 'C++ is demangled' '^shop::recount$' 1000
held_by_recount 'a std::mutex has its holder'
check_json 'and its symbol' locks.json '.locks[0].symbol == "shop::stock_lock"'
check_json "a stripped library has its debug package's names" profile.json "$words"'hot("^__libc_start_call_main$") > 0'

take "$built/hot-rs"
runs_in 'Rust is demangled' '^hot::recount$' 1000
held_by_recount "Rust's Mutex has its holder"

take "$built/hot"
runs_in 'Go is named' '^main\.recount$' 1000
check_json 'and unwound' profile.json "$words"'hot("^runtime\\.main$") >= hot("^main\\.recount$")'

take node --perf-basic-prof --interpreted-frames-native-stack "$sources/hot.js"
runs_in "Node's compiled code is named" 'recount .*hot\.js' 1000

take java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer -XX:TieredStopAtLevel=1 \
	-XX:CompileThresholdScaling=0.01 -cp "$built" Hot
runs_in "Java's compiled code is named" 'Hot\.(re)?count' 1000
check_json 'a monitor has its waiters and its holder' locks.json \
	'first(.locks[] | select(.waiters[0].comm | startswith("peeker"))) | .wait_ns > .idle_ns and any(.holders[]; .comm == "counter")'

take python3 "$sources/hot.py"
check_json 'Python is said to be an interpreter' profile.json "$words"'
	(.sampling.interpreter | startswith("python")) and hot("_PyEval_EvalFrameDefault") > 1e9'
check_json 'the GIL holds its threads up' locks.json '.locks[0] | .wait_ns - .idle_ns > 1e9 and .holders[0].threads > 1'

mkdir -p box/rootfs
cp "$workloads/functions" box/rootfs/job
runc spec -b box
jq '.process.terminal = false | .process.args = ["/job", "bystander"]' box/config.json >config.json && mv config.json box/
take runc run --no-pivot -b box box </dev/null
rm -r box
systrace profile --json -i run.st -o profile.json
runs_in "a container's program is named, after the container is gone" '^burn_awaited$' 200
finish
