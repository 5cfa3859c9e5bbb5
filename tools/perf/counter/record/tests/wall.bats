#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record --wall and top --wall with perf_counter's wall clock.

# shellcheck source=tools/perf/counter/record/tests/wall.sh
. "$BATS_TEST_DIRNAME/wall.sh"

@test "an ordinary user gets the share and the waker of waits shorter than a period" {
	as=("${AS_USER[@]}")
	wall "${IN_STEP[@]}"
	shares_are_right
	near "$(milliseconds '.*;shares;nap;.*\[asleep\]')" 1 \
		"$(time_by waker '[interrupt]' -c waits)"
	near "$(milliseconds '.*;shares;await_answer;.*\[asleep\]')" 1 \
		"$(time_by waker answerer -c waits)"
	(($(time_by waker '[interrupt]' -c waits) > 100 && $(time_by waker answerer) > 500))
}

@test "waiting for a CPU is told from running" {
	as=("${AS_USER[@]}")
	rivals_share_the_cpu
}

@test "a waker outside the recording has its name" {
	wall head -n 1 < <(
		printf outsider >/proc/self/comm
		await test -e wall.data
		sleep 0.3
		echo
		sleep 0.5
	)
	near 370 80 "$(time_by waker outsider)"
}

@test "attaching shows a deadlock" {
	as=("${AS_USER[@]}")
	start_deadlock waits
	wall -p "$background" sleep 0.5
	deadlock_is_shown
}

@test "-a has every thread, or every one of an ordinary user's" {
	all_threads_are_there
}

@test "other events go into the same file" {
	wall -e page-faults sleep 0.2
	near 205 10 "$(milliseconds 'sleep;.*')"
	(($(rows wall.data comm -e page-faults | all_samples) > 20))
}

@test "top shows threads that never wake" {
	top_shows_deadlock
}

@test "what cannot go with it is refused" {
	same 125 "$(status_of perf-counter record --wall -C 0 true)"
	has "$(<err)" 'cannot go with -C'
	same 125 "$(status_of perf-counter record --wall -g --pause true)"
	has "$(<err)" 'would distort --wall'
	same 125 "$(status_of perf-counter record --wall -e wall-clock true)"
	has "$(<err)" 'only once'
}
