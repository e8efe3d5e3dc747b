#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the faults are for an inner shell
# systrace doctor on machines that each have one fault, staged in a mount namespace.
# last/signing.sh has the faults that cannot be undone.
. "$(dirname "$0")/../lib/testlib.sh"
module_unload
export scratch

# finds NAME FAULT STATUS VERDICT CHECK SEEN CURE
finds() {
	run unshare -m sh -ec "$2 systrace doctor"
	check_match "$1" "^$3 (.*"$'\n'")?$4 +$5 +[^"$'\n'"]*$6[^"$'\n'"]*"$'\n'" +-> [^"$'\n'"]*$7" "$status $out$err"
}

finds 'an old kernel' 'setarch --uname-2.6' 1 failed kernel 'too old' 'boot 5.10 or later'
finds 'another architecture' 'setarch linux32' 1 failed kernel 'not supported' 'x86-64 or arm64'

printf 'CONFIG_%s=y\n' MODULES HAVE_SYSCALL_TRACEPOINTS TRACEPOINTS_AND_MORE >"$scratch/config"
finds 'a kernel without tracepoints' \
	'mount -t tmpfs none /boot; cp $scratch/config /boot/config-$(uname -r);' \
	1 failed config 'CONFIG_TRACEPOINTS .required.' 'boot a kernel that has them'

finds 'no headers and no module' 'mount -t tmpfs none /lib/modules; env -u SYSTRACE_MODULE' \
	1 failed headers 'cannot be built' "apt install linux-headers-$(uname -r | tr + .)"
finds 'no debugfs' 'umount -l /sys/kernel/debug;' 0 note debugfs 'not mounted' 'mount -t debugfs'

finds 'Secure Boot' 'mount -t tmpfs none /sys/firmware; mkdir -p /sys/firmware/efi/efivars
	printf "\6\0\0\0\1" >/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c;' \
	0 note 'secure boot' 'must be signed' 'mokutil --import'

echo 1 >"$scratch/one"
finds 'loading forbidden' 'mount --bind $scratch/one /proc/sys/kernel/modules_disabled;' \
	1 failed privileges modules_disabled 'modules-load.d'

version=$(<VERSION)
LC_ALL=C sed "s/version=$version/version=${version//[0-9]/9}/" "$SYSTRACE_MODULE" >"$scratch/newer.ko"
finds 'a module of another version' 'SYSTRACE_MODULE=$scratch/newer.ko' \
	0 note versions "the module is ${version//[0-9]/9}" 'install both'

module_load watch=none
finds 'a device that speaks another ABI' 'mount --bind /dev/null /dev/systrace;' \
	1 failed watch 'speaks ABI 0.*needs ABI [1-9]' 'install both'
finish
