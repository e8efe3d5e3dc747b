#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --container as a scope, and as a filter of what was recorded.
. "$(dirname "$0")/../lib/testlib.sh"
module_load watch=none
cd "$scratch" || exit 1

group=/sys/fs/cgroup/scope$$.service
mkdir "$group" "$group/inner"
sleep 1000 &
inside=$!
echo $inside >"$group/inner/cgroup.procs"

systrace time --json --container "scope$$" -d 50ms >live
check_json 'it sees only that unit' live ".tasks | map(.pid) == [$inside]"
systrace record -q -o scoped --container "scope$$" -d 50ms
systrace time --json -i scoped >recorded
check_json 'so does record' recorded ".tasks | map(.pid) == [$inside]"
systrace record -q -o all --time-only -a -d 200ms
# From the end, since each thread counts from when the starting watch finds it.
systrace time --json -i all --container "scope$$" --begin -100ms --end -70ms >filtered
check_json 'a window of it in a recording of the machine' filtered \
	".tasks | map([.pid, .lifetime_ns]) == [[$inside, 30000000]]"
check_fails 'an unknown name' 125 "scope$$.service" systrace time --container absent -d 50ms

kill $inside
wait $inside
wait_until rmdir "$group/inner" "$group"
finish
