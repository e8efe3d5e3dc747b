#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Under io.max other tasks send the bios. Under a memory limit any call can swap, and pages move.
# shellcheck disable=SC2016 # for jq
# shellcheck source=selftests/lib/storage.sh
. "$(dirname "$0")/../lib/storage.sh"

require_programs mkfs.xfs mkswap

throttle() { new_cgroup io.max "$(<"/sys/block/${device##*/}/dev") rbps=2097152 wbps=2097152"; }

if has XFS xfs; then
	new_xfs
	devices=("$device")
	throttle
	matrix 'XFS under io.max'
	scope=(-a)
	matrix 'XFS under io.max, with everything watched'
	scope=()
	take_down
fi

new_loop 64
devices=("$device")
throttle
watched sh -c "dd if=$device of=/dev/null bs=512k count=2 iflag=direct status=none
	dd if=/dev/zero of=$device bs=2M count=1 oflag=direct status=none"
check_report 'a device under io.max' '[from($d), to($d), .lost] == [$read, $written, 0] and $read > 0' --arg d "$device"
take_down

filled=1 new_loop 64
ext4_on "$mnt" "$device"
devices=("$device")
new_cgroup memory.max 4M
matrix 'ext4 under memory.max' read written at_least clean metadata
check 'the limit was reached' grep -q '^max [1-9]' "$cgroup/memory.events"
take_down

filled=1 new_loop 64
devices=("$device")
mkswap -q "$device"
swapon "$device" || die 'no swap'
at_take_down "swapoff $device"
# At memory.max the OOM killer may come before the device has finished.
new_cgroup memory.high 8M
# Pages of zeros need not be written.
watched dd if=/dev/urandom of=/dev/null bs=12M count=2 status=none
check_report 'swap is its own row' '[from("[swap]"), to("[swap]"), from("/dev/urandom") + to("/dev/urandom"), .lost] ==
	[$read, $written, 0, 0] and $read > 0'
take_down

new_loop 64
ext4_on "$mnt" "$device"
devices=("$device")
if [[ -e /sys/devices/system/memory/soft_offline_page ]]; then
	watched "$workloads/storage_io" migrate "$mnt/moved"
	check_report 'a dirty page that migrates is still its writer'\''s' \
		'rows("moved") | [total(.pages_dirtied), total(.pages_written_back), total(.device_write_bytes)] == [1, 1, $page]'
else
	skip 'a dirty page that migrates' 'this kernel cannot be made to move a page'
fi
finish
