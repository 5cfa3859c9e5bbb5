#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The x86 back end's tables, compiled for the host, against the vendors' event lists in
# the Linux that is being built. A later Linux has the lists of later CPUs.
# Then the library's names, against the same lists.

# shellcheck source=scripts/lib/linux-source.sh
. "$BATS_TEST_DIRNAME/../lib/linux-source.sh"
# shellcheck source=scripts/lib/test.bash
. "$TOP/scripts/lib/test.bash"

setup_file()
{
	local here=$BATS_TEST_DIRNAME/event_lists back_end=$TOP/arch/x86/kernel/cpu/perf_counter

	find_source
	cd "$SCRATCH" || return

	# kernel.h stands in for all that the empty headers would give.
	mkdir linux asm
	touch linux/{array_size,bitfield,bitops,bits,cache,compiler,cpu_smt,init,minmax,nospec}.h \
		asm/{cpu_device_id,cpufeature,cpuid,perf_event,processor}.h
	cp "$PRISTINE/arch/x86/include/asm/intel-family.h" asm
	cp "$PRISTINE/arch/x86/include/asm/msr-index.h" asm/msr.h
	gcc -Wall -Wextra -Wno-{unused-parameter,missing-field-initializers,sign-compare} -Werror \
		-D__{init,initconst,ro_after_init,user}= -include "$here/kernel.h" \
		-I. -I"$TOP"/{,arch/x86/}include -I"$back_end" -o encode \
		"$here/encode.c" "$back_end"/{amd,events,intel,intel_models}.c
	"$here/compare.py" "$PRISTINE/tools/perf/pmu-events/arch/x86" ./encode >verdicts
}

# passes CHECK: on every list, of which these few stand for both vendors and hybrids.
passes()
{
	local list

	silent sed -n "/: ok\$/d; /^$1: /p" "$SCRATCH/verdicts"
	for list in 'sapphirerapids .* cpu' 'alderlake .* cpu_atom' 'amdzen5 .* cpu'; do
		grep -q "^$1: $list: ok$" "$SCRATCH/verdicts"
	done
}

@test "each CPU that has a list is known" {
	passes known
}

@test "each listed event gets its counters, no more and no fewer" {
	passes counters
}

@test "generic events count what their names say" {
	passes generic
}

@test "each name of a core's event has the codes of its list" {
	local lists

	find_source
	lists=$PRISTINE/tools/perf/pmu-events/arch/x86
	"$TOP/tools/lib/perf_counter/names/convert_lists.py" "$lists" "$SCRATCH/lists"
	PERF_COUNTER_EVENT_LISTS=$SCRATCH/lists \
		"$BATS_TEST_DIRNAME/event_lists/names.py" "$lists" "$OUT/lib/libperf_counter.so" \
		>"$SCRATCH/names"
	silent sed '/: ok$/d' "$SCRATCH/names"
	grep -qx 'skylake: ok' "$SCRATCH/names"
	grep -qx 'amdzen5: ok' "$SCRATCH/names"
}
