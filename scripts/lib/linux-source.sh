# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# Which Linux to use, and its untouched source. That is unpacked in the cache
# once, under a name that follows from its content.

# shellcheck source=scripts/lib/debian.sh
. "${BASH_SOURCE[0]%/*}/debian.sh"

# Oldest first. The first is the default, and what patches/*.patch are made for.
LINUX_VERSIONS=(6.12 6.18 7.3)
declare -gA LINUX_SUITES=([6.12]=trixie [6.18]=trixie-backports [7.3]=trixie-backports)

# check_version VERSION WHOSE
check_version()
{
	[[ ${LINUX_SUITES[${1:-none}]-} ]] ||
		die "$2 is not a supported version of Linux: these are ${LINUX_VERSIONS[*]}"
}

# version_of DIR [SUBLEVEL]: such as 6.12, or nothing if that is no source of Linux.
version_of()
{
	[[ -f $1/Makefile ]] || return 0
	sed -En "s/^(VERSION|PATCHLEVEL${2:+|$2}) = ([0-9]+)$/\2/p" "$1/Makefile" | paste -sd.
}

source_id()
{
	if [[ -d $1 ]]; then
		find "$1/" -name .git -prune -o ! -type d -printf '%P %s %T@\n' | sort
	else
		cksum <"$1"
	fi | digest
}

# offered_source DIR VERSION: makes DIR with the tar file of the package that this
# machine would install, or fails. That has the fixes that its own kernel gets.
offered_source()
(
	make_scratch
	cd "$SCRATCH"
	apt-get download "^linux-source-${2/./\\.}\$" &>/dev/null || return
	say FETCH linux-source-*.deb
	dpkg-deb --extract linux-source-*.deb . &&
		mkdir -p "$1.new" && mv usr/src/linux-source-*.tar.* "$1.new" && mv "$1.new" "$1"
)

# debian_source VERSION: prints the name of a tar file, installed or fetched.
debian_source()
(
	local installed=/usr/src/linux-source-$1.tar.xz fetched=$CACHE/downloads/linux-$1

	if [[ -e $installed ]]; then
		echo "$installed"
		return
	fi
	lock "download-$1"
	[[ -d $fetched ]] || offered_source "$fetched" "$1" ||
		debian_fetch "$fetched" "${LINUX_SUITES[$1]}" linux "$1" \
			"set KERNEL_SRC to a directory or tar file of Linux $1" source --tar-only ||
		return
	echo "$fetched"/linux{-source-*,_*.orig}.tar.*
)

unpack_source()
(
	local from=$1 to=$2 version

	lock source
	[[ ! -d $to ]] || return 0
	rm -rf "$to.new"
	mkdir -p "$to.new"
	trap 'rm -rf "$to.new"' EXIT
	if [[ -d $from ]]; then
		# A directory can be judged before it is copied.
		version=$(version_of "$from")
		check_version "$version" "$from (${version:-no version})"
		say COPY "$from"
		rsync -a --exclude=/.git "$from/" "$to.new"
	else
		say UNPACK "${from##*/}"
		tar -xf "$from" -C "$to.new" --strip-components=1 --no-same-owner
		version=$(version_of "$to.new")
		check_version "$version" "$from (${version:-no version})"
	fi
	mv "$to.new" "$to"
)

# Goes by KERNEL_SRC, or else by LINUX. Sets LINUX_SOURCE, where it came from;
# PRISTINE, where it is now; TREES, the home of its work trees; and LINUX_VERSION.
find_source()
{
	local from=${KERNEL_SRC-}

	[[ -z ${LINUX-} ]] || check_version "$LINUX" "LINUX=$LINUX"
	if [[ -z $from ]]; then
		from=$(debian_source "${LINUX:-${LINUX_VERSIONS[0]}}")
	fi
	from=${from/#\~\//$HOME/}
	[[ -e $from ]] || die "KERNEL_SRC=$from is missing"

	LINUX_SOURCE=$from
	TREES=$CACHE/linux-$(source_id "$from")
	PRISTINE=$TREES/pristine
	[[ -d $PRISTINE ]] || unpack_source "$from" "$PRISTINE"
	LINUX_VERSION=$(version_of "$PRISTINE")
	[[ ${LINUX:-$LINUX_VERSION} == "$LINUX_VERSION" ]] ||
		die "LINUX=$LINUX, but $from is Linux $LINUX_VERSION"
}

# with_amendments FILE: prints FILE, then the files of that name in the folders
# beside it for each version up to this one. Those that do not exist are left out.
with_amendments()
{
	local version file files=("$1")

	for version in "${LINUX_VERSIONS[@]}"; do
		files+=("${1%/*}/$version/${1##*/}")
		[[ $version != "$LINUX_VERSION" ]] || break
	done
	for file in "${files[@]}"; do
		[[ ! -f $file ]] || echo "$file"
	done
}
