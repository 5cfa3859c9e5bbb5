#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Each patch of the series is clean, and leaves a kernel that links. The kernel
# has one CPU, and perf_counter from the patch that first offers it.

# shellcheck source=scripts/lib/series.sh
. "$BATS_TEST_DIRNAME/../lib/series.sh"
# shellcheck source=scripts/lib/checkpatch.sh
. "$TOP/scripts/lib/checkpatch.sh"
# shellcheck source=scripts/lib/test.bash
. "$TOP/scripts/lib/test.bash"

setup_file()
{
	apply_series "$SCRATCH"
	lock kernel-steps
	export REPO
}

setup()
{
	find_source
	TREE=$TREES/steps/linux
}

# build COMMIT y|n: link that commit's kernel, with perf_counter if it can be had.
build()
{
	repo log -1 --format=%s "$1"
	rm -rf "$SCRATCH/step"
	mkdir "$SCRATCH/step"
	repo archive "$1" | tar -x -C "$SCRATCH/step"
	sync_tree "$TREE" "$SCRATCH/step"
	{ cat "$TOP/vm/config/tiny.config"; echo "CONFIG_PERF_COUNTERS=$2"; } >"$SCRATCH/config"
	kmake "$TREE" KCONFIG_ALLCONFIG="$SCRATCH/config" allnoconfig
	silent kmake "$TREE" vmlinux
}

symbols()
{
	nm "$TREE/$OBJ/vmlinux" | awk '/perf_counter/ { print $2, $3 }'
}

@test "checkpatch is content" {
	local patch status=0

	cd "$REPO"
	for patch in "$SCRATCH"/series/*.patch; do
		if grep -qE '^\+\+\+ b/(samples|tools)/' "$patch"; then
			# After one file's "inline __attribute__", it takes "inline" for a type in the
			# rest of the patch. scripts/lint makes that check, file by file.
			checkpatch_patch --ignore "$KERNEL_ONLY,STATIC_CONST" "$patch" || status=1
		else
			checkpatch_patch "$patch" || status=1
		fi
	done
	((!status))
}

@test "each patch builds" {
	local commit

	for commit in $(repo rev-list --reverse base..series); do
		build "$commit" y
	done
}

@test "builds without smp" {
	build series y
	grep -qx '# CONFIG_SMP is not set' "$TREE/$OBJ/.config"
	symbols | grep -x 'T __x64_sys_perf_counter_open'
}

# All that is left is the weak stub that gives ENOSYS.
@test "builds with the option off" {
	build series n
	same 'W __x64_sys_perf_counter_open' "$(symbols)"
}
