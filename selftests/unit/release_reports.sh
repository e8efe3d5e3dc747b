#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: release_reports.sh [--update FILE...]
# Recordings that the release made give the reports that it gave. With --update, the program in
# build/bin writes those files of data/release/expected anew.
. "$(dirname "$0")/../lib/testlib.sh"
here=$(realpath "$(dirname "$0")")
cd "$here/../data/release" || exit
require_programs python3 zstd
export LC_ALL=C.UTF-8 TZ=UTC scratch

# report COMMAND: into $scratch/now
report() { bash -fe -o pipefail -c "$1" >"$scratch/now" </dev/null; }

# same_as FILE
same_as() {
	zstdcat -f "expected/$1" >"$scratch/released" || return
	case ${1%.zst} in
	*.json) python3 "$here/release_compare.py" json "$scratch"/{released,now} ;;
	*.csv) python3 "$here/release_compare.py" csv "$scratch"/{released,now} ;;
	*) diff -u "$scratch"/{released,now} ;;
	esac
}

update() {
	local command

	command=$(awk -F'\t' -v file="$1" '$1 == file { print $2 }' reports)
	[[ $command ]] || die "data/release/reports has no line for $1"
	report "$command" || die "failed: $command"
	if [[ $1 == *.zst ]]; then zstd -19 <"$scratch/now"; else cat "$scratch/now"; fi >"expected/$1"
}

if [[ ${1-} == --update ]]; then
	PATH=${SYSTRACE_BUILD:-$here/../../build}/bin:$PATH
	for file in "${@:2}"; do
		update "${file##*/}"
	done
	exit
fi

while IFS=$'\t' read -r file command; do
	if difference=$({ report "$command" && same_as "$file"; } 2>&1); then
		ok "$file"
	else
		not_ok "$file" "$command"$'\n'"$(head -n 30 <<<"$difference")"
	fi
done < <(grep -v '^#' reports)
finish
