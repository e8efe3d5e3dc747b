# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # set by testlib.sh
# A real-time spinner that leaves CPU 1 to nothing else. Source testlib.sh first.

[[ ${SYSTRACE_GUEST-} ]] || skip_all "only a guest's CPU is monopolised"
[[ -e /sys/devices/system/cpu/cpu1 ]] || skip_all 'there is no second CPU'

# Runs a command on the monopolised CPU, by outranking the spinner. Its own processes take turns.
# shellcheck disable=SC2034
above_the_spinner=(chrt -r 20 taskset -c 1)

turns_of() {
	local turns

	read -r _ _ turns <"/proc/$1/schedstat" && echo "$turns"
}

# The kernel's own softirq, timer and RCU threads are raised above the spinner, as on any real-time system:
# without them no normal grace period ends. Its per-CPU workers are not. With "bare", nothing is.
# shellcheck disable=SC2120 # most callers give no argument
monopoly_start() {
	local thread policy priority

	taskset -p 1 $$ >/dev/null
	for thread in $(pgrep -x '(ksoftirqd|rcuc|ktimers|irq_work|cpuhp)/1'); do
		[[ ${1-} != bare ]] || break
		{ read -r _ _ _ _ _ policy && read -r _ _ _ _ _ priority; } < <(chrt -p "$thread")
		policy=${policy#SCHED_}
		at_exit "chrt --${policy,,} -p $priority $thread"
		chrt -f -p 50 "$thread"
	done
	# From 6.12 on, this server gives ordinary tasks a share of each CPU.
	[[ ! -e /sys/kernel/debug/sched/fair_server ]] || set_for_now /sys/kernel/debug/sched/fair_server/cpu1/runtime 0
	set_for_now /proc/sys/kernel/sched_rt_runtime_us -1

	# The witness is an ordinary task that always wants the CPU.
	"$workloads/spin" &
	witness=$!
	taskset -p 2 $witness >/dev/null
	"$workloads/spin" &
	spinner=$!
	taskset -p 2 $spinner >/dev/null
	chrt -f -p 10 $spinner
	wait_until spinner_has_the_cpu
}

spinner_has_the_cpu() {
	witness_turns=$(turns_of "$witness")
	pause 0.1
	[[ $(turns_of "$witness") == "$witness_turns" ]]
}

monopoly_end() {
	local name='no ordinary task ran on that CPU meanwhile'

	if [[ ! -d /sys/kernel/debug/sched ]] && printf '6.12\n%s\n' "$(uname -r)" | sort -CV; then
		skip "$name" 'without CONFIG_SCHED_DEBUG, the share that ordinary tasks get cannot be turned off'
	else
		check_equal "$name" "$witness_turns" "$(turns_of "$witness")${broken_monopoly:+, and more before a pause}"
	fi
	kill "$spinner" "$witness"
	wait "$spinner" "$witness" 2>/dev/null
}

has_ended() { [[ ! -e /proc/$1 ]] || in_state "$1" Z; }

# run_to_end COMMAND...: one that hangs, even unkillably, ends the script and the spinner
run_to_end() {
	"$@" >"$scratch/out" 2>"$scratch/err" &
	wait_until has_ended $!
	wait $!
}

was_refused() { [[ $(<"$scratch/err") =~ grace\ periods\ stand\ still|timed\ out ]]; }

# pause_spinner [COMMAND...]: the cure that a refusal names. Until then, the monopoly must have held.
# shellcheck disable=SC2120 # most callers give no command
pause_spinner() {
	[[ $(turns_of "$witness") == "$witness_turns" ]] || broken_monopoly=1
	kill -STOP "$spinner"
	"$@"
	pause 0.5
	kill -CONT "$spinner"
	wait_until spinner_has_the_cpu
}

# check_ends NAME COMMAND...: it succeeds. Now and then the kernel moves the timer of the tracepoints'
# SRCU to the spinner's CPU, and then attaches no probe for anyone. That must be refused, and cured.
# Twice in a row, it is no such chance.
check_ends() {
	local status=0

	run_to_end "${@:2}" || status=$?
	if ((status)) && was_refused && [[ ! ${just_refused-} ]]; then
		note "$1: $(<"$scratch/err")"
		just_refused=1 status=0
		pause_spinner
		run_to_end "${@:2}" || status=$?
	else
		just_refused=''
	fi
	if ((status)); then not_ok "$1" "status $status: $(<"$scratch/err")"; else ok "$1"; fi
}
