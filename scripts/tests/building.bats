#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Packages, sources, patches and the cache.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../lib/test.bash"
# shellcheck source=scripts/lib/linux.sh
. "$TOP/scripts/lib/linux.sh"

@test "a work tree follows content alone" {
	local PRISTINE=$SCRATCH/pristine tree=$SCRATCH/tree overlay=$SCRATCH/overlay

	mkdir "$PRISTINE" "$overlay"
	echo theirs >"$PRISTINE/edited"
	echo ours | tee "$overlay"/{edited,dropped,kept,backdated} >/dev/null
	sync_tree "$tree" "$overlay"
	same 'ours theirs' "$(cat "$tree/edited") $(cat "$PRISTINE/edited")"

	touch -d 2001-01-01 "$tree"/{kept,backdated}
	rm "$overlay"/{edited,dropped}
	echo OURS >"$overlay/backdated"
	touch -d 2000-01-01 "$overlay/backdated"
	sync_tree "$tree" "$overlay"
	same 'theirs OURS' "$(cat "$tree/edited") $(cat "$tree/backdated")"
	[[ ! -e $tree/dropped && $tree/backdated -nt $tree/kept ]]
	same 2001 "$(date -r "$tree/kept" +%Y)"
}

@test "ccache keeps no stale image" {
	local CACHE=$SCRATCH/cache tree=$SCRATCH/incbin image

	mkdir "$tree"
	echo '.incbin "image"' >"$tree/wrap.S"
	# shellcheck disable=SC2016 # for make
	echo 'wrap.o: wrap.S; $(CC) -Wp,-MMD,wrap.d -c -o $@ $<' >"$tree/Makefile"
	touch -d 2001-01-01 "$tree/wrap.S"
	for image in old-kernel new-kernel; do
		echo $image >"$tree/image"
		kmake "$tree" --always-make
		grep -q $image "$tree/wrap.o"
	done
}

@test "an unsupported Linux is refused, and the others named" {
	local supported='these are 6.12 6.18 7.3' source=$BATS_TEST_TMPDIR/linux

	export PERF_COUNTER_CACHE=$BATS_TEST_TMPDIR/cache LINUX='' KERNEL_SRC=$source
	LINUX=6.1 KERNEL_SRC='' refuses "$supported" "$TOP/scripts/build-kernel"
	refuses 'is missing' "$TOP/scripts/build-kernel"

	mkdir "$source"
	printf 'VERSION = 6\nPATCHLEVEL = 1\nSUBLEVEL = 8\n' >"$source/Makefile"
	tar -C "$BATS_TEST_TMPDIR" -cf "$source.tar" linux
	refuses "$supported" "$TOP/scripts/build-kernel"
	KERNEL_SRC=$source.tar refuses "(6.1) is not a supported" "$TOP/scripts/build-kernel"
}

@test "a source says which Linux it is" {
	CACHE=$BATS_TEST_TMPDIR/cache LINUX='' KERNEL_SRC=$BATS_TEST_TMPDIR/linux

	mkdir "$KERNEL_SRC"
	printf 'VERSION = 6\nPATCHLEVEL = 18\nSUBLEVEL = 2\n' >"$KERNEL_SRC/Makefile"
	find_source
	same 6.18 "$LINUX_VERSION"
	LINUX=7.3 refuses 'LINUX=7.3, but' find_source
}

# hunk BEFORE... NEW AFTER...: a patch that adds a line to the file f.
hunk()
{
	printf 'diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,4 +1,5 @@\n %s\n %s\n+%s\n %s\n %s\n' "$@"
}

# patched VERSION LINE...: what p.patch makes of a file of those lines.
patched()
{
	local LINUX_VERSION=$1 PRISTINE=$BATS_TEST_TMPDIR

	printf '%s\n' "${@:2}" >f
	apply_patch . "$PWD/p.patch"
	xargs <f
}

@test "a hunk holds until a later version replaces it" {
	cd "$BATS_TEST_TMPDIR"
	mkdir 6.18
	{ hunk a b OLD c d; hunk w x KEPT y z; } >p.patch
	{ echo 'Replaces: f OLD'; hunk c d NEW w x; } >6.18/p.patch
	same 'a b OLD c d w x KEPT y z' "$(patched 6.12 a b c d w x y z)"
	same 'c d NEW w x KEPT y z' "$(patched 7.3 c d w x y z)"

	echo 'Replaces: f GONE' >6.18/p.patch
	refuses "no earlier hunk of f has 'GONE'" patched 6.18 a b c d w x y z
}

@test "a hunk may lose its outer context, if one place fits" {
	cd "$BATS_TEST_TMPDIR"
	hunk a b NEW c d >p.patch
	same '1 2 b NEW c 3' "$(patched 6.12 1 2 b c 3)"
	refuses 'do not apply to Linux 6.12' patched 6.12 1 b c 2 b c 3
	refuses 'do not apply to Linux 6.12' patched 6.12 a b 1 c d
}

@test "without apt, what is missing is named" {
	local tool

	cd "$BATS_TEST_TMPDIR"
	mkdir bin
	for tool in as dirname gcc nproc pkg-config realpath sed; do
		ln -s "$(command -v $tool)" bin
	done
	printf '%s\n' 'a sed stdio.h libc.a zlib.pc /dev/null' debian-only >list
	silent env PATH="$PWD/bin" "$TOP/scripts/install-packages" list

	echo 'b sed no no.h libno.a no.pc /no' >>list
	refuses "  no no.h libno.a no.pc /no (in Debian's b)" \
		env PATH="$PWD/bin" "$TOP/scripts/install-packages" list
}

@test "a source that cannot be fetched is a failure, with errexit off too" {
	CACHE=$BATS_TEST_TMPDIR/cache

	offered_source() { false; }
	debian_mirrors() { true; }
	LINUX_SUITES[0.1]=none
	refuses 'no Debian archive to fetch from' debian_source 0.1
}
