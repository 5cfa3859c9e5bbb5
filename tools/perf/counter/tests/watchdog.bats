#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Beside the NMI watchdog, in a guest with intel-v4.

# shellcheck source=tools/perf/counter/tests/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

# The model counts none of the slots, so topdown_test.c has the arithmetic.
@test "top-down takes turns, and shows all four shares" {
	exits 0 perf-counter stat --topdown "$work" loop 50000000
	says '% retiring.*% bad speculation.*% frontend bound.*% backend bound'
	says '(,[0-9]{3} +core-cycles +\([1-9][0-9]\.[0-9]{2}%\).*){2}'
}

@test "a group that never has a turn names the watchdog" {
	count -e '{branches,branches,branches,branches,cycles}' "$work" loop 1000000
	says '^<not counted>.*branches: its group never had a turn.*NMI watchdog'
}
