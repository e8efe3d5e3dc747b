#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: host
# Time and memory of reading a made-up build of 1,000 processes, as its events grow tenfold.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
set -e
recording=$scratch/build.data

printf '%-12s %9s %8s %7s %8s %7s\n' command events 'file MiB' 'CPU s' ns/event 'RSS KiB'
for events in 1000000 10000000; do
	"$SYSTRACE_BUILD/selftests/fixtures/make_story" "$recording" build 1000 "$events" 8
	for command in time tree dump; do
		/usr/bin/time -f "$command $events $(stat -c %s "$recording") %U %S %M" -o "$scratch/cost" \
			systrace "$command" -i "$recording" -o /dev/null
		awk '{ s = $4 + $5; printf "%-12s %9d %8.0f %7.2f %8.0f %7d\n", $1, $2, $3 / 2^20, s, s * 1e9 / $2, $6 }' \
			"$scratch/cost"
	done
done
