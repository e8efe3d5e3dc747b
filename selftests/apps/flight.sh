#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The flight recorder's folder, its limits, and every report on a save.
# shellcheck disable=SC2016,SC2317 # for jq and the inner shells; called by wait_until
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/flight.sh"
require_programs jq fsfreeze python3
. "$(dirname "$0")/../lib/services.sh"

"$workloads/backend" 7791 5 >backend.7791 &
server=$!
wait_until test -s backend.7791
(
	exec 3<>/dev/tcp/127.0.0.1/7791
	while echo ask >&3 && read -r <&3; do pause 0.02; done
) &
client=$!
recorder_start all --keep 2s --stacks -p $server,$client
pause 3
ask_for_save 1
failed=''
for report in time why 'why --stacks' 'why --slowest 1' profile locks io 'io --log' syscalls tree trace \
	'export --format '{html,chrome,folded,pprof}; do
	# shellcheck disable=SC2086
	systrace $report -i "$save" -o "report" 2>errors && [[ -s report ]] || failed+="$report: $(<errors)"
	rm -f report
done
systrace dump "$save" >/dev/null && systrace diff "$save" "$save" >/dev/null || failed+='dump or diff'
check_equal 'every report and export reads a save' '' "$failed"
systrace io --by peer --json -i "$save" -o peers
check_json 'a connection from before the window has its peer and its sides' peers \
	'[.peers[] | select(.name == "tcp:127.0.0.1:7791" and .exchanges > 0) | .role] | sort == ["client", "server"]'
check_match 'its stacks have names' 'main' "$(systrace export --format folded -i "$save" -o - 2>&1)"
recorder_stop
kill $client

mkfifo order
for leader in waits ends; do
	python3 -c 'import ctypes, os, sys, threading
order = open("order")
order.readline()
threading.Thread(target=lambda: order.readline() and os.execlp("sleep", "sleep", "1000")).start()
if sys.argv[1] == "ends":
    ctypes.CDLL(None).pthread_exit(0)' $leader &
	execer=$!
	exec {order}>order
	recorder_start heir --keep 2s --time-only -p $execer {order}>&-
	echo >&$order
	pause 3
	echo >&$order
	exec {order}>&-
	wait_until grep -qx sleep /proc/$execer/comm
	ask_for_save 1
	recorder_stop
	kill $execer
	check_equal "a thread from before the window execs in it, with its name and no gap, while its leader $leader" '' \
		"$(systrace dump --json "$save" 2>/dev/null | jq -c 'select(.type == "state" and (.gap or .pid != '$execer'))')"
done

# check_saves COUNT: asks for so many, and sets $failed to the invariants that they break
check_saves() {
	local number

	failed=''
	for ((number = 1; number <= $1; number++)); do
		ask_for_save "$number"
		failed+=$("$SYSTRACE_BUILD/selftests/invariants/check" "$save" 2>&1) || failed+=" in $save"
	done
}

# Its poll is open at the end of most windows, and a packet ends it before the save is made.
python3 -c 'import select, socket, threading, time
listener = socket.create_server(("127.0.0.1", 0))
client, served = socket.create_connection(listener.getsockname()), listener.accept()[0]
def ping():
    while client.send(b"x"):
        time.sleep(0.002)
threading.Thread(target=ping).start()
open("polling", "w")
while select.select([served], [], []):
    served.recv(99)' &
poller=$!
wait_until test -e polling
recorder_start polls --keep 1s --time-only -p $poller
check_saves 6
recorder_stop
kill $poller
check_equal "a wait that outlasts the window has one reason in the save's totals and on its path" '' "$failed"

# A kprobe with a stack trace keeps one CPU between charging a state and recording its end, while the other cuts a save.
tracing=$scratch/tracing
mkdir "$tracing"
mount -t tracefs none "$tracing"
echo 'p:slow_state systrace:st_write_state' >"$tracing/kprobe_events"
echo stacktrace >"$tracing/events/kprobes/slow_state/trigger" || die 'cannot slow the module down'
taskset -c 1 "$workloads/load" pingpong 100000000 &
switcher=$!
taskset -pc 0 $$ >/dev/null
recorder_start switches --keep 1s --time-only -p $switcher
check_saves 12
recorder_stop
pkill -x load
taskset -pc 0,1 $$ >/dev/null
echo '!stacktrace' >"$tracing/events/kprobes/slow_state/trigger"
: >"$tracing/kprobe_events"
umount "$tracing"
check_equal 'a thread that is changing state as the window ends keeps its last state' '' "$failed"

# Both wait long in a read. Only the client is known to have asked for something.
python3 -c 'import socket, sys, threading
listener, client, pair = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX), socket.socketpair()
listener.bind("deaf")
listener.listen()
open("order").read()
threading.Thread(target=pair[0].recv, args=(1,)).start()
client.connect("deaf")
client.recv(1)' &
asker=$!
exec {order}>order
recorder_start asked --keep 5s --on-stall 1s --time-only -p $asker {order}>&-
exec {order}>&-
wait_until has_settled 1
recorder_stop
kill $asker
systrace time --json -i "$save" -o stalls 2>/dev/null
check_json 'a client of a Unix socket stalls, and a worker behind a socket pair does not' stalls \
	'[.save.stalls[] | select(.reason == "net.unix") | .on] == ["unix:deaf"]'

slow_disk disk 0
mkdir disk/saves
others=(disk/saves/{notes.st,20200101T000000.000000Z-signal-00000000.st})
touch "${others[@]}"
recorder_start disk/saves --keep 1s --time-only --max-saves 2 -p $server
written=()
for number in 1 2 3; do
	ask_for_save $number
	written+=("$save")
done
check_equal '--max-saves removes the oldest of its own, and no other' \
	"$(printf '%s\n' "${others[@]}" "${written[@]:1}" | sort)" "$(printf '%s\n' disk/saves/* | sort)"

mv disk/saves disk/moved
ask_for_save 4
check 'a missing folder costs that save, with a message' has_said 'save is lost: cannot write disk/saves/.*No such file'
mv disk/moved disk/saves

for size in 1M 1k; do dd if=/dev/zero of=disk/filler.$size bs=$size conv=fsync 2>/dev/null; done
ask_for_save 5
check 'so does a full one' has_said 'save is lost: .*No space left.*make room'
check_equal 'which keeps its saves, and gets no part of a file' 4 "$(files_in disk/saves)"
rm disk/filler.*

fsfreeze -f disk
at_exit "fsfreeze -u $scratch/disk 2>/dev/null"
kill -USR2 $recorder
wait_until has_said 'is not written after'
recorder_stop
check_equal 'a frozen one does not keep the recorder from stopping' 0 $status
fsfreeze -u disk
has_new_save() { [[ ! -e ${written[1]} ]]; }
wait_until has_new_save
saves=(disk/saves/*)
check_match 'and its save appears when it thaws' 'Saved because SIGUSR2' "$(systrace time -i "${saves[2]}")"

systrace record --keep 1h --max-size 1M -o small sh -c 'dd if=/dev/zero of=/dev/null bs=1 count=100000 2>&-; exit 3' 2>small.log
check_equal "a command's status is kept" 3 $?
systrace syscalls --json -i small/*.st -o cut
check_json 'a save says that the size cut its window short' cut '.save.cut_short and .save.exit_status == 3'
check 'and is about that size' test "$(stat -c %s small/*.st)" -le $((1280 << 10))
finish
