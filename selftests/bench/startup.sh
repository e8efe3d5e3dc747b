#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: icount
# The whole cost of tracing a program that does nothing, with the module loaded.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"

# row LABEL COMMAND...: the second run, when the files are cached
row() {
	busy "${@:2}"
	busy "${@:2}"
	printf '%-44s %8s %8s' "$1" "$(decimal $((busy_ns / 100000)) 1)" "$(decimal $((rss_kb * 10 / 1024)) 1)"
}

printf '%-44s %8s %8s\n' '' millions 'RSS, MiB'
row true true
echo
for watch in all none; do
	module_load watch=$watch
	row "systrace time true, under watch=$watch" systrace time true
	echo "   20 million: $(verdict "$busy_ns" 20000000); 5 MiB: $(verdict "$rss_kb" 5120)"
done
module_unload
row 'systrace time true, loading the module' systrace time true
echo
row 'strace -f -o /dev/null true' strace -f -o /dev/null true
echo
