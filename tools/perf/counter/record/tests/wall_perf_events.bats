#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record --wall and top --wall through perf_events.

# shellcheck source=tools/perf/counter/record/tests/wall.sh
. "$BATS_TEST_DIRNAME/wall.sh"

export PERF_COUNTER_BACKEND=perf_events

@test "root gets the share of each wait, even of those shorter than a period" {
	wall "${IN_STEP[@]}"
	shares_are_right
}

@test "an ordinary user gets the share of each wait" {
	as=("${AS_USER[@]}")
	wall ./waits shares 40 5000
	shares_are_right
}

@test "time that an ordinary user gets no stack for is all there, and told of" {
	as=("${AS_USER[@]}")
	wall ./waits shares 3000 10
	read -ra took <measured
	near 100 5 $((100000 * $(milliseconds 'waits;.*') / (took[0] + took[1] + took[2])))
	has "$(<said)" 'of the time is in [unknown]'
}

@test "waiting for a CPU is told from running" {
	as=("${AS_USER[@]}")
	rivals_share_the_cpu
}

@test "attaching shows a deadlock, with or without frame pointers" {
	as=("${AS_USER[@]}")
	for program in waits waits-framed waits-plain; do
		[[ -z ${background-} ]] || kill "$background"
		start_deadlock $program
		wall -p "$background" sleep 0.5
		deadlock_is_shown
	done
}

@test "a frame that cannot be measured ends the stack, and is not guessed at" {
	as=("${AS_USER[@]}")
	wall ./waits-framed alloca 200
	near 200 5 "$(milliseconds 'waits-framed;\[incomplete\];varying;usleep;.*')"
}

@test "-a has every thread, or every one of an ordinary user's" {
	all_threads_are_there
}

@test "-i leaves out children" {
	wall -i sh -c 'sleep 0.2; :'
	near 215 15 "$(milliseconds '.*')"
}

# The ring holds 100 records, which are some 40 ms of the two threads. They live for 800.
@test "a gap in the records of switches is lost time, and no state's" {
	# shellcheck disable=SC2016 # for the inner shell
	./perf-counter record --wall -m 1 -o wall.data sh -c \
		'kill -STOP $PPID; ./waits shares 300 100; kill -CONT $PPID; exec sleep 0.3' 2>said
	has "$(<said)" 'lost'
	near 0 100 "$(milliseconds '(waits|answerer);.*')"
}

@test "so is a gap at the very end, of which no record tells" {
	# shellcheck disable=SC2016 # for the inner shell
	./perf-counter record --wall -m 1 -o wall.data sh -c \
		'kill -STOP $PPID; exec ./waits shares 300 100' >measured 2>said 3>&- &
	await test -s measured
	sleep 0.3
	kill -CONT $!
	wait $!
	has "$(<said)" 'lost'
	near 0 100 "$(milliseconds '.*')"
}

@test "top shows threads that never wake" {
	top_shows_deadlock
}
