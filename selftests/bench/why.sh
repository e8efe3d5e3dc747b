#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: host
# Time and memory of `why` and `export` on made-up builds. The aim for `why` is 10 s and 1 GiB at
# 10,000 processes and 10 million events. In a serial build every event is on the critical path.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"
# shellcheck source=selftests/lib/browser.sh
. "$(dirname "$0")/../lib/browser.sh"
set -e
recording=$scratch/build.st

# measure ARGUMENTS...
measure() {
	local user system kib

	/usr/bin/time -f '%U %S %M' -o "$scratch/cost" systrace "$@" -i "$recording" -o /dev/null
	read -r user system kib <"$scratch/cost"
	awk -v row="$(printf '%-24s %5s %9s %9s' "$*" "$lanes" "$processes" "$events")" \
		"BEGIN { s = $user + $system; printf \"%s %7.2f %8.0f %6.0f\n\", row, s, s * 1e9 / $events, $kib / 1024 }"
}

printf '%-24s %5s %9s %9s %7s %8s %6s\n' command lanes processes events 'CPU s' ns/event MiB
for size in '1 2500' '1 5000' '1 10000' '1 20000' '8 10000'; do
	read -r lanes processes <<<"$size"
	events=$((processes * 1000))
	"$SYSTRACE_BUILD/selftests/fixtures/make_story" "$recording" build "$processes" "$events" "$lanes"
	measure why
	[[ $size != '1 10000' ]] || measure why --json
done
measure why --json
for format in chrome folded html; do
	measure export --format "$format"
done

if command -v "$chromium" >/dev/null; then
	systrace export -i "$recording" -o "$scratch/build.html"
	echo "the page: $(($(stat -c %s "$scratch/build.html") >> 20)) MiB;" \
		"$(use_page "$scratch/build.html" '?frames' |
			jq -r '.frame_ms | "a frame takes \(.median | round) ms (median), \(.worst | round) ms at worst"')"
fi
