#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording's stacks, away from its program, and in other tools. data/recordings/README.md says what ran.
# shellcheck disable=SC2016 # for jq and awk
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
# shellcheck source=selftests/lib/browser.sh
. "$(dirname "$0")/../lib/browser.sh"
require_programs "$chromium" jq go gzip
recording=$PWD/selftests/data/recordings/stacks.data
cd "$scratch" || exit

systrace profile --json --limit 0 -i "$recording" >profile.json
systrace time --json -i "$recording" >totals
total_of() { jq --arg name "$1" '.functions[] | select(.symbol == $name).total_ns' profile.json; }
awaited=$(total_of burn_awaited) unawaited=$(total_of burn_unawaited)
check 'a function has its time' test $((awaited > 540000000 && awaited < 660000000)) = 1
check_json "the functions' own times sum to the threads'" profile.json \
	'([.functions[].self_ns] | add) == ([$time[0].tasks[].lifetime_ns] | add)' --slurpfile time totals

systrace why --stacks --json -i "$recording" >why.json
check_json "a killed thread's exit is on the path, but not the work that it cut off" why.json \
	'.path[-1].tid != .path[-1].pid and ([.. | .symbol? // empty] | index("burn_unawaited")) == null and
	 all(.causes[]; .ns == ([.functions[].ns] | add))'

systrace export -i "$recording" -o run.pb.gz
check 'pprof is gzipped' gzip -t run.pb.gz
# in_pprof SAMPLE_TYPE FUNCTION
in_pprof() {
	go tool pprof -top -unit ns -symbolize none -sample_index "$1" run.pb.gz | awk -v name="$2" '$6 == name { printf "%.0f", $4 }'
}
check_equal 'go tool pprof has the same total' "$awaited" "$(in_pprof wall burn_awaited)"
check_equal 'and the same bucket' "$(jq '.functions[] | select(.symbol == "nap_once").uwait_ns' profile.json)" \
	"$(in_pprof uwait nap_once)"

systrace export -i "$recording" -o run.folded
check_equal 'folded stacks have it, to the rounding of each line' 1 "$(awk -v ns="$unawaited" \
	'/;burn_unawaited;/ { us += $NF; lines++ } END { print (lines && (us - ns / 1000) ^ 2 <= lines ^ 2) }' run.folded)"

systrace export -i "$recording" -o run.html
cd - >/dev/null || exit
use_page "$scratch/run.html" '?functions' >"$scratch/seen"
check_json "a frame's width is its share, and its colour its bucket" "$scratch/seen" '.everything |
	(.burn_awaited.width / .burn_unawaited.width - $awaited / $unawaited | fabs) < 0.001 and
	(.burn_awaited.colours | test("--oncpu")) and .all.width == 100' --argjson awaited "$awaited" --argjson unawaited "$unawaited"
check_json 'a search marks frames, and a click zooms' "$scratch/seen" '.matches.names == ["burn_awaited", "burn_unawaited"] and
	(.zoomed | .burn_awaited.width == 100 and (has("burn_unawaited") | not))'
check_json "the critical path's graph has only what the end waited for" "$scratch/seen" \
	'.path | has("burn_awaited") and (.nap_once.colours | test("--uwait")) and (has("burn_unawaited") | not)'
finish
