#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: icount
# The instructions that tracing adds to a parallel C build, with the tool's start and report.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"
# shellcheck source=selftests/bench/modes.bash
. "$(dirname "$0")/modes.bash"

declare -A limits=([time]=100 [all]=200)

objects=(util/{containers,escape,names,window}.o device/{device,lazy_kmod,module}.o totals/programs.o)

# The project is the core of libsystrace.
build() {
	rm -rf "$scratch/project"
	mkdir "$scratch/project"
	cp -r tools/lib/. kmod/uapi/. "$scratch/project"
	sync
	busy "${wrapper[@]}" make -C "$scratch/project" -j4 CFLAGS='-O2 -g -D_GNU_SOURCE -Iinclude -I.' \
		"${objects[@]}"
}

chosen_modes time all record
systrace --version >/dev/null
build
for mode in nothing "${chosen[@]}"; do
	"mode_$mode" || die "$label is not installed"
	build
	[[ $mode != nothing ]] || base=$busy_ns
	added=$(((busy_ns - base) * 10000 / base))
	printf '%-36s %8s million %7s %%' "$label" $((busy_ns / 1000000)) "$(decimal $added 2)"
	[[ ! ${limits[$mode]-} ]] ||
		printf '   at most %d %%: %s' $((limits[$mode] / 100)) "$(verdict $added "${limits[$mode]}")"
	echo
	leave_mode
done
