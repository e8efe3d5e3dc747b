#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On FUSE and NFS a program cleans pages with no bio, and the device's bytes are the server's.
# shellcheck source=selftests/lib/storage.sh
. "$(dirname "$0")/../lib/storage.sh"

require_programs bindfs exportfs rpc.nfsd rpc.mountd mount.nfs4

below=$memory/below

new_export() {
	new_loop 64
	ext4_on "$below" "$device"
	devices=("$device")
}

on_both_sides() {
	scope=()
	matrix "$1" no_bytes clean "${@:2}"
	scope=(-a)
	served=$below matrix "$1, with its server watched" read written metadata
}

if has FUSE fuse; then
	new_export
	bindfs "$below" "$mnt" || die 'bindfs failed'
	at_take_down "umount $mnt; wait_until eval '! pgrep -x bindfs >/dev/null'"
	on_both_sides FUSE
	take_down
fi

if has NFS nfsd nfsv4; then
	new_export
	mkdir -p /var/lib/nfs/v4recovery
	touch /var/lib/nfs/{etab,rmtab}
	mount_on /proc/fs/nfsd -t nfsd none
	exportfs -i -o rw,no_root_squash,no_subtree_check,fsid=0 "127.0.0.1:$below" || die 'no export'
	rpc.mountd -F -N 2 -N 3 2>/dev/null &
	at_take_down "rpc.nfsd 0; exportfs -ua; exportfs -f; kill $!; wait $!"
	rpc.nfsd -H 127.0.0.1 -N 3 -G 10 -L 10 2 || die 'no NFS server'
	mount_on "$mnt" -t nfs4 127.0.0.1:/
	on_both_sides NFS dirtied
	take_down
fi
finish
