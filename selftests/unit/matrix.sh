#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The status of `make test` is that of vm/matrix: 0 if every place passes, however soon each ends.
. "$(dirname "$0")/../lib/testlib.sh"

# A tree of its own, since matrix keeps its logs at the top of the one that it is in.
mkdir -p "$scratch"/{scripts,selftests/vm}
cp scripts/lib.sh "$scratch/scripts/"
cp selftests/vm/{matrix,run-tests,summary} "$scratch/selftests/vm/"
cd "$scratch" || exit 1
unset SYSTRACE_BUILD SYSTRACE_GUESTS

echo 'echo 1..1; echo ok 1 good' >pass.sh
echo 'echo 1..1; echo not ok 1 bad' >fail.sh
# Guests that end at once: the kernel's name is the status.
# shellcheck disable=SC2016
printf '%s\n' '#!/bin/sh' 'echo "# All programs: pass:1 fail:0 skip:0"' 'exit "$2"' >selftests/vm/guest
chmod +x selftests/vm/guest

# ends NAME 'STATUS LAST_LINE' LIST...
ends() {
	run selftests/vm/matrix -- "${@:3}"
	check_equal "$1" "$2" "$status ${out##*$'\n'}"
}

ends 'one place passes' '0 1 passed, 0 failed' 'host pass.sh'
ends 'more places than run at once pass' '0 5 passed, 0 failed' '0 a' '0 b' 'host pass.sh' '0 c' '0 d'
SYSTRACE_GUESTS=8 ends 'places that end together pass' '0 8 passed, 0 failed' '0 '{a..h}
ends 'the first place fails' '1 2 passed, 1 failed' 'host fail.sh' '0 a' '0 b'
ends 'the last place fails' '1 2 passed, 1 failed' '0 a' '0 b' 'host fail.sh'
ends 'a guest fails after its tests have passed' '1 2 passed, 1 failed' '0 a' '99 b'

# Whether the shell still lists a job that has ended is a matter of chance, so here it always does.
# No process group can have this number.
# shellcheck disable=SC2317 # called by matrix
jobs() { echo $(($(</proc/sys/kernel/pid_max) + 1)); }
export -f jobs
ends 'a listed job that has ended changes nothing' '0 1 passed, 0 failed' '0 a'
ends 'and hides no failure' '1 1 passed, 1 failed' '99 a'
unset -f jobs
finish
