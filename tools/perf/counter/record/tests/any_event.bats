#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record on events that only perf_events has, beside ours. Runs in a guest
# with two CPUs of different kinds, as root.

# shellcheck source=tools/perf/counter/record/tests/guest.sh
. "$BATS_TEST_DIRNAME/guest.sh"

# It calls leaf() 100 times, for 20,000 instructions each.
CALLS=(./callee-static by_turns 10000 49)

setup_file()
{
	share_programs
	export AT_LEAF
	AT_LEAF=mem:0x$(nm "$SCRATCH/callee-static" | awk '$3 == "leaf" { print $1 }'):x
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	echo 100000000 | tee /proc/sys/kernel/perf_{counter_max_irq,event_max_sample}_rate >/dev/null
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

@test "a breakpoint is sampled at each hit, with callers, as an ordinary user" {
	"${AS_USER[@]}" ./perf-counter record -qg -e "$AT_LEAF" -o u.data -- "${CALLS[@]}" 2>err
	stacks u
	same 50 "$(samples_with '.*;_start;.*;by_turns;left(;descend){4};leaf')"
	same 50 "$(samples_with '.*;_start;.*;by_turns;right(;descend){4};leaf')"
}

# The breakpoint's samples need the mappings that come through the other source.
@test "beside one of ours, in several processes" {
	perf-counter record -qg -e "$AT_LEAF:u,instructions:u" -- sh -c "${CALLS[*]}; ${CALLS[*]}"
	stacks perf -e "$AT_LEAF"
	same 200 "$(samples_with 'callee-static;_start;.*;by_turns;.*;leaf')"
	stacks perf -e instructions
	near 4 2 "$(samples_with 'callee-static;_start;.*;by_turns;.*;leaf')"
	same 200 "$(stock script -i perf.data -F event | grep -c mem:)"
}

@test "on all CPUs, with a period" {
	perf-counter record -q -a -c 10 -e "page-faults,$AT_LEAF" -- taskset -c 1 "${CALLS[@]}"
	same 10,leaf "$(rows perf.data sym -e "$AT_LEAF")"
	(($(rows perf.data comm -e page-faults | all_samples)))
}

@test "through perf_events, a bare name is sampled on each kind of core" {
	PERF_COUNTER_BACKEND=perf_events perf-counter record -q "${EVERY_100K[@]}" -- \
		sh -c 'taskset -c 0 busy shares 20 zero; taskset -c 1 busy shares 20 one'
	rows perf.data comm,sym >out
	near 120 2 "$(samples_in zero,sixty <out)"
	near 120 2 "$(samples_in one,sixty <out)"

	PERF_COUNTER_BACKEND=perf_events perf-counter record -q -a -c 100000 \
		-e cpu_atom/instructions/u -- \
		sh -c 'taskset -c 0 busy shares 20; taskset -c 1 busy shares 20'
	near 120 2 "$(rows perf.data sym | samples_in sixty)"
}

@test "what cannot be sampled is refused with the reason" {
	refuses 'cannot sample instructions:p: this CPU cannot sample the event so precisely' \
		perf-counter record -e instructions:p true
	refuses 'takes no samples' perf-counter record -e msr/tsc/ true
	refuses 'belongs to no instruction' perf-counter record -e duration_time true
	refuses "perf_events cannot, and that samples $AT_LEAF" \
		perf-counter record --lossless -e "instructions,$AT_LEAF" true
}
