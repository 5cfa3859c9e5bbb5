#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# stat and list through perf_events, in a guest with a PMU, where both back ends count.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

@test "both back ends give the same counts" {
	local events='{instructions,branches}:u,r00c0:u' theirs

	count -e "$events" env -i "$work" loop 1000000
	theirs=${counts[*]}
	between 2000000 3000000 "${counts[0]}"
	PERF_COUNTER_BACKEND=perf_counter count -e "$events" env -i "$work" loop 1000000
	# The start-up of env reads the variable.
	between $((${theirs%% *} - 100)) $((${theirs%% *} + 100)) "${counts[0]}"
}

@test "what it cannot do is refused with the reason" {
	rejects 'a prctl cannot switch' -D -1 "$work" region 1
	rejects 'not offered through perf_events' -e task-clock:q "$work" loop 1
	rejects 'would not fit.*split it' -e '{branches,branches,branches,branches,branches}' true
	said=$(perf-counter list hw)
	says ' instructions +\[Hardware event\].*counted through perf_events'
}
