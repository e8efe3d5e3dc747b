# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# What QEMU boots, and on what machine. Source it after find_kernel.

# Debian builds the drivers for the guest's root as modules.
make_initrd() {
	local root=$1/root n=10 module

	rm -rf "$root"
	mkdir -p "$root"/{bin,modules}
	cp "$guest_root/bin/busybox" "$root/bin/"
	cp "$top/selftests/vm/init" "$root/"
	for module in virtio_pci virtio_console virtio_blk 9pnet_virtio 9p overlay crc32c_generic ext4; do
		modprobe -d "$kernel_root/" -S "$release" --show-depends $module 2>/dev/null || true
	done | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
		n=$((n + 1))
		xz -dcf "$module" >"$root/modules/$n.ko"
	done
	(cd "$root" && find . | cpio -o -H newc -R 0:0 --quiet) >"$1/initrd"
	rm -rf "$root"
}

# An emulated CPU takes seconds to unpack a kernel. QEMU can enter an unpacked one through PVH.
unpack_image() {
	local sectors offset length unpack

	ln -sf "$image" "$1/kernel"
	grep -qsx CONFIG_PVH=y "$kernel_root/boot/config-$release" || return 0
	# The offsets are those of the x86 boot protocol's setup header.
	sectors=$(od -An -tu1 -j$((0x1f1)) -N1 "$image")
	read -r offset length < <(od -An -tu4 -j$((0x248)) -N8 "$image")
	for unpack in xz zstd; do
		if dd if="$image" iflag=skip_bytes,count_bytes skip=$(((sectors + 1) * 512 + offset)) \
			count=$((length - 4)) bs=1M status=none | $unpack -dc >"$1/vmlinux" 2>/dev/null; then
			ln -sf vmlinux "$1/kernel"
			return
		fi
	done
}

make_boot_files() {
	make_initrd "$1"
	unpack_image "$1"
}

# Prints a folder that has `kernel` and `initrd`.
boot_files() {
	local key

	key=$({
		stat -Lc '%n %Y' "$image" "$guest_root/bin/busybox"
		cat "$top/selftests/vm/init"
		declare -f make_initrd unpack_image
	} | digest)
	cached "boot-$release-$key" make_boot_files
}

# Under some hypervisors /dev/kvm opens and its guests then die, so try a kernel: with no root
# to mount, a healthy one panics within seconds.
probe_kvm() {
	timeout --foreground -s KILL 8 qemu-system-x86_64 -accel kvm -cpu host -m 512 -smp 2 -nodefaults \
		-display none -no-reboot -serial "file:$1/console" -kernel "$image" \
		-append 'console=ttyS0 quiet panic=-1' </dev/null &>/dev/null || true
}

kvm_works() {
	local probe

	[[ ${CI-} != true && ${SYSTRACE_KVM-} != 0 && $kernel_arch == "$(uname -m)" && -w /dev/kvm ]] || return
	probe=$(cached "kvm-probe-$(uname -nrv | digest)" probe_kvm)
	grep -qs 'Unable to mount root' "$probe/console"
}

measure_tsc() {
	gcc -O2 -o "$1/tsc_khz" "$top/selftests/vm/tsc_khz.c"
	"$1/tsc_khz" >"$1/khz"
}

# On a busy host, a guest that times its TSC against the emulated PIT can be wrong eightfold.
give_tsc_frequency() {
	local measured

	((!icount)) && [[ $(uname -m) == x86_64 ]] || return 0
	measured=$(cached "tsc-$(digest </proc/sys/kernel/random/boot_id)" measure_tsc)
	cmdline+=("tsc_early_khz=$(<"$measured/khz")")
}

# Sets `machine`, and adds to `cmdline`.
choose_machine() {
	local accel=(-accel 'tcg,thread=single')

	if ((icount)); then
		accel=(-accel tcg -icount 'shift=0,sleep=off')
	elif kvm_works; then
		machine=(qemu-system-x86_64 -accel kvm -machine q35 -cpu host)
		cmdline+=(console=ttyS0)
		return
	elif ((parallel)); then
		# With a thread per CPU, QEMU lets one CPU run code that another is patching, and the
		# guest dies of an int3 when a tracepoint is switched. So the other CPUs start offline.
		accel=(-accel 'tcg,thread=multi')
		cmdline+=(maxcpus=1)
	fi
	# QEMU keeps translated code by address: at fixed addresses, a library is translated once.
	cmdline+=(norandmaps nokaslr)
	if [[ $kernel_arch == aarch64 ]]; then
		machine=(qemu-system-aarch64 "${accel[@]}" -machine virt -cpu cortex-a72)
		cmdline+=(console=ttyAMA0)
	else
		# The default board works out interrupt routes in ACPI code: 30 seconds a device under KASAN.
		machine=(qemu-system-x86_64 "${accel[@]}" -machine 'q35,sata=off,smbus=off' -cpu 'qemu64,+rdtscp,+rdrand')
		cmdline+=(console=ttyS0 tsc=reliable no_timer_check)
		give_tsc_frequency
	fi
}
