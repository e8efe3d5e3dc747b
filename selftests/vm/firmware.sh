# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Booting with Secure Boot on, through Debian's signed shim and GRUB. Source it after qemu.sh.

fetch_firmware() {
	download "$1" ovmf shim-signed shim-helpers-amd64-signed grub-efi-amd64-signed
	unpack "$1" "$1"/*.deb
}

# use_firmware FOLDER INITRD: adds to `machine`. The folder keeps the firmware's variables from one boot to the next.
use_firmware() {
	local parts partition=$job/partition

	parts=$(cached firmware fetch_firmware)/usr
	mkdir -p "$1" "$partition"/EFI/{BOOT,debian}
	[[ -e $1/variables ]] || cp "$parts/share/OVMF/OVMF_VARS_4M.ms.fd" "$1/variables"
	cp "$parts/lib/shim/shimx64.efi.signed" "$partition/EFI/BOOT/BOOTX64.EFI"
	cp "$parts/lib/shim/mmx64.efi.signed" "$partition/EFI/BOOT/mmx64.efi"
	cp "$parts/lib/grub/x86_64-efi-signed/grubx64.efi.signed" "$partition/EFI/BOOT/grubx64.efi"
	cp "$image" "$partition/kernel"
	cp "$2" "$partition/initrd"
	printf '%s\n' "linux /kernel ${cmdline[*]} $append" 'initrd /initrd' boot >"$partition/EFI/debian/grub.cfg"
	mkfifo "$job"/keys.{in,out}
	machine+=(-machine smm=on -global 'driver=cfi.pflash01,property=secure,value=on'
		-drive "if=pflash,format=raw,readonly=on,file=$parts/share/OVMF/OVMF_CODE_4M.secboot.fd"
		-drive "if=pflash,format=raw,file=$1/variables" -monitor "pipe:$job/keys"
		-drive "if=none,id=partition,format=raw,readonly=on,file=fat:$partition"
		-device 'virtio-blk-pci,drive=partition,addr=0x1e,bootindex=0')
}

# press_at TEXT KEY...: once the console has shown the text
press_at() {
	local key

	until grep -qsaF "$1" "$console"; do
		[[ -d $job ]] || exit 0
		sleep 0.2
	done
	for key in "${@:2}"; do
		echo "sendkey $key" 1<>"$job/keys.in"
		sleep 0.5
	done
}

# Does what a person would, if the shim offers to enrol a key.
confirm_key() {
	press_at 'Press any key to perform MOK management' ret
	press_at 'Enroll MOK' down ret
	press_at 'View key 0' down ret
	press_at 'Enroll the key(s)?' down ret
	press_at 'Password' e n r o l ret
	press_at 'Reboot' ret
}
