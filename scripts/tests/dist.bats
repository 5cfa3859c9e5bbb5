#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The tarball of "make dist" works in a root that holds only busybox.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../lib/test.bash"
# shellcheck source=scripts/tests/stranger.bash
. "$BATS_TEST_DIRNAME/stranger.bash"

root=$SCRATCH/root
prefix='/tmp/some where'

setup_file()
{
	local applet

	share_scratch
	"$TOP/scripts/make-dist" "$SCRATCH"
	install -D -m 755 "$(command -v busybox)" "$root/bin/busybox"
	for applet in mv sh sha256sum tar; do
		ln -s busybox "$root/bin/$applet"
	done
	mkdir -m 755 "$root"/{dev,proc,sys}
	mkdir -m 777 "$root/tmp"
	mv "$SCRATCH"/perf-counter-*-x86_64.tar.gz "$root/tmp/dist.tar.gz"
	inside 'tar -xzf dist.tar.gz && mv perf-counter-*-x86_64 "some where"'
}

# inside SCRIPT: in that root, as an ordinary user.
inside()
{
	as_a_user "mount --rbind /dev ${root@Q}/dev; mount --rbind /proc ${root@Q}/proc" "$root" \
		/bin/busybox env -i PATH="$prefix/bin:/bin" /bin/sh -ec "cd /tmp; $1"
}

@test "the tarball counts a program" {
	inside 'perf-counter-vm --timeout 300 -- \
		perf-counter stat -x, -o counts -e instructions:u,INST_RETIRED:ANY_P:u \
			-e inst_retired.any:u -- sha256sum /bin/sh'
	cat "$root/tmp/counts"
	same 3 "$(grep -Ec '^[1-9][0-9]{6,},' "$root/tmp/counts")"
}

@test "the tarball records and reports" {
	inside 'perf-counter-vm --timeout 300 -- \
			perf-counter record -e instructions:u -c 100000 -o data -- sha256sum /bin/sh
		perf-counter report -i data >report'
	grep -E '^ *(9[0-9]|100)\.[0-9]+%.*busybox' "$root/tmp/report"
}

# That root has none of iconv's modules, and no locale.
@test "the tarball reads UTF-16, and writes UTF-8" {
	inside 'perf-counter gate --name é --save base.json sh -c :'
	iconv -f UTF-8 -t UTF-16 "$root/tmp/base.json" >"$root/tmp/wide.json"
	inside 'perf-counter gate --compare base.json wide.json 2>said'
	grep 'CPU time in é unchanged' "$root/tmp/said"
}

@test "a program that is built against the tarball's library finds it" {
	local flags

	flags=$(PKG_CONFIG_PATH=$root$prefix/lib/pkgconfig pkg-config --cflags --libs libperf_counter)
	eval "cc -o \"\$SCRATCH/sample\" \"\$TOP/samples/perf_counter/self_monitor.c\" $flags"
	env -u LD_LIBRARY_PATH ldd "$SCRATCH/sample" | grep -F "$prefix/lib"
}

@test "the tarball has the licences, and names its sources" {
	cmp "$TOP/COPYING" "$root$prefix/licences/GPL-2"
	[[ -s $root$prefix/licences/qemu && -s $root$prefix/licences/linux ]]
	[[ -s $root$prefix/licences/LGPL-2.1 && -s $root$prefix/licences/BSD-2-Clause ]]
	grep -E '^ +Linux\s+[0-9]+\.[0-9]+\.[0-9]+, from ' "$root$prefix/SOURCES"
	grep -E '^ +QEMU\s+qemu .*10\.0' "$root$prefix/SOURCES"
}
