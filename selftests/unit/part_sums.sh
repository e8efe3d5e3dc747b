#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Windows are added up from events, and must come to what the module counted in a real run.
. "$(dirname "$0")/../lib/testlib.sh"
job=$(dirname "$0")/../data/release/job.data

# adds_up NAME ROWS COMMAND...: ROWS is a jq filter that gives each row as [name, numbers...]
adds_up() {
	local sum="map($2) | group_by(.[0]) | map([.[0][0]] + (map(.[1:]) | transpose | map(add)))" whole window

	whole=$(systrace "${@:3}" --json | jq -sc "$sum")
	check_match "$1: there are some" '[1-9][0-9]{3}' "$whole"
	check_equal "$1" "$whole" "$(for window in '--end 0.2' '--begin 0.2 --end -0.3' '--begin -0.3'; do
		# shellcheck disable=SC2086
		systrace "${@:3}" --json $window
	done | jq -sc "$sum")"
}

adds_up threads '.tasks[] | [.tid, .lifetime_ns, .disk_ns, .ulock_ns, .uwait_ns, .net_ns]' time -i "$job"
adds_up waits '.waits[] | [.name, .waits, .wait_ns]' time -i "$job"
adds_up processes '.processes[] | [.id, .wall_ns, .lifetime_ns]' tree -i "$job"
adds_up calls '.threads[] | [[.tid, .name], .calls, .errors, .total_ns, .oncpu_ns]' syscalls --per-thread -i "$job"
adds_up files '.files[] | select(.a_read_bytes + .a_write_bytes > 0) | [.name, .a_read_bytes, .a_write_bytes]' \
	diff "$job" "$job"

lines() { "$@" | wc -l; }
check_equal 'trace shows each line in one window' "$(lines systrace trace -i "$job")" \
	$(($(lines systrace trace -i "$job" --end 0.3) + $(lines systrace trace -i "$job" --begin 0.3)))
check_equal 'dump shows only that thread' 216 \
	"$(systrace dump --json --tid 216 "$job" | jq 'select(.type != "header").tid' | sort -u)"
check_fails 'an older recording has no cgroups' 125 '-G: .*does not say which cgroups' systrace time -i "$job" -G /
check_fails 'a pipe' 125 '--end: .*read twice' systrace time -i <(cat "$job") --end 1
systrace export -i "$job" --begin 0.3 -o "$scratch/job.upt"
check_fails 'a uproctrace file' 125 '--end: .*uproctrace' systrace tree -i "$scratch/job.upt" --end 1
finish
