#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Call chains through code without frame pointers. selftests/chains/caller.c says what they must be.
. "$(dirname "$0")/../lib/testlib.sh"
module_load watch=none
cd "$scratch" || exit 1
cp "$SYSTRACE_BUILD"/selftests/chains/* .

# chains FILE: a line for each call, of the functions that are not the C library's
chains() {
	awk '
		/getppid\(\)/ { printf "%s", calls++ ? "\n" : "" }
		!/^                                     [^ ]/ || /libc\.so|vdso|_start / { next }
		{ sub(/^ +/, ""); sub(/\(\/.*\//, "("); sub(/^0x[0-9a-f]+/, "?"); printf "%s ", $0 }' "$1"
}

in_caller() { printf '%s (caller) ' "$@"; }

# expected SYMBOL SYMBOL FILE: the chains, given how the frames of plugin.so look
expected() {
	in_caller leaf ledger::post main && echo
	in_caller leaf in_handler signalled main && echo
	in_caller leaf in_child main && echo
	in_caller leaf && echo "$1"
	in_caller leaf && printf '%s (stripped.so) ' "$2" plugin_enter && in_caller through_plugin main && echo
	in_caller leaf huge_frame
	# On arm64 a frame's return address is at its lowest address, so the copy reaches one more frame.
	[[ $HOSTTYPE != aarch64 ]] || in_caller main
	echo '... (beyond the copied stack) '
}
plugin="plugin_private (plugin.so) plugin_enter (plugin.so) $(in_caller through_plugin main)"

systrace record --max-stack 12 -o chains.rec ./caller ./plugin.so ./stripped.so 2>/dev/null
systrace trace -w --max-stack 12 -e getppid -o live ./caller ./plugin.so ./stripped.so
check_equal 'C++, a handler, a child, plug-ins and a debug file' "$(expected "$plugin" plugin_private)" "$(chains live)"
check_match "the first frame is the C library's" $'getppid\\(\\) = [0-9]+\n {37}syscall \\(/[^ ]*/libc.so.6\\)\n' "$(<live)"

systrace trace -w -i chains.rec -e getppid -o replayed
check_equal 'a recording of processes that have exited' "$(expected "$plugin" plugin_private)" "$(chains replayed)"
systrace trace -w -i chains.rec -e getppid --max-stack 2 --json -q -o short
check_json 'no more frames than were asked for' short \
	'map(.stack | map(.symbol)) | unique == [["syscall", "leaf"]]' -s

if [[ -x $workloads/trace_chain32 ]]; then
	systrace trace -w --max-stack 4 -e getppid -o narrow "$workloads/trace_chain32"
	check_equal 'a 32-bit program' "$(printf '%s (trace_chain32) ' inner outer begin)" "$(chains narrow)"
else
	skip 'a 32-bit program' 'not an x86 machine'
fi

# A container, whose C library has the path of this machine's but is another file.
mkdir -p 'the root/opt' overlay{,-upper,-work}
cp caller plugin.so stripped.so* 'the root/opt/'
ldd caller | grep -o '/[^ ]*' | xargs cp -L --parents -t 'the root'
# inside ROOT
inside() { echo "$workloads/contain" "$1" /opt/caller /opt/plugin.so /opt/stripped.so; }
ln -s 'the root' root
whole=$(expected "$plugin" plugin_private)

# shellcheck disable=SC2046 # words
systrace trace -w --max-stack 12 -e getppid -o contained $(inside root)
check_equal 'a container' "$whole" "$(chains contained)"

at_exit "umount -q $scratch/overlay"
modprobe overlay
mount -t overlay -o lowerdir=root,upperdir=overlay-upper,workdir=overlay-work none overlay || die 'no overlay'
# shellcheck disable=SC2046
systrace record -q --max-stack 12 -o container.rec $(inside overlay)
run systrace trace -w -i container.rec -e getppid -o contained
check_equal 'a recording of one that has exited' "$whole" "$(chains contained)$err"
umount overlay
check_fails 'its mount is gone: the reason and the cure' 0 'libc.so.6: it is gone.*SYSTRACE_SYMFS' \
	systrace trace -w -i container.rec -e getppid -o contained
SYSTRACE_SYMFS=/nowhere:root run systrace trace -w -i container.rec -e getppid -o contained
check_equal 'that cure' "$whole" "$(chains contained)$err"

# Its mappings come from /proc. The loader waits in the open of the first plug-in, and then rejects it.
mkfifo root/opt/gate
"$workloads/contain" root /opt/caller /opt/gate &
earlier=$!
# shellcheck disable=SC2317 # called by wait_until
at_gate() { sleeps_in "$earlier" wait_for_partner || sleeps_in "$earlier" fifo_open; }
wait_until at_gate
systrace record -q --max-stack 16 -o earlier.rec -p $earlier &
wait_until test -s earlier.rec
: >root/opt/gate
wait
run systrace trace -w -i earlier.rec -e exit_group,close
check_match 'one that was older than the watch' 'dlopen \(.*through_plugin \(/opt/caller\)' "$out"

rm stripped.so.debug
cp caller plugin.so
systrace trace -w -i chains.rec -e getppid -o changed
check_equal 'a file that has changed gives no symbol, nor does a stripped one' \
	"$(expected '? (plugin.so, since changed) ' '?')" "$(chains changed | sed 's/\(since changed) \).*/\1/')"
finish
