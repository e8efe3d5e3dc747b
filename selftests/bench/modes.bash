# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# The ways of tracing that are compared. Source it after bench.bash.
#
# mode_NAME sets $label and prepares the machine. It sets $wrapper if the workload runs under a
# command, and fails if its tracer is not installed. leave_mode undoes it.

our_modes='floor none watch-time all time syscalls io record no-calls trace overlap unwatched'
peer_modes='ebpf-time ebpf-calls filetop offcputime syscount bpftrace perf perf-unwatched strace'
background=''
read -ra ops <<<"${OPS:-getppid read filewrite openclose pingpong forkexec}"
# A host's speed can halve for seconds at a time. So what is compared by the clock takes turns.
if [[ $BENCH_PLACE == wall ]]; then rounds=${ROUNDS:-30}; else rounds=3; fi

# A tracer is ready when it is asleep in a timer or a poll, which it is not while it starts.
is_ready() {
	local call _

	[[ -e /proc/$background/syscall ]] || die "$label ended: $(<"$out_dir/tracer")"
	read -r call _ <"/proc/$background/syscall"
	[[ " 7 35 230 232 271 281 " == *" $call "* ]]
}

# The counting clock races while the guest waits for its files, so there is no deadline.
in_background() {
	"$@" >"$out_dir/tracer" 2>&1 &
	background=$!
	until is_ready && pause 0.3 && is_ready; do pause 0.1; done
}

leave_mode() {
	if [[ $background ]]; then
		kill -TERM "$background" || die "$label ended early: $(<"$out_dir/tracer")"
		wait "$background"
	fi 2>/dev/null
	if [[ -e $scratch/lttng.pid ]]; then
		lttng destroy bench >/dev/null
		kill -TERM "$(<"$scratch/lttng.pid")"
		rm -f "$scratch/lttng.pid"
		umount -l "/lib/modules/$(uname -r)"
	fi
	[[ ! -d /sys/module/floor ]] || rmmod floor
	module_unload
	rm -rf "${out_dir:?}"/*
	wrapper=() background=''
}

has() { command -v "$1" >/dev/null; }

under_tool() {
	label="systrace $1${3:+ $3}"
	module_load watch=none
	wrapper=(systrace "$@" -o "$out_dir/output" --)
}

mode_nothing() { label='nothing attached'; }
mode_floor() { label='empty probes: the floor' && insmod "$BENCH_FLOOR"; }
mode_none() { label='insmod watch=none' && module_load watch=none; }
mode_watch-time() { label='insmod watch=time' && module_load watch=time; }
mode_all() { label='insmod: all counters' && module_load; }
mode_time() { under_tool time; }
mode_syscalls() { under_tool syscalls; }
mode_io() { under_tool io; }
mode_why() { under_tool why; }
mode_record() { under_tool record --force; }
mode_no-calls() { under_tool record --force --no-calls; }
mode_time-only() { under_tool record --force --time-only; }
mode_stacks() { under_tool record --force --stacks --time-only; }
mode_flight() { under_tool record --keep 30s --on-stall 1s --time-only && label='systrace record --keep --time-only'; }
mode_trace() { under_tool trace; }

mode_overlap() {
	under_tool syscalls
	label+=', beside all counters'
	module_load
}

mode_unwatched() {
	label='unwatched, beside systrace syscalls'
	module_load watch=none
	in_background systrace syscalls -o /dev/null sleep 1000000
}

# tuned_ebpf calls|time
tuned_ebpf() {
	label="tuned eBPF for $1"
	[[ $BENCH_EBPF ]] && in_background "$BENCH_EBPF/attach" "$BENCH_EBPF/$1.o"
}

mode_ebpf-time() { tuned_ebpf time; }
mode_ebpf-calls() { tuned_ebpf calls; }
mode_filetop() { label=filetop && has filetop && in_background filetop 1000000; }
mode_offcputime() { label=offcputime && has offcputime && in_background offcputime 1000000; }
mode_syscount() { label='syscount -L' && has syscount && in_background syscount -L; }

mode_bpftrace() {
	label='bpftrace, count and latency'
	has bpftrace && in_background bpftrace -e '
		tracepoint:raw_syscalls:sys_enter { @began[tid] = nsecs; }
		tracepoint:raw_syscalls:sys_exit /@began[tid]/ {
			@calls[args->id] = count();
			@ns[args->id] = sum(nsecs - @began[tid]);
			delete(@began[tid]);
		}'
}

perf_record=(perf record -q -B -N --no-bpf-event -e raw_syscalls:sys_enter -e raw_syscalls:sys_exit)

mode_perf() {
	label='perf record, raw syscalls'
	wrapper=("${perf_record[@]}" -o "$out_dir/output" --)
	has perf
}

mode_perf-dwarf() {
	label='perf record --call-graph dwarf'
	wrapper=(perf record -q -B -N --no-bpf-event -e cpu-clock -F 149 --call-graph dwarf -o "$out_dir/output" --)
	has perf
}

mode_perf-unwatched() {
	label='unwatched, beside perf record'
	has perf && in_background "${perf_record[@]}" -o "$out_dir/output" -- sleep 1000000
}

mode_strace() {
	label='strace -f -o'
	wrapper=(strace -f -o "$out_dir/output")
	has strace
}

mode_lttng() {
	label='LTTng: syscalls, switches, wake-ups'
	[[ $BENCH_LTTNG ]] || return
	{
		# Its daemon loads the modules from where the kernel's own are.
		mount --bind "$BENCH_LTTNG" "/lib/modules/$(uname -r)"
		lttng-sessiond --background --pidfile="$scratch/lttng.pid"
		lttng create bench --output "$out_dir/lttng" && lttng enable-event --kernel --syscall --all &&
			lttng enable-event --kernel sched_switch,sched_waking && lttng start
	} &>"$out_dir/tracer" || die "$label: $(<"$out_dir/tracer")"
}

# chosen_modes DEFAULT...
chosen_modes() {
	local modes=" ${MODES:-$*} " mode

	modes=${modes/ ours / $our_modes } modes=${modes/ peers / $peer_modes }
	for mode in $modes; do
		declare -F "mode_$mode" >/dev/null || die "no mode is called $mode: choose from $our_modes $peer_modes"
	done
	read -ra chosen <<<"$modes"
}

# per_operation OP N: sets $tenths, the tenths of a nanosecond that one took
per_operation() {
	local figure

	figure=$(LOAD_WARM=$(($2 / 10)) "${wrapper[@]}" "$workloads/load" "$@" 2>"$out_dir/errors") ||
		die "$label, $1: $(<"$out_dir/errors")"
	tenths=$((10#${figure/./}))
}

# keep_fastest KEY: of all the $tenths under that key, in the caller's array $fastest.
# Whatever else happens on a machine only adds.
keep_fastest() {
	[[ ${fastest[$1]-} ]] && ((${fastest[$1]} <= tenths)) || fastest[$1]=$tenths
}

# least_of RUNS COMMAND...: the command sets $tenths
least_of() {
	local run
	local -A fastest=()

	for ((run = 0; run < $1; run++)); do
		"${@:2}"
		keep_fastest all
	done
	tenths=${fastest[all]}
}

wrapper=()
