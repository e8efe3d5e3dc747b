#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What strace's users type, and what a slow call waited for.
# shellcheck disable=SC2016 # for jq and the inner shells
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/tracelib.sh"
require_programs jq busybox
module_load watch=none
cd "$scratch" || exit

echo text >present
systrace trace -f -yy -tt -Z -e trace=OPENAT -E NAME=absent -o lines sh -c 'cat present "$NAME"; :' &>/dev/null
check_match "strace's flags choose the failed opens of a child, at their time of day" \
	$'(^|\n)[0-9]{2}:[0-9]{2}:[0-9]{2}\\.[0-9]{6} [^\n]*cat/[0-9]+ openat[^\n]*"absent"' "$(<lines)"
check_equal 'and nothing that worked' '' "$(grep -v -e ENOENT -e +++ -e --- lines)"

run systrace trace -q -e open -o lines busybox cat present present
check_match '-e open says that the program called openat' 'open was never called, but openat was, [0-9]+ times.*-e open,openat' "$err"
run systrace trace -q -e open,openat -o lines busybox cat present
check_equal 'and has nothing to say once that is chosen' '' "$err"

# The writer opens the pipe only after the reader has blocked in its open, and a pause.
mkfifo pipe
systrace record -q -o slow.st busybox sh -c 'sleep 0.02; echo $$ >reader; exec cat pipe' &
wait_until test -s reader
wait_until sleeps_in "$(<reader)" _partner
pause 0.3
: >pipe
wait $!
check_match 'a slow call says what it waited for' 'sleep\(.* = 0 <waited [0-9.]+ m?s uwait.sleep' "$(systrace trace -w -i slow.st)"
systrace trace -w --json -i slow.st | jq -s . >calls
check_json 'for each reason, within its duration, longest first' calls \
	'map(select(.waited)) | all((.waited | map(.ns) | add) <= .duration_ns) and
	 any(.args.filename == "pipe" and .waited[0].ns > 3e8)'
finish
