# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Ends a guest that has stopped making progress, and gets its CPUs' stacks. Source it from `guest`.
#
# A guest has stopped if its heartbeat is silent, or if its kernel reports a stall. QEMU's monitor
# then sends it an NMI, which reaches a CPU that has interrupts off. The kernel is set to panic on
# that, and to print the stack of each CPU, and from 6.9 on of each blocked task. arm64 has no such
# NMI: there the registers are all that is shown.

stalls='rcu.*(detected|self-detected).* stall|blocked for more than|soft lockup'
watchdog=''

# Returns when the guest has stopped, and prints why.
await_stall() {
	local patience=${SYSTRACE_SILENCE:-120} silent=0 beats=0 now

	# Counting our own sleeps leaves out the time for which the whole host stood still.
	while sleep 5; do
		now=$(stat -c %s "$job/heartbeat")
		silent=$((now == beats ? silent + 5 : 0)) beats=$now
		# The first beat comes after the boot, which can be long.
		if ((silent >= (beats ? patience : 5 * patience))); then
			echo "no heartbeat for $silent seconds"
			return
		elif grep -saEq "$stalls" "$console"; then
			echo 'its kernel reported a stall'
			return
		fi
	done
}

end_stalled_guest() {
	local why

	why=$(await_stall)
	echo "$why" >"$job/stalled"
	printf '%s\n' 'info registers -a' nmi 1<>"$job/monitor.in"
	# A panic that reaches its end has ended QEMU before this.
	sleep 20
	printf '%s\n' stop "pmemsave 0 $((memory << 20)) \"$job/memory\"" quit 1<>"$job/monitor.in"
}

# Adds to `machine` and `cmdline`.
start_watchdog() {
	mkfifo "$job/monitor.in"
	touch "$job/monitor.out" "$job/heartbeat"
	machine+=(-monitor "pipe:$job/monitor" -chardev "file,id=heartbeat,path=${job//,/,,}/heartbeat")
	ports+=(-device 'virtserialport,chardev=heartbeat,nr=2')
	# Not all tasks (bit 0): that takes the run queues' locks, which a stuck CPU may hold.
	cmdline+=(unknown_nmi_panic panic_print=0xc0)
	# In a process group of its own, so that it can be ended with its children.
	set -m
	end_stalled_guest </dev/null &>/dev/null &
	watchdog=$!
	set +m
	disown
}

stop_watchdog() {
	[[ ! $watchdog ]] || kill -- "-$watchdog" 2>/dev/null || true
	watchdog=''
}

# A panic prints only after it has waited for the other CPUs to stop, and where they take turns on
# one host thread that takes hours. Until then its words are in the kernel's log buffer, which is
# text between small headers, followed by zeros.
unprinted_panic() {
	local found

	found=$(LC_ALL=C grep -m1 -aboE 'NMI received for unknown reason [0-9a-f]+ on' "$job/memory") || return 0
	dd if="$job/memory" iflag=skip_bytes skip="${found%%:*}" bs=1M count=1 status=none |
		LC_ALL=C tr -c '[:print:]' '\n' |
		awk '/^$/ { over = over || ++zeros > 64; next } { zeros = 0 } !over && length > 3'
}

show_stacks() {
	[[ ! -e $job/memory ]] || unprinted_panic >>"$console"
	grep -aE '^CPU#|RIP=|PC=' "$job/monitor.out" || true
	sed -nE "/$stalls|NMI|Kernel panic/,\$p" "$console"
}
