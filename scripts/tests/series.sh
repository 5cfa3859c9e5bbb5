#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The series applies, and is what the other tests run. steps.sh builds it.

# shellcheck source=scripts/lib/series.sh
. "$(dirname "$0")/../lib/series.sh"
# shellcheck source=scripts/lib/tap.sh
. "$TOP/scripts/lib/tap.sh"

test_gives_the_tree_that_is_tested()
{
	make_overlay "$SCRATCH/tested" "${TREE_DIRS[@]}"
	diff -ru --exclude=.git "$SCRATCH/tested" "$REPO"
}

test_is_of_a_size_to_review()
{
	local patches

	patches=$(repo rev-list --count base..)
	((patches >= 12 && patches <= 25)) || die "there are $patches patches"
}

test_has_a_cover_letter()
{
	local letter=$SCRATCH/series/0000-cover-letter.txt

	grep -q '^Subject: \[PATCH 00/[0-9]*\] perf_counter: ' "$letter"
	same 0 "$(grep -c '\*\*\* .* HERE' "$letter")"
}

test_has_a_reason_for_each_patch()
{
	local commit

	for commit in $(repo rev-list base..); do
		[[ $(repo log -1 --format=%b "$commit") ]] ||
			die "no message: $(repo log -1 --format=%s "$commit")"
	done
}

test_has_a_maintainer_for_each_new_file()
{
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

run_tests apply_series
