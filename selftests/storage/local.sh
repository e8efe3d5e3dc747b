#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Device bytes on the local file systems.
# shellcheck source=selftests/lib/storage.sh
. "$(dirname "$0")/../lib/storage.sh"

require_programs mkfs.btrfs e4crypt

# new_btrfs DEVICES PROFILE [OPTION OF MOUNT...]
new_btrfs() {
	local n

	devices=()
	for ((n = 0; n < $1; n++)); do
		new_loop 256
		devices+=("$device")
	done
	mkfs.btrfs -qK -d "$2" "${devices[@]}" >/dev/null || die 'no btrfs'
	mount_on "$mnt" -t btrfs -o "device=${devices[0]}" "${@:3}" "$device"
}

for block in 4096 1024; do
	new_loop 64
	ext4_on "$mnt" "$device" -b $block
	devices=("$device")
	matrix "ext4 with blocks of $block bytes"
	take_down
done

# Each block of a file is in the journal too, which can keep it cached. O_DIRECT is ignored.
new_loop 64
mkfs.ext4 -qF -b 4096 "$device"
mount_on "$mnt" -o data=journal,noinit_itable "$device"
devices=("$device")
matrix 'ext4 with data=journal' written metadata
take_down

if has 'encrypted ext4' xts cts; then
	new_loop 64
	ext4_on "$memory/plain" "$device" -O encrypt
	mkdir "$memory/plain/secret"
	e4crypt add_key -S 0x01 -k @us "$memory/plain/secret" <<<password >/dev/null || die 'no encrypted folder'
	devices=("$device")
	mnt=$memory/plain/secret matrix 'encrypted ext4'
	take_down
fi

if has btrfs btrfs; then
	# btrfs keeps no trace of the file in a bio, and io_uring's workers are in no call.
	workers='^(uring-direct|fixed|worker)-'
	new_btrfs 1 single
	unknown=$workers matrix btrfs
	take_down
	new_btrfs 2 raid0
	# On 6.1 a worker checksums direct writes that span stripes.
	[[ $(uname -r) == 6.1.* ]] && offloaded='|^(direct|aio)-write'
	unknown=$workers${offloaded-} matrix 'btrfs on RAID0'
	take_down
	new_btrfs 2 raid1
	unknown=$workers copies=2 matrix 'btrfs on RAID1'
	take_down
	new_btrfs 1 single -o compress-force=zstd
	matrix 'compressed btrfs' read written clean dirtied discarded metadata compressed
	take_down
fi

new_loop 64
ext4_on "$memory/layers" "$device"
mkdir "$memory"/layers/{lower,upper,work}
mount_on "$mnt" -t overlay -o "lowerdir=$memory/layers/lower,upperdir=$memory/layers/upper,workdir=$memory/layers/work" none
devices=("$device")
matrix overlayfs
take_down

mount_on "$mnt" -t tmpfs none
devices=()
matrix tmpfs no_bytes no_pages
finish
