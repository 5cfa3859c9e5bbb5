#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# A host with cgroup v1 beside v2. perf_events' controller is slow to come back from v1,
# so this is the last that a guest runs.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

@test "each back end finds its own hierarchy" {
	local root=/sys/fs/cgroup tenant=$OUT/tests/counter/tenant

	cd "$BATS_TEST_TMPDIR"
	mount -t tmpfs none $root
	mkdir $root/{unified,perf_event}
	mount -t cgroup2 none $root/unified
	mount -t cgroup -o perf_event none $root/perf_event
	mkdir $root/{unified,perf_event}/web
	job=(taskset -c 0 "$tenant" "$root/unified/web" 1000000 "$root/perf_event/web" 500000)

	PERF_COUNTER_BACKEND=perf_counter count -e instructions:u --for-each-cgroup ^web -- "${job[@]}"
	about 3000000 "${counts[0]}"
	export PERF_COUNTER_BACKEND=perf_events
	count -e instructions:u -G web -- "${job[@]}"
	about 1000000 "${counts[0]}"
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
	taskset -c 1 perf-counter record -qa -e instructions:u -c 100000 -- "${job[@]}"
	said=$(perf-counter report -s cgroup -t,)
	says ',(9|10|11),/web'
	rejects 'in the hierarchy of v1' -e instructions:u -G $root/unified/web true
}
