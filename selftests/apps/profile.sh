#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# profile and why --stacks, on functions that time themselves. The workload has no frame pointers.
# shellcheck disable=SC2016 # for jq
. "$(dirname "$0")/../lib/testlib.sh"
require_programs strace
. "$(dirname "$0")/../lib/services.sh"

words='def function($name): first(.functions[] | select(.symbol == $name)) // {};
	def near($truth): (. // 0) - $truth | fabs < $truth / 10;
	def names: [.. | .symbol? // empty];'

# Where the host stops the guest, one sample stands for all of that time, and a timer that was just set runs
# on before its thread sleeps: so there are three tries.
for _ in 1 2 3; do
	cp "$workloads/functions" job
	systrace record -qf --stacks --time-only --rate 997 -o run.st ./job phases >truth || die 'record failed'
	rm job
	systrace profile --json -i run.st -o profile
	timed=$words'. as $profile | [$truth | splits("\n") | split(" ") | select(length == 2)] |
		length == 6 and all(. as [$name, $ns] | $profile | function($name).total_ns | near($ns | tonumber))'
	! jq -e --rawfile truth truth "$timed"' and ($profile | function("nap_once")).uwait_ns >= 300e6' profile >/dev/null || break
done
note "$(<truth)"
check_json 'each function is within a tenth of its own reading, though the program is gone' profile "$timed" \
	--rawfile truth truth
check_json 'the buckets of each function sum to its total, and sleep is idle' profile "$words"'
	all(.functions[]; .total_ns == .oncpu_ns + .ulock_ns + .uwait_ns + .klock_ns + .kwait_ns + .net_ns + .disk_ns + .faults_ns) and
	(function("nap_once") | .uwait_ns >= 300e6 and .idle_ns == .uwait_ns) and .functions[0].symbol == "burn_long"'
check_json "the kernel's frames lie under the program's" profile "$words"'
	function("read_zeros").oncpu_ns as $ns | function("read_zero") | .file == "[kernel]" and .oncpu_ns > $ns / 2'
run systrace profile -i run.st
check_match 'the text leads with what ran, and says how it was sampled' \
	"OWN$first_row burn_long .*Running: [0-9,]+ samples, at 997 Hz.*Sampled: nothing was lost" "$out"

run strace -o /dev/null -e trace=perf_event_open -e inject=perf_event_open:error=EACCES \
	systrace profile --idle "$workloads/functions" bystander
check_match 'without perf events there are the waits, and the cause' \
	'nap_once.*Running time has no stacks: perf events were not available \(Permission denied\)' "$out$err"

systrace record -q --stacks --time-only -o bystander.st "$workloads/functions" bystander
systrace why --stacks --json -i bystander.st -o why
systrace profile --json -i bystander.st -o profile
check_json 'a busy thread that nobody waits for is in the profile, and not in why' why "$words"'
	(names | index("burn_unawaited") == null and index("nap_once") != null) and
	(.causes[] | select(.reason == "running").functions[0].symbol) == "burn_awaited" and
	($profile[0] | function("burn_unawaited").oncpu_ns > 0)' --slurpfile profile profile

backend 8099 200
server=$!
wait_until in_state $server S
systrace profile --json -d 0.5 -p $server -o asleep
check_json 'a wait that spans the whole watch has its stack' asleep "$words"'
	.wall_ns as $wall | function("main") | (.idle_ns | near($wall)) and .net_ns == .total_ns'
systrace record -q --stacks -a -o served.st "$workloads/backend" ask 8099 1 2 0 >/dev/null
systrace why --slowest 1 --stacks --json -i served.st -o slowest
check_json "the slowest request has the functions of its server" slowest "$words"'
	.exchanges[0].causes[] | select(.reason == "sleep").functions[0] | .ns >= 190e6 and (names | any(test("nanosleep")))'

systrace record -q -o plain.st true
check_fails 'a recording without stacks is refused, with the cure' 125 '--stacks' systrace profile -i plain.st
finish
