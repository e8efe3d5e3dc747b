#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# bench: icount
# What each way of tracing adds to real programs. All that the machine does is counted, in a long
# run less a short one: so the tracer's own process is included, but not the fixed cost of starting.
# shellcheck source=selftests/bench/bench.bash
. "$(dirname "$0")/bench.bash"
# shellcheck source=selftests/bench/modes.bash
. "$(dirname "$0")/modes.bash"

read -ra programs <<<"${PROGRAMS:-redis tar nginx sqlite script python}"
declare -A units=([redis]=4000 [tar]=2900 [nginx]=600 [sqlite]=800 [script]=40 [python]=1200)
declare -A base=() added=()
# In tenths of a percent. A zero is within the noise.
declare -A limits=([time,redis]=21 [why,redis]=60 [time-only,redis]=60 [flight,redis]=60
	[all,redis]=80 [record,redis]=300
	[trace,redis]=900 [time,tar]=3 [why,tar]=3 [time-only,tar]=3 [all,tar]=110 [record,tar]=230 [trace,tar]=1050
	[all,script]=30)
# For the other programs: a peer, and the percentage of its cost.
declare -A beside=([time]='ebpf-time 100' [why]='ebpf-time 350' [time-only]='ebpf-time 350'
	[all]='ebpf-calls 50' [record]='lttng 50' [record,script]='lttng 100')
remarks=()

# settled_run PROGRAM COUNT: sets $busy_ns. What a tracer leaves to a worker belongs to this run, not to the next.
settled_run() {
	rm -rf "$out_dir/output"
	busy sh -c '"$@" && sleep 0.3' sh "${wrapper[@]}" "$program" "$@"
}

# least_of_two PROGRAM COUNT: sets $busy_ns. Whatever else the machine does only adds to a run.
least_of_two() {
	local first_ns

	settled_run "$@"
	first_ns=$busy_ns
	settled_run "$@"
	((busy_ns < first_ns)) || busy_ns=$first_ns
}

short_count() { echo $((${units[$1]} >= 100 ? 100 : 4)); }

# per_unit PROGRAM: sets $tenths
per_unit() {
	local short short_ns lost

	short=$(short_count "$1")
	least_of_two "$1" "$short"
	short_ns=$busy_ns
	least_of_two "$1" $((short + ${units[$1]}))
	tenths=$(((busy_ns - short_ns) * 10 / ${units[$1]}))
	[[ ${wrapper[1]-} == record && -f $out_dir/output ]] || return 0
	lost=$(systrace time --json -i "$out_dir/output" | grep -om1 '"lost": *[0-9]*')
	((${lost##*:} == 0)) || remarks+=("$label, $1: lost ${lost##*:}")
}

# limit_of MODE PROGRAM: sets $limit, or leaves it empty
limit_of() {
	local peer share

	limit=${limits[$1,$2]-}
	read -r peer share <<<"${beside[$1,$2]-${beside[$1]-}}"
	[[ $limit || ! ${added[$peer,$2]-} ]] || limit=$((${added[$peer,$2]} * share / 100))
	[[ ! $limit ]] || ((limit >= 3)) || limit=3
}

# cell MODE PROGRAM: sets $text
cell() {
	local limit

	if [[ $1 == nothing ]]; then
		base[$2]=$tenths text=$(rounded "$tenths")
		return
	fi
	added[$1,$2]=$(rounded $(((tenths - ${base[$2]}) * 10000 / ${base[$2]})))
	text="$(decimal "${added[$1,$2]}" 1) %"
	limit_of "$@"
	if [[ $limit ]] && ((${added[$1,$2]} > limit)); then
		text+='!'
		remarks+=("MISSED: $label, $2: ${text%!}, of at most $(decimal "$limit" 1) %")
	fi
}

program=$PWD/selftests/bench/program
rm -rf /dev/shm/apps
mkdir /dev/shm/apps
cd /dev/shm/apps || exit
"$program" prepare
keep_in_memory sh -c 'sleep 0 && systrace --version'
for name in "${programs[@]}"; do
	keep_in_memory "$program" "$name" "$(short_count "$name")"
	# The kernel promotes a file's pages over their first uses.
	least_of_two "$name" "$(short_count "$name")"
	settled_run "$name" "${units[$name]}"
done

chosen_modes ebpf-time ebpf-calls ${BENCH_LTTNG:+lttng} time why time-only flight all no-calls record trace
echo 'The first row is the instructions of one unit of work. "!" is over its limit.'
printf '%-36s' ''
printf '%11s' "${programs[@]}"
echo
for mode in nothing "${chosen[@]}"; do
	if "mode_$mode"; then
		printf '%-36s' "$label"
		((${#wrapper[@]} == 0)) || for _ in 1 2; do busy "${wrapper[@]}" true; done
		for name in "${programs[@]}"; do
			per_unit "$name"
			cell "$mode" "$name"
			printf '%11s' "$text"
		done
		echo
	else
		printf '%-36s not installed\n' "$label"
	fi
	leave_mode
done
((${#remarks[@]} == 0)) || printf '%s\n' "${remarks[@]}"
