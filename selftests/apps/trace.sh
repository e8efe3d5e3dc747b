#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# strace and `systrace trace` watch one and the same run of a real program, and must agree.
. "$(dirname "$0")/../lib/testlib.sh"
require_programs strace python3 tar git
module_load watch=none
compare=$(realpath "$(dirname "$0")/trace_compare.py")
cd "$scratch" || exit 1

# agrees NAME LEAST COMMAND...: on at least that many calls
agrees() {
	rm -f theirs.*
	systrace trace --json --whole -o ours strace -qq -ff -y -s0 -xx -o theirs "${@:3}" >/dev/null 2>&1
	check_equal "$1 runs" 0 $?
	run python3 -IS "$compare" "$2" ours theirs.*
	if ((status)); then not_ok "$1" "$out$err"; else ok "$1: $out"; fi
}

mkdir -p tree/a/b
for name in one 'two words' $'line\nbreak' é; do echo "$name" >"tree/a/$name"; done
ln -s one tree/a/link

agrees tar 150 tar czf tree.tgz tree
export HOME=$scratch GIT_CONFIG_NOSYSTEM=1
agrees git 400 sh -c 'cd tree && git init -q --template= && git add .'
agrees python3 100 python3 -IS -c 'import json, os; os.listdir("tree")'
agrees 'a loopback server' 150 python3 -IS -c '
import _socket as socket, _thread, posix, select
listener = socket.socket()
listener.bind(("127.0.0.1", 0))
listener.listen()
def ask():
    for _ in range(5):
        client = socket.socket()
        client.connect(listener.getsockname())
        client.send(b"ping")
        client.recv(99)
        client.close()
_thread.start_new_thread(ask, ())
for _ in range(5):
    select.select([listener], [], [])
    peer = socket.socket(fileno=listener._accept()[0])
    peer.send(peer.recv(99))
    peer.recv(1)
    peer.close()
# A thread that the exit killed could be entering a call that only one of the two sees.
while posix.stat("/proc/self/task").st_nlink > 3:
    select.select([], [], [], 0.01)'
finish
