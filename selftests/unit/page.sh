#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The exported page, in a real browser.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
# shellcheck source=selftests/lib/browser.sh
. "$(dirname "$0")/../lib/browser.sh"
require_programs "$chromium" jq xz
make_story=$SYSTRACE_BUILD/selftests/fixtures/make_story
seen=$scratch/seen.json

"$make_story" "$scratch/big.st" build 10000 600000 8
systrace export -i "$scratch/big.st" -o "$scratch/big.html"
use_page "$scratch/big.html" '#unit7777' >"$seen"
check_json 'the summary names the run and its causes' "$seen" '.command == "make all" and
	(.facts | index("10,000")) != null and (.causes | any(test("1,000 serial processes.*configure")))'
check_json 'the timeline has the colours of the run, and no others' "$seen" \
	'.pixels | .path > 0 and .overview > 1000 and .net == 0'
check_json 'a thinned path still spans the run, and the page says so' "$seen" \
	'.path_ns == .wall_ns and (.warnings | any(test("groups states shorter")))'
check_json 'only the visible rows are in the document' "$seen" '(.rows | length) < 60 and .elements < 1500'
check_json 'the last of 10,000 processes can be reached and opened' "$seen" \
	'.last_row == "cc -O2 -c unit10099.c" and .details == .last_row and (.detail_files[0] | test("part"))'
check_json 'a search shows its match under the ancestors' "$seen" '.found == ["make all", "cc -O2 -c unit7777.c"]'
check_json 'the tree folds, and narrows to the critical path' "$seen" \
	'.folded == ["make all"] and (.on_path | test("^[12],... of 10,000 processes"))'
check_json 'the timeline zooms, pans and explains itself' "$seen" \
	'.zoomed == [0.25, 0.75] and .dragged == [0, 0.5] and (.tip | test(" for .*unit"))'
check_json 'the files can be searched' "$seen" '.found_files == ["/src/include/part7.h"]'
check 'the page is small' test "$(stat -c %s "$scratch/big.html")" -lt 20000000

"$make_story" "$scratch/hostile.st" hostile
systrace export -i "$scratch/hostile.st" -o "$scratch/hostile.html"
use_page "$scratch/hostile.html" '#proto' >"$seen"
check_json 'hostile names make no element and run no script' "$seen" \
	'.foreign == 0 and .scripts == 3 and (.title | startswith("sh "))'
# shellcheck disable=SC2016 # for jq
check_json 'hostile names are shown as text' "$seen" '(.rows | length) == 9 and (.files | sort) == ($names | sort)' \
	--argjson names '["/</script><img/src=x/onerror=document.title=\u0027pwned\u0027>", "/<!--<script>",
		"/\"\u0027\\\\\\x0a&amp;", "/a;b 12", "/x_[k]", "/\\xff\\xe2\\x80\\xae\\x1b[2J", "/@DATA@", "/__proto__"]'
check_json 'disk waits are drawn in their colour' "$seen" '.pixels.disk > 5000'
check_equal 'the page refers to nothing outside it' '' "$(grep -Eio 'https?:|url\(|@import' "$scratch/big.html")"

# agrees(n): the text, such as "12.2 s" or "1,024", is n to its last digit.
# shellcheck disable=SC2016 # for jq
words='def agrees($n): if . == "\u2013" then $n == 0 else
		(capture("^(?<m>[0-9]+)m (?<s>[0-9]+)s$") | "\((.m | tonumber) * 60 + (.s | tonumber)) s") // . |
		gsub(","; "") | split(" ") as [$digits, $name] |
		{ "": 1, ns: 1, us: 1e3, ms: 1e6, s: 1e9, B: 1, KiB: 1024, MiB: 1048576 }[$name // ""] as $unit |
		(($digits | tonumber) * $unit - $n | fabs) <= $unit * 0.5001 / pow(10; $digits | split(".")[1] | length)
	end;
	def pairwise($truths; test): length == ($truths | length) and length > 0 and ([., $truths] | transpose | all(test));
	def buckets: [.oncpu_ns, .ulock_ns, .uwait_ns, .klock_ns, .kwait_ns, .net_ns, .disk_ns, .faults_ns];
	def total(key): map(key) | add;
	. as $page | $time[0] as $time | $why[0] as $why | $io[0] as $io | '

# check_page NAME FILTER: the filter has the functions above, and what the commands say of the recording
check_page() {
	check_json "$1" "$seen" "$words $2" --slurpfile time "$scratch/time.json" \
		--slurpfile why "$scratch/why.json" --slurpfile io "$scratch/io.json"
}

# compare_figures NAME RECORDING URL_SUFFIX [CHROMIUM_FLAG...]
# shellcheck disable=SC2016 # for jq
compare_figures() {
	local command

	for command in time why io; do
		systrace "$command" --json --limit 0 -i "$2" >"$scratch/$command.json"
	done
	systrace export -i "$2" -o "$scratch/$1.html"
	use_page "$scratch/$1.html" "${@:3}" --window-size=900,900 >"$seen"
	check_page "$1: the head has the figures of time and io" '.facts | (."Wall time" | agrees($time.wall_ns)) and
		(."CPU time" | agrees($time.totals.oncpu_ns)) and (.Threads | agrees($time.tasks | length)) and
		(.Read | agrees($io.types | total(.read_bytes))) and (.Written | agrees($io.types | total(.write_bytes)))'
	check_page "$1: with idle waits, the buckets are those of time, but for the children" '.toggled.buckets[:8] |
		pairwise($time.totals | .uwait_ns -= .reasons."uwait.child" | buckets; .[1] as $ns | .[0].threads | agrees($ns))'
	check_page "$1: what time calls idle is set apart" '$time.totals | .reasons."uwait.child" as $children |
		(.idle_ns - $children) as $work | $page.usual.apart |
		(capture("(?<time>[0-9.]+ m?s) waiting for children").time | agrees($children)) and
		((capture("^Set apart: (?<time>.*) waiting for work").time // "0") | agrees($work))'
	systrace time -i "$2" >"$scratch/time.txt"
	check_equal "$1: the buckets read as time prints them" \
		"$(awk '/^Costliest/ { exit } /^  [a-z]+  .*%/ { sub(/%.*/, ""); print $(NF - 2), $(NF - 1) }' "$scratch/time.txt")" \
		"$(jq -r '.usual.buckets[].threads | select(test("s$"))' "$seen")"
	check_page "$1: the waits are those of time, less their idle part" '[.usual.waits[] | select(.On | test("^(/|futex)"))] |
		pairwise([$time.waits[] | select(.name | test("^(/|futex)")) | .wait_ns - .idle_ns] | sort | reverse;
			 .[1] as $ns | .[0].Time | agrees($ns))'
	check_page "$1: the causes are those of why, with their pids" '.all_causes | pairwise($why.causes;
		.[1] as $cause | .[0] | (.time | agrees($cause.ns)) and
		(.words | startswith($cause.what) and endswith("(\($cause.pid))")))'
	check_page "$1: a row has the causes after the tenth" '.usual.causes | length == 11 and
		(.[10].time | agrees($why.causes[10:] | total(.ns))) and .[10].words == "in \($why.causes[10:] | length) smaller causes"'
	check_page "$1: each file has the figures of io" '.toggled.files | sort_by(.Name) | pairwise($io.files | group_by(.name);
		.[1] as $rows | .[0] | . as $file | .Name == ($rows[0].name | gsub("\u001b"; "\\x1b")) and
		(.Processes | agrees($rows | length)) and
		({ Opens: "opens", Reads: "reads", Read: "read_bytes", Writes: "writes", Written: "write_bytes", Syncs: "syncs",
		   Errors: "errors", "In calls": "io_ns", Blocked: "wait_ns" } | to_entries |
		 all(.value as $key | $file[.key] | agrees($rows | total(.[$key])))))'
	check_page "$1: at 900 pixels names have room" '.width == 900 and .name_width > 320 and (.overflows | not)'
}

data=$(dirname "$0")/../data
compare_figures release "$data/release/job.data" '?figures'
check_page 'the light theme is light' '(.dark | not) and .background == "rgb(243, 245, 248)" and .neighbours == []'

xz -dc "$data/page/service.st.xz" >"$scratch/service.st"
compare_figures service "$scratch/service.st" '?service' --blink-settings=preferredColorScheme=0
check_page 'the dark theme is dark' '.dark and .background == "rgb(15, 19, 25)"'
# shellcheck disable=SC2016 # for jq
{
	check_page 'the contended lock leads, and the idle pool only on request' \
		'(.usual.waits[0] | .Time == "12.2 s" and ."Mostly by" == "request") and .toggled.waits[0]."Mostly by" == "spare"'
	check_page "a command's idle cause keeps its rank, and is marked" '.usual.causes[0].words | test("signalidle")'
	check_page 'the connections to a peer are one row, and so are those to a listener' '
		[.usual.files[] | select(.Name | test("^tcp:.*7777"))] | (map(.Name) | any(test("->")) | not) and
		(.[] | select(.Name == "tcp:127.0.0.1:7777").Written |
		 agrees([$io.files[] | select(.name | endswith("->127.0.0.1:7777"))] | total(.write_bytes)))'
	check_page "a listener's time leaves out its waits for the next request" '
		[$io.files[] | select(.name | startswith("tcp:127.0.0.1:7777->"))] as $rows | ($rows | total(.idle_ns)) > 0 and
		(.usual.files[] | select(.Name == "tcp:0.0.0.0:7777 (server)") | (.Idle | agrees($rows | total(.idle_ns))) and
		 (.Blocked | agrees($rows | total(.wait_ns - .idle_ns))))'
	check_page 'who had the CPU is as in time' '.neighbours | any(.Container == "batch") and
		pairwise($time.preempted_by; .[1].ns as $ns | .[0].Time | agrees($ns))'
	check_page "a cause takes the keyboard's focus, and brings its threads into view" \
		'.cause == { focused: true, row: "request", focus: "tree", in_view: true }'
	check_page 'a search counts threads, and its result folds' '.pool | .matches == "0 of 13 processes, 32 of 52 threads" and
		.folded == ["bash job", "timeout 4 input service", "input service", "spare"]'
	check_page 'a thread is found by its tid, and has details' '(.pool.tid | tonumber) as $tid |
		($time.tasks[] | select(.tid == $tid)) as $task | .thread | (.matches | endswith(" 1 of 52 threads")) and
		.name == "spare" and .Tid == "\($tid)" and .Cgroup == "/web" and .Container == "web" and
		(.time[] | select(.[0] == "User locks")[2] | agrees($task.ulock_ns))'
	check_page 'the critical path folds, by keyboard' '.path_rows | .[0] > 2 and .[1] == 1 and .[2] == .[0]'
	check_page 'a sort goes to the top, and can be reversed' '(.usual.files | map(.Name)) as $names |
		.sorts == [{ top: 0, first: ($names | min) }, { top: 0, first: ($names | max) }]'
	check_page 'a file leads to its process, with its syncs' '.users | .in_view and (.leads_to | test("^dd .*of=f2")) and
		(.rows | length == 1 and .[0].Syncs == "1" and .[0].Written == "256 KiB")'
	check_page 'a click lists all the processes that io has for a file' \
		'(.libc_users | sort) == ([$io.files[] | select(.name | endswith("/libc.so.6")).pid] | sort)'
	check_page "a process's files are sorted, and complete on request" '.own_files | .first == .all[:5] and
		([.all[] | select(."Its files and peers" | startswith("/"))] | pairwise([$io.files[] |
			select(.comm == "redis-server" and (.name | startswith("/"))) | .wait_ns - .idle_ns] | sort | reverse;
			.[1] as $ns | .[0].Blocked | agrees($ns)))'
	check_page 'the tip goes with a scroll or a zoom' '.tips == [[true, false], [true, false], [true, false]]'
	check_page 'a double click on the last row zooms to that row' '.twice | .moved and .clicked == .selected and
		(.tid as $tid | .shown_ns / 1.1 - ($time.tasks[] | select(.tid == $tid).lifetime_ns) | fabs) < 1e6'
}

# The same run as if it were no command, with --idle: the checkbox begins checked.
systrace export --idle -i "$scratch/service.st" --format html |
	sed 's/"of_command": *true/"of_command": false/' >"$scratch/idle.html"
use_page "$scratch/idle.html" '?figures' >"$seen"
check_page '--idle ranks idle waits with the rest' \
	'.usual | .waits[0].Waits == "32" and .causes[0].time == "4.00 s" and (.apart | test("includes"))'
check_page 'without a command, idle causes are one last row' \
	'.toggled.causes | (.[0].words | test("^on CPU")) and .[-1].time == "4.00 s" and (.[-1].words | test("^idle"))'
finish
