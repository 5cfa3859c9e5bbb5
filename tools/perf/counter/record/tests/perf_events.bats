#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# perf-counter record and top through perf_events. Runs in a guest with two CPUs, as root.
# The numbers of samples are instructions over the period. A thread can lack one for each CPU.

# shellcheck source=tools/perf/counter/record/tests/guest.sh
. "$BATS_TEST_DIRNAME/guest.sh"

export PERF_COUNTER_BACKEND=perf_events
PATH=$OUT/tests/unwind:$PATH
MAX_RATE=/proc/sys/kernel/perf_event_max_sample_rate

setup_file()
{
	share_programs
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	# On a busy host an interrupt seems slow, and the kernel would lower its limit.
	echo 100000000 >$MAX_RATE
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

# At a switch between them, perf_events lets two threads trade what they have of a period.
@test "follows threads and children, with a group" {
	perf-counter record -q -e '{instructions,branches}:u' -c 100000 -- busy family 40
	rows perf.data comm,dso,sym -e instructions >out
	near 398 4 "$(all_samples <out)"
	near 200 15 "$(samples_in busy,libbusy.so,in_library <out)"
	near 100 15 "$(samples_in first,busy,in_thread <out)"
	near 50 15 "$(rows perf.data comm -e branches | samples_in second)"
}

@test "a software event keeps to its period" {
	local faults

	perf-counter stat -x, -o counts -e page-faults:u -- taskset -c 0 sort "$BUSY" >/dev/null
	faults=$(awk -F, '/page-faults/ { print $1 }' counts)
	perf-counter record -q -e page-faults:u -c 10 -- taskset -c 0 sort "$BUSY" >/dev/null
	near $((faults / 10)) 3 "$(rows perf.data comm | all_samples)"
	has "$(perf-counter report)" "standing for $(rows perf.data comm | all_samples)0 events"
}

@test "each switch is sampled, with the call that slept" {
	perf-counter record -q -g -e context-switches -- sh -c 'sleep 0.01; sleep 0.01; sleep 0.01'
	stacks perf
	same 3 "$(samples_with 'sleep;.*;do_nanosleep;.*')"
}

@test "samples by frequency stand for all events" {
	perf-counter record -q -e instructions:u -F 1000 -- busy shares 200
	near 60 5 "$(share_of perf.data sixty)"
}

@test "callers from the kernel, on all CPUs and on one" {
	perf-counter record -q -g -e instructions -c 100000 -a -- callee-static in_kernel 5000000
	stacks perf
	most 'callee-static;_start;.*;main;in_kernel;.*;vfs_read.*' 'callee-static;.*;vfs_read.*'

	perf-counter record -q "${EVERY_100K[@]}" --call-graph fp -C 1 -- \
		sh -c 'taskset -c 0 busy shares 20 zero; taskset -c 1 busy shares 20 one'
	stacks perf
	near 60 1 "$(samples_with 'one;.*;main;shares;left;thirty')"
	same 0 "$(samples_with 'zero;.*;thirty')"
}

@test "an ordinary user attaches to a crowd" {
	local recorder

	mkfifo crowd-orders
	"${AS_USER[@]}" taskset -c 0 ./callee-static crowd 500000 30 <crowd-orders >gathered 3>&- &
	exec 7>crowd-orders
	await grep ready gathered
	"${AS_USER[@]}" ./perf-counter record -q -e instructions -c 100000 -p $! -o crowd.data \
		2>err 3>&- 7>&- &
	recorder=$!
	await test -e crowd.data
	exec 7>&-
	wait $recorder
	has "$(<err)" 'user mode only'
	near 300 10 "$(rows crowd.data sym | samples_in leaf)"
}

# Each CPU is allowed 512 KB, which holds 64 samples of 8 KB. A level takes 96 bytes.
@test "with little locked memory the stacks are smaller" {
	prlimit --memlock=0 "${AS_USER[@]}" ./perf-counter record -qg "${EVERY_100K[@]}" -o u.data \
		-- taskset -c 0 sh -c './callee-static deep 1000000 50; ./callee-static deep 1000000 100' \
		2>err
	has "$(<err)" 'perf_events copies at most 8 KB'
	stacks u
	near 20 2 "$(samples_with '.*;_start;.*;main;deep(;descend){51};leaf')"
	near 20 2 "$(samples_with '.*;\[incomplete\](;descend)+;leaf')"
}

@test "an ordinary user is told which setting is in the way" {
	refuses perf_event_mlock_kb prlimit --memlock=0 "${AS_USER[@]}" \
		./perf-counter record -o u.data -m 8M true
	refuses perf_event_paranoid "${AS_USER[@]}" ./perf-counter record -o u.data -a true
}

@test "a set-uid program is not passed over in silence" {
	install -m 4755 callee-static privileged
	same 0 "$(status_of "${AS_USER[@]}" ./perf-counter record -o suid.data \
		-- ./callee-static sorted 1000)"
	same 125 "$(status_of "${AS_USER[@]}" ./perf-counter record -o suid.data \
		-- ./privileged sorted 1000)"
	has "$(<err)" set-uid
}

@test "nor is a CPU that comes online" {
	echo 0 >$CPU_1
	same 125 "$(status_of perf-counter record -q -- sh -c "echo 1 >$CPU_1")"
	has "$(<err)" 'CPU 1 came online'
}

@test "lost samples are counted" {
	perf-counter record -q "${EVERY_100K[@]}" -m 1 -- taskset -c 0 busy unread 50 2>err
	has "$(<err)" "lost $(lost perf.data) samples"
	near 451 50 "$(lost perf.data)"
	near 505 5 $(($(rows perf.data comm 2>err | all_samples) + $(lost perf.data)))
}

# The pipe is full, so top waits at its first view. A ring holds 680 of the 2,000 samples.
@test "nothing is lost while the main thread is held up" {
	{
		head -c 65536 /dev/zero
		perf-counter top "${EVERY_100K[@]}" -m 8 -d 0.01 -s sym -- \
			sh -c 'sleep 0.5; taskset -c 0 busy shares 200; touch finished'
	} | { await test -e finished && tr -d '\0'; } >views
	near 1200 1 "$(awk '$3 == "sixty" { n += $2 } END { print n }' views)"
}
