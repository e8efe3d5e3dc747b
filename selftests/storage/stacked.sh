#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A byte counts once, however many devices pass it on.
# shellcheck source=selftests/lib/storage.sh
. "$(dirname "$0")/../lib/storage.sh"

require_programs dmsetup mdadm fio

in_both_scopes() {
	ext4_on "$mnt" "$device"
	devices=("$device") scope=()
	matrix "$1"
	scope=(-a)
	matrix "$1, with everything watched"
	scope=()
	take_down
}

# new_raid LEVEL DEVICES: sets $device and $parts
new_raid() {
	local n

	parts=()
	for ((n = 0; n < $2; n++)); do
		new_loop 64
		parts+=("$device")
	done
	device=/dev/md0
	MDADM_NO_UDEV=1 mdadm -C $device -q --run -l "$1" -n "$2" --assume-clean "${parts[@]}" || die "no RAID$1"
	at_take_down "MDADM_NO_UDEV=1 mdadm -q --stop $device"
}

if has dm-crypt dm-crypt xts; then
	new_crypt
	in_both_scopes dm-crypt
fi
if has RAID raid1 raid456; then
	new_raid 5 3
	in_both_scopes RAID5
	new_raid 1 2
	devices=("${parts[0]}")
	watched dd if="${parts[0]}" of=/dev/null bs=64k count=3 iflag=direct status=none
	check_report 'a part of an array can still be read by itself' "from(\"${parts[0]}\") == 3 * 65536 and .lost == 0"
	in_both_scopes RAID1
fi

# The loop device's own I/O on its file is no more the program's than a server's is.
for direct in off on; do
	new_loop 128
	ext4_on "$memory/below" "$device"
	new_loop 64 "$memory/below" --direct-io=$direct
	ext4_on "$mnt" "$device"
	devices=("$device")
	matrix "loop on ext4, with direct I/O $direct"
	take_down
done

new_loop 64
devices=("$device")
watched sh -c "dd if=/dev/zero of=$device bs=64k count=16 conv=fsync status=none
	dd if=$device of=/dev/null bs=64k skip=100 count=16 status=none"
# shellcheck disable=SC2016 # for jq
check_report 'a device with no file system' '[from($d), to($d), $written] == [$read, 1048576, 1048576]' --arg d "$device"

# More at once than the queue takes: the kernel refuses some, and io_uring sends those again.
echo none >"/sys/block/${device##*/}/queue/scheduler"
echo 4 >"/sys/block/${device##*/}/queue/nr_requests"
events=/sys/kernel/tracing/instances/storage
mkdir $events && at_exit "rmdir $events"
echo 'error != 0' >$events/events/block/block_bio_complete/filter
echo 1 >$events/events/block/block_bio_complete/enable
watched fio --name=a --filename="$device" --size=8M --rw=randread --direct=1 --ioengine=io_uring --iodepth=256 \
	--iodepth_batch=256 --thread --output=/dev/null
# shellcheck disable=SC2016
check_report 'requests that are refused at first' '[(.file_pages | total(.device_read_bytes)), $read] == [8388608, 8388608]'
check 'some were refused' grep -q block_bio_complete $events/trace
finish
