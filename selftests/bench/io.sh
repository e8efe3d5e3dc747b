#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: icount
# What each view of `systrace io` costs for one request, and whether its memory grows with their number.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"
module_load watch=none
few=5000 many=25000

# measure REQUESTS [COMMAND...]: after a run that brings the programs into the cache
measure() {
	busy "${@:2}" dd if=/dev/null status=none
	busy "${@:2}" dd if=/dev/zero of=/dev/null bs=1 count=$(($1 / 2)) status=none
}

measure $few
plain=$((-busy_ns))
measure $many
plain=$((plain + busy_ns))
printf '%-14s %22s %18s %18s\n' view 'instructions a request' "KiB at $few" "KiB at $many"
for view in --usage --pages --stats --top --fds --log '--log --csv'; do
	read -ra command <<<"systrace io -o /dev/null --ring-size 256k $view"
	measure $few "${command[@]}"
	few_ns=$busy_ns few_kb=$rss_kb
	measure $many "${command[@]}"
	printf '%-14s %22d %18d %18d\n' "$view" $(((busy_ns - few_ns - plain) / (many - few))) "$few_kb" "$rss_kb"
done
