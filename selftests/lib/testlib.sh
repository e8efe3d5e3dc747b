# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers for the tests written in shell:
#
#   . "$(dirname "$0")/../lib/testlib.sh"
#   module_load watch=none
#   systrace time --json -o "$scratch/out" sleep 1
#   check_json 'the report is exact' "$scratch/out" '.lost == 0'
#   finish
#
# A script that never reaches `finish` has no plan, and so fails. $scratch is an empty folder on a
# disk. At the end it is removed, background jobs are killed, and the module is unloaded.
set -u

# shellcheck disable=SC2034 # for the tests
tables=/sys/kernel/debug/systrace parameters=/sys/module/systrace/parameters
# shellcheck disable=SC2034
workloads=${SYSTRACE_WORKLOADS:-workloads}
scratch=$(mktemp -d -p "${SYSTRACE_SCRATCH:-/var/tmp}") || exit 1
chmod 755 "$scratch"
ktap_cases=0 ktap_failures=0 module_allowed='' undoing=''

testlib_clean_up() {
	local job

	# All are killed before any is waited for, since one may be keeping another from ending.
	for job in $(jobs -p); do kill -KILL "$job"; done 2>/dev/null
	for job in $(jobs -p); do
		wait "$job"
	done 2>/dev/null
	eval "$undoing"
	[[ ! $module_allowed || ! -d /sys/module/systrace ]] || rmmod systrace 2>/dev/null
	rm -rf --one-file-system "$scratch"
}
trap testlib_clean_up EXIT

# at_exit TEXT: shell text to run at the end, before what was given earlier
at_exit() { undoing="$1; $undoing"; }

# set_for_now FILE VALUE: a setting of the kernel's, which is put back at the end
set_for_now() {
	at_exit "echo $(<"$1") >$1"
	echo "$2" >"$1" || die "$1 does not take $2"
}

# Turns on full preemption until the end, if the kernel was not booted or built so.
preempt_fully() {
	local file=/sys/kernel/debug/sched/preempt

	[[ -e $file && $(<$file) =~ \((.*)\) && ${BASH_REMATCH[1]} != full ]] || return 0
	at_exit "echo ${BASH_REMATCH[1]} >$file"
	echo full >$file || die 'the kernel cannot be made fully preemptible'
}

# note TEXT...: a diagnostic, of any number of lines
note() {
	local line

	while IFS= read -r line; do echo "# $line"; done <<<"$*"
}

ok() { echo "ok $((++ktap_cases)) $1"; }

# not_ok NAME [WHY...]
not_ok() {
	(($# < 2)) || note "${@:2}"
	echo "not ok $((++ktap_cases)) $1"
	((++ktap_failures))
}

# skip NAME WHY
skip() { echo "ok $((++ktap_cases)) $1 # SKIP $2"; }

# skip_all WHY: only before the first case
skip_all() {
	echo "1..0 # SKIP $1"
	exit 4
}

# die WHY: the script cannot go on
die() {
	note "$*" >&2
	exit 1
}

finish() {
	echo "1..$ktap_cases"
	exit $((ktap_failures > 0))
}

# check NAME COMMAND...: passes if the command succeeds
check() {
	if "${@:2}"; then ok "$1"; else not_ok "$1" "failed: ${*:2}"; fi
}

# check_equal NAME EXPECTED SEEN
check_equal() {
	if [[ $2 == "$3" ]]; then ok "$1"; else not_ok "$1" "expected: $2"$'\n'"    seen: $3"; fi
}

# check_match NAME REGEX TEXT
check_match() {
	if [[ $3 =~ $2 ]]; then ok "$1"; else not_ok "$1" "no match for $2 in: ${3:0:3000}"; fi
}

# check_json NAME FILE FILTER [JQ OPTIONS...]: passes if the filter gives true, and nothing else.
# Give -s for a file of JSON lines. Starting jq is slow in a guest: ask much of one filter.
check_json() {
	local seen

	seen=$(jq -c "${@:4}" "$3" "$2" 2>&1)
	if [[ $seen == true ]]; then
		ok "$1"
	else
		not_ok "$1" "$3"$'\n'"gave: ${seen:0:1000}"$'\n'"from: $(head -c 3000 "$2")"
	fi
}

# run COMMAND...: sets $status, $out and $err
# shellcheck disable=SC2034
run() {
	"$@" >"$scratch/.out" 2>"$scratch/.err"
	status=$? out=$(<"$scratch/.out") err=$(<"$scratch/.err")
}

# check_fails NAME STATUS REGEX COMMAND...: the command exits so, and its standard error matches
check_fails() {
	run "${@:4}"
	if ((status == $2)) && [[ $err =~ $3 ]]; then
		ok "$1"
	else
		not_ok "$1" "expected status $2 and $3, but got $status and: $err"
	fi
}

# Opened here, since doing so changes $!.
exec {pause_fd}<> <(:)

# pause SECONDS: as sleep, without starting a program
pause() {
	read -rt "$1" -u "$pause_fd" || true
}

# wait_until COMMAND...: ends the script if the command has not succeeded in $SYSTRACE_PATIENCE seconds (120)
wait_until() {
	local deadline=$((SECONDS + ${SYSTRACE_PATIENCE:-120}))

	until "$@"; do
		((SECONDS < deadline)) || die "gave up waiting for: $*"
		pause 0.05
	done
}

# in_state PID LETTER: as ps shows it
in_state() {
	local stat

	{ stat=$(<"/proc/$1/stat"); } 2>/dev/null && [[ ${stat##*) } == "$2"* ]]
}

# sleeps_in PID WORD: the process is off the CPU, in a kernel function that has this in its name
sleeps_in() {
	local place

	place=$(<"/proc/$1/wchan")
	# Debian's 5.10 has no wchan.
	[[ $place != 0 || ! ${SYSTRACE_GUEST-} || $(<"/proc/$1/stat") == *') R '* ]] || place=$(<"/proc/$1/stack")
	[[ $place == *"$2"* ]]
}

# require_programs NAME...
require_programs() {
	local name

	for name; do
		command -v "$name" >/dev/null || skip_all "$name is not installed"
	done
}

# Skips the script unless the module may be loaded here: see module.c.
require_module() {
	[[ ${SYSTRACE_GUEST-}${SYSTRACE_TEST_THIS_KERNEL-} ]] ||
		skip_all 'not in a test guest, and SYSTRACE_TEST_THIS_KERNEL is not set'
	((EUID == 0)) || skip_all 'loading the module needs root'
	[[ -r ${SYSTRACE_MODULE-} ]] || skip_all "SYSTRACE_MODULE does not name the module's file"
	module_allowed=1
}

# A watch that was just closed holds the module until a worker has freed it.
try_unload() { rmmod systrace 2>/dev/null; }

module_unload() {
	require_module
	[[ ! -d /sys/module/systrace ]] || wait_until try_unload
}

# module_load [PARAMETER...]: afresh
# shellcheck disable=SC2120
module_load() {
	module_unload
	insmod "$SYSTRACE_MODULE" "$@" || die "the module did not load with: $*"
}

# read_stat KEY: sets $stat_value to a counter of the `stats` table. A poll that forked, or made
# a pipe, would add to the rows that it counts.
read_stat() {
	local key

	while read -r key stat_value _; do
		[[ $key != "$1" ]] || return 0
	done <"$tables/stats"
	die "stats has no $1"
}

stat_of() { read_stat "$1" && echo "$stat_value"; }

# stat_is KEY VALUE, as in: wait_until stat_is watches 1
stat_is() { read_stat "$1" && [[ $stat_value == "$2" ]]; }

# is_blind KEY: the kernel lacks the tracepoints for that, as in: is_blind io_uring
is_blind() { stat_is "blind_$1" 1; }

# crowd_start LIVE ENDED PROCESSES FILES: returns when workloads/crowd has made its rows
crowd_start() {
	coproc crowd { exec "$workloads/crowd" "$@"; }
	# shellcheck disable=SC2154 # set by coproc
	crowd_pid=$crowd_PID crowd_input=${crowd[1]}
	read -ru "${crowd[0]}" || die "crowd $* failed"
}

crowd_end() {
	exec {crowd_input}>&-
	wait "$crowd_pid" || die 'crowd failed'
}
