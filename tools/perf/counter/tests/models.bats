#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Cache events, top-down and kinds of core, in a guest with intel-hybrid and two CPUs.
# The first CPU is the performance core. The rates are the emulator's stand-ins.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

@test "one count across both kinds, and its split" {
	local both=(sh -c "taskset -c 0 $work loop 10000000; taskset -c 1 $work loop 30000000")

	count -e branches:u,cpu_atom/event=0xc4/u "${both[@]}"
	between 40000000 41000000 "${counts[0]}"
	says '^[0-9]+,,branches:u,[0-9]+,100.00,'
	between 30000000 31000000 "${counts[1]}"
	count --per-core-type -e branches:u,faults "${both[@]}"
	says '^10[0-9]{6},,cpu_core/branches/:u,.*30[0-9]{6},,cpu_atom/branches/:u,.*,,faults,'
	count -a -e cpu_atom/branches/u "${both[@]}"
	between 30000000 31000000 "${counts[0]}"
}

@test "cache events and top-down" {
	local backend

	exits 0 taskset -c 0 perf-counter stat -e L1-dcache-loads:u "$work" loop 4000000
	says ' 2,0[0-2][0-9],[0-9]{3} +L1-dcache-loads:u .*\(stand-in\)'
	for backend in perf_counter perf_events; do
		PERF_COUNTER_BACKEND=$backend exits 0 perf-counter stat --topdown \
			sh -c "taskset -c 0 $work loop 10000000; taskset -c 1 $work loop 10000000"
		says '(50.0% retiring.* 6.[23]% bad speculation.*18.[78]% frontend bound.*25.0% backend bound.*){2}'
	done
}

@test "list says that no list and no libpfm4 know the CPU" {
	PERF_CPUID=GenuineIntel-6-FF-0 LIBPFM_FORCE_PMU=ix86arch \
		exits 0 perf-counter list model >/dev/null
	says 'no list of events for GenuineIntel-6-FF-0.*libpfm4 is older than this CPU.*r01c4'
}

# A made-up list, whose codes count branches (0xc4) and instructions (0xc0).
make_list()
{
	export PERF_COUNTER_EVENT_LISTS=$BATS_TEST_TMPDIR
	echo 'GenuineIntel list' >"$BATS_TEST_TMPDIR/cpus"
	printf '%s\t%s\tevent=%s\t\tmade up\n' \
		mixed cpu_atom 0xc0  mixed cpu_core 0xc4  mixed cpu_lowpower 0xc4 \
		small cpu_atom 0xc4  small cpu_lowpower 0xc4 >"$BATS_TEST_TMPDIR/list"
}

@test "a bare name counts on each kind of core that has it, by that kind's code" {
	local both=(sh -c "taskset -c 0 $work loop 10000000; taskset -c 1 $work loop 30000000")
	local backend

	make_list
	for backend in perf_counter perf_events; do
		PERF_COUNTER_BACKEND=$backend count -e mixed:u,small:u "${both[@]}"
		says '^perf-counter: small:u counts only on the cores that have it: cpu_atom'
		between 70000000 73000000 "${counts[1]}"
		between 30000000 31000000 "${counts[2]}"
		PERF_COUNTER_BACKEND=$backend count -a -e mixed:u "${both[@]}"
		between 70000000 75000000 "${counts[0]}"
	done
	count --per-core-type -e mixed:u "${both[@]}"
	says '^10[0-9]{6},,cpu_core/mixed/:u,.*6[01][0-9]{6},,cpu_atom/mixed/:u,'
}

@test "Arrow Lake's low-power cores are not taken for efficiency cores" {
	export PERF_CPUID=GenuineIntel-6-C5-2
	exits 0 taskset -c 0 perf-counter stat --topdown "$work" loop 1000000
	says 'leaving out the efficiency cores.*cpu_core.slots-retired'
	[[ $said != *cpu_atom* ]]

	make_list
	count -e mixed:u,small:u "$work" loop 1
	says 'mixed:u counts only on the cores that have it: cpu_core.*small:u .* it: cpu_atom'
}

# The third PMU is the efficiency core's once more, so each of its counts is there twice.
@test "Arrow Lake's third PMU" {
	local on_small=(taskset -c 1 "$work" loop 10000000)

	make_list
	copy_pmus cpu_core cpu_atom
	cp -r "$pmus/cpu_atom" "$pmus/cpu_lowpower"
	with_pmus count -v -e mixed:u,cpu_lowpower/branches/u "${on_small[@]}"
	says 'mixed:u: counted by perf_events.*branches/u: counted by perf_events'
	between 30000000 32000000 "${counts[2]}"
	between 10000000 11000000 "${counts[3]}"
}
