# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# How each part of user space is built. Its own Makefile does the work.

# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

SELFTESTS=tools/testing/selftests/perf_counter

# umake DIR ARG...: through ccache, in a way that any checkout gets the hits of. Warnings are
# errors, unless the Makefile at the top has said that this is a user's build.
umake()
{
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u PREFIX -u DESTDIR WERROR="${WERROR-1}" \
		CCACHE_DIR="$CACHE/ccache" CCACHE_BASEDIR="$TOP" CCACHE_NOHASHDIR=1 \
		make -s -j"$JOBS" -C "$TOP/$1" CC="ccache ${CC:-gcc}" "${@:2}"
}

# make_part PART ARG...: objects go in $OBJECTS, or out/obj/.
make_part()
{
	local obj=${OBJECTS:-$OUT/obj}

	case $1 in
	lib)	umake tools/lib/perf_counter O="$obj/lib" "${@:2}" ;;
	tool)	umake tools/perf/counter O="$obj/tool" LIB_O="$obj/lib" "${@:2}" ;;
	vm)	umake vm O="$obj/vm" "${@:2}" ;;
	esac
}

our_version()
{
	umake tools/lib/perf_counter version
}

# install_event_lists ROOT: into the installation whose prefix is there.
install_event_lists()
{
	install -D -m 644 -t "$1/share/perf-counter/event-lists" \
		"$OUT"/share/perf-counter/event-lists/*
}

# install_vm DESTDIR PREFIX [ARG]...: the runner, its emulator and the kernels in
# $KERNELS. Each ARG is for the runner's Makefile.
install_vm()
{
	local from=$OUT/lib/perf-counter-vm to=$1$2/lib/perf-counter-vm kernel

	make_part vm install DESTDIR="$1" PREFIX="$2" "${@:3}"
	install -D -m 755 -t "$to" "$from/qemu-system-x86_64"
	install -D -m 644 -t "$to/firmware" "$from"/firmware/*
	for kernel in ${KERNELS:-default}; do
		install -m 644 -t "$to" "$from/bzImage-$kernel"
	done
}
