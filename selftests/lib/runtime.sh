# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154 # the dollars in single quotes are jq's
# What is asked of every real program. Source it after testlib.sh: it loads the module, and goes to $scratch.
require_programs jq strace taskset
module_load watch=none

sources=$SYSTRACE_TOP/selftests/runtimes built=$SYSTRACE_BUILD/selftests/runtimes
cd "$scratch" || exit 1

# Sets $cgroup.
new_cgroup() {
	cgroup=$(mktemp -d -p /sys/fs/cgroup) || die 'cannot make a cgroup'
	at_exit "echo 1 >$cgroup/cgroup.kill; rmdir $cgroup"
}

# A guest's root is on 9p, where each mapped file costs a round trip to the host when its process ends. That
# wait is `kwait.other`, and is as long as the host makes it. A changed file moves to the root's layer in memory.
# keep_in_memory PROGRAM...: for those that are started often, with their libraries
keep_in_memory() {
	local programs

	[[ ${SYSTRACE_GUEST-} ]] || return 0
	mapfile -t programs < <(type -P "$@")
	ldd "${programs[@]}" | grep -o '/[^ :]*' | xargs touch -ca /etc/ld.so.cache "${programs[@]}"
}

# counter KEY FILE
counter() {
	local key value

	while read -r key value; do
		[[ $key != "$1" ]] || echo "$value"
	done <"$2"
}

# judge NAME FILTER: on figures.json, which a failure shows
judge() { check_json "$1" figures.json "$2"; }

# record_on CPUS COMMAND...: leaves run.st, counters.json and proc.io, and sets $cgroup
record_on() {
	new_cgroup
	taskset -c "$1" "$built/counters" "$cgroup" run.st systrace record -qfo run.st \
		"$workloads/accounted" "$cgroup" proc.io "${@:2}" >counters.json || die "failed: ${*:2}"
}

# report NAME: as NAME.json
report() { systrace "$1" --json -i run.st -o "$1.json" || die "systrace $1 failed"; }

# path_and_bytes COMMAND...
path_and_bytes() {
	record_on "$(</sys/devices/system/cpu/online)" "$@"
	report why
	report tree
	jq -c --slurpfile why why.json --slurpfile tree tree.json \
		--argjson read "$(counter rchar: proc.io)" --argjson written "$(counter wchar: proc.io)" '
		def share(test): ([$why[0].path[] | select(test).ns] | add // 0) / $why[0].wall_ns;
		{
			rchar, wchar, $read, $written,
			lost: $why[0].lost,
			gaps: ($why[0].gaps | length),
			processes: ($tree[0].processes | length),
			threads_on_path: ($why[0].path | map(.tid) | unique | length),
			unwatched: share(.bucket == "unknown" or .ended_by == "unwatched" and (.bucket | IN("disk", "faults") | not)),
			other: ([("uwait", "kwait", "net", "disk") as $bucket |
				{($bucket): share(.bucket == $bucket and .reason == "other")}] | add)
		}' counters.json >figures.json
	note "$(<figures.json)"

	judge 'nothing is lost' '.lost == 0 and .gaps == 0'
	judge 'little of the path is unexplained' '.threads_on_path > 1 and all(.unwatched, .other[]; . < 0.02)'
	# An exec reads the headers of the program and of its loader, and the kernel counts that too.
	judge 'bytes are those of /proc/PID/io' \
		'.wchar > 0 and .wchar == .written and .rchar <= .read and .read <= .rchar + 2048 * .processes'
}

# The scheduler reads its clock a little before a switch, and at a wake-up that preempts it does not
# read it again. What passes in between is one task's to the kernel and another's to the module. So
# this runs on one CPU, since emulated ones stop for each other, and tries again if the host stopped that.
# cpu_times COMMAND...
cpu_times() {
	local cgroup_agrees='(.oncpu_ns / .usage_ns - 1 | fabs) < 0.03'
	local threads_agree='all(.cpu, .queue; .least > 0 and .least * 0.97 <= .kernel and .kernel <= .most * 1.03)'

	for _ in 1 2 3; do
		record_on 0 "$@"
		report time
		jq -c --slurpfile time time.json --argjson us "$(counter usage_usec "$cgroup/cpu.stat")" '{
			cpu, queue, usage_ns: ($us * 1000),
			oncpu_ns: ($time[0].tasks | map(select(.comm != "accounted").oncpu_ns) | add)
			}' counters.json >figures.json
		note "$(<figures.json)"
		! jq -e "($cgroup_agrees) and ($threads_agree)" figures.json >/dev/null || break
	done
	judge "CPU time is the cgroup's" "$cgroup_agrees"
	judge "CPU time and run-queue time are schedstat's" "$threads_agree"
}

# calls_beside_strace COMMAND...: both watch one run
calls_beside_strace() {
	local recorder logs

	new_cgroup
	rm -f run.st
	systrace record -qo run.st --no-calls --no-states -G "$cgroup" &
	recorder=$!
	wait_until test -s run.st
	strace -qq -ff -y -s0 --seccomp-bpf -e 'trace=%net,read,readv,write,writev' -e signal=none -o strace \
		"$workloads/accounted" "$cgroup" proc.io "$@" >out 2>&1 || die "failed: $*: $(<out)"
	kill -TERM $recorder
	wait $recorder
	report io
	report syscalls
	# `accounted` itself is outside the cgroup.
	mapfile -t logs < <(grep -L '/proc.io>' strace.*)
	awk -f "$sources/strace.awk" "${logs[@]}" | jq -c --slurpfile io io.json --slurpfile ours syscalls.json '
		def moved(test): [$io[0].files[] | select(test)] | [map(.read_bytes), map(.write_bytes) | add // 0];
		.calls[] |= (.name as $name | .ours = ([$ours[0].syscalls[] | select(.name == $name).calls] | add)) |
		.socket.ours = moved(.type == "net" or .type == "unix") | .pipe.ours = moved(.name | startswith("pipe:"))
		' >figures.json

	judge "bytes on sockets and pipes are strace's" '.socket.bytes[0] + .pipe.bytes[0] > 0 and all(.socket, .pipe;
		.bytes == .ours or .unfinished > 0 and .bytes[0] <= .ours[0] and .bytes[1] <= .ours[1])'
	judge "reads, writes and socket calls are as many as strace's" \
		'(.calls | length) > 1 and all(.calls[]; .least <= .ours and .ours <= .most)'
}

# compare COMMAND...
compare() {
	path_and_bytes "$@"
	cpu_times "$@"
	calls_beside_strace "$@"
}
