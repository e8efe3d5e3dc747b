# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers for selftests/storage. A test makes devices in memory, mounts a file system on $mnt, and
# calls `matrix`. The truth is the ledger of workloads/storage_io.c, and /sys/block/*/stat.
# shellcheck source=selftests/lib/testlib.sh
. "$(dirname "$0")/../lib/testlib.sh"

[[ ${SYSTRACE_GUEST-} ]] || skip_all 'it needs a machine that does no other I/O'
require_programs jq losetup mkfs.ext4
module_load watch=none
modprobe -q loop
# Nothing but a test's own devices may see I/O, and only when it asks for some.
memory=$(mktemp -d -p /dev/shm) || exit 1
mnt=$memory/mnt report=$memory/report ledger=$memory/ledger
mkdir "$mnt"
at_exit "take_down; rm -rf --one-file-system $memory"
set_for_now /proc/sys/vm/dirty_writeback_centisecs 0
sync
taking_down='' images=0

# at_take_down TEXT: shell text that undoes a step of setting up a stack
at_take_down() { taking_down="$1; $taking_down"; }

take_down() {
	cd / && eval "$taking_down"
	taking_down=''
}

# has NAME MODULE...: skips the case unless the kernel has these
has() {
	modprobe -qa "${@:2}" && return
	skip "$1" "this kernel lacks one of: ${*:2}"
	return 1
}

# [filled=1] new_loop MIB [FOLDER [OPTION]]: sets $device. Unless it is filled, its writers pay for its memory.
new_loop() {
	local image=${2:-$memory}/image$((++images))

	truncate -s "$1M" "$image"
	[[ ! ${filled-} ]] || fallocate -l "$1M" "$image"
	device=$(losetup -f --show "${@:3}" "$image") || die 'no loop device'
	at_take_down "losetup -d $device; rm $image"
}

# mount_on FOLDER ARGUMENT...
mount_on() {
	mkdir -p "$1"
	mount "${@:2}" "$1" || die "cannot mount ${*:2}"
	at_take_down "umount $1"
}

# ext4_on FOLDER DEVICE [OPTION OF MKFS...]
ext4_on() {
	mkfs.ext4 -qF -b 4096 -J size=4 -E nodiscard,lazy_itable_init=1,lazy_journal_init=1 "${@:3}" "$2" ||
		die "no ext4 on $2"
	mount_on "$1" -t ext4 -o noinit_itable "$2"
}

new_xfs() {
	new_loop 320
	mkfs.xfs -qK "$device" || die 'no XFS'
	mount_on "$mnt" -t xfs "$device"
}

# new_crypt: sets $device
new_crypt() {
	new_loop 64
	dmsetup --noudevsync create box --table "0 131072 crypt aes-xts-plain64 $(printf %032d 1 2) 0 $device 0" ||
		die 'no dm-crypt'
	at_take_down 'dmsetup --noudevsync remove box'
	device=/dev/dm-$(dmsetup info -c --noheadings -o minor box)
}

# new_cgroup FILE VALUE: sets $cgroup, which `watched` then runs in
cgroup=''
new_cgroup() {
	cgroup=/sys/fs/cgroup/storage
	echo '+io +memory' >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $cgroup || die 'no cgroup'
	at_take_down "wait_until rmdir $cgroup; cgroup=''"
	echo "$2" >"$cgroup/$1" || die "$1 does not take $2"
}

# add_devices SIGN: adds what $devices have moved to $read and $written, once they are idle
devices=()
add_devices() {
	local name fields

	for name in "${devices[@]}"; do
		until read -ra fields <"/sys/block/${name##*/}/stat" && ((!fields[8])); do pause 0.05; done
		read=$((read + $1 * 512 * fields[2])) written=$((written + $1 * 512 * fields[6]))
	done
}

# watched COMMAND...: leaves $report, the command's output in $ledger, and $read and $written
scope=()
watched() {
	local enter=()

	# shellcheck disable=SC2016 # for the other shell
	[[ ! $cgroup ]] || enter=(sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$cgroup")
	read=0 written=0
	add_devices -1
	systrace io --pages --json --limit 0 -o "$report" "${scope[@]}" "${enter[@]}" "$@" >"$ledger" ||
		die "failed: $*"
	sync
	add_devices 1
}

# shellcheck disable=SC2016 # for jq
definitions='
	def total(f): map(f) | add // 0;
	def rows($name): [.file_pages[] | select(.name | . == $name or endswith("/" + $name))];
	def from($name): rows($name) | total(.device_read_bytes);
	def to($name): rows($name) | total(.device_write_bytes);
	def none: if . == [] then true else . end;
	$ledger[0] as $l | .page_size as $page |'

# check_report NAME FILTER [JQ OPTIONS...]: the filter has those definitions, $read and $written
check_report() {
	check_json "$1" "$report" "$definitions $2" --slurpfile ledger "$ledger" \
		--argjson read "$read" --argjson written "$written" "${@:3}"
}

# Each of these gives a list of faults.
# shellcheck disable=SC2016
declare -A rules=(
	# The workload's readings lie within the watch, and the test's around it.
	[read]='[[$l.read, (.file_pages | total(.device_read_bytes)), $read] | select(. != sort or .[0] == 0)]'
	[written]='[[$l.written, (.file_pages | total(.device_write_bytes)), $written] | select(. != sort or .[0] == 0)]'
	# A file has its own bytes. Those of the ways in $unknown may be counted as unattributed instead.
	[files]='[$l.ways[] as $w | {name: $w.name, read: (from($w.name) - $w.read),
		  written: (to($w.name) - $copies * $w.written)} | select(.read != 0 or .written != 0)] as $wrong |
		 [$wrong[] | select(.name | test($unknown) | not)] +
		 [{missing: (0 - ($wrong | total(.read + .written))), lost, losses,
		   unattributed: (from("[other]") + to("[other]") + from("[unattributed]") + to("[unattributed]"))}
		  | select(.missing != .unattributed or (.lost > 0) != (.missing > 0))]'
	# Reclaim can have a page read or written twice.
	[at_least]='[$l.ways[] as $w | select(from($w.name) < $w.read or to($w.name) < $w.written) | rows($w.name)] +
		    [.losses | select(. != {})]'
	[no_bytes]='[.file_pages[] | select(.device_read_bytes + .device_write_bytes > 0)] + [.losses | select(. != {})]'
	[clean]='[$l.ways[] as $w | rows($w.name) | select(total(.pages_still_dirty) > 0 or
		  ($w.discarded == 0 and total(.pages_discarded) > 0))]'
	[dirtied]='[$l.ways[] as $w | select($w.dirties) | rows($w.name) |
		    select(total(.pages_written_back) * $page < $w.written)]'
	[discarded]='[$l.ways[] as $w | rows($w.name) | select(total(.pages_discarded) * $page != $w.discarded)]'
	[no_pages]='[.file_pages[] | select(.pages_dirtied > 0)]'
	[metadata]='[select(to("[metadata]") == 0) | "no metadata"]'
	[compressed]='[select(to("[unattributed]") == 0 or .lost == 0 or from("buffered-read") == 0) | .losses]'
)

# [copies=N] [unknown=REGEX] [served=FOLDER] matrix NAME [RULE...]
# Runs every way of reading and writing in a new folder of $mnt
matrix() {
	local names=("${@:2}") name filter='' stats=()

	((${#names[@]})) || names=(read written files clean dirtied discarded metadata)
	for name in "${names[@]}"; do filter+="$name: (${rules[$name]}), "; done
	for name in "${devices[@]}"; do stats+=("/sys/block/${name##*/}/stat"); done
	cd "$(mktemp -d -p "$mnt")" || die "no folder in $mnt"
	"$workloads/storage_io" prepare || die "cannot prepare $1"
	# A server's cache would hide the reads from the device.
	[[ ! ${served-} ]] || "$workloads/storage_io" evict "$served/${PWD##*/}"/*-read || die 'cannot evict'
	watched "$workloads/storage_io" run "${stats[@]}"
	cd / || exit
	check_report "$1: ${names[*]}" "{$filter ways: [\$l.ways | length | select(. < 12)]} |
		[to_entries[] | select(.value != [])] | none" --argjson copies "${copies:-1}" --arg unknown "${unknown:-^$}"
}
