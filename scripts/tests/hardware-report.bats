#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# scripts/hardware-report on a machine that runs our kernel, which here is a guest.
# bench.bats has it start guests of its own.

# shellcheck source=scripts/lib/parts.sh
. "$BATS_TEST_DIRNAME/../lib/parts.sh"
# shellcheck source=scripts/lib/test.bash
. "$TOP/scripts/lib/test.bash"

setup_file()
{
	mkdir -p "$OUT/bench"
	umake "$SELFTESTS/bench" O="$OUT/bench"
}

# report_after COMMAND
report_after()
{
	cd "$TOP" || return
	"$OUT/bin/perf-counter-vm" --icount --discard-tmp --timeout 600 -- sh -c \
		"$1; scripts/hardware-report --runs 2 --output /tmp/report fault_count" </dev/null
}

@test "right counts" {
	report_after true >"$SCRATCH/shown"
	grep -q 'PMU: native$' "$SCRATCH/shown"
	grep -qx 'This PMU is emulated.' "$SCRATCH/shown"
	same 'Every count was right.' "$(tail -n 1 "$SCRATCH/shown")"
}

@test "no register for a thread" {
	local dir=/sys/devices/system/cpu/perf_counters

	refuses "FAILED: a loop's count" report_after "cat $dir/counters >$dir/reserve_percpu"
}
