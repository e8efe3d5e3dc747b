# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# The kernels that modules are built for and guests boot. Source it after lib.sh.

# shellcheck source=scripts/debian.sh
. "$top/scripts/debian.sh"

# release_of KDIR
release_of() {
	sed -n 's/^#define UTS_RELEASE "\(.*\)"/\1/p' "$1/include/generated/utsrelease.h"
}

# newest_release ROOT SERIES FLAVOUR: of the Debian kernels under ROOT with image and headers
newest_release() {
	local image name

	# shellcheck disable=SC2231 # SERIES is a pattern
	for image in "$1"/boot/vmlinuz-$2.*[0-9]-"$3"; do
		name=${image##*/vmlinuz-}
		if [[ -r $image && -d $1/usr/src/linux-headers-$name ]]; then echo "$name"; fi
	done | sort -V | tail -1
}

fetch_kernel() {
	unpack_kernel "$1" "$metapackage"
}

fetch_arm64_kernel() {
	private_apt "$1/apt" arm64
	unpack_kernel "$1" linux-headers-6.12-arm64
	rm -r "$1/apt"
}

# Debian 11's compiler runs here, from wherever it is unpacked.
fetch_debian11_kernel() {
	private_apt "$1/apt" amd64 bullseye
	download "$1" gcc-10 cpp-10 libgcc-10-dev
	unpack_kernel "$1" "$metapackage"
	rm -r "$1/apt"
}

# This kernel needs a newer compiler than Debian 12 has, so it comes with a whole Debian 13.
fetch_newest() {
	local mirror

	"$top/scripts/deps" debootstrap
	mirror=$(debian_mirror)
	say "installing Debian 13 and the kernel of trixie-backports in $1, as root"
	as_root debootstrap --variant=minbase trixie "$1/root" "$mirror" >"$1/log" || die "see $1/log"
	echo "deb $mirror trixie-backports main" | as_root tee -a "$1/root/etc/apt/sources.list" >/dev/null
	as_root chroot "$1/root" env DEBIAN_FRONTEND=noninteractive INITRD=No LC_ALL=C sh -c 'apt-get update &&
		apt-get install -y --no-install-recommends binutils make kmod &&
		apt-get install -y --no-install-recommends -t trixie-backports linux-headers-amd64 linux-image-amd64 &&
		apt-get clean' &>>"$1/log" || die "see $1/log"
}

# find_kernel NAME sets:
#   release, image, kdir, kernel_arch
#   kernel_root  the tree that has its boot/ and lib/modules/; empty if it is installed here
#   build_root   the tree whose compiler builds its modules; empty for this machine's
find_kernel() {
	local series=${1%-rt} flavour=amd64 metapackage

	kernel_root='' build_root='' kernel_arch=x86_64
	case $1 in
	6.1 | 6.12 | 6.1-rt | 6.12-rt)
		[[ $1 != *-rt ]] || flavour=rt-amd64
		metapackage=linux-headers-$series-$flavour
		[[ $series != 6.1 ]] || metapackage=linux-headers-$flavour
		if [[ ! $(newest_release '' "$series" "$flavour") ]]; then
			kernel_root=$(cached "linux-$1" fetch_kernel)
		fi
		;;
	5.10 | 5.10-rt)
		[[ $1 != *-rt ]] || flavour=rt-amd64
		metapackage=linux-headers-$flavour
		kernel_root=$(cached "linux-$1" fetch_debian11_kernel)
		PATH=$PATH:$kernel_root/usr/bin
		;;
	debug | debug-6.1 | debug-6.12)
		[[ $1 != debug ]] || series=6.12
		kdir=$("$top/scripts/debug-kernel" "${series#debug-}")
		release=$(release_of "$kdir") image=$kdir/arch/x86/boot/bzImage
		return
		;;
	newest)
		kernel_root=$(cached linux-newest fetch_newest)/root
		build_root=$kernel_root series='[0-9]*'
		;;
	arm64)
		kernel_root=$(cached linux-arm64 fetch_arm64_kernel)
		kernel_arch=aarch64 series=6.12 flavour=arm64
		;;
	*) die "no kernel is called '$1': choose 5.10, 5.10-rt, 6.1, 6.1-rt, 6.12, 6.12-rt, debug-6.1, debug-6.12, newest or arm64" ;;
	esac
	release=$(newest_release "$kernel_root" "$series" "$flavour")
	[[ $release ]] || die "$kernel_root has no kernel with headers: remove it, and try again"
	image=$kernel_root/boot/vmlinuz-$release
	kdir=$kernel_root/usr/src/linux-headers-$release
}
