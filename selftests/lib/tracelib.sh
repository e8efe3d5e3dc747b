# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers for the tests of `systrace trace`. Source testlib.sh first.

# check_lines NAME EXPECTED TRACE: TRACE has each line of the file EXPECTED, after its time and
# thread, and in that order. A * stands for any text; a line that begins with ~ may come anywhere.
check_lines() {
	local missing

	missing=$(LC_ALL=C awk '
		function matches(line, pattern,    parts, n, i, at) {
			n = split(pattern, parts, "*")
			if (n == 1)
				return line == pattern
			for (i = 1; i < n; i++) {
				at = index(line, parts[i])
				if (!at || (i == 1 && at > 1))
					return 0
				line = substr(line, at + length(parts[i]))
			}
			return substr(line, length(line) - length(parts[n]) + 1) == parts[n]
		}
		FILENAME == ARGV[1] {
			if (sub(/^ *[0-9]+\.[0-9][0-9][0-9] \(( *[0-9]+\.[0-9][0-9][0-9] ms|         )\): [^ ]+\/[0-9]+ /, ""))
				seen[++count] = $0
			sub(/ <waited [^>]*>$/, "", seen[count])
			next
		}
		{
			expected++
			anywhere = sub(/^~/, "")
			for (i = anywhere ? 1 : last + 1; i <= count && !matches(seen[i], $0); i++)
				;
			if (i <= count) {
				last = anywhere ? last : i
				next
			}
			print "expected: " $0
			for (i = last + 1; i <= count; i++)
				if (index(seen[i], substr($0, 1, index($0, "("))) == 1 && shown++ < 30)
					print "    seen: " seen[i]
		}
		END { if (!expected) print "the workload printed nothing" }' "$3" "$2")
	if [[ $missing ]]; then not_ok "$1" "$missing"; else ok "$1"; fi
}

# calls_of FILE: the names of the calls that have a result, on one line
calls_of() {
	local line names=()

	while IFS= read -r line; do
		[[ ! $line =~ \):\ [^\ ]+\ (\.\.\.\ \[continued\]:\ )?([a-z_0-9]+)\(.*\)\ =\  ]] ||
			names+=("${BASH_REMATCH[2]}")
	done <"$1"
	echo "${names[*]}"
}

# has_line REGEX FILE
has_line() { [[ -f $2 && $(<"$2") =~ $1 ]]; }

# beside_strace NAME COMMAND...: strace and `systrace trace` watch one and the same run. Their lines go to runs/NAME.
beside_strace() {
	mkdir -p "runs/$1"
	systrace trace --whole --strings 32 -o "runs/$1/ours" strace -qq -ff -y -s32 -xx -o "runs/$1/theirs" "${@:2}" \
		>"runs/$1/output" 2>&1 </dev/null || not_ok "$1 runs" "$(<"runs/$1/output")"
}

# agrees_with_strace NAME LEAST_CALLS: over all runs so far
agrees_with_strace() {
	local report

	if report=$(python3 -BES "$SYSTRACE_TOP/selftests/beside_strace/compare.py" "$2" runs/* 2>&1); then
		ok "$1"
		note "$report"
	else
		not_ok "$1" "$report"
	fi
}
