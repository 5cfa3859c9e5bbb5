#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# stat and list through perf_events, in a guest with a PMU, where both back ends count.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

@test "both back ends give the same counts" {
	local stat=("$(command -v perf-counter)" stat '-x,' -e '{instructions,branches}:u,r00c0:u')
	local theirs

	# The program's start-up reads its environment, so both have one of the same size.
	exits 0 env -i PERF_COUNTER_BACKEND=perf_events PAD=x "${stat[@]}" "$work" loop 1000000
	theirs=${lines[0]%%,*}
	about 2000000 "$theirs"
	exits 0 env -i PERF_COUNTER_BACKEND=perf_counter PAD= "${stat[@]}" "$work" loop 1000000
	between $((theirs - 100)) $((theirs + 100)) "${lines[0]%%,*}"
}

@test "advice names the setting of perf_events" {
	exec 5<"$OUT/bin/perf-counter"
	exits 0 setpriv --reuid 60001 /proc/self/fd/5 stat -e instructions true
	says 'user mode only.*kernel.perf_event_paranoid=1'
}

@test "what it cannot do is refused with the reason" {
	count -D -1 -e instructions:u "$work" region 1
	says '^<not counted>.*no prctl can do that.*--control'
	rejects 'not offered through perf_events' -e task-clock:q "$work" loop 1
	rejects 'would not fit.*split it' -e '{branches,branches,branches,branches,branches}' true
	said=$(perf-counter list hw)
	says ' instructions +\[Hardware event\].*counted through perf_events'
}
