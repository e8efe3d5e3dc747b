# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The kernels that modules are built for and guests boot. Source it after lib.sh.

# release_of KDIR
release_of() {
	sed -n 's/^#define UTS_RELEASE "\(.*\)"/\1/p' "$1/include/generated/utsrelease.h"
}

# newest_release ROOT SERIES FLAVOUR: of the Debian kernels under ROOT with image and headers
newest_release() {
	local image name

	for image in "$1"/boot/vmlinuz-$2.*[0-9]-"$3"; do
		name=${image##*/vmlinuz-}
		if [[ -r $image && -d $1/usr/src/linux-headers-$name ]]; then echo "$name"; fi
	done | sort -V | tail -1
}

# find_kernel NAME sets:
#   release, image, kdir
#   kernel_root  the tree that has its lib/modules
#   build_root   the tree whose compiler builds its modules, if not this machine's
#   guest_root   the files that its guest sees
#   kernel_arch
find_kernel() {
	local series=${1%-rt} flavour=amd64

	kernel_root='' build_root='' guest_root=/ kernel_arch=x86_64
	case $1 in
	debug)
		kdir=$("$top/scripts/debug-kernel")
		release=$(release_of "$kdir") image=$kdir/arch/x86/boot/bzImage
		return
		;;
	6.1 | 6.12 | 6.1-rt | 6.12-rt)
		[[ $1 != *-rt ]] || flavour=rt-amd64
		;;
	*) die "no kernel is called '$1': choose 6.1, 6.12, 6.12-rt, debug, newest or arm64" ;;
	esac
	release=$(newest_release "$kernel_root" "$series" "$flavour")
	image=$kernel_root/boot/vmlinuz-$release
	kdir=$kernel_root/usr/src/linux-headers-$release
}
