#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Adds up the counts that debug_test saved, and writes in out/coverage/:
#   summary	the share of each file's lines that ran
#   missed	the lines that did not

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../lib/test.bash"

FLOOR=90

# Each source, with a count before each line, once for each guest and object.
listings()
{
	local counts object

	cd "$OUT/kernel/debug"
	for counts in "$OUT"/coverage/*/; do
		find "$counts" -name '*.gcda' -printf '%P\n' | while read -r object; do
			object=${object%.gcda}
			cp "$object.gcno" "$counts$object.gcno"
			gcov --stdout "$counts$object.gcda"
		done
	done
}

@test "of kernel lines" {
	local summary=$OUT/coverage/summary lines run

	[[ -d $OUT/coverage ]] || die "no guest with the debug kernel has saved its counts"
	listings | awk -v missed="$OUT/coverage/missed" -f "$TOP/scripts/lib/gcov.awk" >"$summary"
	tail -n 1 "$summary"
	read -r _ run _ lines _ < <(tail -n 1 "$summary")
	((lines && run * 100 >= lines * FLOOR)) || die "under $FLOOR%: see out/coverage/missed"
}
