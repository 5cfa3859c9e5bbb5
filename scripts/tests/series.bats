#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The series applies, and is what the other tests run. steps.bats builds it.

# shellcheck source=scripts/lib/series.sh
. "$BATS_TEST_DIRNAME/../lib/series.sh"
# shellcheck source=scripts/lib/test.bash
. "$TOP/scripts/lib/test.bash"

setup_file()
{
	apply_series "$SCRATCH"
	export REPO
}

# is_what_is_tested DIR
is_what_is_tested()
{
	make_overlay "$1/tested" "${TREE_DIRS[@]}"
	diff -ru --exclude=.git "$1/tested" "$REPO"
}

# How often each of our names stands in what the series adds to Linux's C files.
hooks()
{
	repo diff base --diff-filter=M -- '*.c' | grep '^+' |
		grep -oE '\w*(perf_counter|x86_)\w*\(' | sort | uniq -c
}

@test "the series gives the tree that is tested" {
	find_source
	is_what_is_tested "$SCRATCH"
}

# An amendment that was not brought up to date with its patch would lose a hook.
@test "the series applies to each Linux, with the same hooks" {
	local wanted mediated='perf_counter_((admit|dismiss)_guest|(lend|reclaim)_pmu)'

	wanted=$(hooks | grep -vE "$mediated")
	[[ $wanted == *perf_counter_sched_in* ]]
	find_source
	unset KERNEL_SRC
	for LINUX in $(printf '%s\n' "${LINUX_VERSIONS[@]}" | grep -vxF "$LINUX_VERSION"); do
		export LINUX
		apply_series "$SCRATCH/$LINUX"
		is_what_is_tested "$SCRATCH/$LINUX"
		same "$wanted" "$(hooks | grep -vE "$mediated")"
		# Only a Linux with KVM's mediated PMU has a place for those.
		find_source
		if grep -q perf_load_guest_context "$PRISTINE/kernel/events/core.c"; then
			same 4 "$(hooks | grep -cE "$mediated")"
		fi
	done
}

@test "each of the renames has something to rename" {
	local command files

	cd "$TOP"
	mapfile -t files < <(our_files "${KERNEL_DIRS[@]}")
	grep $'^\t' patches/renames | while read -r command; do
		! cmp -s <(cat "${files[@]}") <(sed -Ez "$command" "${files[@]}") ||
			die "nothing matches $command"
	done
}

@test "each amendment has a patch to amend" {
	local amendment

	for amendment in "$TOP"/patches/*/*.patch; do
		[[ -e $TOP/patches/${amendment##*/} ]] || die "$amendment is never applied"
	done
}

@test "the series is of a size to review" {
	local patches

	patches=$(repo rev-list --count base..)
	((patches >= 12 && patches <= 30)) || die "there are $patches patches"
}

@test "the series has a cover letter" {
	local letter=$SCRATCH/series/0000-cover-letter.txt

	grep -q '^Subject: \[PATCH 00/[0-9]*\] perf_counter: ' "$letter"
	same 0 "$(grep -c '\*\*\* .* HERE' "$letter")"
}

@test "the series has a reason for each patch" {
	local commit

	for commit in $(repo rev-list base..); do
		[[ $(repo log -1 --format=%b "$commit") ]] ||
			die "no message: $(repo log -1 --format=%s "$commit")"
	done
}

@test "the series has a maintainer for each new file" {
	local patterns pattern file

	mapfile -t patterns < <(repo diff base -- MAINTAINERS | sed -n 's,/$,/*,; s/^+F:\t//p')
	repo diff base --name-only --diff-filter=A >"$SCRATCH/new"
	for pattern in "${patterns[@]}"; do
		compgen -G "$REPO/$pattern" >/dev/null || die "MAINTAINERS: there is no $pattern"
	done
	while read -r file; do
		for pattern in "${patterns[@]}"; do
			# shellcheck disable=SC2053 # it is a pattern
			[[ $file != $pattern ]] || continue 2
		done
		die "MAINTAINERS does not cover $file"
	done <"$SCRATCH/new"
}
