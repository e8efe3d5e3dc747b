# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# For the tests of services. Source it after testlib.sh: it loads the module, and goes to $scratch.
require_programs jq
module_load watch=none
cd "$scratch" || exit 1

# backend PORT MS: returns when it listens
backend() {
	"$workloads/backend" "$@" >"backend.$1" &
	wait_until test -s "backend.$1"
}

# listens PORT
listens() { { : <>"/dev/tcp/127.0.0.1/$1"; } 2>/dev/null; }

# first_screen NAME REGEX COMMAND...: the first 24 lines of what it prints match
first_screen() {
	local lines screen

	"${@:3}" >screen || die "failed: ${*:3}"
	mapfile -t -n 24 lines <screen
	printf -v screen '%s\n' "${lines[@]}"
	note "\$ ${*:3}"$'\n'"$screen"
	check_match "$1" "$2" "$screen"
}

# For those patterns: the rest of a line, and the first row under a table's headings.
# shellcheck disable=SC2034
line=$'[^\n]*' first_row=$'[^\n]*\n[^\n]*'

# slow_disk FOLDER WRITE_MS: mounts a new ext4 there, on the device-mapper device that it is named after
slow_disk() {
	local image=/dev/shm/$1.image loop

	modprobe -a loop dm-delay || die 'this kernel lacks dm-delay'
	truncate -s 128M "$image"
	mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=0 "$image"
	loop=$(losetup -f --show "$image") || die 'no loop device'
	at_exit "losetup -d $loop; rm $image"
	dmsetup create --noudevsync "$1" --table "0 262144 delay $loop 0 0 $loop 0 $2" || die 'dm-delay failed'
	at_exit "dmsetup remove --noudevsync --deferred $1"
	dmsetup mknodes
	mkdir "$1"
	mount "/dev/mapper/$1" "$1" || die "cannot mount $1"
	at_exit "umount -l $scratch/$1"
}
