#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Mistakes on the command line. Each is refused before the module is looked for.
. "$(dirname "$0")/../lib/testlib.sh"

# Should a check let a run through, there is still nothing to load.
export SYSTRACE_MODULE=$scratch/absent.ko

# refused NAME REGEX ARGUMENTS...: the cause on one line, and the cure on the next
refused() { check_fails "$1" 125 "^systrace: .*$2.*"$'\n  [^\n]+$' systrace "${@:3}"; }

check_fails 'no command' 125 '^Usage:' systrace
check_fails 'a mistyped command' 125 "did you mean 'systrace time'" systrace tiem
check_fails 'a program in place of a command' 125 "run 'systrace time make'" systrace make
refused 'an option before the command' 'comes before' -p 1 time
refused 'a mistyped option' 'did you mean --json' time --jsno true
refused 'an unknown letter' 'unknown option -Z' time -vZ true
refused 'a missing value' '-o needs a value' time -o
refused 'an unwanted value' 'takes no value' time --json=1 true
refused 'nothing to watch' 'nothing to watch' time
check_fails 'an unknown sort key' 125 "'size'.*lifetime, command, tid, cpu" systrace time -s size true
refused 'a bad time' "'soon' is not a time" time -a -d soon
refused 'no time' 'above zero' time -a -d 0
refused 'a bad pid' "'x' is not a pid" time -p 1,x
refused 'pid 0' "'0' is not a pid" time -p 0
refused 'an unknown pid' 'no process 2147483647' time -p 2147483647
refused 'an unknown cgroup' 'no cgroup' time -G "$scratch"
refused 'an unknown user' 'no user' time -u no-such-user true
refused 'two scopes' 'exclude each other' time -a -p 1
refused 'a pid and a command' 'either -p or a command' time -p 1 true
refused 'a recording and a scope' 'do not apply' time -i x -a
refused 'a user without a command' '-u needs a command' time -a -u root
refused 'an unwritable output' 'cannot write to' time -o "$scratch/no/such" true
refused 'a missing recording' 'No such file' time -i "$scratch/none"
refused 'not a recording' 'not a systrace recording' time -i "$0"
refused 'a stray word' "unexpected argument 'x'" doctor x
refused 'control bytes in an argument' '\\x1b' time -s $'\e[2J' true
refused "strace's -s 64" '-s asks for a summary here' trace -s 64 true
check_fails 'and -s64' 125 'give --strings 64' systrace trace -f -s64 true
check_fails "strace's dumps" 125 'give --strings 4096' systrace trace -e write=1 true
refused "strace's fault injection" 'inject=read is not supported' trace -e inject=read true
refused 'failures and successes only' 'no call both' trace -z -Z true
for option in '--max-size 8M' '--on-stall 1s' '--max-saves 3'; do
	# shellcheck disable=SC2086
	refused "${option% *} without --keep" "${option% *} is for a flight recorder" record $option -a
done
flight=(record --keep 5s -a -o "$scratch/saves")
refused '--keep without a folder' 'a file of its own' record --keep 5s -a
refused '--keep to a pipe' 'a file of its own' record --keep 5s -a -o -
refused '--keep to a file' 'is not a folder' record --keep 5s -a -o "$0"
refused '--keep without states' 'no-states leaves out' "${flight[@]}" --no-states
refused '--keep without calls' 'no-calls leaves out' "${flight[@]}" --no-calls
refused '--keep with a hold' 'never holds a program' "${flight[@]}" --max-hold 1s
refused '--keep by force' 'never replaces a file' "${flight[@]}" --force
refused 'a stall longer than the window' 'does not fit in --keep' "${flight[@]}" --on-stall 5s
refused 'a size in bytes, by mistake' "'64' is too small" "${flight[@]}" --max-size 64
check 'a refused recorder makes no folder' test ! -e "$scratch/saves"
check_fails 'schedtime -s without -v' 1 '^Error: -s requires -v$' schedtime -s cpu true

check_equal 'the version' "systrace $(<"$(dirname "$0")/../../VERSION")" "$(systrace --version)"
check_equal 'help COMMAND' "$(systrace time --help)" "$(systrace help time)"
check_match "schedtime's help" '^Usage: schedtime ' "$(schedtime --help)"
finish
