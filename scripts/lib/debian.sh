# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian's packages, from any suite. apt gets a list and a state of its
# own, so that this needs no root and changes nothing on the machine.

# shellcheck source=scripts/lib/common.sh
. "${BASH_SOURCE[0]%/*}/common.sh"

DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# Where this machine gets its release of Debian, if it runs one.
debian_mirrors()
{
	command -v apt-get >/dev/null && [[ -r $DEBIAN_KEYRING ]] || return 0
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' \
		'Created-By: Packages' 'Component: main' |
		sed -En 's/^(bookworm|trixie|forky|sid|(old|un)*stable|testing) //p' | sort -u
}

# debian_fetch DIR SUITE PACKAGE VERSION ADVICE download|source [OPTION]...
#
# Makes DIR, with what that command of apt-get downloads for the newest PACKAGE
# in SUITE that is a release of VERSION: 6.18 may give 6.18.15. If that cannot be
# done, the message ends with ADVICE.
debian_fetch()
(
	local dir=$1 suite=$2 package=$3 version=$4 advice=$5 state=$1.apt type=deb mirror release
	local private=(-o "Dir::Etc::sourcelist=$state/list" -o "Dir::Etc::sourceparts=$state/none"
		       -o "Dir::State::lists=$state/lists" -o "Dir::Cache=$state")

	[[ $6 != source ]] || type=deb-src
	rm -rf "$dir" "$state"
	mkdir -p "$state"/{none,lists/partial,files}
	trap 'rm -rf "$state"' EXIT
	for mirror in $(debian_mirrors); do
		echo "$type [signed-by=$DEBIAN_KEYRING] $mirror $suite main"
	done >"$state/list"
	[[ -s $state/list ]] || die "this machine has no Debian archive to fetch from: $advice"

	# Some of the machine's archives may be others', and fail. One is enough.
	apt-get "${private[@]}" -qq -o Acquire::Languages=none update >"$state/log" 2>&1 || true
	# A mirror may list a release whose files it does not have.
	for release in $(apt-cache "${private[@]}" madison "$package" | awk '{ print $3 }' |
			 sed -En "/^([0-9]+:)?${version//./\\.}[.+-]/p" | sort -urV); do
		say FETCH "$package $release"
		env -C "$state/files" apt-get "${private[@]}" -qq -o APT::Get::Download-Only=1 "${@:6}" \
			"$package=$release" >"$state/log" 2>&1 && mv "$state/files" "$dir" && return
		rm -f "$state"/files/*
	done
	cat "$state/log" >&2
	die "cannot fetch $package $version from Debian's $suite: $advice"
)
