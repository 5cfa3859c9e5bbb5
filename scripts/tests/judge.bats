#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# What run-tests takes for a pass.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../lib/test.bash"

# verdict SCRIPT [PLAN]: what run-tests makes of a program that runs SCRIPT.
verdict()
{
	local status=0

	printf '#!/bin/sh\n%s\n' "$1" >"$SCRATCH/program"
	chmod +x "$SCRATCH/program"
	printf '%s\n' "${2-}" "host job $SCRATCH/program" every_test_ran >"$SCRATCH/plan"
	T='' LOGS=$SCRATCH/logs "$TOP/scripts/run-tests" "$SCRATCH/plan" >"$SCRATCH/run" || status=$?
	echo "$(tail -n 1 "$SCRATCH/run"): $status"
}

@test "passes are counted" {
	same '2 passed, 0 failed: 0' "$(verdict 'echo 1..2; echo ok 1; echo ok 2')"
}

@test "a failure fails the run" {
	same '1 passed, 1 failed: 1' "$(verdict 'echo 1..2; echo ok 1; echo not ok 2')"
}

@test "a skip is not a pass" {
	same '0 passed, 1 failed: 1' "$(verdict 'echo 1..1; echo "ok 1 # SKIP"')"
	same '0 passed, 1 failed: 1' "$(verdict 'echo "1..0 # skip"')"
}

@test "a test must find a machine that is fit for it" {
	local unfit='echo 1..1; echo "ok 1 rare # SKIP needs has_pmu()"'

	printf '#!/bin/sh\necho 1..1; echo ok 1 rare\n' >"$SCRATCH/fit"
	chmod +x "$SCRATCH/fit"
	same '0 passed, 1 failed: 1' "$(verdict "$unfit")"
	grep -q 'rare ran on no machine' "$SCRATCH/run"
	same '1 passed, 0 failed: 0' "$(verdict "$unfit" "host other $SCRATCH/fit")"
}

@test "an early end is a failure" {
	same '1 passed, 1 failed: 1' "$(verdict 'echo 1..2; echo ok 1')"
	same '1 passed, 1 failed: 1' "$(verdict 'echo 1..1; echo ok 1; kill -9 $$')"
	same '0 passed, 1 failed: 1' "$(verdict true)"
}

@test "a timeout is a failure" {
	same '0 passed, 1 failed: 1' "$(verdict 'echo 1..1; sleep 100' deadline=1)"
	grep -q 'timed out' "$SCRATCH/run"
}

@test "a run of no tests fails" {
	same '0 passed, 0 failed: 1' "$(verdict 'echo 1..0')"
}

@test "a bad pattern is refused" {
	T='(' refuses 'not a regular expression' "$TOP/scripts/run-tests" /dev/null
}
