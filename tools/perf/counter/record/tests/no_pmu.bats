#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record in a guest with no PMU.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$BATS_TEST_DIRNAME/../../report/tests/lib.sh"

@test "the default event is a clock" {
	cd "$SCRATCH"
	perf-counter record -- busy shares 100 2>err
	has "$(<err)" 'so sampling cpu-clock'
	(($(rows perf.data sym -e cpu-clock | samples_in sixty)))
}

@test "a named event is not replaced" {
	refuses PMU perf-counter record -e cycles -o "$SCRATCH/named.data" -- true
}
