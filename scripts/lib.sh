# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the build and guest scripts share. Source it.

# shellcheck disable=SC2034 # for the scripts that source this file
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
cache=${SYSTRACE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/systrace}
kernel_tarball=${SYSTRACE_KERNEL_TARBALL:-/usr/src/linux-source-6.12.tar.xz}
PATH=$PATH:/usr/sbin:/sbin

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 2
}

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# A short name for whatever arrives on stdin.
digest() {
	sha256sum | cut -c1-12
}

# cached NAME FUNCTION: prints the path of a cache entry, which FUNCTION DIR fills on first use.
# Checkouts share the cache, so one caller fills an entry while the others wait. An interrupted
# FUNCTION is run again over what it left.
cached() {
	local dir=$cache/$1

	if [[ ! -e $dir/.complete ]]; then
		mkdir -p "$dir"
		(
			flock 9
			if [[ ! -e $dir/.complete ]]; then
				"$2" "$dir" >&2 9>&-
				touch "$dir/.complete"
			fi
		) 9>"$dir.lock"
	fi
	echo "$dir"
}

# Changes whenever the kernel source package does.
kernel_source_key() {
	[[ -r $kernel_tarball ]] ||
		die "$kernel_tarball is missing: run 'make deps', or name a kernel source tarball in SYSTRACE_KERNEL_TARBALL"
	stat -Lc '%s %Y' "$kernel_tarball" | digest
}

set -euo pipefail
shopt -s inherit_errexit
