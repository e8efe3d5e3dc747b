# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's packages, unpacked into the cache instead of installed. Source it after lib.sh.

# debian_mirror [LABEL]: where this machine's apt gets Debian from
debian_mirror() {
	local mirror

	# shellcheck disable=SC2016 # apt's own syntax
	mirror=$(apt-get indextargets --format '$(REPO_URI)' "Label: ${1:-Debian}" | sed -n 1p)
	[[ $mirror ]] || die "apt knows no mirror of ${1:-Debian}: add one to its sources, and run 'apt-get update'"
	echo "$mirror"
}

# private_apt DIR ARCH [SUITE]: makes apt-get and apt-cache see nothing installed, and need no privilege.
private_apt() {
	mkdir -p "$1"/{lists,archives}/partial
	: >"$1/status"
	cat >"$1/apt.conf" <<-END
		Dir::Etc::sourcelist "$1/sources.list";
		Dir::Etc::sourceparts "-";
		Dir::State "$1";
		Dir::State::status "$1/status";
		Dir::Cache "$1";
		APT::Architecture "$2";
		APT::Architectures { "$2"; };
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Debug::NoLocking "true";
	END
	echo "deb $(debian_mirror) ${3:-bookworm} main" >"$1/sources.list"
	echo "deb $(debian_mirror Debian-Security) ${3:-bookworm}-security main" >>"$1/sources.list"
	export APT_CONFIG=$1/apt.conf
	apt-get -qq update
}

# unpack ROOT DEB...: as on Debian 12, /bin, /sbin and /lib lead into /usr.
unpack() {
	local root=$1 folder deb

	shift
	for folder in bin sbin lib; do
		mkdir -p "$root/usr/$folder"
		ln -sfn "usr/$folder" "$root/$folder"
	done
	for deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -C "$root" -x --no-same-owner --keep-directory-symlink \
			--exclude=./usr/share/{doc,locale,man}
		rm "$deb"
	done
}

# download FOLDER PACKAGE...
download() {
	(cd "$1" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "${@:2}")
}

# dependency_of PACKAGE PREFIX: the package so named that it depends on
dependency_of() {
	apt-cache depends "$1" | sed -n "s/^ *|\?Depends: \($2[^:]*\).*/\1/p" | sed -n 1p
}

# unpack_kernel ROOT HEADERS_METAPACKAGE: a kernel's image, modules and headers.
# Installing them would change what this machine boots.
unpack_kernel() {
	local root=$1 headers release common kbuild

	command -v apt-get >/dev/null || die "the guests' kernels are Debian's, and fetching them takes apt"
	headers=$(dependency_of "$2" linux-headers-)
	[[ $headers ]] || die "apt does not know $2: run 'apt-get update', with Debian 12's security suite enabled"
	release=${headers#linux-headers-}
	common=$(dependency_of "$headers" linux-headers-)
	kbuild=$(dependency_of "$headers" linux-kbuild-)
	say "fetching Linux $release into $root"
	download "$root" "linux-image-$release" "$headers" "$common"
	(
		# Kbuild's own programs must be this machine's, whatever the kernel's architecture.
		[[ $release != *-arm64 ]] || unset APT_CONFIG
		download "$root" "$kbuild"
	)
	unpack "$root" "$root"/*.deb
	sed -i "s| /usr/src/| $root/usr/src/|" "$root/usr/src/$headers/Makefile"
	depmod -b "$root" "$release"
}
