#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# A clock of perf_events on short threads. Runs in a guest where an instruction takes a
# nanosecond. The threads do half of the work, and each lives for 0.3 to 0.9 milliseconds.

# shellcheck source=tools/perf/counter/report/tests/lib.sh
. "$BATS_TEST_DIRNAME/../../report/tests/lib.sh"

export PERF_COUNTER_BACKEND=perf_events

setup()
{
	cd "$SCRATCH"
}

# At a tenth of a millisecond each lacks a twelfth, and the first 20 milliseconds lack all.
@test "threads that are shorter than the default period get their share" {
	perf-counter record -q -e cpu-clock:u -- busy brief 600
	near 48 4 "$(share_of perf.data briefly)"
}

@test "a period that is asked for is kept, and a message says what it misses" {
	perf-counter record -q -e cpu-clock:u -c 1000000 -- busy brief 100 2>err
	near 0 10 "$(share_of perf.data briefly)"
	has "$(<err)" 'short ones may lack'
}
