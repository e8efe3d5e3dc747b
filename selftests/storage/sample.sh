#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Three stacks of the storage matrix, which between them need every kind of note.
# shellcheck source=selftests/lib/storage.sh
. "$(dirname "$0")/../lib/storage.sh"

require_programs mkfs.xfs dmsetup

if has XFS xfs; then
	new_xfs
	devices=("$device")
	matrix XFS
	take_down
fi

new_loop 64
ext4_on "$mnt" "$device" -b 1024
devices=("$device")
new_cgroup io.max "$(<"/sys/block/${device##*/}/dev") rbps=2097152 wbps=2097152"
matrix 'ext4 with 1 KiB blocks, under io.max'
take_down

if has dm-crypt dm-crypt xts; then
	new_crypt
	ext4_on "$mnt" "$device"
	devices=("$device") scope=(-a)
	matrix 'dm-crypt, with everything watched'
fi
finish
