#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record --wall on very many threads, through either source.

# shellcheck source=tools/perf/counter/record/tests/wall.sh
. "$BATS_TEST_DIRNAME/wall.sh"

# All of 1000 threads sleep for the 1000 milliseconds, and while the rest start and end.
crowd_is_whole()
{
	local asleep

	asleep=$(milliseconds 'waits;[^[]*;idler;[^;]*barrier_wait.*')
	((asleep >= 1000 * 1000)) || die "only $asleep ms"
	same 1000 "$(perf-counter report -i wall.data -s tid -S idler -t , 2>/dev/null |
		awk -F, 'NR > 1 && $(NF - 1) >= 998e6' | wc -l)"
}

@test "a thousand threads that sleep to the end lose nothing" {
	as=("${AS_USER[@]}")
	"${as[@]}" ./waits crowd 1000 100000 3>&- &
	background=$!
	await grep 'Threads:.1001' /proc/$background/status
	wall -p $background sleep 1
	crowd_is_whole
}

@test "a thousand threads that are woken or killed at once lose nothing" {
	as=("${AS_USER[@]}")
	for how in crowd abandon; do
		wall ./waits $how 1000 1000
		crowd_is_whole
	done
}

@test "a thousand sleeping threads lose nothing through perf_events" {
	export PERF_COUNTER_BACKEND=perf_events
	as=("${AS_USER[@]}")
	wall ./waits abandon 1000 1000
	crowd_is_whole
}
