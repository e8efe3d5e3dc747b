#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# systrace time and schedtime, live: the command's life, the scopes and the output.
. "$(dirname "$0")/../lib/testlib.sh"
# With the probes attached already, each run starts sooner.
module_load watch=time
json=$scratch/report.json

# shellcheck disable=SC2016 # for jq
sound='.lost == 0 and (.started | test("^20..-..-..T")) and
	all(.tasks[]; .lifetime_ns == (.reasons | add // 0) and .lifetime_ns ==
		.oncpu_ns + .ulock_ns + .uwait_ns + .klock_ns + .kwait_ns + .net_ns + .disk_ns + .faults_ns)'

systrace time --json --sort tid sh -c 'echo $$; sleep 0.3; exit 7' >"$json" 2>"$scratch/stderr"
check_equal "the command's status is passed on" 7 $?
# shellcheck disable=SC2016
check_json '--json has only the report, which finds the sleep and the wait for it' "$json" "$sound"' and
	(.tasks | map(.comm) == ["sh", "sleep"]) and .tasks[0].pid == $pid and .tasks[1].ppid == $pid and
	.wall_ns >= 3e8 and .tasks[0].reasons["uwait.child"] > 0 and .tasks[1].reasons["uwait.sleep"] > 0 and
	.tasks[1].lifetime_ns >= 3e8' --argjson pid "$(<"$scratch/stderr")"

# With more jobs than slots, make waits in pselect. dash's wait is a sigsuspend.
if command -v make >/dev/null; then
	printf 'all: a b c\na b c:\n\t@sleep 0.3 & wait\n' >"$scratch/Makefile"
	MAKEFLAGS='' systrace time --json -o "$json" make -j2 -f "$scratch/Makefile"
	check_json 'make and sh wait for children, whatever call they do it in' "$json" \
		'.totals.reasons | .["uwait.child"] > 0 and (has("uwait.poll") or has("uwait.signal") | not)'
else
	skip 'make and sh wait for children' 'make is not installed'
fi

run systrace time sh -c 'echo mine; kill -USR1 $$'
check_equal 'a signal gives 128 + N' $((128 + 10)) "$status"
check_match 'text follows the output, without colour, and ends with its exactness' \
	$'^mine\n[^\e]* wall, [^\e]*\n'"Exact: nothing was lost\.\$" "$out"

echo precious >"$scratch/old"
check_fails 'a missing command' 127 'not found' systrace time -o "$scratch/old" no-such-command
check_fails 'a file that is no program' 126 'Permission denied' systrace time -o "$scratch/new" "$scratch/old"
check 'a run that never began leaves -o alone' test "$(<"$scratch/old")" = precious -a ! -e "$scratch/new"

# shellcheck disable=SC2016
probe='grep -E "^Sig(Blk|Ign)" /proc/self/status; read -r line; echo "$line $MARK"; set -- /proc/$$/fd/[0-9]; echo $#'
unusual() { (trap '' HUP && MARK=kept exec "$@" <<<typed); }
check_equal 'the command keeps its signals, input, environment and descriptors' \
	"$(unusual sh -c "$probe")" "$(unusual systrace time -o /dev/null sh -c "$probe")"
check_equal '-u changes user and groups' "$(id nobody)" "$(systrace time -u nobody -o /dev/null id)"

hostile=$'a\e[2J\n\xff\\'
# shellcheck disable=SC2016
rename=(sh -c 'printf %s "$1" >/proc/self/comm' - "$hostile")
run schedtime -v "${rename[@]}"
check_match 'schedtime escapes a hostile name' \
	$'^total: [0-9.]+s, wall: [^\n]*\n\ntasks \\(1\\):\n  \\[a\\\\x1b\\[2J\\\\x0a\\\\xff\\\\\\\\-[0-9]+\\] lifetime' "$out"
unshare --pid --fork --mount-proc systrace time --json "${rename[@]}" >"$json"
check_json "JSON gives the name back, with a namespace's own pids" "$json" \
	'.tasks | length == 1 and .[0].comm == "a\u001b[2J\n\\xff\\\\" and .[0].pid == 2 and .[0].ppid == 1'

systrace time --json -o "$json" systrace time --json -o "$json.inner" sleep 0.01
check_json 'nested runs each see their own' <(cat "$json" "$json.inner") \
	"all($sound)"' and map(.tasks | map(.comm) | sort) == [["sleep", "systrace"], ["sleep"]]' -s

systrace time --json -o "$json" -d 200ms sleep 1000
check_equal '-d ends the command, and that is no failure' 0 $?

# shellcheck disable=SC2016
systrace time -o /dev/null sh -c 'sleep 1000 & echo $! >"$1"' - "$scratch/pid"
check 'what the command leaves running is neither awaited nor killed' kill "$(<"$scratch/pid")"

systrace time -o "$scratch/out" sh -c ": >$scratch/began; exec sleep 1000" &
tool=$!
wait_until test -e "$scratch/began"
kill -TERM $tool
wait $tool
status=$?
check_match 'SIGTERM goes to the command, and the report is still written' "^143 .*Exact: nothing was lost\." \
	"$status $(<"$scratch/out")"

sleep 1000 &
sleeper=$!
wait_until sleeps_in $sleeper nanosleep
systrace time --json -p $sleeper -d 200ms >"$json"
check_json '-p with -d in the middle of a sleep' "$json" "$sound"' and .wall_ns >= 2e8 and
	(.tasks | length == 1 and (.[0].reasons | keys) == ["uwait.sleep"])'

systrace time --json -a >"$json" &
tool=$!
wait_until sleeps_in $tool poll
kill -INT $tool
wait $tool
# shellcheck disable=SC2016
check_json '-a runs until SIGINT' "$json" "$sound"' and $status == 0 and any(.tasks[]; .pid == $pid)' \
	--argjson status $? --argjson pid $sleeper

mkdir "$scratch/cgroups" && mount -t cgroup2 none "$scratch/cgroups" && mkdir "$scratch/cgroups/time"
echo $sleeper >"$scratch/cgroups/time/cgroup.procs"
systrace time --json -G "$scratch/cgroups/time" -d 50ms >"$json"
check_json '-G sees only that cgroup' "$json" ".tasks | map(.pid) == [$sleeper]"

systrace time -p $sleeper >"$scratch/out" &
tool=$!
wait_until sleeps_in $tool poll
kill $sleeper
wait $tool
check_match '-p ends with its process' '^0 .* 1 process' "$? $(<"$scratch/out")"
wait $sleeper
wait_until rmdir "$scratch/cgroups/time"
umount "$scratch/cgroups"

check_fails 'a full disk is noticed' 125 'No space left' systrace time -o /dev/full true

echo 2 >"$parameters/max_threads"
run systrace time --json sh -c '(:); (:); (:); (:); (:); :'
check_match 'an overflow is a warning with its cure' 'warning: not exact: 4 threads past.*raise .*max_threads' "$err"
check_json 'and a row' <(echo "$out") \
	'.losses.threads == 4 and any(.tasks[]; .comm == "[overflow]" and .tid == 0 and .lifetime_ns > 0)'
finish
