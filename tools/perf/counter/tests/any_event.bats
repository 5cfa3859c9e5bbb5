#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Events that only perf_events has, and the vendor's names, in a guest with intel-v4 and two CPUs.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

@test "both subsystems count in one command" {
	local both=instructions:u,instructions:upp,mem:0x10000000/4:w:u,msr/tsc/

	count -v -e "$both,{branches:u,alignment-faults}" "$work" store 1000
	says 'instructions:u: counted by perf_counter.(perf-counter: [^ ]*: counted by perf_events.){5}'
	between $((counts[6] - 100)) $((counts[6] + 100)) "${counts[7]}"
	same 1000 "${counts[8]}"
	between 1 1000000000000 "${counts[9]}"
}

@test "a code that the core refuses goes to perf_events" {
	count -v -e r0100:u,r00c0:u "$work" loop 1000000
	says '^perf-counter: r0100:u: counted by perf_events.perf-counter: r00c0:u: .* perf_counter'
	# The model has no such register, which only perf_events finds out.
	rejects 'r01b7: .* second register, which this machine hides' -e r01b7 true
	PERF_COUNTER_BACKEND=perf_counter rejects 'only perf_events has this event' -e cycles:p true
}

@test "a prctl switches ours, and the others say that it did not switch them" {
	count -D -1 -e instructions:u,instructions:up "$work" region 1000000
	between 2000000 2000100 "${counts[0]}"
	says '<not counted>,,instructions:up,.*instructions:up: it was never enabled, and no prctl'
}

@test "bad breakpoints" {
	rejects 'align the address' -e mem:0x1001/8:w true
	rejects 'no debug register is left' -e mem:0x10,mem:0x20,mem:0x30,mem:0x40,mem:0x50 true
}

@test "each name that perf has for this CPU is taken" {
	local names

	names=$(perf list --raw-dump pmu | tr ' ' '\n' | grep -E '^[a-z0-9_]+\.[a-z0-9_.]+$' |
		grep -v ^unc_ | sort)
	between 200 1000 "$(wc -l <<<"$names")"
	said=$(perf-counter list model --raw-dump | sort)
	silent comm -23 <(echo "$names") <(echo "$said")

	count -e "$(paste -sd, <<<"$names")" "$work" loop 1
	wanted=$(wc -l <<<"$names")
	same "$wanted" "$(grep -vc ^perf-counter: "$SCRATCH/stderr")"
	silent sed -En '/frontend_ret|offcore_resp|_latency_gt/d; /^<not supported>/p' <<<"$said"
	count -e inst_retired.any:u,instructions:u,cpu/inst_retired.any,name=mine/u "$work" loop 1000
	same "${counts[1]} ${counts[1]}" "${counts[0]} ${counts[2]}"
}

# Two PMUs of a sort, on one CPU. Their event is the CPU's clock, in microseconds.
make_uncore()
{
	local pmu

	copy_pmus software
	for pmu in "$pmus"/uncore_imc_{0,1}; do
		mkdir -p "$pmu"/{events,format}
		cp "$pmus/software/type" "$pmu"
		echo 1 >"$pmu/cpumask"
		echo config:0-7 >"$pmu/format/event"
		echo event=0 >"$pmu/events/ticks"
		echo 1e-3 >"$pmu/events/ticks.scale"
		echo usec >"$pmu/events/ticks.unit"
	done
}

@test "an uncore event is the sum over its PMUs, each on its own CPU" {
	local one

	make_uncore
	with_pmus count -a -A -e imc/ticks/,uncore_imc_1/ticks/,ticks sleep 0.5
	says $'^CPU1,[0-9.]+,usec,imc/ticks/,[^\n]*\nCPU1,([0-9]+)[^\n]*\nCPU1,[0-9.]+,usec,ticks,[^\n]*\n$'
	one=${BASH_REMATCH[1]}
	between 500000 500000000 "$one"
	says '^CPU1,([0-9]+)'
	between $((one * 3 / 2)) $((one * 3)) "${BASH_REMATCH[1]}"

	count -e branches:u,imc/ticks/ "$work" loop 1000000
	says $'^perf-counter: imc/ticks/ counts the whole machine\n10[0-9]{5},,.*\n[1-9][0-9.]*,usec,'
	rejects 'counted through CPU 1' -C 0 -e imc/ticks/ true
	rejects 'different PMUs' -a -e '{cs,imc/ticks/}' true
	same uncore_imc/ticks/ "$(perf-counter list --raw-dump ticks)"
}

@test "list says who counts" {
	said=$(perf-counter list pmu)
	says 'msr/tsc/ +\[Kernel PMU event, through perf_events\].* mem:ADDRESS'
	says ' inst_retired.any +\[Model-specific event\]'
	says ' frontend_retired.dsb_miss +\[[^]]*through perf_events\]'
}
