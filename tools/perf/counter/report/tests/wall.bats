#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# report and diff on made-up recordings of a wall clock.

# shellcheck source=tools/perf/counter/report/tests/made_up.sh
. "$BATS_TEST_DIRNAME/made_up.sh"

setup_file()
{
	setup
	waits perf.data
}

@test "the table names the function that waits, and its call" {
	perf-counter report >out
	same "$(lines '# 4 samples of wall-clock, standing for 10.000 s; 0 lost' \
		'# 10.00% running, 5.00% waiting for a CPU, 25.00% waiting for I/O, 60.00% asleep')" \
		"$(head -2 out)"
	same "$(lines '60.00% 6.000 s busy asleep busy sixty pthread_mutex_lock' \
		'25.00% 2.500 s busy waiting for I/O busy thirty fsync' \
		'10.00% 1.000 s busy running busy ten' \
		'5.00% 500.000 ms busy waiting for a CPU busy ten')" \
		"$(grep -v '^#\|<-' out | tr -s ' ' | cut -c2-)"
	has "$(grep -A1 ' sixty ' out)" '60.00% <- left'
	same 60.00,1,6000000000,sixty "$(perf-counter report -t , -s sym | sed -n 's/^wall-clock,6/6/p')"
}

@test "it sums by state and by waker" {
	same "$(lines 6000,asleep '2500,waiting for I/O' 1000,running '500,waiting for a CPU')" \
		"$(durations perf.data state)"
	same "$(lines 6000,101:holder '2500,[interrupt]' '1500,[not asleep]')" \
		"$(durations perf.data waker)"
	same '["ns",6000000000]' "$(perf-counter report -j | jq -c '.events[0] | [.unit, .states.asleep]')"
	same '["main","asleep",60]' "$(perf-counter report -j --children |
		jq -c '[.events[0].rows[] | select(.symbol == "main")][0] | [.symbol, .state, .children + 0]')"
	one_sample plain.data "$BUSY"
	refuses 'only the samples of --wall' perf-counter report -i plain.data -s waker
	refuses '--no-idle needs' perf-counter report -i plain.data --no-idle
}

@test "whole stacks end in the state, which has its own colour" {
	local state

	same "$(lines 'busy;main;left;sixty;pthread_mutex_lock;schedule;[asleep] 6000000000' \
		'busy;main;right;thirty;fsync;schedule;[waiting for I/O] 2500000000' \
		'busy;main;ten;[running] 1000000000' \
		'busy;main;ten;schedule;[waiting for a CPU] 500000000')" \
		"$(perf-counter report --folded)"
	perf-counter report --flamegraph out.svg
	has "$(<out.svg)" '<title>[asleep] (6.000 s, 60.00%)<'
	for state in running asleep 'waiting for I/O' 'waiting for a CPU'; do
		same 1 "$(grep -cF "$(svg out.svg "//rect[starts-with(title, '[$state]')]/@fill")" out.svg)"
	done
}

@test "diff compares the time of each function in each state" {
	waits new.data state $RUNNABLE span $((11 * S)) $((13 * S)) "$(stack sixty left main)"
	has "$(perf-counter diff perf.data new.data | tr -s ' ')" \
		'+20.00% 0.000 ms 2.000 s waiting for a CPU busy sixty'
	same '[["waiting for a CPU",2000000000],["asleep",0]]' "$(perf-counter diff -j perf.data new.data |
		jq -c '[.events[0].rows[] | select(.symbol == "sixty") | [.state, .change]]')"
	has "$(perf-counter diff perf.data new.data --flamegraph -)" \
		'[waiting for a CPU] (0.000 ms to 2.000 s, +20.00%)'
}

# Beside the busy thread, one is idle and then starved, one
# is stuck on a lock, and one is woken 20 times.
@test "idle threads are pointed out, and their sleep can be left out" {
	local woken=() i

	for ((i = 2; i < 22; i++)); do
		woken+=(span $((i * S / 2)) $(((i + 1) * S / 2)) "$(stack right main)")
	done
	waits pool.data state $ASLEEP waker 0 \
		time 2000 thread 100 102 comm idle span $S $((11 * S)) "$(stack shares main)" \
		state $RUNNABLE span $((11 * S)) $((21 * S)) "$(stack shares main)" state $ASLEEP \
		time 2000 thread 100 103 comm stuck \
		span $S $((11 * S)) "$(in_libc pthread_mutex_lock),$(at main)" \
		time 2000 thread 100 104 comm woken waker 100 "${woken[@]}"
	has "$(perf-counter report -i pool.data)" '1 of 4 threads is idle, and their sleep is 20.00%'
	has "$(perf-counter report -i pool.data --folded 2>&1 >/dev/null)" '--no-idle leaves it out'
	same "$(lines 10000,busy 10000,idle 10000,stuck 10000,woken)" "$(durations pool.data comm --no-idle)"
	perf-counter report -i pool.data --no-idle -s comm >out
	has "$(<out)" '26 samples of wall-clock, standing for 40.000 s'
	has "$(<out)" 'Left out: 10.000 s of sleep in 1 idle thread'
	has "$(<out)" '25.00%'
	same "$(lines 1000,busy 1000,stuck)" "$(durations pool.data comm --no-idle --time 1,2)"
	perf-counter report >out
	silent sed -n /idle/p out
	same "$(lines 7500,busy 20000,idle 10000,stuck | sort)" \
		"$(durations pool.data comm --exclude right | sort)"
}

@test "another event in the same file is not weighed by time" {
	fabricate two.data -g wall-clock,cycles "${START[@]}" event 1 sample 3 "$(stack ten main)" \
		event 0 state $ASLEEP span $S $((2 * S)) "$(stack sixty main)"
	has "$(perf-counter report -i two.data)" '3 samples of cycles, standing for 3000 events'
	same 'busy;main;ten 3' "$(perf-counter report -i two.data -e cycles --folded --no-idle)"
}

@test "the share of incomplete stacks is one of time" {
	waits cut.data misc 0x2000 state $ASLEEP span $((11 * S)) $((41 * S)) "$(stack sixty)" \
		thread 100 102 span $S $((41 * S)) "$(stack shares)"
	has "$(perf-counter report -i cut.data)" '# 87.50% of the stacks are incomplete'
	has "$(perf-counter report -i cut.data --no-idle)" '# 75.00% of the stacks are incomplete'
}

@test "a wait counts for the part that is in the range" {
	same "$(lines 1500,asleep 500,running)" "$(durations perf.data state --time 1.5,3.5)"
	same "$(lines 2000,asleep '1000,waiting for I/O')" "$(durations perf.data state --time '3,4 7,9')"
	same 1000,running "$(durations perf.data state --time 10%/1)"
	same "$(lines 2000,asleep '2000,waiting for I/O')" "$(durations perf.data state --time 50%-90%)"
	same 1000,asleep "$(durations - state --time 10%/3 < <(cat perf.data))"
	same 6000,sixty "$(durations perf.data sym -d busy -S sixty)"
}
