#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# upt-tool, against what uproctrace's own tool printed for two of its recordings.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"

export TZ=UTC
cd "$(dirname "$0")/../data/upt" || exit

# prints FILE ARGS...
# shellcheck disable=SC2317 # called by check
prints() { upt-tool "${@:2}" | cmp - "$1"; }

for name in make failing; do
	for command in dump pstree stats; do
		check "$name: $command" prints "$name.$command.txt" "$name.upt" "$command"
	done
	check "$name: JSON" prints "$name.pstree-pids-details.json" "$name.upt" pstree -p -d -f json
done
check 'psinfo' prints failing.psinfo-0.txt failing.upt psinfo -i 0
check 'psinfo, long flag' prints failing.psinfo-0.txt failing.upt psinfo --proc_id=0
check 'pstree, long flags' prints make.pstree-pids-details.json make.upt pstree --pids --details --format json

check_equal 'pstree as a table' "\
tree      proc_id    pid  ppid    cmdline
------  ---------  -----  ------  ----------------------------------------------------
>               1  18009  None    ???
-->             0  18190  18009   bash -c 'ls no-such-file; ./no-such-program; exit 3'
---->           2  18196  18190   ls no-such-file
---->           3  18197  18190   ???" "$(upt-tool failing.upt pstree -p -f table)"
check 'pstree as CSV has the cells of the JSON' prints <(
	jq -j '.headers, .rows[] | (map("\"\(.)\"") | join(";")) + "\r\n"' make.pstree-pids-details.json
) make.upt pstree -pd -f csv
check_match 'the time zone counts' '2026-12-25 06:06:09' "$(TZ=EET-2 upt-tool failing.upt psinfo -i 0)"
check_match 'a fork has no begin' $'^  begin time: \\?\\?\\?\n  command line: \\?\\?\\?\n' \
	"$(upt-tool failing.upt psinfo -i 3)"
check_equal 'an unknown proc_id' '  proc_id 4 not found' "$(upt-tool failing.upt psinfo -i 4)"

# titled COMMAND ENDING: each file's saved output under its name
titled() {
	for name in make failing; do
		echo "[$name.upt]:" && cat "$name.$1.txt" && printf %s "$2"
	done
}
check 'two files: dump' prints <(titled dump $'\n') make.upt failing.upt dump
check 'two files: pstree' prints <(titled pstree '') make.upt failing.upt pstree
check 'two files: stats for each' prints <(titled stats $'\n') make.upt failing.upt stats --per-trace
check_match 'two files: stats together' 'Minor page fault count +85.00 +535.42 +1758.00 +6425.00' \
	"$(upt-tool make.upt failing.upt stats)"

{ printf 'noise upt' && cat failing.upt && head -c 100 make.upt; } >"$scratch/damaged.upt"
run upt-tool "$scratch/damaged.upt" dump
check_equal 'noise and a cut tail are skipped' "0 $(<failing.dump.txt)" "$status $out"
check_match '... and counted' 'skipped 109 .* offset 0' "$err"
check_equal 'an empty file' $'{"headers":["tree level","cmdline"],"rows":[]}' \
	"$(upt-tool /dev/null pstree -f json | jq -c .)"

check_fails 'a missing file' 1 'cannot open none.upt' upt-tool none.upt dump
check_fails 'a folder' 1 'directory' upt-tool . dump
check_fails 'another kind of file' 1 'not a uproctrace file' upt-tool make.stats.txt dump
check_fails 'an endless file' 1 'not a uproctrace file' upt-tool /dev/zero dump
check_fails 'no command' 3 'no command' upt-tool make.upt
check_fails 'an unknown command' 2 'dump, pstree, psinfo or stats' upt-tool make.upt tree
check_fails 'the gui' 2 'export -o FILE.html CMD$' upt-tool make.upt gui
check_fails 'an unknown format' 2 'plain, table, csv or json' upt-tool make.upt pstree -f xml
check_fails 'an unknown flag' 2 'no flag -d' upt-tool make.upt stats -d
check_fails 'psinfo without an id' 2 'needs --proc_id' upt-tool make.upt psinfo
check_fails 'a full disk' 1 'cannot write' sh -c 'upt-tool make.upt dump >/dev/full'
check_fails 'upt-trace without a command' 2 usage upt-trace "$scratch/new.upt"

systrace tree --json --env -i failing.upt >"$scratch/tree"
check_json 'tree reads the file' "$scratch/tree" '.lost == 0 and .wall_ns == 3035247 and
	.started == "2026-12-25T04:06:09.602354529Z" and
	[.processes[] | [.id, .parent, .pid, .forked, .exit_status, .user_ns, .max_rss_kb, .ou_block]] == [
		[1, null, 18190, false, null, 5381000, 3040, 8],
		[2, 1, 18196, false, null, 1656000, 1976, 8],
		[3, 1, 18197, true, null, 188000, 2260, 0]] and
	(.processes[1] | .argv == ["ls", "no-such-file"] and .exe == "/usr/bin/ls" and .cwd == "/src/demo" and
		.begin_ns == 2029010 and .end_ns == 2230781 and .env[5] == "_=/usr/bin/ls" and .oncpu_ns == null)'
systrace tree --json --stats -i make.upt >"$scratch/tree"
check_json 'tree --stats agrees with uproctrace' "$scratch/tree" '(.processes | any(has("env")) | not) and
	(.stats[] | select(.name == "max_rss_kb") | [.min, .mean, .max, .sum] == [2380, 7709.2, 23752, 77092])'
systrace tree --json -i "$scratch/damaged.upt" >"$scratch/tree" 2>/dev/null
check_json 'tree counts damage' "$scratch/tree" '.lost == 2 and (.processes | length) == 3'
check_fails 'tree --failed needs exit statuses' 125 'no exit statuses' systrace tree --failed -i make.upt
check_fails 'time needs buckets' 125 'uproctrace' systrace time -i make.upt
systrace export --format upt -i make.upt -o "$scratch/again.upt"
check 'an export has the same events, but for the rounding of cpu_time' diff \
	<(sed '/cpu_time/,+3d' make.dump.txt) <(upt-tool "$scratch/again.upt" dump | sed '/cpu_time/,+3d')
finish
