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
	# A kernel that can panic has ended QEMU long before this.
	sleep 60
	echo quit 1<>"$job/monitor.in"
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

show_stacks() {
	grep -aE '^CPU#|RIP=|PC=' "$job/monitor.out" || true
	sed -nE "/$stalls|NMI|Kernel panic/,\$p" "$console"
}
