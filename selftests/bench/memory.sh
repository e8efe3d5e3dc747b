#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: many
# The memory that a watch of a program that does next to nothing takes, in the module and the tool.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"

mib() { decimal $(($1 * 10 / 1024)) 1; }

module_load watch=none
printf '%-20s %12s %15s\n' '' 'module, MiB' 'tool RSS, MiB'
for command in why record; do
	rm -f $out_dir/output
	busy systrace $command -o $out_dir/output true
	rm $out_dir/output
	wait_until stat_is watches 0
	# The module's figure is gone with the watch, so a watched cp reads it.
	systrace $command -o $out_dir/output cp "$tables/stats" $out_dir/stats 2>/dev/null
	bytes=$(sed -n 's/^memory_bytes //p' $out_dir/stats)
	printf '%-20s %12s %15s\n' "systrace $command true" "$(mib $((bytes / 1024)))" "$(mib "$rss_kb")"
done
