#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2030,SC2031 # no test needs the variables of another
#
# Exact counts, in a guest with any model of PMU and four CPUs.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

@test "a million more turns" {
	local first

	count -r 3 -e instructions:u,branches:u,r00c0:u -- "$work" loop 1000000
	first=("${counts[@]}")
	about 2000000 "${first[0]}"
	same "${first[0]}" "${first[2]}"
	says '^[0-9]+,,instructions:u,0.00%,[0-9]+,100.00,,'

	count -e instructions:u,branches:u -- "$work" loop 2000000
	same "$((first[0] + 2000000)) $((first[1] + 1000000))" "${counts[*]}"
}

@test "moved between cpus" {
	local turns first

	for turns in 10000000 11000000; do
		exits 0 "$work" mover perf-counter stat -x, -e instructions:u,migrations -- \
			"$work" passenger $turns
		between 3 1000000 "${lines[1]%%,*}"
		: "${first:=${lines[0]%%,*}}"
	done
	same $((first + 2000000)) "${lines[0]%%,*}"
}
