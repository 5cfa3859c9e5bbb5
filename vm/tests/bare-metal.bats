#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Runs the program of bare/ on each model: as it is, with a skid, and under -icount.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../../scripts/lib/test.bash"

emulator=$OUT/lib/perf-counter-vm

# boot MODEL SKID [QEMU OPTION...]
boot()
{
	local said

	# The program's way out gives a status of 1, so only its words count.
	said=$(timeout 120 env -C "$OUT/tests/vm" "$emulator/qemu-system-x86_64" \
		-L "$emulator/firmware" -nodefaults -no-reboot -display none -M pc -m 16 \
		-cpu "pmu-$1,pmu-skid=$2" -debugcon stdio -device isa-debug-exit \
		-kernel bare -append "$1 $2" "${@:3}" </dev/null 2>&1) || true
	[[ $said =~ ^[1-9][0-9]*\ passed$ ]] || die "$*: ${said:-no verdict}"
}

check_model()
{
	boot "$1" 0
	boot "$1" 7
	boot "$1" 0 -icount shift=0
}

@test "no pmu" {
	boot none 0
	boot intel-fake 0
}

@test "intel v1" {
	check_model intel-v1
}

@test "intel v2" {
	check_model intel-v2
}

@test "intel v4" {
	check_model intel-v4
}

@test "amd k7" {
	check_model amd-k7
	check_model amd-k7-32
}

@test "amd 15h" {
	check_model amd-15h
}

@test "amd core" {
	check_model amd-core
}

@test "amd v2" {
	check_model amd-v2
}
