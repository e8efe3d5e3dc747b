# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the benchmarks in guests share. Source it.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/testlib.sh"
require_module

# Output goes to memory, so that no disk is waited for.
out_dir=/dev/shm/bench
rm -rf $out_dir
mkdir $out_dir
export LOAD_FILE=$scratch/load.dat LOAD_TINY=$workloads/tiny

# busy COMMAND...: sets $busy_ns, which under icount is the machine's instructions, and $rss_kb
# shellcheck disable=SC2034
busy() {
	"$workloads/busy" "$@" >$out_dir/busy 2>$out_dir/errors || die "$* failed: $(<$out_dir/errors)"
	read -r busy_ns rss_kb <$out_dir/busy
}

# keep_in_memory COMMAND...: has the guest's overlay copy the files that it uses. While a guest waits
# for one of the host's, its counting clock races, and the timers that then fire are counted.
keep_in_memory() {
	local file

	strace -f -qq -z -e trace=openat,execve -o $out_dir/opened "$@" &>/dev/null || die "$* failed under strace"
	for file in "$BASH" /lib64/ld-linux* $(grep -o '"/[^"]*"' $out_dir/opened | tr -d '"' | sort -u); do
		[[ ! -f $file || $file =~ ^/(proc|sys|dev)/ ]] || touch -a "$file"
	done
}

# decimal NUMBER PLACES: 1234 2 gives 12.34
decimal() {
	local size=${1#-} unit=$((10 ** $2))

	printf '%s%d.%0*d' "${1%%[0-9]*}" $((size / unit)) "$2" $((size % unit))
}

# rounded TENTHS
rounded() {
	echo $((($1 + ($1 < 0 ? -5 : 5)) / 10))
}

# ratio A B
ratio() {
	echo "$(decimal $((($1 * 200 / $2 + 1) / 2)) 2)x"
}

# verdict VALUE LIMIT
verdict() {
	if (($1 <= $2)); then echo met; else echo MISSED; fi
}
