#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter stat and list, in a guest that has no PMU.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

@test "software events count" {
	exits 3 perf-counter stat -x, -e '{instructions,faults},cycles' sh -c 'exit 3'
	says '^perf-counter: cannot count instructions: this machine has no supported PMU'
	says $'\n<not supported>,,instructions,.*\n[1-9][0-9]+,,faults,.*\n<not supported>,,cycles,'
	same 4 ${#lines[@]}
}

@test "nothing to count" {
	rejects 'no supported PMU.*perf-counter-vm' -e instructions sh -c ": >$SCRATCH/ran"
	[[ ! -e $SCRATCH/ran ]]
}

@test "baseline does not pass unmeasured" {
	echo '{"version": 1, "counts": {"instructions:u": 1, "faults": 99999}}' >"$SCRATCH/base"
	rejects 'instructions:u was not counted' --baseline "$SCRATCH/base" "$work" loop 1
}

@test "list" {
	exits 0 perf-counter list >"$SCRATCH/list"
	says 'no hardware events: this machine has no supported PMU'
	said=$(<"$SCRATCH/list")
	says '^  cpu-clock '
	[[ $said != *Hardware* && $said != *Model* ]]
}
