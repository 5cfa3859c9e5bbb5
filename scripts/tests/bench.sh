#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The benchmark runs, and gives no figure for a counter that did not count.
# What things cost is for "make bench" to show.

# shellcheck source=scripts/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=scripts/lib/parts.sh
. "$TOP/scripts/lib/parts.sh"

program=$OUT/bench/perf_counter_bench

build()
{
	mkdir -p "$OUT/bench"
	umake "$SELFTESTS/bench" O="$OUT/bench"
	cd "$SCRATCH"
}

vm()
{
	"$OUT/bin/perf-counter-vm" --timeout 600 "$@" </dev/null
}

test_every_row()
{
	local names=(read group_read user_read user_group_read toggle group_toggle prctl_toggle
		     switch_1 switch_4 switch_bystander open_close fork_4 fault_count
		     sample_fault sample_hw sample_nmi)

	vm --icount -- "$program" --runs 5 --pmu model --csv all.csv rows >table
	same "${names[*]}" "$(sed -En 's/,model(,-?[0-9]+){4}$//p' all.csv | xargs)"
	same "${names[*]}" "$(sed -En 's/ .* (met|MISSED)$//p' table | xargs)"
}

test_no_figure_without_a_count()
{
	refuses BROKEN vm --icount --pmu none -- "$program" --csv some.csv read fault_count
	same fault_count "$(cut -d, -f1 some.csv)"
}

test_refusals()
{
	refuses "nothing is called 'raed'" "$program" raed
	refuses "'0' is not a number" "$program" --runs 0
	refuses 'give perf-counter-vm --icount' vm -- "$program" read
}

run_tests build
