#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A day on a busy machine, compressed: rows age in a second, and an hour takes two or more.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"

# However slow the machine, half a day makes more rows than the tables hold.
# shellcheck disable=SC2317 # called by wait_until
has_made_rows() { (($(stat_of files) + $(stat_of folded_files) >= $1)); }

rows_an_hour=$(scaled 300)
module_load keep_seconds=1 "keep_ended=$(scaled 256)" "max_files=$(scaled 2000)" max_series=32
start=$(stat_of memory_bytes)
# Short processes, and long ones that never use a file, a port or a name twice.
storm_start
morning=0 evening=0 samples=''
for ((hour = 0; hour < 24; hour++)); do
	pause 2
	wait_until has_made_rows $((rows_an_hour * (hour + 1)))
	bytes=$(stat_of memory_bytes)
	samples+=" $((bytes / 1024))"
	((hour >= 12 || bytes <= morning)) || morning=$bytes
	((hour < 18 || (evening && bytes >= evening))) || evening=$bytes
done
note "KiB at each hour:$samples"
# With steady growth, the lowest sample of the evening would be 1.5 times the highest of the morning.
check 'memory does not grow' test $((evening - start)) -le $(((morning - start) * 13 / 10))
check 'the tables are sound' tables_are_sound
storm_end

# One write to a pipe each round of "threads", a row that has long been folded away.
rounds=$(sed -n 's/^threads //p' "$scratch/rounds")
# shellcheck disable=SC2016 # for awk
check 'the totals still hold the whole day' awk -v rounds="$rounds" \
	'NR > 1 { writes += $7 } END { exit writes < rounds }' "$tables/fds"
check_memory_returns "$start"
finish
