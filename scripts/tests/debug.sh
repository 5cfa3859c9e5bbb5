#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs last in a guest with the debug kernel, and asks its checkers what they
# saw. Saves gcov's counts in out/coverage/$JOB/, for coverage.sh.

# shellcheck source=scripts/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

DEBUGFS=/sys/kernel/debug

# kmemleak reports only what is five seconds old, and unchanged since a scan.
test_nothing_leaked()
{
	sleep 5
	echo scan >$DEBUGFS/kmemleak
	echo scan >$DEBUGFS/kmemleak
	silent cat $DEBUGFS/kmemleak
}

# It turns itself off when it has complained, or has run out of room.
test_lockdep_is_still_on()
{
	grep -Eq '^ debug_locks: +1$' /proc/lockdep_stats
}

test_coverage_is_saved()
{
	local dir=$OUT/coverage/${JOB:-debug} objects file

	objects=$(realpath "$OUT/kernel/debug")
	cd "$DEBUGFS/gcov$objects"
	find . -name '*.gcda' >"$SCRATCH/counts"
	[[ -s $SCRATCH/counts ]]
	while read -r file; do
		mkdir -p "$dir/${file%/*}"
		cat "$file" >"$dir/$file"
	done <"$SCRATCH/counts"
}

run_tests
