#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The release's commands, flags and library symbols are all still there.
. "$(dirname "$0")/../lib/testlib.sh"
cd "$(dirname "$0")/../data/release" || exit

# flags_of PROGRAM...: a line for each flag, as "systrace time: -s, --sort VALUE"
flags_of() {
	"$@" --help | sed -nE "s/^ +((-[[:alnum:]], )?--[a-z_-]+)( [A-Z])?.*/$*: \1\3/p" |
		sed 's/ [A-Z]$/ VALUE/'
}

# A flag that had no letter may gain one.
with_and_without_letter() { sed -E 'p; s/: -., /: /'; }

while read -ra program; do
	check_equal "${program[*]} has its flags" '' "$(grep "^${program[*]}:" flags |
		grep -vxFf <(flags_of "${program[@]}" | with_and_without_letter))"
done < <(cut -d: -f1 flags | uniq)

for library in $(cut -d' ' -f1 symbols | uniq); do
	if [[ $library == *ipt* && ! -e $SYSTRACE_BUILD/lib/$library ]]; then
		skip "$library has its symbols" 'built without libipt'
		continue
	fi
	check_equal "$library has its symbols" '' "$(sed -n "s/^$library //p" symbols |
		grep -vxFf <(nm -Dj --defined-only "$SYSTRACE_BUILD/lib/$library" | sed 's/@@/@/'))"
done
finish
