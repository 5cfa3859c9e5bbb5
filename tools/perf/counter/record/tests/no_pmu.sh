#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record in a guest with no PMU.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$(dirname "$0")/../../report/tests/lib.sh"

test_the_default_event_is_a_clock()
{
	cd "$SCRATCH"
	perf-counter record -- busy shares 100 2>err
	has "$(<err)" 'so sampling cpu-clock'
	(($(rows perf.data sym -e cpu-clock | samples_in sixty)))
}

test_a_named_event_is_not_replaced()
{
	refuses PMU perf-counter record -e cycles -o "$SCRATCH/named.data" -- true
}

run_tests
