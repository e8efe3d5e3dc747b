#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --columns, on each table that it can govern.
. "$(dirname "$0")/../lib/testlib.sh"
cd "$(dirname "$0")/../data/release" || exit
export LC_ALL=C.UTF-8

report() { systrace "$@" -i job.data; }

# governs PATH ARGUMENTS...: PATH is jq's for that table's rows, in the array of all that is printed
governs() {
	local path=$1 name=${*:2} keys reversed

	shift
	run systrace "$@" --columns help
	keys=$(sed -n 's/^  \([a-z0-9_]*\)  *[a-zA-Z].*/\1/p' <<<"$out")
	check_equal "$name: each column has its help" "0 $(($(wc -l <<<"$out") - 1))" "$status $(wc -l <<<"$keys")"
	reversed=$(tac <<<"$keys" | paste -sd,)
	systrace "$@" --json >"$scratch/usual"
	systrace "$@" --json --columns "$reversed" >"$scratch/all"
	systrace "$@" --json --columns "${reversed##*,}" >"$scratch/one"
	# shellcheck disable=SC2016 # for jq
	check_json "$name: the rows have those keys, with the usual values; the rest is the same" "$scratch/usual" "
		. as \$usual | (\$all | $path) as \$rows | ($path | length > 0) and
		all(\$rows[]; keys_unsorted | join(\",\") == \$keys) and
		(\$one | $path | all(keys | length == 1)) and
		([$path, \$rows] | transpose | all(.[1] + .[0] == .[1])) and
		del($path) == (\$all | del($path))" \
		-s --slurpfile all "$scratch/all" --slurpfile one "$scratch/one" --arg keys "$reversed"
	check "$name: text takes them all" systrace "$@" --columns "$reversed" -o /dev/null
	[[ $(systrace "$1" --help) != *--csv* ]] ||
		check_equal "$name: so does CSV" "$reversed" "$(systrace "$@" --csv --columns "$reversed" | sed -n 1p)"
}

governs '.[0].tasks' time -i job.data
governs '.[0].files' io -i job.data
governs '.[0].processes' io --processes -i job.data
governs '.[0].file_pages' io --pages -i job.data
governs '.[0].process_pages' io --pages --processes -i job.data
for view in fds top log stats freq; do
	governs ".[0].$view" io --$view -i job.data
done
governs '.[0].syscalls' syscalls -i job.data
governs '.[0].threads' syscalls --per-thread -i job.data
governs '.[0].processes' tree --env -i job.data
governs '.[0].stats' tree --stats -i job.data
governs '.[-1].syscalls' trace -s -i job.data
governs '.[0].causes' why -i job.data
governs '.[0].snapshots[0].rows' top -t -i job.data
governs '.[0].buckets' diff stacks.data job.data

check_match 'text has them in that order, under headings, empty or not' \
	$'\nThreads\n  FAULTS  PPID  COMMAND\n +1.64 ms +[0-9]+  sh\n +-   200  sh\n' \
	"$(report time --columns faults_ns,ppid,comm --limit 2 | sed 's/^ *\(FAULTS\)/  \1/')"
check_equal 'a name is still escaped' '"/mnt/disk/w/a ""b"",c.gz"'$'\n''/mnt/disk/w/café\xff\x1b<b>' \
	"$(report io --csv --columns name --path '*.gz' --path '*<b>' | sed 1d)"
check_match 'of several views, the first is governed' $'^KIND\nopen\n.*\nLatency\nKIND  +COUNT' \
	"$(report io --stats --log --columns kind)"
check_match 'tree --show becomes a table' $'^ID  PID\n 2  201\n' "$(report tree --show 2 --columns id,pid)"
check_equal 'sorting needs no column to be shown' "$(report syscalls --sort calls --csv | cut -d, -f1)" \
	"$(report syscalls --sort calls --csv --columns name)"
for typed in 'tid, comm' 'TID,Comm' 'tid,comm,' ' tid comm' TID,COMMAND; do
	check_equal "typed as '$typed'" "$(report time --csv | cut -d, -f2,5)" "$(report time --csv --columns "$typed")"
done
check_equal 'other lists are as forgiving' "$(report io --log --kind read,sync --procname xz,dd --tid 203,215)" \
	"$(report io --log --kind 'Read, SYNC,' --procname 'xz, dd,' --tid '203, 215,')"

# Each is refused before the module is looked for.
export SYSTRACE_MODULE=$scratch/absent.ko
check_fails 'an unknown column' 125 $'"tasks" has no column \'lifetim_ns\': did you mean lifetime_ns\\?\n.*some of: process, tid, .*, container$' \
	systrace time --columns tid,lifetim_ns true
check_fails "another view's column" 125 "\"files\" has no column 'cloexec'" systrace io --columns cloexec true
check_fails 'no column' 125 "no column ','.*some of: ns, share" systrace why --columns , true
check_fails 'a column twice' 125 'names comm twice' systrace top --columns comm,pid,COMMAND
check_fails 'control bytes' 125 '\\x1b' systrace tree --columns $'\e[2J' true
check_fails 'a trace without a table' 125 'add -s or -S' systrace trace --columns name true
check_fails 'environments that are not captured' 125 'add --env' systrace tree --columns env true
finish
