#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
#
# Runs the program of bare/ on each model: as it is, with a skid, and under -icount.

# shellcheck source=scripts/lib/test.bash
. "$BATS_TEST_DIRNAME/../../scripts/lib/test.bash"

emulator=$OUT/lib/perf-counter-vm

# boot MODEL SKID PROPERTIES [QEMU OPTION...]
boot()
{
	local said

	# The program's way out gives a status of 1, so only its words count.
	said=$(timeout 120 env -C "$OUT/tests/vm" "$emulator/qemu-system-x86_64" \
		-L "$emulator/firmware" -nodefaults -no-reboot -display none -M pc -m 48 \
		-cpu "pmu-$1,pmu-skid=$2$3" -debugcon stdio -device isa-debug-exit \
		-kernel bare -append "$1 $2${3:+ simulated}" "${@:4}" </dev/null 2>&1) || true
	[[ $said =~ ^[1-9][0-9]*\ passed$ ]] || die "$*: ${said:-no verdict}"
}

check_models()
{
	local model

	for model; do
		boot "$model" 0 ''
		boot "$model" 7 ''
		boot "$model" 0 '' -icount shift=0
	done
}

@test "no pmu" {
	boot none 0 ''
	boot intel-fake 0 ''
}

@test "older intel" {
	check_models intel-v1 intel-v2 intel-v4
}

@test "newer intel" {
	check_models intel-v5 intel-hybrid intel-v6
}

@test "older amd" {
	check_models amd-k7 amd-k7-32 amd-15h
}

@test "zen" {
	check_models amd-core amd-v2 amd-zen5
}

# The last thing that the program totals is 1000 turns of "loop", and its INT.
@test "simulation" {
	local loop

	boot intel-v5 0 ",pmu-simulate=on,pmu-totals=$SCRATCH/totals" -icount shift=0
	boot intel-v5 0 ",pmu-simulate=on,pmu-totals=$SCRATCH/totals"
	loop=$(nm "$OUT/tests/vm/bare" | sed -n 's/^0*\(.*\) T loop$/\1/p')
	sed -En 's/^(\w+) .* instructions=([0-9]+).*/\1 \2/p' "$SCRATCH/totals" >"$SCRATCH/counts"
	same 2000 "$(awk -v at="$loop" '$1 == at { print $2 }' "$SCRATCH/counts")"
	same 2001 "$(awk '{ sum += $2 } END { print sum }' "$SCRATCH/counts")"
}
