#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# `dump` and the example program, on a recording of format version 1 that a real module made.
# selftests/data/recordings/README.md says what ran.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
recording=selftests/data/recordings/version1.data

run systrace dump --json -o "$scratch/all" "$recording"
check_equal 'version 1 opens whole' '0 ' "$status $err"
check_json 'every line has the common keys, in time order' "$scratch/all" \
	'all(has("type") and has("time_ns") and has("cpu") and has("tid") and has("pid")) and
	 (map(.time_ns) | . == sort) and all(.type != "lost" and .type != "unknown")' -s
check_json 'the header tells where it was made' "$scratch/all" \
	'.[0] | .type == "header" and .machine == "x86_64" and .command[:2] == ["sh", "-c"]' -s
check_json 'programs have their arguments' "$scratch/all" \
	'map(select(.type == "command").argv[:2]) ==
	 [["sh", "-c"], ["/tmp/bin/dd", "if=/dev/zero"], ["/tmp/bin/sleep", "0.4"]]' -s
check_json 'calls have their names, arguments and results' "$scratch/all" \
	'map(select(.type == "call" and .comm == "dd" and .name == "write")) |
	 length == 3 and all(.ret == 1001 and .duration_ns > 0 and has("args"))' -s
check_json 'waits and exits are there' "$scratch/all" \
	'any(.to == "uwait.sleep" and .comm == "sleep") and map(select(.type == "exit").exit_status) == [0, 0, 3]' -s

systrace io --json -i "$recording" -o "$scratch/io"
check_json 'its totals are whole' "$scratch/io" \
	'.lost == 0 and ([.files[] | select(.name == "/tmp/a b").write_bytes] | add) == 3003'

run systrace dump -i - <"$recording"
check_equal 'text has a line for each event, from a pipe too' "$(wc -l <"$scratch/all")" "$(wc -l <<<"$out")"
check_match 'text shows a call with its file' 'call +dd/[0-9]+ write\(fd: 1</tmp/a b>' "$out"

until=$(jq -s 'map(select(.type == "exec"))[1].time_ns' "$scratch/all")
systrace dump --json --until "${until}ns" -o "$scratch/start" "$recording"
check_equal '--until keeps what is no later' \
	"$(jq -c "select(.time_ns <= $until)" "$scratch/all")" "$(jq -c . "$scratch/start")"

size=$(stat -c %s "$recording")
head -c $((size - 5)) "$recording" >"$scratch/cut"
run systrace dump --json -o "$scratch/rest" "$scratch/cut"
check_match 'a cut file is told, with the offset' "not exact.*offset $((size - 32))" "$err"
check_json 'and the loss is a line' "$scratch/rest" \
	".[-1] | .type == \"lost\" and .cut and .offset == $((size - 32)) and .count == 27" -s

{ head -c 12 "$recording" && printf '\2\0\0\0' && tail -c +17 "$recording"; } >"$scratch/newer"
check_fails 'a newer version is named' 125 'newer version' systrace dump "$scratch/newer"
check_fails 'another kind of file is named' 125 'not a systrace recording' systrace dump COPYING
check_fails 'a folder is refused' 125 'Is a directory' systrace dump "$scratch"

run "$SYSTRACE_BUILD/examples/opens" "$recording"
check_match 'the example reads it through the shared library' 'dd/[0-9]+ /tmp/a b' "$out"

declared=$(find tools/lib/include -name '*.h' ! -name ipt.h -exec cat {} + | grep -v '^typedef\|^ \*' |
	grep -o 'systrace_[a-z_]*(' | tr -d '(' | sort -u)
check_equal 'what the headers declare is exported, with a version, and nothing else' "$declared" \
	"$(nm -D --defined-only "$SYSTRACE_BUILD/lib/libsystrace.so" |
		sed -n 's/.* [TDBR] //p' | sed 's/$/ unversioned/; s/@@SYSTRACE_.*//' | sort)"
finish
