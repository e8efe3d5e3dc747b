#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2317 # the helpers call the functions
# The tools load the module when it is absent, leave the machine as they found it, and say
# why when they cannot. So does systrace doctor.
. "$(dirname "$0")/../lib/testlib.sh"
module_unload

as_found() { [[ ! -e /sys/module/systrace && ! -e /dev/systrace && ! -e /run/systrace.loaded ]]; }

# hold NAME: starts a tool whose command runs until `release NAME`
hold() {
	mkfifo "$scratch/$1"
	systrace time -o /dev/null sh -c ": >$scratch/$1.began; read -r _ <$scratch/$1" &
	held[$1]=$!
}
release() { echo >"$scratch/$1" && wait "${held[$1]}"; }
declare -A held

hold first
hold second
wait_until test -e "$scratch/first.began" -a -e "$scratch/second.began"
check_equal 'two tools at once load it, with no machine-wide watch' none "$(<"$parameters/watch")"
release first
check 'it stays while one of them runs' test -d /sys/module/systrace
release second
check 'the last one out unloads it' as_found

run systrace time no-such-command
check 'a command that is not found leaves nothing' as_found

systrace trace -a | read -r _
check_equal 'a reader that leaves ends a stream quietly' 141 "${PIPESTATUS[0]}"
check 'and its mapped rings do not keep the module' as_found

hold killed
wait_until test -e "$scratch/killed.began"
kill -KILL "${held[killed]}"
release killed 2>/dev/null
module_load watch=none
systrace time -o /dev/null true
check "a module loaded by hand stays, whatever a killed tool left" test -d /sys/module/systrace

unprivileged() { setpriv --reuid=65534 --regid=65534 --clear-groups "$scratch/systrace" "$@"; }
cp "$(command -v systrace)" "$scratch"
mkdir -m 777 "$scratch/open"
ran=$scratch/open/ran
check_fails 'no privilege' 125 $'needs root[^\n]*\n  run it with sudo' unprivileged time touch "$ran"
check_fails "a user namespace's root" 125 'needs root' unshare -Ur systrace time touch "$ran"
run unprivileged doctor
check_match 'doctor without privilege' $'^1 .*\nfailed  privileges [^\n]*\n +-> use sudo' "$status $out"
module_unload

with_module() { SYSTRACE_MODULE=$1 systrace "${@:2}"; }
release=$(uname -r)
LC_ALL=C sed "s/vermagic=${release:0:1}/vermagic=0/" "$SYSTRACE_MODULE" >"$scratch/other.ko"
check_fails 'a module for another kernel' 125 "built for kernel 0.*this is ${release:0:3}.*make install" \
	with_module "$scratch/other.ko" time touch "$ran"
check_fails 'a file that is no module' 125 'not a kernel module' with_module "$0" time touch "$ran"
check_fails 'a missing file' 125 'SYSTRACE_MODULE names' with_module /no/such.ko time touch "$ran"
if modinfo systrace &>/dev/null; then
	skip 'no module for this kernel' 'one is installed'
else
	check_fails 'no module for this kernel' 125 'no systrace module for kernel.*systrace-dkms' \
		env -u SYSTRACE_MODULE "$scratch/systrace" time touch "$ran"
fi
check 'none of these started the command' test ! -e "$ran"

run with_module "$scratch/other.ko" doctor
check_match 'doctor names the wrong module' $'^1 .*\nfailed  module [^\n]*built for kernel' "$status $out"
systrace doctor --json >"$scratch/doctor"
# shellcheck disable=SC2016
check_json 'doctor passes a sound machine' "$scratch/doctor" '$status == 0 and
	all(.checks[]; .status != "failed") and any(.checks[]; .check == "versions" and .status == "ok") and
	(.checks[-1] | .check == "watch" and (.text | startswith("works")))' --argjson status $?
check 'and leaves it as it was' as_found

mkdir -p "$scratch/tree/build/bin"
mv "$scratch/systrace" "$scratch/tree/build/bin"
cp "$SYSTRACE_MODULE" "$scratch/tree/systrace.ko"
check 'a program in a build tree finds the module there' \
	env -u SYSTRACE_MODULE "$scratch/tree/build/bin/systrace" time -o /dev/null true
finish
