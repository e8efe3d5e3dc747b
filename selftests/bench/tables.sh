#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: icount
# The memory that a row takes, and the instructions that reading it does.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"

# row LABEL TABLE ROWS CROWD...
row() {
	local before

	module_load keep_ended=1000000 keep_seconds=1000000 max_threads=200000
	before=$(stat_of memory_bytes)
	crowd_start "${@:4}"
	# The module refills its reserves in the background.
	pause 1
	busy cat "$tables/$2"
	printf '%-16s %-6s %8d %12d %14d %6d\n' "$1" "$2" "$3" $((($(stat_of memory_bytes) - before) / $3)) \
		$((busy_ns / $3)) "$(stat_of lost)"
	crowd_end
}

for watch in none time all; do
	module_load watch=$watch
	pause 1
	echo "idle, watch=$watch: $(($(stat_of memory_bytes) / 1024)) KiB for $(stat_of threads) threads"
done
printf '%-16s %-6s %8s %12s %14s %6s\n' '' table rows 'bytes a row' 'reading a row' lost
row 'live threads' tasks 10000 10000 0 0 0
row 'ended threads' tasks 10000 0 10000 0 0
row 'ended threads' tasks 100000 0 100000 0 0
row descriptors fds 10000 0 0 1 10000
row descriptors fds 100000 0 0 1 100000
