#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Debian's programs under strace and `systrace trace` at once. docs/trace.md has the figures that this prints.
# shellcheck disable=SC2016 # for the inner shells
. "$(dirname "$0")/../lib/testlib.sh"
. "$(dirname "$0")/../lib/tracelib.sh"
require_programs strace python3 git curl ip ss java go fio runc node perl sqlite3 zsh dmsetup stress-ng busybox jq
module_load watch=none
cd "$scratch" || exit

mkdir -p tree/a/b point bundle/rootfs/bin
seq 3000 >tree/numbers
ln -s numbers tree/link
export HOME=$scratch GIT_CONFIG_NOSYSTEM=1

beside_strace bash bash -c 'trap : USR1; kill -USR1 $$; ulimit -n; cat <<<text | wc -c; times; read -rt 0.01 <> <(:); :'
beside_strace dash dash -c 'umask 077; echo a >file & wait; test -r file'
beside_strace zsh zsh -fc 'print -l tree/**/*; sleep 0.01'
beside_strace ls ls -lR tree
beside_strace cp cp -a tree copy
beside_strace mv mv copy moved
beside_strace rm rm -r moved
beside_strace stat stat -f . tree/link
beside_strace df df .
beside_strace du du -s tree
beside_strace dd dd if=tree/numbers of=file bs=4k conv=fsync
beside_strace sort sort -rn tree/numbers -o file
beside_strace touch touch -d 2020-01-01 file
beside_strace id id
beside_strace timeout timeout 60 nice -n 3 uname -a
beside_strace find find tree -name 'n*' -exec grep -c 7 {} +
beside_strace tar tar czf tree.tgz tree
beside_strace xz xz -T2 -1 -k tree.tgz
beside_strace sed sed -i s/1/one/ file
beside_strace ps ps -p 1
beside_strace uptime uptime
beside_strace script script -qec 'stty -a; stty -echo' /dev/null
beside_strace flock flock file chrt -b 0 taskset 1 ionice -c3 chrt -p 1
beside_strace setpriv setpriv --reuid 1 --regid 1 --groups 1,2 --inh-caps -all true
beside_strace ipcs sh -c 'ipcmk -M 4096 -S 1 -Q && ipcs -l && ipcrm -a'
beside_strace lsattr lsattr file
beside_strace filefrag filefrag tree/numbers
modprobe loop
beside_strace losetup sh -c 'truncate -s 1M image && loop=$(losetup -f --show image) && blockdev --report $loop && losetup -d $loop'
beside_strace dmsetup dmsetup --noudevsync ls
beside_strace ip ip address
beside_strace ip-netns unshare -n sh -c 'ip link set lo up && ip route add 10.9.0.0/16 dev lo && ip route'
beside_strace ss ss -tuxa
beside_strace mount sh -c 'mount -t tmpfs -o size=1m none point && umount point'
beside_strace unshare unshare -Urmpf --mount-proc true
beside_strace getent getent hosts localhost
beside_strace git sh -c 'cd tree && git init -q --template= && git add . && git -c user.name=a -c user.email=a@b commit -qm c'
busybox httpd -f -p 127.0.0.1:8097 -h tree &
wait_until grep -q ':1FA1 .* 0A ' /proc/net/tcp
beside_strace curl curl -sf --noproxy '*' http://127.0.0.1:8097/numbers
beside_strace sqlite sqlite3 base 'pragma journal_mode=wal; create table t(a); insert into t values (1)'
beside_strace perl perl -e 'select undef, undef, undef, 0.01; alarm 9; print times, `true`'
beside_strace python python3 -I -c '
import asyncio, os, socket, subprocess, tempfile
asyncio.run(asyncio.sleep(0.01))
subprocess.run("true")
left, right = socket.socketpair()
with tempfile.TemporaryFile() as file:
    os.writev(file.fileno(), [b"one", b"two"])
    socket.send_fds(left, [b"x"], [file.fileno()])
    socket.recv_fds(right, 9, 1)
    os.sendfile(left.fileno(), file.fileno(), 1, 4)'
beside_strace node node -e 'require("fs").promises.readFile("file").then(() => setTimeout(() => {}, 5))'
beside_strace java java -Xshare:auto -version
beside_strace go go version
for engine in libaio io_uring; do
	beside_strace "fio-$engine" fio --name=job --ioengine=$engine --size=64k --rw=randrw --iodepth=4 --thread
done
beside_strace stress-ng stress-ng -q --sem-sysv 1 --sem-sysv-ops 2 --timer 1 --timer-ops 2 --timer-freq 50
cp "$(command -v busybox)" bundle/rootfs/bin/true
(cd bundle && runc spec && jq '.process.terminal = false | .process.args = ["/bin/true"]' config.json >new && mv new config.json)
beside_strace runc runc --root "$scratch/state" run -b bundle --no-pivot beside-strace

agrees_with_strace 'every value agrees, and few pointers are bare' 15000
finish
