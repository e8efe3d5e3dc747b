#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A kernel that takes only signed modules, which it does for the rest of its boot.
. "$(dirname "$0")/../lib/testlib.sh"
enforce=/sys/module/module/parameters/sig_enforce lockdown=/sys/kernel/security/lockdown
[[ ${SYSTRACE_GUEST-} && -w $enforce && -w $lockdown ]] ||
	skip_all 'needs a throw-away kernel that has lockdown and module signing'
module_unload

echo Y >$enforce
check_fails 'an unsigned module is refused, with the cure' 125 'only signed modules.*systrace doctor' \
	systrace time true

grep -q '\[confidentiality]' $lockdown || echo confidentiality >$lockdown
run systrace doctor
check_match 'doctor names the signature' $'^1 .*\nfailed  signing [^\n]*not signed\n +-> [^\n]*mokutil' "$status $out"
check_match 'and the lockdown' $'\nfailed  lockdown [^\n]*confidentiality[^\n]*\n +-> boot with' "$out"
finish
