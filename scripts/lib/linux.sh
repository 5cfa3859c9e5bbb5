# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # the variables are for those who source us
#
# Linux trees in the cache.
#
# Each use of the source has a work tree of its own, made of hard links, so that a
# long build never sees its files change. Nothing may write to a file in such a
# tree: replace it.

# shellcheck source=scripts/lib/linux-source.sh
. "${BASH_SOURCE[0]%/*}/linux-source.sh"

# Our directories that the kernel image is made from, and all that Linux gets.
KERNEL_DIRS=(arch fs include kernel)
TREE_DIRS=("${KERNEL_DIRS[@]}" Documentation samples tools)
OBJ=build

# tree_files PATH...: our files for Linux's tree. The tools' tests are not among
# them, since they need the test machine.
tree_files()
{
	our_files "$@" | sed '\,^tools/.*/tests/,d'
}

# hunks PATCH: what a file of patches/ comes to for this version of Linux.
hunks()
{
	with_amendments "$1" | xargs -d '\n' "$TOP/scripts/fit-patch" "$PRISTINE"
}

# The files of Linux that patches/ edits.
patched_files()
{
	local patch

	for patch in "$TOP"/patches/*.patch; do
		hunks "$patch"
	done | sed -n 's,^+++ b/\([^[:space:]]*\).*,\1,p' | sort -u
}

# copy_files FROM TO: copy those of the files named on standard input that exist.
copy_files()
{
	rsync -lp --ignore-missing-args --files-from=- "$1/" "$2/"
}

# apply_patch DIR PATCH: exactly, or not at all. @SENDER@ stands for the user.
apply_patch()
{
	local text

	text=$(hunks "$2" && echo .) || exit
	[[ $text != *@SENDER@* ]] || text=${text//@SENDER@/"$(author)"}
	printf %s "${text%.}" |
		patch -d "$1" -p1 --fuzz=0 --force --silent --no-backup-if-mismatch >&2 && return
	find "$1" -name '*.rej' -exec cat {} + >&2
	die "these hunks of ${2#"$TOP"/} do not apply to Linux $LINUX_VERSION"
}

# Prints those commands of patches/renames that this Linux calls for.
renames()
{
	local line word file text found applies=

	while IFS= read -r line; do
		case $line in
		if\ * | unless\ *)
			read -r word file text <<<"$line"
			found=unless applies=
			! grep -qsF "$text" "$PRISTINE/$file" || found='if'
			[[ $word != "$found" ]] || applies=yes
			;;
		$'\t'*)
			[[ ! $applies ]] || echo "$line"
			;;
		esac
	done <"$TOP/patches/renames"
}

# copy_ours DIR PATH...: our files under each PATH, in this Linux's words.
copy_ours()
{
	local script

	script=$(renames)
	tree_files "${@:2}" | copy_files "$TOP" "$1"
	[[ -z $script ]] ||
		tree_files "${KERNEL_DIRS[@]}" | env -C "$1" xargs -d '\n' sed -Ezi -e "$script"
}

# make_overlay DIR PATH...: fill DIR with all that differs from the pristine
# source: the patched files, and our own under each PATH.
make_overlay()
{
	local dir=$1 patch

	rm -rf "$dir"
	mkdir -p "$dir"
	patched_files | copy_files "$PRISTINE" "$dir"
	for patch in "$TOP"/patches/*.patch; do
		apply_patch "$dir" "$patch"
	done
	copy_ours "$@"
}

# digest_files DIR [FIND-TEST...]: a name for the names and contents in DIR.
digest_files()
{
	(cd "$1" && find . -type f "${@:2}" -print0 | sort -z | xargs -0r sha256sum) | digest
}

# sync_tree TREE OVERLAY: make TREE the pristine source with OVERLAY on top.
# A file gets a new time if and only if its content changes, so make rebuilds
# all that it must and no more.
sync_tree()
{
	local tree=$1 overlay=$2 touched=$1.touched file from

	if [[ ! -d $tree ]]; then
		rm -rf "$tree.new"
		mkdir -p "${tree%/*}"
		cp -al "$PRISTINE" "$tree.new"
		mv "$tree.new" "$tree"
	fi
	# Every file that was ever replaced, since it may have to be put back.
	find "$overlay" -type f -printf '%P\n' >>"$touched"
	sort -u -o "$touched" "$touched"

	while read -r file; do
		from=$overlay/$file
		[[ -f $from ]] || from=$PRISTINE/$file
		if [[ -f $from ]]; then
			publish "$from" "$tree/$file"
		else
			rm -f "$tree/$file"
		fi
	done <"$touched"
}

# kmake TREE ARG...: run Linux's make, whatever make may be running us. Objects
# go in TREE/$OBJ: paths are then relative, and all trees share ccache's hits.
# shellcheck disable=SC2016 # make expands these
kmake()
{
	# ccache would not see a change in a file that .incbin reads, such as the
	# compressed kernel itself.
	local source='$(foreach f,$(filter %.c %.S,$<),$(file <$f))'
	local cc='$(if $(findstring .incbin,'$source'),,ccache )gcc'

	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u PREFIX -u DESTDIR \
		CCACHE_DIR="$CACHE/ccache" CCACHE_DEPEND=1 CCACHE_NOHASHDIR=1 \
		KBUILD_BUILD_USER=perf_counter KBUILD_BUILD_HOST=perf_counter \
		make -s -C "$1" -j"$JOBS" O="$OBJ" ARCH=x86 \
		CC="$cc" HOSTCC="ccache gcc" "${@:2}"
}

# configure TREE FRAGMENT...: turn off all that the fragments do not ask for, as
# tinyconfig does. The last word on an option stands, and must be obeyed.
configure()
{
	local tree=$1 wanted=$1/$OBJ/wanted.config missing

	mkdir -p "$tree/$OBJ"
	awk -F'[ =]' '/^CONFIG_/ { last[$1] = $0 }
		      /^# CONFIG_.* is not set$/ { last[$2] = $0 }
		      END { for (option in last) print last[option] }' "${@:2}" | sort >"$wanted"
	kmake "$tree" KCONFIG_ALLCONFIG="$wanted" allnoconfig

	missing=$(grep ^CONFIG_ "$wanted" | grep -vxFf "$tree/$OBJ/.config" || true
		  sed -n 's/^# \(.*\) is not set$/\1=y/p' "$wanted" |
			grep -xFf "$tree/$OBJ/.config" | sed 's/=y$/=n/' || true)
	[[ -z $missing ]] || die "Kconfig refused these settings:"$'\n'"$missing"
}

# open_tree NAME PATH...: lock the work tree NAME, bring it up to date with the
# patches and with our files under each PATH, and set TREE to it.
open_tree()
{
	find_source
	lock "kernel-$1"
	TREE=$TREES/$1/linux
	make_overlay "$TREES/$1/overlay" "${@:2}"
	sync_tree "$TREE" "$TREES/$1/overlay"
}
