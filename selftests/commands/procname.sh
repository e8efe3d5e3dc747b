#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --procname and threads that are renamed. workloads/renames.c says what each name wrote.
. "$(dirname "$0")/../lib/testlib.sh"
module_load watch=time
cd "$scratch" || exit 1

# written ARGS...: the bytes that `io` counts on the workload's files, and whether that is exact
written() {
	local bytes sum=0

	run systrace io --path "$scratch" --csv "$@"
	while read -r bytes; do
		[[ $bytes != [0-9]* ]] || ((sum += bytes))
	done <<<"$out"
	echo "$sum${err:+ $err}"
}
totals() { written --columns write_bytes "$@"; }
spans='warning: not exact: 1 total also holds what its thread did under another name'

systrace record -q -o run "$workloads/renames"
check_equal 'a name that the process had at first' 63 "$(totals -i run --procname renames)"
check_equal 'the name that it had last' 64 "$(totals -i run --procname leader-renamed)"
check_equal 'a total that spans two wanted names is exact' 30 "$(totals -i run --procname 'by-*')"
check_match 'live: one that spans another name counts whole, and the report says so' "^14 .*$spans" \
	"$(totals --procname by-itself "$workloads/renames")"
check_match 'a name that another thread gave' "^28 .*$spans" "$(totals -i run --procname by-peer)"
check_equal 'the cure that it names' 6 "$(totals -i run --procname by-itself --min 0)"
check_equal 'the log agrees' 6 "$(written --columns bytes --log -i run --procname by-itself)"

systrace syscalls --json -o calls -e getpgid --procname by-itself "$workloads/renames" 2>/dev/null
check_json 'syscalls finds a thread by a former name' calls \
	'(.syscalls | map(.calls)) == [1] and .losses == {renamed: 1}'
finish
