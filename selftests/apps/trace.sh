#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# strace and `systrace trace` watch one and the same run of a real program, and must agree. real/strace.sh has many more.
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/tracelib.sh"
require_programs strace python3 tar git
module_load watch=none
cd "$scratch" || exit 1

mkdir -p tree/a/b
for name in one 'two words' $'line\nbreak' é; do echo "$name" >"tree/a/$name"; done
ln -s one tree/a/link

beside_strace tar tar czf tree.tgz tree
export HOME=$scratch GIT_CONFIG_NOSYSTEM=1
beside_strace git sh -c 'cd tree && git init -q --template= && git add .'
beside_strace python3 python3 -IS -c 'import json, os; os.listdir("tree")'
beside_strace server python3 -IS -c '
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
agrees_with_strace 'tar, git, Python and a loopback server' 800
finish
