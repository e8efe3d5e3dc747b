#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What stacks add to a recording of Redis under load for a minute. A shorter run would overstate
# it, since each frame is stored once. Two files would differ by more than this anyway.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"
require_programs jq redis-server redis-benchmark
module_load watch=none
cd "$out_dir" || exit

systrace record -q --time-only --stacks -o run.st sh -c 'timeout 61 redis-server --save "" --port 7777 & sleep 1
	timeout 60 redis-benchmark -p 7777 -t get -c 1 -q -l; wait' >/dev/null || die 'Redis failed'
bytes=$("$SYSTRACE_BUILD/selftests/fixtures/stack_bytes" run.st) || exit
cpu_ms=$(systrace time --json -i run.st -o - | jq '.totals.oncpu_ns / 1e6 | floor')
kb=$((bytes * 60 / cpu_ms))
echo "--stacks wrote $((bytes / 1000)) kB for $((cpu_ms / 1000)) s on a CPU:" \
	"$kb kB for each CPU-minute, of at most 1000: $(verdict "$kb" 1000)"
