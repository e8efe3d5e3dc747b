#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# stress-ng's scheduler, file, pipe, loopback socket and memory stressors, with every probe attached.
# shellcheck source=selftests/lib/storm.sh
. "$(dirname "$0")/../lib/storm.sh"

require_programs stress-ng setpriv
declare -A stressors=(
	[scheduler]='switch yield futex pthread fork vfork zombie sem-sysv schedpolicy affinity daemon'
	[file]='open dup hdd rename dentry flock lockf fallocate sendfile copy-file iomix io-uring aiol'
	[pipe]='pipe fifo splice vm-splice tee eventfd poll pty'
	[socket]='sock sockpair sockfd udp epoll'
	[memory]='vm mmap mremap mprotect fault memfd madvise userfaultfd sigsegv'
)
# With or without systrace, the io-uring stressor fails under --temp-path, and with CAP_SYS_ADMIN
# the madvise stressor poisons its own pages and fails.
stress_ng=(env -C "$scratch" setpriv --bounding-set -sys_admin stress-ng)

module_load
start=$(stat_of memory_bytes)
for class in scheduler file pipe socket memory; do
	options=()
	for name in ${stressors[$class]}; do options+=("--$name" 1); done
	# In a network of its own, where there is nothing but the loopback device.
	run systrace record --force -o "$scratch/recording" -- unshare --net sh -c 'busybox ip link set lo up && exec "$@"' - \
		"${stress_ng[@]}" "${options[@]}" --timeout 8 --vm-bytes 32M --mmap-bytes 16M \
		--mremap-bytes 16M --memfd-bytes 16M --hdd-bytes 16M --iomix-bytes 16M --fallocate-bytes 16M \
		--copy-file-bytes 128M --pthread-max 64 --zombie-max 64 --dentries 256 --open-max 256
	# 3 and 4: a stressor lacked a resource, or a feature of the kernel.
	check_match "$class: stress-ng succeeds" '^[034] ' "$status $out $err"
	check "$class: the tables are sound" tables_are_sound
	systrace time --json -o "$scratch/report" -i "$scratch/recording"
	check_json "$class: the recording adds up" "$scratch/report" '.tasks | length > 4 and all(.lifetime_ns ==
		.oncpu_ns + .ulock_ns + .uwait_ns + .klock_ns + .kwait_ns + .net_ns + .disk_ns + .faults_ns)'
	note "$class: $(jq -c '{threads: (.tasks | length), losses: (.losses | with_entries(select(.value > 0)))}' "$scratch/report")"
done
check_memory_returns "$start"
finish
