# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the stress runs share. Source it in place of testlib.sh.
# The guest runner fails a run in which the kernel complains; the checks here are about the answers.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "${BASH_SOURCE[0]}")/testlib.sh"
require_module

# scaled COUNT: a fifth of it on the debug kernel, which is over ten times slower
scaled() {
	if [[ ${SYSTRACE_KERNEL-} == debug* ]]; then echo $(($1 / 5)); else echo "$1"; fi
}

# storm_start [KIND...]
# shellcheck disable=SC2120
storm_start() {
	local nice=0

	# There the test's own commands would otherwise take minutes. The storm still fills both CPUs.
	[[ ${SYSTRACE_KERNEL-} != debug* ]] || nice=15
	nice -n $nice "$workloads/storm" "$scratch" 0 "$@" >"$scratch/rounds" &
	storm_pid=$!
	wait_until in_state $storm_pid S
}

# Checks that the storm was not disturbed.
storm_end() {
	local status=0

	kill -TERM "$storm_pid"
	wait "$storm_pid" || status=$?
	note "rounds: $(tr '\n' ' ' <"$scratch/rounds")"
	check_equal 'the storm ran without an error' 0 $status
}

# Every row of every table has all its fields, and each thread's buckets sum to its lifetime.
tables_are_sound() {
	# shellcheck disable=SC2016 # for awk
	awk 'FNR == 1 { fields = NF; next }
		NF != fields || (FILENAME ~ /tasks$/ && $6 != $7 + $8 + $9 + $10 + $11 + $12 + $13 + $14) {
			print "# " FILENAME ": " $0
			bad = 1
		}
		END { exit bad }' "$tables"/*
}

memory_is_at_most() { read_stat memory_bytes && ((stat_value <= $1)); }

# check_memory_returns BYTES: the kernel starts and ends a few threads of its own meanwhile
check_memory_returns() {
	echo 1 >"$parameters/keep_seconds"
	wait_until memory_is_at_most $(($1 + 128 * 1024))
	ok "memory returns to its start: $1 bytes, and now $stat_value"
}
