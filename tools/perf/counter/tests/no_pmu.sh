#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter stat and list, in a guest that has no PMU.

# shellcheck source=tools/perf/counter/tests/common.sh
. "$(dirname "$0")/common.sh"

test_software_events_count()
{
	run 3 perf-counter stat -x, -e '{instructions,faults},cycles' sh -c 'exit 3'
	says '^perf-counter: cannot count instructions: this machine has no supported PMU'
	says $'\n<not supported>,,instructions,.*\n[1-9][0-9]+,,faults,.*\n<not supported>,,cycles,'
	same 4 ${#lines[@]}
}

test_nothing_to_count()
{
	rejects 'no supported PMU.*perf-counter-vm' -e instructions sh -c ": >$SCRATCH/ran"
	[[ ! -e $SCRATCH/ran ]]
}

test_baseline_does_not_pass_unmeasured()
{
	echo '{"version": 1, "counts": {"instructions:u": 1, "faults": 99999}}' >"$SCRATCH/base"
	rejects 'instructions:u was not counted' --baseline "$SCRATCH/base" "$work" loop 1
}

test_list()
{
	run 0 perf-counter list >"$SCRATCH/list"
	says 'no hardware events: this machine has no supported PMU'
	said=$(<"$SCRATCH/list")
	says '^  cpu-clock '
	[[ $said != *Hardware* && $said != *Model* ]]
}

run_tests
