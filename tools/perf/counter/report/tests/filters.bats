#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The options that keep report and diff to some of the samples, beside perf's.

# shellcheck source=tools/perf/counter/report/tests/made_up.sh
. "$BATS_TEST_DIRNAME/made_up.sh"

# In each of ten seconds, three threads take 1, 2 and 4 samples, the first on the second itself.
setup_file()
{
	local steps=() second library

	setup
	library=$(in_libc fsync)
	for ((second = 1; second <= 10; second++)); do
		steps+=(time $((second * S)) thread 100 100 cpu 0 sample 1 "$(stack ten main)"
			thread 100 101 cpu 1 sample 2 "$(stack thirty right main)"
			thread 200 200 cpu 0 sample 4 "$library,$(stack left main)")
	done
	fabricate perf.data -g cycles "${START[@]}" mmap $LIBC_BASE 0x400000 0 "$(libc)" \
		fork 100 101 fork 200 200 thread 200 200 comm child "${steps[@]}"
}

# agree SAMPLES OPTION...: both show so many, with the same share for each thread.
agree()
{
	local ours

	same "$1" "$(rows perf.data tid "${@:2}" | all_samples)"
	ours=$(perf-counter report -t , -s tid "${@:2}" | tail -n +2 | cut -d, -f2,3 | sort)
	same "$ours" "$(stock report --stdio -q --no-children -g none -t , -n -s pid,comm,dso,sym \
		"${@:2}" | grep % | tr -d ' %' | cut -d, -f1,2 | sort)"
}

@test "--time takes seconds as perf does" {
	agree 15 --time 2,4
	agree 13 --time 2.000000001,3.5
	agree 14 --time ,2.9
	agree 14 --time 9,
	agree 28 --time '1,1.5 3,3.5 9,'
}

@test "--time takes slices as perf does" {
	agree 35 --time 50%
	agree 35 --time 50%/2
	agree 21 --time 10%/2,20%/5
	agree 21 --time 0%-15%,95%-100%
	same 70 "$(rows perf.data tid --time 0%-60%,40%-100% | all_samples)"
}

@test "tasks, objects, functions and CPUs are chosen as by perf" {
	agree 30 --pid 100
	agree 60 --tid 101,200
	agree 40 -c child
	agree 30 -d busy
	agree 40 --dsos "$(libc)"
	agree 30 -S ten,thirty
	agree 20 -C 1
	agree 70 --cpu 0-1
	agree 3 --comms busy --time 5,5.5
	agree 30 --comms busy --percentage relative
	lines child other >names
	agree 40 --comms file://names
}

@test "each output keeps to them" {
	same 'busy;main;right;thirty 2' "$(perf-counter report --folded --tid 101 --time 3,3.5)"
	has "$(perf-counter report --flamegraph - -c child)" '<title>all (40 samples'
	same '[40000,30000]' "$(perf-counter report -j -c child |
		jq -c '.events[0] | [.count, .hidden_count]')"
	has "$(perf-counter report -c child)" '# The filters hide 42.86%'
	same '[101]' "$(perf-counter report --firefox - -C 1 | jq -c '[.threads[].tid]')"
	same 50 "$(rows perf.data tid --exclude right | all_samples)"
}

@test "diff has its own letters, and a range for each recording" {
	same '[["fsync",4000,12000]]' "$(perf-counter diff -j perf.data perf.data -C child \
		--time 1,1.5:8, | jq -c '[.events[0].rows[] | [.symbol, .old.count, .new.count]]')"
	same '[10000,10000]' "$(perf-counter diff -j perf.data perf.data --cpu 1 --time 50%/2 |
		jq -c '.events[0] | [.old.count, .new.count]')"
}

@test "what cannot be meant is refused, and an empty result is explained" {
	local time

	for time in '' 5 3,2 1,2,3 x,y 1.0000000001,2 99999999999999999999,0 20%-10% 60%/2 10%/0 %; do
		refuses "--time: '$time'" perf-counter report --time "$time"
	done
	refuses "--pid: 'me'" perf-counter report --pid me
	refuses 'cannot read absent' perf-counter report -d file://absent
	refuses 'relative or absolute' perf-counter report --percentage half
	has "$(perf-counter report --time 20, 2>&1)" 'its times are 1.000000000,10.000000006'
	has "$(perf-counter report --exclude absent 2>&1)" '--exclude names no function'
}
