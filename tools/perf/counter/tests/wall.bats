#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Counting wall-clock, in a guest. A sleep is the least by which it exceeds task-clock.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

marked=$OUT/tests/counter/marked

@test "a command's elapsed time stands beside its CPU time" {
	count -e wall-clock,task-clock,duration_time sleep 0.3
	between $((290 + ${counts[1]%.*})) $((counts[2] / 1000000)) "${counts[0]%.*}"
	exits 0 perf-counter stat -e wall-clock,task-clock sleep 0.3
	says 'msec wall-clock +# +[0-9.]+% on a CPU'
}

@test "so does a region's, without the time outside it" {
	count -e wall-clock,task-clock "$marked" sleep 200
	[[ ${lines[2]} == *,wall-clock,*,asleep,1 ]] || die "no region in: $said"
	between $((190 + ${counts[3]%.*})) $((${counts[0]%.*} - 190)) "${counts[2]%.*}"
}

@test "perf_events has no such event" {
	PERF_COUNTER_BACKEND=perf_events rejects 'not offered through perf_events' -e wall-clock true
}
