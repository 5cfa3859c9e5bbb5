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
	exits 0 taskset -c 0 perf-counter stat -e L1-dcache-loads:u "$work" loop 4000000
	says ' 2,0[0-2][0-9],[0-9]{3} +L1-dcache-loads:u .*\(modelled\)'
	exits 0 perf-counter stat --topdown \
		sh -c "taskset -c 0 $work loop 10000000; taskset -c 1 $work loop 10000000"
	says '(50.0% retiring.* 6.[23]% bad speculation.*18.[78]% frontend bound.*25.0% backend bound.*){2}'
}

@test "list says that libpfm4 is older than the CPU" {
	LIBPFM_FORCE_PMU=ix86arch exits 0 perf-counter list model >/dev/null
	says 'libpfm4 is older than this CPU.*r01c4'
}
