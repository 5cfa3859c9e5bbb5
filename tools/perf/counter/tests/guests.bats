#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# :H and :G, and what becomes of KVM's guests without them. On either back end.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

# sides FILE: for each event but perf's dummy, which of the two bits it has.
sides()
{
	perf evlist -v -i "$1" | grep -v -e ^dummy -e '^#' |
		awk '{ printf "%d%d ", ($0 ~ /exclude_host: 1/), ($0 ~ /exclude_guest: 1/) }'
}

@test "guests are left out where perf leaves them out" {
	local events=cycles,cycles:u,cycles:k,cycles:uk,cycles:D,cycles:H,cycles:G,cycles:uG,cycles:GH

	events+=',{branches,branches:k}:k,{branches:k,branches:G}:u,{branches,branches:G}:H'
	cd "$BATS_TEST_TMPDIR"
	perf record -qNB --no-bpf-event -o theirs -c 10000000 -e "$events" true
	perf-counter record -q -o ours -c 10000000 -e "$events" true
	same 15 "$(sides ours | wc -w)"
	theirs=$(sides theirs)
	same "$theirs" "$(sides ours)"
}

@test "with no guest, the host has it all" {
	count -e instructions:u,instructions:uH,instructions:uG -- "$work" loop 1000000
	about 2000000 "${counts[0]}"
	same "${counts[0]} 0" "${counts[*]:1}"
}

@test "a PMU that cannot tell will do, unless the name insists" {
	count -e msr/tsc/,msr/tsc/H true
	says 'host and its guests only together.*'$'\n''[1-9][0-9]*,,msr/tsc/,.*<not supported>,,msr/tsc/H'
	rejects 'only a hardware event can count guests alone' -e page-faults:G true
	count -e page-faults:H true
	((counts[0]))
}
