# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What must go with the built programs: whose code is in them, and where from.

# shellcheck source=scripts/lib/linux-source.sh
. "${BASH_SOURCE[0]%/*}/linux-source.sh"

# The Debian packages that may have code in a static program, or in the firmware.
# The first few come with others, and so are in no list.
linked_packages()
{
	command -v dpkg-query >/dev/null || return 0
	# shellcheck disable=SC2016 # dpkg-query expands these
	{
		printf '%s\n' 'libgcc-*-dev' libpcre2-dev seabios
		awk '$1 ~ /-dev$/ { print $1 }' "$TOP/scripts/packages"
	} | xargs dpkg-query -W -f '${Package} ${source:Package}=${source:Version}\n' 2>/dev/null |
		grep '=.' || true
}

describe_sources()
{
	local commit

	find_source
	commit=$(git -C "$TOP" describe --always --dirty --abbrev=40 2>/dev/null) || commit=unknown
	cat <<-END
	libperf_counter, its headers and its Python module are under the GNU Lesser
	General Public License, version 2.1, or the 2-clause BSD licence, as you choose
	(LGPL-2.1 OR BSD-2-Clause). <linux/perf_counter.h> is under GPL-2.0 WITH
	Linux-syscall-note, like Linux's other headers for programs.

	The rest of perf_counter, Linux and QEMU are under the GNU General Public License,
	version 2. SeaBIOS is under the GNU Lesser General Public License, version 3.
	The programs here were built from:

	  perf_counter	its repository, at commit $commit
	  Linux		$(version_of "$PRISTINE" SUBLEVEL), from ${LINUX_SOURCE##*/}
	  QEMU		$(<"$OUT/lib/perf-counter-vm/qemu-source")

	The event lists in share/perf-counter are Intel's and AMD's, converted from
	those in Linux's source.

	The repository has all changes to Linux and QEMU, and the scripts that fetch
	and build them. The firmware and the libraries that are linked in are those of
	the machine that built them. On Debian, these are among the source packages
	below, each of which "apt-get source" fetches:

	$(linked_packages | awk '{ print "  " $2 }' | sort -u)
	END
}

# copy_licences DIR
copy_licences()
{
	local package

	install -D -m 644 "$TOP/COPYING" "$1/GPL-2"
	install -m 644 "$OUT/lib/perf-counter-vm/qemu-license" "$1/qemu"
	install -m 644 "$PRISTINE/COPYING" "$1/linux"
	install -m 644 -t "$1" "$PRISTINE"/LICENSES/preferred/{LGPL-2.1,BSD-2-Clause}
	linked_packages | while read -r package _; do
		install -m 644 "/usr/share/doc/$package/copyright" "$1/$package"
	done
	# Debian's files point there for the longer texts.
	[[ ! -d /usr/share/common-licenses ]] || cp -r /usr/share/common-licenses "$1"
}
