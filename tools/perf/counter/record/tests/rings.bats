#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The rings of perf-counter record. Runs in a guest with two CPUs, as root.

# shellcheck source=tools/perf/counter/record/tests/guest.sh
. "$BATS_TEST_DIRNAME/guest.sh"

# shellcheck disable=SC2016 # for that shell
COUNT_RINGS=(sh -c 'grep -c "anon_inode.*perf_counter" /proc/$PPID/maps')

setup_file()
{
	share_programs
	# On a busy host the tick comes late, and any rate seems high.
	echo 100000000 >/proc/sys/kernel/perf_counter_max_irq_rate
}

@test "each CPU has a ring, and threads share one" {
	same 2 "$(perf-counter record -q -a -e instructions:u,branches:u -- "${COUNT_RINGS[@]}")"
	same 1 "$(perf-counter record -q -e instructions:u,branches:u -- "${COUNT_RINGS[@]}")"
}

@test "CPUs share a ring if no more memory may be locked" {
	local limited=(prlimit --memlock=300000 setpriv --bounding-set -ipc_lock)

	same 1 "$("${limited[@]}" perf-counter record -q -a "${EVERY_100K[@]}" -m 256K -- \
		"${COUNT_RINGS[@]}")"
	"${limited[@]}" perf-counter record -q -a "${EVERY_100K[@]}" -m 256K -- \
		taskset -c 1 busy shares 20
	near 120 2 "$(rows perf.data comm,sym | samples_in busy,sixty)"
}

# The recorder sleeps meanwhile, and finds the mappings in one ring and the samples in the other.
@test "rings are merged in order of time" {
	local from

	for from in 0 1; do
		# shellcheck disable=SC2016 # for that shell
		perf-counter record -qg -a "${EVERY_100K[@]}" -- sh -c 'kill -STOP $PPID
			taskset -c $0 ./callee-static moved 1000000 $((1 - $0))
			kill -CONT $PPID' $from
		stacks perf
		near 20 1 "$(samples_with 'callee-static;_start;.*;main;moved;leaf')"
	done
}

# To read /proc takes thousands of periods, and a ring holds a thousand samples.
@test "nothing is lost while the processes are listed" {
	local sleepers=()

	for _ in {1..100}; do
		sleep 1000 3>&- &
		sleepers+=($!)
	done
	perf-counter record -q -a -e instructions:u -c 2003 -m 64K -- ./callee-static deep 1 2>err
	kill "${sleepers[@]}"
	silent cat err
	(($(rows perf.data comm | samples_in perf-counter) > 2000))
}

@test "lossless covers stacks and names" {
	# shellcheck disable=SC2016 # for that shell
	perf-counter record -qg "${EVERY_100K[@]}" --lossless -m 16K -- sh -c '
		for i in $(seq 30); do ./callee-static deep 100000 70 & done; wait' 2>err
	silent cat err
	stacks perf
	near 60 1 "$(samples_with 'callee-static;_start;.*;main;deep(;descend){71};leaf')"
}
