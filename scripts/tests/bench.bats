#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The benchmark runs, and gives no figure for a counter that did not count.
# What things cost is for "make bench" to show.

# shellcheck source=scripts/lib/parts.sh
. "$BATS_TEST_DIRNAME/../lib/parts.sh"
# shellcheck source=scripts/lib/test.bash
. "$TOP/scripts/lib/test.bash"

program=$OUT/bench/perf_counter_bench

setup_file()
{
	mkdir -p "$OUT/bench"
	umake "$SELFTESTS/bench" O="$OUT/bench"
}

setup()
{
	cd "$SCRATCH" || return
}

vm()
{
	"$OUT/bin/perf-counter-vm" --timeout 600 "$@" </dev/null
}

@test "every row, and a line of the sweep for each scope" {
	local names

	names=$("$program" --help | sed -n '/^rows:/,/^sweep:/s/^\t//p' | xargs)
	vm --icount -- "$program" --runs 2 --pmu model --csv all.csv rows \
		'own.clock.sample.*' 'inherited.hw.sample.*' 'other.fault.count.*' \
		'cpu.fault.sample.*' >table
	same "$names" "$(sed -En 's/^([a-z_0-9]+),model(,-?[0-9]+){6},(met|missed)$/\1/p' all.csv |
			 xargs)"
	same "$names" "$(sed -En 's/^([a-z_0-9]+) .* (met|MISSED)$/\1/p' table | xargs)"
	same $((4 * 5 + 1)) "$(grep -c '^[a-z]*\.' all.csv)"
}

@test "lines are counted, also beside a second CPU" {
	vm --icount --smp 2 -- "$program" --runs 2 open_close cpus >table
	grep -Eq '^open_close( +[^ ]+){3}( +[1-9][0-9]*/[1-9][0-9]*){2}( +[^ ]+){3} +[0-9]+/[1-9]' table
	same 'CPU-wide 1 CPU-wide 2 inherited 1 inherited 2' \
		"$(awk '$NF ~ /^(met|MISSED)$/ && $2 ~ /^[0-9]+$/ { print $1, $2 }' table | xargs)"
}

@test "no figure without a count" {
	refuses BROKEN vm --icount --pmu none -- "$program" --csv some.csv read fault_count
	same fault_count "$(cut -d, -f1 some.csv)"
}

@test "refusals" {
	refuses "nothing is called 'raed'" "$program" raed
	refuses "'0' is not a number" "$program" --runs 0
	refuses 'give perf-counter-vm --icount' vm -- "$program" read
}

@test "the report for real hardware, in the guest" {
	"$TOP/scripts/hardware-report" --pmu amd-core --runs 2 --output report read >shown
	cmp shown report
	grep -qx './name:amd' report
	grep -Eq '^ +3 +branches +100000( +100000){3} +met$' report
	grep -Eq '^read .* (met|MISSED)$' report
	same 'Every count was right.' "$(tail -n 1 report)"

	refuses FAILED "$TOP/scripts/hardware-report" --pmu none --runs 2 --output report read
}
