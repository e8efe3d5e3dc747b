#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The release's tables, parameters, metrics and checks are all still there.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"

released=selftests/data/release

# missing TEXT WORD...: the words that the text lacks
missing() {
	local word

	for word in "${@:2}"; do
		[[ " ${1//$'\n'/ } " == *" $word "* ]] || echo "$word"
	done
}

module_load
while read -ra words; do
	case ${words[0]} in
	table)
		read -r heading <"$tables/${words[1]}"
		check_match "${words[1]} begins with its columns" "^${words[*]:2}( |$)" "$heading"
		;;
	stats)
		check_equal 'stats has its keys' '' "$(missing "$(<"$tables/stats")" "${words[@]:1}")"
		;;
	parameters)
		for setting in "${words[@]:1}"; do
			file=$parameters/${setting%=*}
			check_equal "${setting%=*} has its default, and can be written" "${setting#*=}" \
				"$(cat "$file" && echo "${setting#*=}" 2>&1 >"$file")"
		done
		;;
	esac
done <"$released/module"
check 'the device is there' test -c /dev/systrace

systrace metrics | sed -E '/^#/!{s/(cgroup|command)="([^"\\]|\\.)*"/\1/g; s/ [^ ]*$//}' >"$scratch/metrics"
check_equal 'the metrics have their types and labels' '' \
	"$(grep -vxFf "$scratch/metrics" "$released/metrics" 2>&1)"

systrace doctor --json >"$scratch/doctor"
check_json 'doctor has its keys and checks' "$scratch/doctor" '
	(["version", "started", "wall_ns", "lost", "losses", "checks"] - keys) +
	(["check", "status", "text", "cure"] - (.checks[0] | keys)) +
	(["kernel", "config", "headers", "debugfs", "privileges", "secure boot", "lockdown", "signing",
	  "module", "versions", "watch"] - [.checks[].check]) == []'
finish
