#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The samples, in the guest. Each loop has one branch in a turn.

# shellcheck source=scripts/lib/tap.sh
. "$(dirname "$0")/../../../../scripts/lib/tap.sh"

test_self_monitor()
{
	[[ $("$OUT/samples/self_monitor") =~ \ (10000[0-9]{2})\ branches:u.*\ 0\ page-faults ]]
}

test_prctl_region()
{
	[[ $(perf-counter stat -D -1 -e branches:u -x, "$OUT/samples/prctl_region" 2>&1) =~ \
		^1000[0-9]{3},,branches:u, ]]
}

test_refresh_signal()
{
	[[ $("$OUT/samples/refresh_signal") =~ ^3\ signals\;\ stopped\ at\ 30000[0-9]{2}\  ]]
}

test_ring_reader()
{
	[[ $("$OUT/samples/ring_reader") =~ ^(thread\ [0-9]+\ at\ 0x[0-9a-f]+.){10}0\ lost$ ]]
}

run_tests
