#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# The samples of sampling, in the guest. manual.bats runs the others.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../../../../scripts/lib/test.bash"

@test "refresh signal" {
	[[ $("$OUT/samples/refresh_signal") =~ ^3\ signals\;\ stopped\ at\ 30000[0-9]{2}\  ]]
}

@test "ring reader" {
	[[ $("$OUT/samples/ring_reader") =~ ^(thread\ [0-9]+\ at\ 0x[0-9a-f]+.){10}0\ lost$ ]]
}
